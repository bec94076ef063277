"""Pairs each account of Referee's own deployment with one on a chain, and notes what differs.

Wherever our deployment has an address, in code or in storage, the chain has one too. Each of ours
must always meet the same one. That also finds the contracts whose addresses were not given.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from referee.chain.evm.engines import fastest_engine
from referee.chain.evm.proxies import Proxy
from referee.chain.evm.recording import Code, RecordingEngine
from referee.chain.rpc.node import hex_address
from referee.chain.solc.artifacts import Artifact
from referee.fuzz.game.proxies import IMPLEMENTER
from referee.fuzz.game.subject import Subject

ADDRESS = 2**160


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
    # What could not be told, in words.
    unchecked: list[str] = field(default_factory=list)


class Pairing:
    """`waiting` are those of our accounts that are paired, and not yet compared."""

    def __init__(self, subject: Subject, addresses: Mapping[str, int]) -> None:
        self.subject = subject
        self.ours = ours = subject.deploy(fastest_engine(), {})
        self.engine = cast(RecordingEngine, ours.engine)
        self.result = Verification(dict(addresses))
        named = {name: each.address for name, each in ours.contracts.items()} | ours.addresses
        # For each address of ours: the chain's, and how that is known.
        self.pairs = {named[n]: (at, "") for n, at in addresses.items() if n in named and at}
        self.waiting = deque(self.pairs)

    def meet(self, contract: str, ours: int, theirs: int, where: str) -> None:
        name = self.name(ours)
        if not 0 < theirs < ADDRESS:
            self.depart(contract, f"{where} should be {name}, and is {theirs:#x}")
        elif ours not in self.pairs:
            self.pairs[ours] = theirs, f", as {where} has it"
            self.waiting.append(ours)
        elif (known := self.pairs[ours])[0] != theirs:
            due = f"{name}, {hex_address(known[0])}{known[1]}"
            self.depart(contract, f"{where} is {hex_address(theirs)}, and should be {due}")

    def artifact_at(self, address: int) -> Artifact | None:
        code, build = self.engine.code(address), self.subject.build
        known = [*(each.artifact for each in self.ours.contracts.values()), *build.artifacts]
        fits = (each for each in known if code and Code(each, creation=False).runs_as(code))
        is_stand_in = address in self.ours.names and address not in self.ours.accounts.contracts
        return None if is_stand_in else next(fits, None)

    def is_helper(self, value: int) -> bool:
        """A contract of the build that the binding deploys beside the game's, such as a router."""
        deployed = self.ours.contracts.values()
        artifact = self.artifact_at(value) if value >> 64 else None
        return artifact is not None and all(artifact != each.artifact for each in deployed)

    def is_account(self, value: int) -> bool:
        is_known = value in self.ours.names or value in (self.ours.world.deployer, IMPLEMENTER)
        return is_known or (2**64 < value < ADDRESS and bool(self.engine.code(value)))

    def name(self, address: int) -> str:
        artifact = None if address in self.ours.names else self.artifact_at(address)
        return self.ours.names.get(address) or (artifact.name if artifact else "the deployer")

    def depart(self, contract: str, text: str, *, is_of_code: bool = False) -> None:
        self.result.departures.append(Departure(contract, text, is_of_code))
