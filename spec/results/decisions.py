"""What became of each decision in the contracts' bytecode."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from referee.spec.results.routes import Route, SourceLine

Status = Literal["cleared", "broken", "open"]
# The last two stand for what an instruction does, where the model cannot have judged that.
Kind = Literal["branch", "comparison", "cast", "write", "call"]
# The ground of one that could only go the other way after the lifetime. It gets a note.
LATER = "only after the lifetime"


class Target(NamedTuple):
    """An entry point. `signature` is canonical, or "fallback", "receive" or "constructor"."""

    contract: str
    signature: str

    def __str__(self) -> str:
        return f"{self.contract}.{self.signature}"


@dataclass(frozen=True)
class Decision:
    """One that was not compared with the model both ways.

    `offset` is its place in the contract's runtime code, or in its `creation` code. `ground` is a
    few words that many decisions share, and `reason` a sentence about this one. `place` is None
    without source.
    """

    contract: str
    creation: bool
    offset: int
    kind: Kind
    status: Status
    ground: str
    reason: str
    place: SourceLine | None
    entry_points: tuple[Target, ...]
    # Where a recorder knows it: the number of its code, and its offset.
    site: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Accounting:
    """`routes` are those that ran. `assumptions` are what the cleared decisions rest on."""

    compared: int
    decisions: tuple[Decision, ...]
    assumptions: tuple[str, ...]
    routes: Mapping[Target, tuple[Route, ...]]
