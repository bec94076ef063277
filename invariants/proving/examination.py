"""Judging every claim of one case on every path."""

import contextlib
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path as Folder
from typing import NamedTuple

import z3

from referee.invariants.proving.inputs import Excluded, PlainInputs
from referee.invariants.proving.path import Path, TooManyPaths, every_path, line_of
from referee.invariants.proving.solver import Answer, Solver, Stopped
from referee.invariants.proving.symbols import formula_of, numeral, symbol
from referee.invariants.proving.theorem import Case, Obligation
from referee.spec.call import Halted
from referee.spec.results.proofs import ProofStatus

INTERRUPTED = "the run was interrupted"
POLL_SECONDS = 0.1
# A doubtful theorem may yet be refuted on another path, but each try can take the full limit.
MAX_DOUBTS = 5
MANY_ZEROS = 10
_UNLESS_UNREACHABLE = (
    ", from a state that the invariants allow. Either the model breaks it, or it takes a lemma to "
    "rule that state out"
)


class Unproved(NamedTuple):
    status: ProofStatus
    detail: str
    counterexample: tuple[tuple[str, str], ...] = ()


@dataclass
class Outcome:
    """`failures` is by theorem. The case holds for a theorem that has none."""

    failures: dict[str, Unproved] = field(default_factory=dict)
    queries: int = 0
    seconds: float = 0.0


def examine(
    case: Case, theorems: Sequence[str], smt_folder: Folder | None, stopped: Callable[[], bool]
) -> Outcome:
    started, finished = time.process_time(), threading.Event()
    solver = Solver(stopped, saving=smt_folder is not None)
    examination = _Examination(case, theorems, solver)

    def end_query_when_stopped() -> None:
        while not finished.wait(POLL_SECONDS):
            if stopped():
                solver.interrupt()

    watcher = threading.Thread(target=end_query_when_stopped, daemon=True)
    watcher.start()
    try:
        examination.run(stopped)
    except Stopped:
        examination.doubt(theorems, INTERRUPTED)
    except (TooManyPaths, z3.Z3Exception) as error:
        examination.doubt(theorems, INTERRUPTED if stopped() else str(error))
    finally:
        finished.set()
        watcher.join()
    if smt_folder is not None:
        solver.save(smt_folder, case.name)
    return Outcome(examination.failures, solver.queries, time.process_time() - started)


def _without_zeros(read: dict[str, str]) -> tuple[tuple[str, str], ...]:
    """A whole game's state is mostly zeros, and they would bury the values that matter."""
    nonzero = tuple(pair for pair in read.items() if pair[1] not in ("0", "False"))
    if len(read) - len(nonzero) < MANY_ZEROS:
        return tuple(read.items())
    return (*nonzero, ("every other input", "0 or False"))


