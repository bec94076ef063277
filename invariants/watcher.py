"""The base for judging a deployed game on its state at one block."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from referee.chain.rpc.pinned import Block, NoAnswer, Pinned
from referee.invariants.monitor import Judge
from referee.spec.clauses import Clause

# A count from a contract decides how many calls follow.
_MOST_RECORDS = 1_000_000


class Target(NamedTuple):
    addresses: Mapping[str, int]
    from_block: int | None = None
    players: Sequence[int] = ()


class Audit(Judge):
    """What one block shows. A clause is in `scope`, with what was looked at, once it is judged."""

    def __init__(self) -> None:
        super().__init__()
        self.scope: dict[Clause, str] = {}
        # Why a clause could not be judged in full.
        self.gaps: dict[Clause, str] = {}
        # Set once the game is seen to have something at stake.
        self.in_use = False


class Watcher(ABC):
    """Its constructor raises `NoAnswer` if the addresses are not this game's."""

    # The contracts whose addresses must be given, and those that may be.
    required: ClassVar[tuple[str, ...]]
    optional: ClassVar[tuple[str, ...]] = ()
    takes_players: ClassVar[bool] = False
    # Each of these must be judged in full for a pass.
    clauses: ClassVar[tuple[Clause, ...]]
    # Invariants that no state can show, each with the reason.
    beyond_state: ClassVar[Mapping[Clause, str]] = {}

    def __init__(self, chain: Pinned, target: Target) -> None:
        self.target = target
        # The block up to which logs have been taken.
        self.followed: Block | None = None

    @abstractmethod
    def follow(self, chain: Pinned) -> bool:
        """Take the logs since `followed`, and tell whether the state must be read again now."""

    @abstractmethod
    def judge(self, chain: Pinned, audit: Audit) -> None:
        """Judge the block that has just been followed. `NoAnswer` leaves the rest unjudged."""

    def forget(self) -> None:
        """Drop all that was learned from logs."""
        self.followed = None

    def next_block(self, chain: Pinned, oldest_contract: int) -> int:
        if self.followed:
            return self.followed.number + 1
        start = self.target.from_block
        return chain.birth(oldest_contract) if start is None else start


def numbered(what: str, count: int) -> range:
    """The ids from 1 of as many records as a contract says that it has."""
    if count > _MOST_RECORDS:
        raise NoAnswer(f"the game counts {count:,} {what}; at most {_MOST_RECORDS:,} are read")
    return range(1, count + 1)
