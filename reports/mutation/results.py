"""The results of `referee mutate`, as mutation-GAME.json holds them, and what they add up to.

Within a version fields are only added, and readers ignore those they do not know.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import JsonValue

from referee.reports.schema import Kills, Record

FORMAT = "referee-mutation"
SAME_BYTECODE = "It compiles to the same bytecode as the original."

Status = Literal["killed", "survived", "same-bytecode", "left-out", "crashed"]


class Conditions(Record):
    """Results are kept from one run to the next only while all of this stays the same."""

    referee: str
    source_hash: str
    compiler: str
    engine: str
    seeds: list[int]
    calls: int
    parameters: dict[str, JsonValue]
    binding: str | None
    invariants: list[str]
    bytecode: str = ""
    """A hash of the unmutated contracts' code."""
    python_code: str = ""
    """A hash of Referee's own files, and of those beside the game, binding and invariants."""
    limits: str = ""


class TrialResult(Record):
    seed: int
    found_by: Literal["deployment", "search", "probing", "directed search"] | None
    clauses: list[str]
    """Those blamed, the first foremost."""
    calls: int
    """The search's: up to the kill, if it stopped there."""
    seconds: float
    crash: str | None


class Result(Record):
    id: str
    status: Status
    diff: str
    trials: list[TrialResult]
    problem: str | None = None
    """Why it was left out, or what crashed."""

    @property
    def clause(self) -> str | None:
        """The one blamed for the kill on the first seed."""
        return next(iter(self.trials[0].clauses), None) if self.status == "killed" else None


class KnownResult(Result):
    expected: str
    fail_fast: bool

    @property
    def blamed_rightly(self) -> bool:
        return self.status == "killed" and all(self.expected in e.clauses for e in self.trials)


class MutantResult(Result):
    file: str
    line: int
    function: str
    operator: str
    event: bool
    equivalent: str | None = None
    """The reason for which it is called equivalent."""

    @property
    def excused(self) -> bool:
        return bool(self.equivalent) and self.status in ("survived", "same-bytecode")

    @property
    def wrongly_claimed(self) -> bool:
        return bool(self.equivalent) and self.status == "killed"


class Mutation(Record):
    format: Literal["referee-mutation"]
    version: Literal[1]
    game: str
    conditions: Conditions
    generated: int
    """How many mutants there are, tried or not."""
    checks_events: bool
    """If not, the mutants of `emit` statements are scored apart."""
    baseline: list[TrialResult]
    """The trials of the unmutated contracts."""
    known: list[KnownResult]
    mutants: list[MutantResult]
    unknown_equivalents: list[str]
    """Ids that are called equivalent and are no mutant's."""

    @property
    def scored(self) -> list[MutantResult]:
        return [each for each in self._compiled if self.checks_events or not each.event]

    @property
    def scored_apart(self) -> list[MutantResult]:
        return [each for each in self._compiled if each.event and not self.checks_events]

    @property
    def _compiled(self) -> list[MutantResult]:
        return [each for each in self.mutants if each.status != "left-out"]


class Score(NamedTuple):
    killed: int
    tried: int
    equivalent: int

    @classmethod
    def of(cls, mutants: Sequence[MutantResult]) -> "Score":
        killed = sum(each.status == "killed" for each in mutants)
        return cls(killed, len(mutants), sum(each.excused for each in mutants))

    @property
    def raw(self) -> str:
        return _share(self.killed, self.tried)

    @property
    def adjusted(self) -> str:
        return _share(self.killed, self.tried - self.equivalent)

    def reaches(self, percent: float) -> bool:
        return 100 * self.killed >= percent * (self.tried - self.equivalent)


def _share(part: int, whole: int) -> str:
    # Rounded down, so that a score that falls short never reads as enough.
    return f"{part:,} of {whole:,}" + (f" ({1000 * part // whole / 10}%)" if whole else "")


def by_clause(mutants: Iterable[MutantResult]) -> dict[str, Kills]:
    """A survivor has no clause of its own, so it counts for those blamed on its line."""
    killed: Counter[str] = Counter()
    blamed_on: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
    survivors = []
    for each in mutants:
        if each.clause:
            killed[each.clause] += 1
            blamed_on[each.file, each.line].add(each.clause)
        elif each.status == "survived" and not each.excused:
            survivors.append((each.file, each.line))
    survived = Counter(clause for line in survivors for clause in blamed_on[line])
    return {id: Kills(killed=killed[id], survived=survived[id]) for id in sorted(killed)}


def results_path(out: Path, game: str) -> Path:
    return out / f"mutation-{game}.json"


def kills_by_clause(out: Path, game: str, source_hash: str) -> dict[str, Kills]:
    """Of the generated mutants. Empty unless `out` has readable results for this very source."""
    path = results_path(out, game)
    try:
        mutation = Mutation.model_validate_json(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError):
        return {}
    if mutation and (mutation.game, mutation.conditions.source_hash) == (game, source_hash):
        return by_clause(mutation.scored)
    return {}
