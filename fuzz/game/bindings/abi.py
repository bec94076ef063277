"""A game's declared ABI, fitted to contracts with other names and orders of arguments."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, get_args

from referee.chain.abi.codec import Function, signatures
from referee.chain.abi.types import parse_signature
from referee.chain.errors import BuildError
from referee.chain.evm.proxies import Kind
from referee.chain.solc.artifacts import Artifact, Build
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.deployment import Contract
from referee.fuzz.game.proxies import INITIALISER, deploy_behind
from referee.fuzz.game.world import World
from referee.spec.declaration import Spec
from referee.spec.kinds import Signature
from referee.spec.state import OWNER

NAME, CONSTRUCTOR, INITIALIZER, PROXY = "name", "constructor", "initializer", "proxy"
PROXIES = get_args(Kind)
# For one contract: by one of those keys or a stock function's name, what the client has.
Renames = Mapping[str, Sequence[str]]
_CALL = re.compile(r"\s*([\w$]*)\s*(?:\((.*)\))?\s*")


class Interface(NamedTuple):
    """What a stock binding uses of one contract. `calls` has each one's action."""

    constructor: Sequence[str]
    calls: Mapping[Signature, str]
    views: Sequence[Signature] = ()
    # Only called to deploy, and otherwise probed like any unknown function.
    setup: Sequence[Signature] = ()

    @property
    def functions(self) -> list[Signature]:
        return [*self.calls, *self.views, *self.setup]


def interfaces_of(spec: Spec) -> dict[str, Interface]:
    """By the name of each contract."""
    actions = spec.actions.values()
    views = [each for view in spec.views.values() for each in view.functions]
    return {
        contract.name: Interface(
            list(contract.constructor),
            {call: each.name for each in actions if each.at == account for call in each.signatures},
            [view for at, view in views if at == account],
            list(contract.setup),
        )
        for account, contract in spec.contracts.items()
    }


def check_renames(interfaces: Mapping[str, Interface], renames: Mapping[str, Renames]) -> None:
    """Raises ValueError on what cannot be meant, whatever the contracts are."""
    for contract, entries in renames.items():
        if contract not in interfaces:
            raise ValueError(
                f"there is no contract {contract!r}; choose from {', '.join(interfaces)}"
            )
        stock = interfaces[contract]
        if not set(entries.get(PROXY, ())) <= set(PROXIES):
            raise ValueError(f"{contract}.{PROXY}: choose from {', '.join(PROXIES)}")
        for name, order in map(_parsed, entries.get(INITIALIZER, ())):
            if not (name and set(order or ()) <= set(stock.constructor)):
                shown = f'"NAME({", ".join(stock.constructor)})"'
                raise ValueError(f"{contract}.{INITIALIZER}: write {shown}, with those it takes")
        for key, texts in (each for each in entries.items() if each[0] not in (PROXY, INITIALIZER)):
            forms = [each.arguments for each in stock.functions if each.name == key]
            forms += [tuple(stock.constructor)] * (key == CONSTRUCTOR) + [()] * (key == NAME)
            if not forms:
                functions = (each.name for each in stock.functions)
                names = dict.fromkeys([NAME, CONSTRUCTOR, INITIALIZER, PROXY, *functions])
                raise ValueError(f"{contract} has no {key!r}; choose from {', '.join(names)}")
            for text in texts:
                name, order = _parsed(text)
                fits = order is None or any(sorted(order) == sorted(each) for each in forms)
                if not fits or (order is None if key == CONSTRUCTOR else not name):
                    start = "" if key == CONSTRUCTOR else "NAME"
                    shown = " or ".join(f'"{start}({", ".join(each)})"' for each in forms)
                    raise ValueError(
                        f"{contract}.{key}: write {text!r} as {shown}, in your contract's order"
                    )


def _parsed(text: str) -> tuple[str, list[str] | None]:
    call = _CALL.fullmatch(text)
    if call is None:
        return "", None
    return call[1], None if call[2] is None else call[2].replace(",", " ").split()


class Call:
    """Takes the words of a stock function, and calls the client's."""

    def __init__(self, stock: Signature, signature: str, order: Sequence[str]) -> None:
        self._function, self.signature = Function(signature), signature
        ends = [0, *accumulate(word_counts(str(stock)))]
        indexes = map(stock.arguments.index, order)
        self._order = [at for each in indexes for at in range(ends[each], ends[each + 1])]
        self.size = ends[-1]
        self.is_reordered = self._order != sorted(self._order)

    def ordered(self, words: Sequence[int]) -> Sequence[int]:
        return [words[each] for each in self._order] if self.is_reordered else words

    def encode(self, *words: int) -> bytes:
        return self._function.encode(*self.ordered(words))


def word_counts(signature: str) -> list[int]:
    """Of each argument. A dynamic one has none."""
    return [each.word_count or 0 for each in parse_signature(signature).parts]