class _Examination:
    def __init__(self, case: Case, theorems: Sequence[str], solver: Solver) -> None:
        self.case, self.theorems, self.solver = case, theorems, solver
        self.failures: dict[str, Unproved] = {}
        self._doubts = dict.fromkeys(theorems, 0)
        self._witnessed: set[str] = set()

    def run(self, stopped: Callable[[], bool]) -> None:
        for path in every_path(self.solver, self.case.most_paths):
            if stopped():
                raise Stopped
            try:
                claims = list(self.case.run(path))
            except Excluded:
                continue
            except (Stopped, TooManyPaths, z3.Z3Exception):
                raise
            except Exception as error:
                self._doubt_for(error, path)
            else:
                self._judge(path, claims)
            if not self._open():
                return
        vacuous = [name for name in self.theorems if name not in self._witnessed]
        self.doubt(vacuous, "no input was found that meets the assumptions and reaches a claim")

    def doubt(
        self, theorems: Sequence[str], reason: str, read: dict[str, str] | None = None
    ) -> None:
        unproved = Unproved("unknown", f"{self.case.name}: {reason}", _without_zeros(read or {}))
        for name in theorems:
            self._doubts[name] += 1
            self.failures.setdefault(name, unproved)

    def _doubt_for(self, error: Exception, path: Path) -> None:
        answer, values = self._solve(path, "true", "can this error happen?")
        if answer == "unsat":
            return
        inputs = PlainInputs(values)
        if answer == "sat":
            # It is only run to see what it reads on its way to the error.
            with contextlib.suppress(Exception):
                list(self.case.run(inputs))
        place = line_of(reversed(list(traceback.walk_tb(error.__traceback__))))
        reason = f"{place} raised {type(error).__name__}: {error}".lstrip()
        reason += _UNLESS_UNREACHABLE * (not self.case.is_reachable)
        self.doubt(self.theorems, reason, inputs.read)

    def _open(self) -> list[str]:
        return [name for name in self.theorems if self._doubts[name] < MAX_DOUBTS]

    def _concerned(self, claim: Obligation) -> list[str]:
        return [name for name in self._open() if claim.theorem in ("", name)]

    def _judge(self, path: Path, claims: list[Obligation]) -> None:
        for stray in {claim.theorem for claim in claims} - {"", *self.theorems}:
            self.doubt(self.theorems, f"a claim names {stray}, which does not have this case")
        still_open = {"", *self._open()}
        claims = [claim for claim in claims if claim.theorem in still_open]
        goals = [(claim, formula_of(claim.holds)) for claim in claims]
        goals = [(claim, formula) for claim, formula in goals if formula not in path.known]
        if goals:
            together = f"(not (and {' '.join(formula for _, formula in goals)}))"
            if self.solver.check(path.facts, together, about="can any claim fail?") != "unsat":
                for claim, formula in goals:
                    if self._concerned(claim):
                        self._judge_alone(path, claim, formula)
        unwitnessed = set(self._open()) - self._witnessed
        if unwitnessed and any(claim.theorem in {"", *unwitnessed} for claim in claims):
            self._witness(path)

    def _judge_alone(self, path: Path, claim: Obligation, formula: str) -> None:
        answer, values = self._solve(path, f"(not {formula})", f"can this fail: {claim.text}?")
        if answer == "unknown":
            self.doubt(self._concerned(claim), f"Z3 could not decide whether {claim.text}")
        elif answer == "sat":
            rerun, read = self._rerun(values)
            if not any(self._refute(each, read) for each in rerun if each.text == claim.text):
                reason = f"a counterexample to '{claim.text}' did not reproduce on plain integers"
                self.doubt(self._concerned(claim), reason)

    def _witness(self, path: Path) -> None:
        """Show that the case is not vacuous, by taking one of its paths on plain integers."""
        answer, values = self._solve(path, "true", "can the assumptions hold?")
        if answer == "sat":
            claims, read = self._rerun(values)
            for claim in claims:
                self._witnessed.update(self._concerned(claim))
                self._refute(claim, read)

    def _refute(self, claim: Obligation, read: dict[str, str]) -> bool:
        if claim.holds:
            return False
        detail = f"{self.case.name}: it is false that {claim.text}"
        status: ProofStatus = "refuted"
        if not self.case.is_reachable:
            status, detail = "unknown", detail + _UNLESS_UNREACHABLE
        for name in self._concerned(claim):
            self.failures[name] = Unproved(status, detail, _without_zeros(read))
            self._doubts[name] = MAX_DOUBTS
        return True

    def _rerun(self, values: dict[str, int]) -> tuple[list[Obligation], dict[str, str]]:
        inputs = PlainInputs(values)
        try:
            return list(self.case.run(inputs)), inputs.read
        except (Excluded, Halted):
            self.doubt(self.theorems, "a solution did not reproduce on plain integers")
        except Exception as error:
            self.doubt(self.theorems, f"a re-run raised {type(error).__name__}: {error}")
        return [], inputs.read

    def _solve(self, path: Path, goal: str, about: str) -> tuple[Answer, dict[str, int]]:
        """Inputs that take this path and meet `goal`, with products given their true meaning."""
        answer = self.solver.check(path.facts, goal, about=about)
        if answer == "sat" and path.products:
            answer = self._solve_with_factors_fixed(path, goal, about)
        if answer == "unknown":
            meanings = [f"(= {name} {path.definitions[name]})" for name in path.products]
            answer = self.solver.check_exactly([*path.facts, *meanings, goal], about)
        return answer, (self.solver.values() | path.choices if answer == "sat" else {})

    def _solve_with_factors_fixed(self, path: Path, goal: str, about: str) -> Answer:
        """Fix all factors but one of each product, which leaves a linear query. It only finds."""
        guess = self.solver.values()
        for free in (0, -1):
            fixed = []
            for name, factors in path.products.items():
                others, coefficient = list(factors), 1
                variable = others.pop(free)
                for other in others:
                    coefficient *= guess.get(other, 0)
                    fixed.append(f"(= {symbol(other)} {numeral(guess.get(other, 0))})")
                fixed.append(f"(= {name} (* {numeral(coefficient)} {symbol(variable)}))")
            if self.solver.check(path.facts, goal, *fixed, about=about) == "sat":
                return "sat"
        return "unknown"
