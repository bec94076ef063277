"""Holds the roles that a contract on a chain keeps in mappings against those of our deployment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from referee.chain.abi.codec import decode_words, signatures
from referee.chain.evm.fork import ForkEngine
from referee.chain.hashing import keccak
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import Pinned
from referee.chain.rpc.transactions import transactions_in
from referee.chain.solc.artifacts import Artifact
from referee.fuzz.deployed.guards import Holders, guard_of, refuses_alike
from referee.fuzz.deployed.pairing import ADDRESS, Pairing, Verified
from referee.invariants.watcher import Target

ROLE_GRANTED = int.from_bytes(keccak(b"RoleGranted(bytes32,address,address)"))
# Smaller words are amounts.
_ADDRESSES = range(2**112, ADDRESS)
# A transaction's arguments are at its end.
_ARGUMENT_BYTES = 32 * 64


class Roles:
    def __init__(self, pairing: Pairing, node: Pinned, chain: ForkEngine, target: Target) -> None:
        self._pairing, self._ours, self._chain = pairing, pairing.ours, chain
        self._named_by = cache(partial(_named_by, node, from_block=target.from_block))
        self._deployer, self._spelt = target.deployer, set[int]()
        # Each of our accounts that holds a role, with the first thing that it guards.
        self._privileged: dict[int, str] = {}

    def compare(self, held: Verified, artifact: Artifact, address: int) -> None:
        functions = defaultdict[tuple[Holders, Holders], list[str]](list)
        for name, ours, theirs in self._callers(held, artifact, address):
            functions[ours, theirs].append(name)
        for (ours, theirs), (first, *more) in functions.items():
            said = first + f" and {len(more)} more" * bool(more)
            held.values[f"callers of {said}"] = ", ".join(map(hex_address, theirs)) or "none found"
            self._hold_callers(held, f"{held.name}'s {said}", ours, theirs)
        if functions:
            self._pairing.result.unchecked.append(
                f"holders of {held.name}'s roles whom no log names"
            )

    def note_unpaired(self) -> None:
        """Once nothing more can lead to a holder."""
        result, contracts = self._pairing.result, self._ours.accounts.contracts
        for account, what in self._privileged.items():
            if account in self._pairing.pairs or account in contracts:
                continue
            name = self._pairing.name(account)
            if account == self._ours.owner:
                result.unfound.append(name)
            else:
                result.unchecked.append(f"which account is {name}, who may call {what}")

    def _callers(
        self, held: Verified, artifact: Artifact, address: int
    ) -> Iterator[tuple[str, Holders, Holders]]:
        """Each function that a role in a mapping guards, with its holders here and on the chain."""
        ours, game = self._ours, self._pairing.subject.game
        roles = {ours.owner, *(ours.addresses.get(each) for each in game.live().roles)}
        players = set(ours.actors.values()) - roles
        own = [each for each in ours.contracts.values() if each.address == address]
        actions = {s: game.spec.actions.get(name) for each in own for s, name in each.known.items()}
        accounts, unclear = {*ours.names, *self._pairing.pairs, ours.world.deployer}, []
        for signature, entry in sorted(signatures(artifact.abi).items()):
            action = actions.get(signature)
            if entry.get("stateMutability") in ("view", "pure") or (action and not action.by_owner):
                continue
            if (guard := guard_of(self._pairing.engine, address, signature)) is None:
                if refuses_alike(self._pairing.engine, address, signature, accounts):
                    unclear.append(entry["name"])
                continue
            here = guard.admitted(accounts)
            is_role = players.isdisjoint(here) and not guard.may_be_balance(here)
            # A flag that none of our accounts has may be one that players earn.
            there = self._holders(held, signature, bool(here or action)) if is_role else None
            if there is None:
                unclear.append(entry["name"])
            elif here or there:
                # The source may spell a holder out.
                spelt = guard.admitted({*there} - accounts)
                self._spelt.update(spelt)
                yield entry["name"], here + spelt, there
        if names := ", ".join(dict.fromkeys(unclear)):
            self._pairing.result.unchecked.append(f"who may call {held.name}'s {names}")

    def _holders(self, held: Verified, signature: str, of_anyone: bool) -> Holders | None:
        """Those on the chain. None if that cannot be told at this block."""
        if (guard := guard_of(self._chain, held.address, signature)) is None:
            return None
        named = self._named_by(guard.keeper)
        accounts = named.accounts | {at for at, _ in self._pairing.pairs.values()}
        there = guard.admitted(accounts if of_anyone else named.grantees)
        return None if guard.may_be_balance(there) else there

    def _hold_callers(self, held: Verified, what: str, ours: Holders, theirs: Holders) -> None:
        spelt = self._spelt.intersection(ours)
        ours, theirs = (tuple(e for e in each if e not in spelt) for each in (ours, theirs))
        # The deployer may have given its roles up.
        due = {*ours} - ({self._ours.world.deployer} - {self._ours.owner})
        self._privileged = dict.fromkeys(sorted(due), what) | self._privileged
        paired = {each: self._pairing.pairs[each][0] for each in due if each in self._pairing.pairs}
        for each in sorted(e for e in paired if paired[e] not in theirs):
            who = f"{self._pairing.name(each)}, {hex_address(paired[each])},"
            self._pairing.depart(held.name, f"{who} lacks the role that guards {what}")
        unknown, others = due - paired.keys(), [e for e in theirs if e not in paired.values()]
        if len(ours) > len(due) and len(others) > len(unknown):
            creators = self._creators(held)
            if not creators and len(others) == len(unknown) + 1:
                self._pairing.result.unfound.append("the deployer")
                return
            deployer = next((each for each in others if each in creators), None)
            others = [each for each in others if each != deployer]
        if len(others) > len(unknown):
            holders = ", ".join(map(hex_address, others))
            source = f"only {' and '.join(map(self._pairing.name, ours))}" if ours else "nobody"
            self._pairing.depart(
                held.name, f"{holders} may call {what}, where the source lets {source}"
            )
        elif len(others) == len(unknown) == 1:
            self._pairing.meet(held.name, unknown.pop(), others[0], f"the role that guards {what}")

    def _creators(self, held: Verified) -> set[int]:
        """Those who may have deployed it."""
        known = self._deployer or self._pairing.pairs.get(self._ours.world.deployer, [0])[0]
        return {known} if known else self._named_by(held.address).creators


class _Named(NamedTuple):
    """The accounts that a contract's history names. `creators` are those that may have made it."""

    accounts: set[int]
    grantees: set[int]
    creators: set[int]


def _named_by(chain: Pinned, contract: int, from_block: int | None) -> _Named:
    """A constructor seldom logs the roles that it gives, so the block of its birth counts too."""
    born, named = chain.birth(contract, quietly=from_block is not None), _Named(set(), set(), set())
    for each in transactions_in(chain, [born])[born] if born else ():
        named.creators.update(filter(None, (each.sender, each.to)))
        named.accounts.update(_addresses(_last_words(each.data[-_ARGUMENT_BYTES:])))
    for mined in chain.logs(born if from_block is None else from_block, [contract]):
        topics = mined.log.topics
        named.accounts.update(_addresses((*topics, *_last_words(mined.log.data))))
        if topics[:1] == (ROLE_GRANTED,):
            named.grantees.update(each for each in topics[2:3] if each < ADDRESS)
    named.accounts.update(named.grantees, named.creators)
    return named


def _last_words(data: bytes) -> tuple[int, ...]:
    return decode_words(data[len(data) % 32 :]) if len(data) >= 32 else ()


def _addresses(words: Iterable[int]) -> Iterator[int]:
    return (each for each in words if each in _ADDRESSES)