class Fitted:
    """One of the client's contracts, in the place of a stock one."""

    def __init__(self, build: Build, name: str, stock: Interface, renames: Renames) -> None:
        self._name, self._stock, self._renames = name, stock, renames
        self.artifact: Artifact = build.artifact(renames.get(NAME, [name])[0])
        found = {each: self._find(each) for each in stock.functions}
        if missing := sorted(str(each) for each, call in found.items() if call is None):
            raise BuildError(
                f"{self.artifact.name} in {self.artifact.source} lacks {', '.join(missing)}. "
                f"Say what it has in their place under [abi.{name}] in referee.toml, which "
                "`referee init` drafts, or give a binding with --binding."
            )
        self.functions = {each: call for each, call in found.items() if call}
        is_uups = "proxiableUUID()" in signatures(self.artifact.abi)
        stated = build.proxies.get(name) or next(iter(renames.get(PROXY, ())), "")
        self._proxy = stated or "uups" * is_uups
        self._initialiser = self._find_initialiser()

    def deploy(self, world: World, values: Mapping[str, int]) -> int:
        """With the constructor's values by their stock names. Gives the address that users call."""
        if self._initialiser and not (self._proxy or INITIALIZER in self._renames):
            raise BuildError(
                f"{self.artifact.name} has an initialiser in place of a constructor. Say which "
                f"proxy it stands behind, as `proxy` under [abi.{self._name}] in referee.toml: "
                f"{', '.join(PROXIES)}."
            )
        if self._proxy:
            owner = world.actors.get(OWNER, world.deployer)
            arguments = self.arguments(values)
            address = deploy_behind(world, self._proxy, self.artifact, *arguments, owner=owner)
        else:
            address = world.deploy(self.artifact, *self.arguments(values), sender=world.deployer)
        if self._initialiser:
            function, taken = self._initialiser
            what, words = f"{self.artifact.name}.{function.signature}", [values[e] for e in taken]
            world.arrange(what, address, function.encode(*words), world.deployer)
            world.initialised[address] = function, words
        return address

    def arguments(self, values: Mapping[str, int]) -> list[int]:
        """The constructor's, from values by their stock names."""
        stated = [_parsed(each)[1] for each in self._renames.get(CONSTRUCTOR, ())]
        order = next(iter(stated), None) or self._stock.constructor
        later = self._initialiser[1] if self._initialiser else ()
        return [values[each] for each in order if each not in later]

    def _find_initialiser(self) -> tuple[Function, Sequence[str]] | None:
        """As it is stated, or else one that takes all of the values or, behind a proxy, none."""
        stated, abi = (
            next(map(_parsed, self._renames.get(INITIALIZER, ())), None),
            self.artifact.abi,
        )
        name, order = stated or ("", None)
        if not stated and any(each["type"] == CONSTRUCTOR and each["inputs"] for each in abi):
            order = []
        taken = self._stock.constructor if order is None else order
        for signature, entry in signatures(abi).items() if stated or taken or self._proxy else ():
            is_named = entry["name"] == name if stated else INITIALISER.fullmatch(entry["name"])
            if is_named and len(entry["inputs"]) == len(taken):
                return Function(signature), taken
        if stated:
            raise BuildError(f"{self.artifact.name} has no {name} with {len(taken)} arguments.")
        return None

    def at(self, address: int) -> Contract:
        actions = dict.fromkeys(self._stock.views, "") | dict(self._stock.calls)
        known = {self.functions[each].signature: action for each, action in actions.items()}
        return Contract(address, self.artifact, known)

    def reader(self, world: World, address: int, view: Signature, words: int) -> Reader:
        call = self.functions[view]
        read = world.reader(address, call.signature, words)
        return (lambda *key: read(*call.ordered(key))) if call.is_reordered else read

    def _find(self, stock: Signature) -> Call | None:
        (name, exact), order = spellings(stock, self._renames), _renamed(stock, self._renames)[1]
        theirs = [each for each in signatures(self.artifact.abi) if each.startswith(f"{name}(")]
        # What the user has named may take wider or narrower integers.
        alike = [e for e in theirs if widened(e) == widened(exact) and stock.name in self._renames]
        signature = exact if exact in theirs else alike[0] if len(alike) == 1 else None
        return Call(stock, signature, order) if signature else None


def spellings(stock: Signature, renames: Renames) -> tuple[str, str]:
    """The client's name for a function, and its signature if the types are the stock ones."""
    (name, order), types = (
        _renamed(stock, renames),
        dict(zip(stock.arguments, stock.types, strict=True)),
    )
    return name, f"{name}({','.join(types[each] for each in order)})"


def _renamed(stock: Signature, renames: Renames) -> tuple[str, list[str]]:
    name, order = stock.name, list(stock.arguments)
    for their_name, their_order in map(_parsed, renames.get(stock.name, ())):
        # A function's shorter form follows its longer one, unless it has its own entry.
        if their_order is None or {*their_order} >= {*order}:
            name, order = their_name, [e for e in their_order or order if e in stock.arguments]
            if len(their_order or ()) == len(order):
                break
    return name, order


def widened(signature: str) -> str:
    return re.sub(r"\b(u?int)\d+", r"\1", signature)
