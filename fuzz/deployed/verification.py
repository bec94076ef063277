"""Holds a game on a chain against Referee's own deployment of a build: code, wiring and roles."""

from collections.abc import Mapping, Sequence
from typing import Any

from referee.chain.abi.codec import signatures
from referee.chain.bytecode import instructions
from referee.chain.engine import DeploymentError
from referee.chain.evm.engines import fastest_engine
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.proxies import proxy_at
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import Pinned
from referee.chain.solc import matching
from referee.chain.solc.artifacts import Artifact, without_metadata
from referee.chain.solc.code_map import CodeMap
from referee.fuzz.deployed.creation import creation_code, initialising_call
from referee.fuzz.deployed.pairing import ADDRESS, Pairing, Verification, Verified
from referee.fuzz.deployed.roles import Roles
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.setups import CHAIN, START_BLOCK, START_TIME
from referee.fuzz.game.subject import Subject
from referee.invariants.watcher import Target

_ELSEWHERE = {START_TIME: "1912345678", START_BLOCK: "7654321", CHAIN: "1"}
# A slot this near to a constant of the code is a variable, and not a mapping's entry.
_FIELDS = 2**32


def verify(
    subject: Subject,
    node: Pinned,
    chain: ForkEngine,
    addresses: Mapping[str, int],
    target: Target,
) -> Verification:
    return _Verifier(subject, node, chain, addresses, target).run()


