"""From what the stages saw to a report, and the traces that go with it."""

import contextlib
import platform
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from referee.chain.artifacts import Build
from referee.fuzz.campaign import Campaign
from referee.fuzz.game import Game
from referee.fuzz.trace import dump_trace
from referee.fuzz.triage import JUDGE, Fault
from referee.reports import schema
from referee.reports.parameters import parameter_values
from referee.reports.verdict import game_verdict, overall_verdict, reasons_against_a_pass
from referee.reports.wording import story_line
from referee.spec.clauses import Clause
from referee.spec.findings import Difference, Quantity, Stage

# Takes a file's preferred path and its text, and answers with the path that it will have.
Attach = Callable[[str, str], str]

_DISTRIBUTIONS = ("evm-referee", "hypothesis", "py-evm", "pyrevm", "crytic-compile")


def assemble_report(
    games: Sequence[schema.GameResult], scope: Sequence[Stage], seed: int, *, interrupted: bool
) -> schema.Report:
    return schema.Report(
        schema_version=1,
        verdict=overall_verdict(games, interrupted=interrupted),
        scope=list(scope),
        interrupted=interrupted,
        seed=seed,
        versions=_versions(),
        games=list(games),
    )


def assemble_game(
    game: Game,
    conventions: Any,
    campaign: Campaign,
    attach: Attach,
    *,
    contracts: Path | None,
    build: Build | None,
    interrupted: bool,
) -> schema.GameResult:
    values = parameter_values(conventions)
    doubtful = [fault for fault in campaign.faults if fault.confirmed is False]
    findings = [
        _finding(game, fault, values, attach)
        for fault in campaign.faults
        if fault.confirmed is not False
    ]
    clauses = [_clause_result(clause, campaign) for clause in game.rules.clauses.values()]
    reasons = [
        *reasons_against_a_pass(clauses, findings, interrupted=interrupted),
        *(_doubt(game, fault, attach) for fault in doubtful),
    ]
    return schema.GameResult(
        name=game.name,
        verdict=game_verdict(findings, reasons),
        reasons=reasons,
        contracts=str(contracts) if contracts else None,
        source_hash=build.source_hash if build else None,
        compiler=build.compiler if build else None,
        conventions=values,
        clauses=clauses,
        findings=findings,
        weaknesses=[],
        proofs=[],
        assumptions=[
            schema.Assumption(id=each.id, text=each.text, sources=list(each.sources))
            for each in game.rules.assumptions
        ],
        fuzz=_fuzzing(game, campaign),
    )


def stored_differences(differences: Iterable[Difference]) -> list[schema.Difference]:
    return [
        schema.Difference(
            subject=each.subject, expected=_value(each.expected), actual=_value(each.actual)
        )
        for each in differences
    ]


def _value(quantity: Quantity) -> schema.Value:
    raw = None if quantity.raw is None else f"{quantity.raw:d}"
    return schema.Value(text=quantity.text, raw=raw)


def _finding(
    game: Game, fault: Fault, values: dict[str, JsonValue], attach: Attach
) -> schema.Finding:
    clause, stem = game.rules.clauses[fault.clause], _trace_stem(game, fault)
    return schema.Finding(
        clause=clause.id,
        kind="rule" if clause.tier == "published" else "convention",
        stage="fuzz",
        trace=attach(f"{stem}.json", dump_trace(fault.trace)),
        original_trace=attach(f"{stem}-original.json", dump_trace(fault.original)),
        step=fault.divergence.step + 1,
        summary=fault.divergence.summary,
        story=[story_line(game, step) for step in fault.trace.steps],
        differences=stored_differences(fault.divergence.differences),
        parameters={name: values[name] for name in clause.parameters},
        minimal=fault.minimal,
        confirmed=fault.confirmed,
        after=list(fault.after),
        consequences=sorted(fault.consequences - {clause.id}),
        actions=sorted(fault.actions),
    )


def _doubt(game: Game, fault: Fault, attach: Attach) -> schema.Reason:
    return schema.Reason(
        kind="unconfirmed",
        text=f"a divergence at {fault.clause} ({fault.divergence.summary}) was not confirmed: "
        f"it does not replay, or {JUDGE} disagrees",
        clauses=[fault.clause],
        # Not the minimised trace, which may be the very thing that fails to show it.
        trace=attach(f"{_trace_stem(game, fault)}-unconfirmed.json", dump_trace(fault.original)),
    )


def _trace_stem(game: Game, fault: Fault) -> str:
    return f"traces/{game.name}-{fault.clause}"


def _clause_result(clause: Clause, campaign: Campaign) -> schema.ClauseResult:
    exercise = campaign.exercise[clause.id]
    return schema.ClauseResult(
        id=clause.id,
        tier=clause.tier,
        topic=clause.topic,
        text=clause.text,
        sources=list(clause.sources),
        parameters=list(clause.parameters),
        status=_status(clause, campaign),
        exercised=0 if exercise.missing else exercise.observations,
        missing=[str(goal) for goal in exercise.missing],
        proved=False,
    )


def _status(clause: Clause, campaign: Campaign) -> schema.Status:
    for fault in campaign.faults:
        if fault.clause == clause.id:
            if fault.confirmed is False:
                return "unconfirmed"
            return "broken" if clause.tier == "published" else "differs"
    if any(clause.id in fault.consequences for fault in campaign.faults):
        return "affected"
    exercise = campaign.exercise[clause.id]
    return "exercised" if exercise.observations and not exercise.missing else "unexercised"


def _fuzzing(game: Game, campaign: Campaign) -> schema.Fuzzing:
    tally = campaign.tally
    return schema.Fuzzing(
        engine=campaign.plan.engine,
        calls=campaign.calls,
        accepted=campaign.accepted,
        games=campaign.games,
        seconds=round(campaign.seconds, 3),
        digest=campaign.digest,
        actions=[
            schema.ActionCount(
                name=name,
                accepted=tally.accepted[name],
                refused=tally.refused[name],
                counted=name not in game.uncounted_actions,
            )
            for name in dict.fromkeys([*game.actions, *tally.accepted, *tally.refused])
        ],
    )


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _DISTRIBUTIONS:
        # pyrevm is optional.
        with contextlib.suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
