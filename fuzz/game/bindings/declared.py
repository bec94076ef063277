"""Deploys, calls and reads the contracts as a game declares them."""

from collections.abc import Mapping, Sequence
from typing import Any

from referee.chain.engine import DeploymentError
from referee.chain.errors import BuildError
from referee.chain.hashing import created_by
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.bindings.abi import Fitted, Renames, interfaces_of
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.world import World, joined
from referee.spec.declaration import Spec
from referee.spec.views import View


class Declared:
    """`addresses` and `parts` are by the contracts' accounts in the model."""

    def __init__(
        self,
        spec: Spec,
        world: World,
        build: Build,
        renames: Mapping[str, Renames],
        conventions: Any = None,
    ) -> None:
        self._spec, self._world, self._conventions = spec, world, conventions
        stock = interfaces_of(spec)
        self.parts = {
            account: Fitted(build, each.name, stock[each.name], renames.get(each.name, {}))
            for account, each in spec.contracts.items()
        }
        self.addresses: dict[int, int] = {}
        self._foretold: dict[int, int] = {}
        if world.existing is None:
            self._deploy()
        else:
            self.addresses = {a: world.existing.get(e.called, 0) for a, e in spec.contracts.items()}
        self.contracts = {e.artifact.name: e.at(self.addresses[at]) for at, e in self.parts.items()}

    def call(self, action: str, words: Sequence[int]) -> tuple[int, bytes]:
        """The target and the calldata. The number of words picks among overloads."""
        declared = self._spec.actions[action]
        calls = map(self.parts[declared.at].functions.__getitem__, declared.signatures)
        call = next(each for each in calls if each.size == len(words))
        return self.addresses[declared.at], call.encode(*words)

    def reader(self, view: View, leading: int = 0) -> Reader:
        """Its answers start with so many words before the fields."""
        readers = [
            self.parts[at].reader(self._world, self.addresses[at], each, leading + view.words_each)
            for at, each in view.functions
        ]
        return readers[0] if len(readers) == 1 else joined(*readers)

    def _deploy(self) -> None:
        contracts, world = self._spec.contracts, self._world
        for account, part in self.parts.items():
            values = {n: self._value(each) for n, each in contracts[account].constructor.items()}
            address = part.deploy(world, values)
            if self._foretold.get(account, address) != address:
                raise DeploymentError(f"{part.artifact.name} is not at the address computed for it")
            self.addresses[account] = address
        for account, part in self.parts.items():
            for signature, given in contracts[account].setup.items():
                call = part.functions[signature]
                data = call.encode(*map(self._value, given))
                what = f"{part.artifact.name}.{call.signature}"
                world.arrange(what, self.addresses[account], data, self._value("owner"))

    def _value(self, declared: Any) -> int:
        if callable(declared):
            return int(declared(self._conventions))
        for place, (account, contract) in enumerate(self._spec.contracts.items()):
            if declared in (account, contract.name):
                later = created_by(self._world.deployer, place)
                return self.addresses.get(account) or self._foretold.setdefault(account, later)
        if isinstance(declared, int):
            return declared
        for address, name in self._world.names.items():
            if name == declared:
                return address
        raise BuildError(
            f"The game's deployment names {declared!r}, which is no contract or actor."
        )
