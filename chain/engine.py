"""The interface that both EVMs offer. Addresses and words are plain integers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

CHAIN_ID = 31337
"""Unless a trace's setup names another."""


class Log(NamedTuple):
    address: int
    topics: tuple[int, ...]
    data: bytes


class Outcome(NamedTuple):
    """What a call gave back. A failed call has its revert data and no logs."""

    ok: bool
    data: bytes
    logs: Sequence[Log]


class DeploymentError(Exception):
    """A constructor failed, or its code is over the size limit."""


class Readings(Protocol):
    """An engine that has `readings` knows when a view's answer can have changed."""

    def start_reading(self, number: int) -> None:
        """The views from here to `end_reading` make up one reading."""

    def end_reading(self) -> bool:
        """Tell whether it depends on storage and code alone, and not on the clock or on ether."""

    def take_outdated(self) -> list[int]:
        """The readings whose storage or code has been written since."""

    def forget_readings(self) -> None: ...


class Engine(Protocol):
    """An EVM at message level: no signatures, fees or mining.

    `BLOCKHASH(n)` is `referee.chain.hashing.block_hash(n)` for the 256 blocks before the current
    one. Each call is a transaction of its own, with cold slots and empty transient storage.
    """

    name: str

    @property
    def chain_id(self) -> int: ...

    def set_chain_id(self, chain_id: int) -> None:
        """Call it before the first deployment."""

    def set_block(self, number: int, timestamp: int) -> None: ...

    def deploy(self, sender: int, initcode: bytes) -> int:
        """Create a contract and return its address, or raise `DeploymentError`."""

    def code(self, address: int) -> bytes: ...

    def set_code(self, address: int, code: bytes) -> None:
        """Put runtime code at an unused address. Call it while no snapshot is open."""

    def balance(self, address: int) -> int: ...

    def set_balance(self, address: int, balance: int) -> None:
        """Call it while no snapshot is open."""

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        """The sender must have `value`. The ether that moves is in the logs, as `ether_logs`."""

    def view(self, to: int, data: bytes) -> bytes | None:
        """Return a call's output, or None if it fails. Whatever it wrote is undone."""

    def snapshot(self) -> None:
        """Open a snapshot. They nest; `revert` or `release` closes the innermost."""

    def revert(self) -> None:
        """Undo everything since the innermost snapshot, the clock included, and close it."""

    def release(self) -> None:
        """Close the innermost snapshot and keep what happened. An outer one can still undo it."""
