"""Z3, asked in SMT-LIB. Each query can be saved as it was asked."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import z3

Answer = Literal["sat", "unsat", "unknown"]

# Z3 counts its own steps, so a loaded machine gets the same answers. The clock is a backstop.
LINEAR_STEPS = 2_000_000
EXACT_STEPS = 10_000_000
EXACT_ATTEMPTS = 3
BACKSTOP_SECONDS = 300


class Stopped(Exception):
    """The run was interrupted."""


class Solver:
    """Successive queries mostly start with the same facts, and those stay asserted."""

    def __init__(self, stopped: Callable[[], bool] = lambda: False, saving: bool = False) -> None:
        self.queries = 0
        self._stopped, self._saving = stopped, saving
        self._context = z3.Context()
        self._linear = self._limited(z3.SimpleSolver(ctx=self._context), LINEAR_STEPS)
        self._last = self._linear
        self._sorts: dict[str, str] = {}
        self._undeclared: list[str] = []
        self._frames: list[list[str]] = []
        self._log: list[str] = []
        self._exact_queries: list[str] = []

    def declare(self, name: str, sort: str) -> None:
        if name not in self._sorts:
            self._sorts[name] = sort
            self._undeclared.append(f"(declare-const {name} {sort})")
        elif self._sorts[name] != sort:
            raise ValueError(f"{name} is both an integer and a flag")

    def check(self, facts: list[str], *extra: str, about: str = "") -> Answer:
        """Whether the facts can all hold. Products are opaque here, so only `unsat` is final."""
        kept = shared = 0
        for frame in self._frames:
            if facts[shared : shared + len(frame)] != frame:
                break
            kept, shared = kept + 1, shared + len(frame)
        if surplus := len(self._frames) - kept:
            self._linear.pop(surplus)
            self._note(f"(pop {surplus})")
            del self._frames[kept:]
        self.keep(facts[shared:])
        self.keep(list(extra))
        answer = self._ask(self._linear)
        self._note(f"; {about}\n(set-info :status {answer})\n(check-sat)")
        return answer

    def keep(self, facts: list[str]) -> None:
        """Assert facts as one group, which lasts while queries start with it."""
        if facts:
            script = "\n".join(_assertions(facts))
            self._linear.push()
            self._linear.from_string("\n".join([*self._undeclared, script]))
            self._undeclared.clear()
            self._frames.append(facts)
            self._note(f"(push 1)\n{script}")

    def check_exactly(self, facts: Sequence[str], about: str) -> Answer:
        """For facts that define their products. Z3's luck with those varies with its seed."""
        script = "\n".join([*self._declarations(), *_assertions(facts)])
        for seed in range(EXACT_ATTEMPTS):
            if seed % 2:
                solver = z3.SolverFor("QF_NIA", ctx=self._context)
            else:
                solver = z3.SimpleSolver(ctx=self._context)
            self._limited(solver, EXACT_STEPS).set("random_seed", seed)
            solver.from_string(script)
            if (answer := self._ask(solver)) != "unknown":
                break
        if self._saving:
            status = f"(set-info :status {answer})"
            self._exact_queries.append(f"; {about}\n{script}\n{status}\n(check-sat)\n")
        return answer

    def value(self, name: str) -> int:
        """An integer of the last solution."""
        constant = z3.Int(name, self._context)
        return int(self._last.model().eval(constant, model_completion=True).as_long())

    def values(self) -> dict[str, int]:
        """The whole of the last solution."""
        model = self._last.model()
        found = {each.name(): model[each] for each in model.decls() if each.arity() == 0}
        return {
            name: z3.is_true(value) if z3.is_bool(value) else value.as_long()
            for name, value in found.items()
        }

    def interrupt(self) -> None:
        """Call it from another thread to end the query in hand."""
        self._context.interrupt()

    def save(self, folder: Path, name: str) -> None:
        stem = re.sub(r"\W+", "-", name).strip("-")
        folder.mkdir(parents=True, exist_ok=True)
        script = "\n".join([*self._declarations(), *self._log, ""])
        (folder / f"{stem}.smt2").write_text(script, encoding="utf-8")
        for number, query in enumerate(self._exact_queries, 1):
            (folder / f"{stem}.exact-{number}.smt2").write_text(query, encoding="utf-8")

    def _declarations(self) -> list[str]:
        return [f"(declare-const {name} {sort})" for name, sort in self._sorts.items()]

    def _ask(self, solver: Any) -> Answer:
        if self._stopped():
            raise Stopped
        self.queries += 1
        self._last = solver
        answer = solver.check()
        return "sat" if answer == z3.sat else "unsat" if answer == z3.unsat else "unknown"

    def _note(self, commands: str) -> None:
        if self._saving:
            self._log.append(commands)

    @staticmethod
    def _limited(solver: Any, steps: int) -> Any:
        solver.set(rlimit=steps, timeout=BACKSTOP_SECONDS * 1000, ctrl_c=False)
        return solver


def maximise(goal: str, unknowns: Sequence[str], *facts: str) -> dict[str, int] | None:
    """The best solution that Z3 finds with `goal` above 0. The facts are linear, in SMT-LIB."""
    solver, best = Solver(), None
    for name in unknowns:
        solver.declare(name, "Int")
    while solver.check(list(facts), f"(> {goal} {best[goal] if best else 0})") == "sat":
        best = {name: solver.value(name) for name in unknowns}
    return best


def _assertions(facts: Iterable[str]) -> Iterable[str]:
    return (f"(assert {fact})" for fact in facts)
