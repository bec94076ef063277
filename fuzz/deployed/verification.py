"""Holds a game on a chain against Referee's own deployment of a build: code, wiring and roles.

Wherever our deployment has an address, in code or in storage, the chain has one too. Each of ours
must always meet the same one. That also finds the contracts whose addresses were not given.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple, cast

from referee.chain.abi.codec import signatures
from referee.chain.bytecode import instructions
from referee.chain.engine import DeploymentError
from referee.chain.evm.engines import fastest_engine
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.proxies import Proxy, proxy_at
from referee.chain.evm.recording import Code, RecordingEngine
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import Pinned
from referee.chain.solc import matching
from referee.chain.solc.artifacts import Artifact, without_metadata
from referee.chain.solc.code_map import CodeMap
from referee.fuzz.deployed.creation import creation_code, initialising_call
from referee.fuzz.deployed.roles import Holders, guard_of, named_by
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.proxies import IMPLEMENTER
from referee.fuzz.game.setups import CHAIN, START_BLOCK, START_TIME
from referee.fuzz.game.subject import Subject

_ELSEWHERE = {START_TIME: "1912345678", START_BLOCK: "7654321", CHAIN: "1"}
_ADDRESS = 2**160
# A slot this near to a constant of the code is a variable, and not a mapping's entry.
_FIELDS = 2**32


class Departure(NamedTuple):
    contract: str
    text: str
    is_of_code: bool = False


@dataclass
class Verified:
    """`values` are its immutables, libraries and stored addresses, in words."""

    name: str
    address: int
    proxy: Proxy | None = None
    values: dict[str, str] = field(default_factory=dict)


@dataclass
class Verification:
    """`addresses` are by the names that a `State` knows, with those that were found."""

    addresses: dict[str, int]
    contracts: list[Verified] = field(default_factory=list)
    departures: list[Departure] = field(default_factory=list)
    # The contracts and roles to which nothing leads.
    unfound: list[str] = field(default_factory=list)
    # Those whose creation code could not be compared.
    unseen: list[str] = field(default_factory=list)
    # What else could not be told, in words.
    unchecked: list[str] = field(default_factory=list)


def verify(
    subject: Subject,
    node: Pinned,
    chain: ForkEngine,
    addresses: Mapping[str, int],
    from_block: int | None,
) -> Verification:
    return _Verifier(subject, node, chain, addresses, from_block).run()


class _Verifier:
    def __init__(
        self,
        subject: Subject,
        node: Pinned,
        chain: ForkEngine,
        addresses: Mapping[str, int],
        from_block: int | None,
    ) -> None:
        self._node, self._named_by = node, cache(partial(named_by, node, from_block=from_block))
        self._subject, self._chain, self._code_map = subject, chain, CodeMap(subject.build)
        self._ours = ours = subject.deploy(fastest_engine(), {})
        self._engine = cast(RecordingEngine, ours.engine)
        self._storage = {(at, slot): value for at, slot, value in self._engine.storage()}
        self._elsewhere = _deployed_elsewhere(subject, ours)
        self.result = Verification(dict(addresses))
        named = {name: each.address for name, each in ours.contracts.items()} | ours.addresses
        # For each address of ours: the chain's, and how that is known.
        self._pairs = {named[n]: (at, "") for n, at in addresses.items() if n in named and at}
        self._waiting = deque(self._pairs)
        self._matching: list[tuple[Verified, Artifact, int]] = []
        # Each by its contract, with our value and the chain's.
        self._immutables: set[tuple[str, int, int]] = set()
        # Those of our accounts that hold a role in a mapping.
        self._privileged: set[int] = set()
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
            self._compare_roles(*each)
            self._compare_waiting()
        # Only now is each library's address known.
        for each in self._matching:
            self._compare_creation(*each)
            self._compare_initialiser(*each)
        ours, result = self._ours, self.result
        result.contracts.sort(key=lambda each: each.name)
        result.unfound = [
            n for n, each in ours.contracts.items() if each.address not in self._pairs
        ]
        if ours.owner in self._privileged - self._pairs.keys():
            result.unfound.append(self._name(ours.owner))
        for name, address in ours.addresses.items():
            if address in self._pairs:
                result.addresses.setdefault(name, self._pairs[address][0])
        result.departures = list(dict.fromkeys(result.departures))
        return result

    def _compare_waiting(self) -> None:
        while self._waiting:
            self._compare(self._waiting.popleft())

    def _compare(self, address: int) -> None:
        """Unless it is an account, or one of our stand-ins such as a token."""
        real, chain = self._pairs[address][0], self._chain
        code_at = self._code_of(address)
        if (artifact := self._artifact_at(code_at)) is None:
            is_contract = self._engine.code(address) and address not in self._ours.actors.values()
            if is_contract and not chain.code(real):
                name = self._name(address)
                self._depart(name, f"{name} is {hex_address(real)}, which has no code")
            return
        blanks = matching.blanks_of(artifact.runtime, self._subject.build.libraries)
        is_itself = matching.first_difference(artifact.runtime, chain.code(real), blanks) is None
        proxy = None if is_itself else proxy_at(chain, real, chain.stored)
        self.result.contracts.append(verified := Verified(artifact.name, real, proxy))
        code = chain.code(proxy.implementation if proxy else real)
        if (position := matching.first_difference(artifact.runtime, code, blanks)) is not None:
            self._depart(artifact.name, self._difference(artifact, code, position), is_of_code=True)
            return
        if code_at != address:
            self._pairs[code_at] = proxy.implementation if proxy else real, ""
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
        for library in self._subject.build.libraries.keys() & self._pairs.keys():
            built = built.replace(library.to_bytes(20), self._pairs[library][0].to_bytes(20))
        # Metadata of another length moves what the constructor copies.
        if not created or len(self._chain.code(address)) != len(artifact.runtime):
            self.result.unseen.append(held.name)
        elif without_metadata(created[: len(built)]) != without_metadata(built):
            text = f"{held.name} was created by another constructor than the source has"
            self._depart(held.name, text, is_of_code=True)
        else:
            worlds, at = (self._ours.world, self._elsewhere.world), self._code_of(ours)
            entry = next((each for each in artifact.abi if each["type"] == "constructor"), {})
            given = (each.constructed.get(at, ()) for each in worlds)
            self._hold_arguments(held, entry, created[len(built) :], *given)

    def _compare_initialiser(self, held: Verified, artifact: Artifact, ours: int) -> None:
        function, words = self._ours.world.initialised.get(ours, (None, ()))
        if function is None or all(map(self._is_account, words)):
            return
        if data := initialising_call(self._node, self._chain, held.address, function.selector):
            entry = signatures(artifact.abi)[function.signature]
            elsewhere = self._elsewhere.world.initialised[ours][1]
            self._hold_arguments(held, entry, data[4:], words, elsewhere)
        else:
            self.result.unchecked.append(f"{held.name}'s initialiser, whose call was not found")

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
            if not (self._is_account(value) or (held.name, value, theirs) in self._immutables):
                name = (len(names) == len(ours) and names[place]) or place + 1
                self._hold(held, f"argument {name}", value, theirs, varies=value != other)

    def _hold(self, held: Verified, label: str, ours: int, theirs: int, *, varies: bool) -> None:
        said = self._said(ours, theirs)
        problem = f"{held.name}'s {label} is {said}"
        if self._is_account(ours):
            self._meet(held.name, ours, theirs, f"{held.name}'s {label}")
        elif theirs != ours and not varies:
            source = "the parameters give" if ours in self._stated else "the source gives"
            self._depart(held.name, f"{problem}, where {source} {ours:,}", is_of_code=False)
        elif held.values.get(label, said) != said and not label.startswith("value"):
            self._depart(held.name, f"{problem} in one place, and {held.values[label]} in another")
        held.values.setdefault(label, said)

    def _hold_storage(self, held: Verified, address: int, code: bytes) -> None:
        constants = {0} | {each.pushed or 0 for each in instructions(code)}
        for (at, slot), value in sorted(self._storage.items()):
            for shift in range(0, 97, 8) if at == address else ():
                ours = (value >> shift) % _ADDRESS
                if ours not in self._ours.names and not self._is_helper(ours):
                    continue
                theirs = (self._chain.stored(held.address, slot) >> shift) % _ADDRESS
                if theirs or any(slot - each in range(_FIELDS) for each in constants):
                    label = f"slot {slot}" if slot < 2**32 else f"slot {slot:#x}"
                    held.values[f"{label} ({self._name(ours)})"] = hex_address(theirs)
                    self._meet(held.name, ours, theirs, f"{held.name}'s {label}")
                else:
                    held.values["addresses in mappings"] = "not compared where the keys differ"

    def _compare_roles(self, held: Verified, artifact: Artifact, address: int) -> None:
        functions = defaultdict[tuple[Holders, Holders], list[str]](list)
        for name, ours, theirs in self._callers(held, artifact, address):
            functions[ours, theirs].append(name)
        for (ours, theirs), (first, *more) in functions.items():
            said = first + f" and {len(more)} more" * bool(more)
            held.values[f"callers of {said}"] = ", ".join(map(hex_address, theirs)) or "none found"
            self._hold_callers(held, f"{held.name}'s {said}", ours, theirs)
        if functions:
            self.result.unchecked.append(f"holders of {held.name}'s roles whom no log names")

    def _callers(
        self, held: Verified, artifact: Artifact, address: int
    ) -> Iterator[tuple[str, Holders, Holders]]:
        """Each function that a role in a mapping guards, with its holders here and on the chain."""
        ours, game = self._ours, self._subject.game
        roles = {ours.owner, *(ours.addresses.get(each) for each in game.live().roles)}
        players = set(ours.actors.values()) - roles
        own = [each for each in ours.contracts.values() if each.address == address]
        actions = {s: game.spec.actions.get(name) for each in own for s, name in each.known.items()}
        for signature, entry in sorted(signatures(artifact.abi).items()):
            action = actions.get(signature)
            if entry.get("stateMutability") in ("view", "pure") or (action and not action.by_owner):
                continue
            if (guard := guard_of(self._engine, address, signature)) is None:
                continue
            here = guard.admitted({*ours.names, *self._pairs, ours.world.deployer})
            if players.intersection(here):
                continue
            if (guard := guard_of(self._chain, held.address, signature)) is None:
                closed = f"{held.name}'s {entry['name']}, which looks no caller up at this block"
                self.result.unchecked.append(f"who may call {closed}")
                continue
            named = self._named_by(guard.keeper)
            # A flag that none of our accounts has may be one that players earn.
            accounts = named.accounts | {at for at, _ in self._pairs.values()}
            there = guard.admitted(accounts if here or action else named.grantees)
            if here or there:
                yield entry["name"], here, there

    def _hold_callers(self, held: Verified, what: str, ours: Holders, theirs: Holders) -> None:
        # The deployer may have given its roles up.
        due = {*ours} - ({self._ours.world.deployer} - {self._ours.owner})
        self._privileged |= due
        paired = {each: self._pairs[each][0] for each in due if each in self._pairs}
        for each in sorted(e for e in paired if paired[e] not in theirs):
            who = f"{self._name(each)}, {hex_address(paired[each])},"
            self._depart(held.name, f"{who} lacks the role that guards {what}")
        unknown, others = due - paired.keys(), [e for e in theirs if e not in paired.values()]
        if len(ours) > len(due) and len(others) > len(unknown):
            creators = self._named_by(held.address).creators or others
            deployer = next((each for each in others if each in creators), None)
            others = [each for each in others if each != deployer]
        if len(others) > len(unknown):
            holders = ", ".join(map(hex_address, others))
            source = f"only {' and '.join(map(self._name, ours))}" if ours else "nobody"
            self._depart(held.name, f"{holders} may call {what}, where the source lets {source}")
        elif len(others) == len(unknown) == 1:
            self._meet(held.name, unknown.pop(), others[0], f"the role that guards {what}")

    def _meet(self, contract: str, ours: int, theirs: int, where: str) -> None:
        name = self._name(ours)
        if not 0 < theirs < _ADDRESS:
            self._depart(contract, f"{where} should be {name}, and is {theirs:#x}")
        elif ours not in self._pairs:
            self._pairs[ours] = theirs, f", as {where} has it"
            self._waiting.append(ours)
        elif (known := self._pairs[ours])[0] != theirs:
            due = f"{name}, {hex_address(known[0])}{known[1]}"
            self._depart(contract, f"{where} is {hex_address(theirs)}, and should be {due}")

    def _difference(self, artifact: Artifact, code: bytes, position: int) -> str:
        if not code:
            return f"{artifact.name} has no code on the chain"
        where = matching.where_in(self._code_map, artifact, position)
        ours, theirs = map(matching.compiler_of, (artifact.runtime, code))
        built = f"; it was built by solc {theirs}, and the source by {ours}" * (
            ours != theirs != ""
        )
        return f"{artifact.name} differs from the source {where}{built}"

    def _artifact_at(self, address: int) -> Artifact | None:
        code, build = self._engine.code(address), self._subject.build
        known = [*(each.artifact for each in self._ours.contracts.values()), *build.artifacts]
        fits = (each for each in known if code and Code(each, creation=False).runs_as(code))
        is_stand_in = address in self._ours.names and address not in self._ours.accounts.contracts
        return None if is_stand_in else next(fits, None)

    def _is_helper(self, value: int) -> bool:
        """A contract of the build that the binding deploys beside the game's, such as a router."""
        deployed = self._ours.contracts.values()
        artifact = self._artifact_at(value) if value >> 64 else None
        return artifact is not None and all(artifact != each.artifact for each in deployed)

    def _is_account(self, value: int) -> bool:
        is_known = value in self._ours.names or value in (self._ours.world.deployer, IMPLEMENTER)
        return is_known or (2**64 < value < _ADDRESS and bool(self._engine.code(value)))

    def _name(self, address: int) -> str:
        artifact = None if address in self._ours.names else self._artifact_at(address)
        return self._ours.names.get(address) or (artifact.name if artifact else "the deployer")

    def _label(self, value: int) -> str:
        if self._is_account(value):
            return f"address of {self._name(value)}"
        return f"value that is {value:,} here"

    def _said(self, ours: int, theirs: int) -> str:
        return hex_address(theirs) if self._is_account(ours) or theirs >> 128 else f"{theirs:,}"

    def _depart(self, contract: str, text: str, *, is_of_code: bool = False) -> None:
        self.result.departures.append(Departure(contract, text, is_of_code))


def _deployed_elsewhere(subject: Subject, usual: Deployment) -> Deployment:
    """An immutable that is the same at another time, and on another chain, must be so on any."""
    setup = {
        part: each for part, each in _ELSEWHERE.items() if part in subject.game.setting.numbers
    }
    try:
        return subject.deploy(fastest_engine(), setup)
    except DeploymentError:
        return usual