class _Verifier:
    def __init__(
        self,
        subject: Subject,
        node: Pinned,
        chain: ForkEngine,
        addresses: Mapping[str, int],
        target: Target,
    ) -> None:
        self._node, self._pairing = node, Pairing(subject, addresses)
        self._ours, self._engine = self._pairing.ours, self._pairing.engine
        self._roles = Roles(self._pairing, node, chain, target)
        self._subject, self._chain, self._code_map = subject, chain, CodeMap(subject.build)
        self._storage = {(at, slot): value for at, slot, value in self._engine.storage()}
        self._elsewhere = _deployed_elsewhere(subject, self._ours)
        self._matching: list[tuple[Verified, Artifact, int]] = []
        # Those whose creation code could not be compared.
        self._unseen: list[str] = []
        # Each by its contract, with our value and the chain's.
        self._immutables: set[tuple[str, int, int]] = set()
        self._stated = {
            each(subject.conventions)
            for contract in subject.game.spec.contracts.values()
            for each in contract.constructor.values()
            if callable(each)
        }

    def run(self) -> Verification:
        self._compare_waiting()
        # The list grows if a role leads to a further contract.
        for each in self._matching:
            self._roles.compare(*each)
            self._compare_waiting()
        # Only now is each library's address known.
        for each in self._matching:
            self._compare_creation(*each)
            self._compare_initialiser(*each)
        ours, result = self._ours, self._pairing.result
        result.contracts.sort(key=lambda each: each.name)
        result.unfound += [
            n for n, each in ours.contracts.items() if each.address not in self._pairing.pairs
        ]
        self._roles.note_unpaired()
        for name, address in ours.addresses.items():
            if address in self._pairing.pairs:
                result.addresses.setdefault(name, self._pairing.pairs[address][0])
        result.departures = list(dict.fromkeys(result.departures))
        result.unfound = list(dict.fromkeys(result.unfound))
        if names := ", ".join(sorted(self._unseen)):
            result.unchecked.insert(
                0, f"the constructors of {names}, which the node does not show as built"
            )
        return result

    def _compare_waiting(self) -> None:
        while self._pairing.waiting:
            self._compare(self._pairing.waiting.popleft())

    def _compare(self, address: int) -> None:
        """Unless it is an account, or one of our stand-ins such as a token."""
        real, chain = self._pairing.pairs[address][0], self._chain
        code_at = self._code_of(address)
        if (artifact := self._pairing.artifact_at(code_at)) is None:
            is_contract = self._engine.code(address) and address not in self._ours.actors.values()
            if is_contract and not chain.code(real):
                name = self._pairing.name(address)
                self._pairing.depart(name, f"{name} is {hex_address(real)}, which has no code")
            return
        blanks = matching.blanks_of(artifact.runtime, self._subject.build.libraries)
        is_itself = matching.first_difference(artifact.runtime, chain.code(real), blanks) is None
        proxy = None if is_itself else proxy_at(chain, real, chain.stored)
        self._pairing.result.contracts.append(verified := Verified(artifact.name, real, proxy))
        code = chain.code(proxy.implementation if proxy else real)
        if (position := matching.first_difference(artifact.runtime, code, blanks)) is not None:
            self._pairing.depart(
                artifact.name, self._difference(artifact, code, position), is_of_code=True
            )
            return
        if code_at != address:
            self._pairing.pairs[code_at] = proxy.implementation if proxy else real, ""
        ours, elsewhere = self._engine.code(code_at), self._elsewhere.engine.code(code_at)
        varying = {
            e.position for e in matching.filled(blanks, ours, elsewhere) if e.ours != e.theirs
        }
        filled = list(matching.filled(blanks, ours, code))
        names = {e.position: matching.name_at(self._code_map, artifact, e.position) for e in filled}
        # The optimiser leaves some reads of an immutable without a name.
        by_value = {each.ours: names[each.position] for each in filled if names[each.position]}
        for position, value, theirs in (each for each in filled if each.position):
            label = names[position] or by_value.get(value) or self._label(value)
            self._hold(verified, label, value, theirs, varies=position in varying)
            self._immutables.add((artifact.name, value, theirs))
        self._hold_storage(verified, address, code)
        if address not in self._subject.build.libraries:
            self._matching.append((verified, artifact, address))

    def _code_of(self, address: int) -> int:
        """Our implementation, if this is our proxy."""
        own = proxy_at(self._engine, address, lambda *slot: self._storage.get(slot, 0))
        return own.implementation if own else address

    def _compare_creation(self, held: Verified, artifact: Artifact, ours: int) -> None:
        """Another constructor can leave the same code, with anything in its storage."""
        address, built = (
            held.proxy.implementation if held.proxy else held.address,
            artifact.initcode,
        )
        created = creation_code(self._node, self._chain, address)
        for library in self._subject.build.libraries.keys() & self._pairing.pairs.keys():
            built = built.replace(
                library.to_bytes(20), self._pairing.pairs[library][0].to_bytes(20)
            )
        # Metadata of another length moves what the constructor copies.
        if not created or len(self._chain.code(address)) != len(artifact.runtime):
            self._unseen.append(held.name)
        elif without_metadata(created[: len(built)]) != without_metadata(built):
            text = f"{held.name} was created by another constructor than the source has"
            self._pairing.depart(held.name, text, is_of_code=True)
        else:
            worlds, at = (self._ours.world, self._elsewhere.world), self._code_of(ours)
            entry = next((each for each in artifact.abi if each["type"] == "constructor"), {})
            given = (each.constructed.get(at, ()) for each in worlds)
            self._hold_arguments(held, entry, created[len(built) :], *given)

    def _compare_initialiser(self, held: Verified, artifact: Artifact, ours: int) -> None:
        function, words = self._ours.world.initialised.get(ours, (None, ()))
        if function is None or all(map(self._pairing.is_account, words)):
            return
        if data := initialising_call(self._node, self._chain, held.address, function.selector):
            entry = signatures(artifact.abi)[function.signature]
            elsewhere = self._elsewhere.world.initialised[ours][1]
            self._hold_arguments(held, entry, data[4:], words, elsewhere)
        else:
            self._pairing.result.unchecked.append(
                f"{held.name}'s initialiser, whose call was not found"
            )

    def _hold_arguments(
        self,
        held: Verified,
        entry: Mapping[str, Any],
        data: bytes,
        ours: Sequence[int],
        elsewhere: Sequence[int],
    ) -> None:
        """A number that is kept in storage shows nowhere else. A role may have changed hands."""
        names = [each["name"] for each in entry.get("inputs", ())]
        for place, (value, other) in enumerate(zip(ours, elsewhere, strict=False)):
            theirs = int.from_bytes(data[32 * place : 32 * place + 32], signed=value < 0)
            if not (
                self._pairing.is_account(value) or (held.name, value, theirs) in self._immutables
            ):
                name = (len(names) == len(ours) and names[place]) or place + 1
                self._hold(held, f"argument {name}", value, theirs, varies=value != other)

    def _hold(self, held: Verified, label: str, ours: int, theirs: int, *, varies: bool) -> None:
        said = self._said(ours, theirs)
        problem = f"{held.name}'s {label} is {said}"
        if self._pairing.is_account(ours):
            self._pairing.meet(held.name, ours, theirs, f"{held.name}'s {label}")
        elif theirs != ours and not varies:
            source = "the parameters give" if ours in self._stated else "the source gives"
            self._pairing.depart(held.name, f"{problem}, where {source} {ours:,}", is_of_code=False)
        elif held.values.get(label, said) != said and not label.startswith("value"):
            self._pairing.depart(
                held.name, f"{problem} in one place, and {held.values[label]} in another"
            )
        held.values.setdefault(label, said)

    def _hold_storage(self, held: Verified, address: int, code: bytes) -> None:
        constants = {0} | {each.pushed or 0 for each in instructions(code)}
        for (at, slot), value in sorted(self._storage.items()):
            for shift in range(0, 97, 8) if at == address else ():
                ours = (value >> shift) % ADDRESS
                if ours not in self._ours.names and not self._pairing.is_helper(ours):
                    continue
                theirs = (self._chain.stored(held.address, slot) >> shift) % ADDRESS
                if theirs or any(slot - each in range(_FIELDS) for each in constants):
                    label = f"slot {slot}" if slot < 2**32 else f"slot {slot:#x}"
                    held.values[f"{label} ({self._pairing.name(ours)})"] = hex_address(theirs)
                    self._pairing.meet(held.name, ours, theirs, f"{held.name}'s {label}")
                else:
                    held.values["addresses in mappings"] = "not compared where the keys differ"

    def _difference(self, artifact: Artifact, code: bytes, position: int) -> str:
        if not code:
            return f"{artifact.name} has no code on the chain"
        where = matching.where_in(self._code_map, artifact, position)
        ours, theirs = map(matching.compiler_of, (artifact.runtime, code))
        built = f"; it was built by solc {theirs}, and the source by {ours}" * (
            ours != theirs != ""
        )
        return f"{artifact.name} differs from the source {where}{built}"

    def _label(self, value: int) -> str:
        if self._pairing.is_account(value):
            return f"address of {self._pairing.name(value)}"
        return f"value that is {value:,} here"

    def _said(self, ours: int, theirs: int) -> str:
        return (
            hex_address(theirs)
            if self._pairing.is_account(ours) or theirs >> 128
            else f"{theirs:,}"
        )


def _deployed_elsewhere(subject: Subject, usual: Deployment) -> Deployment:
    """An immutable that is the same at another time, and on another chain, must be so on any."""
    setup = {
        part: each for part, each in _ELSEWHERE.items() if part in subject.game.setting.numbers
    }
    try:
        return subject.deploy(fastest_engine(), setup)
    except DeploymentError:
        return usual
