"""Proving a game's theorems: each case is examined once, and counts for all that have it."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from typing import Any

from referee.chain.processes import become_worker
from referee.invariants.proving.examination import (
    INTERRUPTED,
    POLL_SECONDS,
    Outcome,
    Unproved,
    examine,
)
from referee.invariants.proving.theorem import Case, Theorem
from referee.spec.results.proofs import Proof

Theorems = Callable[[Any], Sequence[Theorem]]


def prove(
    theorems: Theorems,
    conventions: Any,
    *,
    workers: int = 1,
    smt_folder: Path | None = None,
    interrupted: Callable[[], bool] = lambda: False,
) -> list[Proof]:
    """One proof for each theorem, in order. Workers call `theorems` again, so it must pickle."""
    plan = _Plan(theorems(conventions), smt_folder)
    if workers > 1:
        outcomes = dict(_in_workers(plan, theorems, conventions, workers, interrupted))
    else:
        outcomes = {name: plan.examine(name, interrupted) for name in plan.cases}
    proofs = {theorem.name: _conclude(theorem, plan, outcomes) for theorem in plan.theorems}
    return [_held_to_premises(theorem, plan, proofs) for theorem in plan.theorems]


class _Plan:
    def __init__(self, theorems: Sequence[Theorem], smt_folder: Path | None) -> None:
        self.theorems, self.smt_folder = theorems, smt_folder
        self.by_name = {theorem.name: theorem for theorem in theorems}
        self.cases: dict[str, Case] = {}
        self.sharers: dict[str, list[str]] = {}
        if len(self.by_name) < len(theorems):
            raise ValueError("two theorems have the same name")
        for theorem in theorems:
            if not theorem.cases:
                raise ValueError(f"{theorem.name} has no case")
            if not theorem.clauses:
                raise ValueError(f"{theorem.name} has no clause")
            if missing := set(theorem.rests_on) - set(self.by_name):
                raise ValueError(f"{theorem.name} rests on {min(missing)}, which is not stated")
            for case in theorem.cases:
                if self.cases.setdefault(case.name, case) is not case:
                    raise ValueError(f"two cases are named {case.name}")
                self.sharers.setdefault(case.name, []).append(theorem.name)

    def examine(self, name: str, stopped: Callable[[], bool]) -> Outcome:
        if stopped():
            return self.unfinished(name, INTERRUPTED)
        return examine(self.cases[name], self.sharers[name], self.smt_folder, stopped)

    def unfinished(self, name: str, reason: str) -> Outcome:
        return Outcome(dict.fromkeys(self.sharers[name], Unproved("unknown", f"{name}: {reason}")))


def _conclude(theorem: Theorem, plan: _Plan, outcomes: dict[str, Outcome]) -> Proof:
    """A shared case's cost is split among its theorems, so that the proofs add up to the run."""
    failures, queries, seconds = [], 0, 0.0
    for case in theorem.cases:
        outcome, sharers = outcomes[case.name], plan.sharers[case.name]
        queries += len(range(sharers.index(theorem.name), outcome.queries, len(sharers)))
        seconds += outcome.seconds / len(sharers)
        if theorem.name in outcome.failures:
            failures.append(outcome.failures[theorem.name])
    worst = min(
        failures,
        key=lambda each: (each.status != "refuted", not each.counterexample),
        default=Unproved("proved", ""),
    )
    return Proof(
        name=theorem.name,
        claim=theorem.claim,
        clauses=tuple(clause.id for clause in theorem.clauses),
        status=worst.status,
        bounds=theorem.bounds,
        assumptions=theorem.assumptions,
        queries=queries,
        seconds=seconds,
        detail=worst.detail,
        counterexample=worst.counterexample,
    )


def _held_to_premises(theorem: Theorem, plan: _Plan, proofs: dict[str, Proof]) -> Proof:
    proof = proofs[theorem.name]
    if proof.status != "proved":
        return proof
    premises = list(theorem.rests_on)
    for name in premises:
        if proofs[name].status != "proved":
            detail = f"it rests on {name}, which is {proofs[name].status}"
            return replace(proof, status="unknown", detail=detail)
        premises += [each for each in plan.by_name[name].rests_on if each not in premises]
    return proof


def _in_workers(
    plan: _Plan, theorems: Theorems, conventions: Any, workers: int, interrupted: Callable[[], bool]
) -> Iterator[tuple[str, Outcome]]:
    context = multiprocessing.get_context("spawn")
    # A flag without a lock: a worker that died holding one would block the others.
    stop = context.RawValue("b", interrupted())
    arguments = (theorems, conventions, plan.smt_folder, stop)
    with ProcessPoolExecutor(workers, context, _start_worker, arguments) as pool:
        try:
            waiting = {pool.submit(_examine_in_worker, name): name for name in plan.cases}
            while waiting:
                if interrupted():
                    stop.value = True
                for future in wait(waiting, POLL_SECONDS, FIRST_COMPLETED).done:
                    name = waiting.pop(future)
                    if isinstance(future.exception(), BrokenProcessPool):
                        yield name, plan.unfinished(name, "a worker process died")
                    else:
                        yield name, future.result()
        finally:
            stop.value = True


_worker: tuple[_Plan, Any]


def _start_worker(theorems: Theorems, conventions: Any, smt_folder: Path | None, stop: Any) -> None:
    global _worker
    become_worker()
    _worker = _Plan(theorems(conventions), smt_folder), stop


def _examine_in_worker(name: str) -> Outcome:
    plan, stop = _worker
    return plan.examine(name, lambda: bool(stop.value))
