"""The part of a real chain's state that has been read, as of one block."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

Slot = tuple[int, int]


class Clock(NamedTuple):
    """`NUMBER`, `TIMESTAMP`, and what `BLOCKHASH` gives."""

    number: int
    timestamp: int
    hashes: Mapping[int, int]


class Account(NamedTuple):
    nonce: int
    balance: int
    code: bytes


class MissingState(Exception):
    """It was not fetched, and there is no node to ask."""


@dataclass
class Fetched:
    chain_id: int
    fork: str
    accounts: dict[int, Account] = field(default_factory=dict)
    storage: dict[Slot, int] = field(default_factory=dict)

    def fetch(self, addresses: Collection[int], slots: Collection[Slot]) -> None:
        """Add these, which it does not have."""
        address = min((*addresses, *(at for at, _ in slots)))
        raise MissingState(f"the stored state lacks part of {address:#042x}")
