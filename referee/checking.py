"""`referee check`: run the stages on each game, and write what they found."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from referee.chain.engines import resolve_engine
from referee.chain.errors import BuildError
from referee.exits import Exit, UsageError
from referee.fuzz.campaign import Campaign, Plan, run_campaign
from referee.fuzz.evidence import Tally, exercise_by_clause, goals_of
from referee.fuzz.game import Game, game_names, load_game
from referee.fuzz.subject import Subject
from referee.interruption import Interruption
from referee.reports.assembly import assemble_game, assemble_report
from referee.reports.folder import OutputFolder
from referee.reports.progress import live_progress
from referee.reports.schema import GameResult, Report, dump_report
from referee.reports.screen import Screen
from referee.spec.findings import Stage

log = logging.getLogger("referee")

STAGES: tuple[Stage, ...] = ("fuzz",)


@dataclass(frozen=True)
class Request:
    """No `games` means all that are installed, and no `stages` all that there are."""

    games: Sequence[str]
    contracts: Path | None
    stages: Sequence[str]
    plan: Plan


def check(
    request: Request, folder: OutputFolder, progress: Screen, interruption: Interruption
) -> Report:
    scope, games = _scope(request.stages), _games(request)
    plan = replace(request.plan, engine=resolve_engine(request.plan.engine))
    folder.prepare()

    results: list[GameResult] = []
    for game in games:
        subject = _compile(game, request.contracts, interruption)
        campaign = _fuzz(subject, plan, progress, interruption) if subject else None
        conventions = game.read_conventions({})
        result = assemble_game(
            game,
            conventions,
            campaign or _no_campaign(game, plan),
            folder.attach,
            contracts=request.contracts,
            build=subject.build if subject else None,
            interrupted=interruption(),
        )
        results.append(result)
        if plan.fail_fast and result.verdict == "fail":
            break

    report = assemble_report(results, scope, plan.seed, interrupted=interruption())
    folder.publish(dump_report(report))
    return report


def exit_status(report: Report) -> Exit:
    if report.interrupted:
        return Exit.INTERRUPTED
    return {"pass": Exit.PASS, "fail": Exit.FINDINGS, "incomplete": Exit.INCOMPLETE}[report.verdict]


def _scope(names: Sequence[str]) -> list[Stage]:
    for name in names:
        if name not in STAGES:
            raise UsageError(f"--only: there is no stage {name!r}; choose from {', '.join(STAGES)}")
    return [stage for stage in STAGES if stage in names or not names]


def _games(request: Request) -> list[Game]:
    games = [load_game(name) for name in dict.fromkeys(request.games or game_names())]
    if not games:
        raise UsageError("no game is installed; install Referee with pip")
    if request.contracts and len(games) > 1:
        names = ", ".join(game.name for game in games)
        raise UsageError(f"--contracts holds one game's contracts; name one of {names}")
    return games


def _compile(game: Game, contracts: Path | None, interruption: Interruption) -> Subject | None:
    try:
        with interruption.abrupt():
            return Subject.compile(game, contracts)
    except (KeyboardInterrupt, BuildError):
        # Ctrl-C reaches the compiler too, and its death is no fault of the contracts.
        if interruption():
            return None
        raise


def _fuzz(subject: Subject, plan: Plan, progress: Screen, interruption: Interruption) -> Campaign:
    log.info("Fuzzing %s on %s with seed %d", subject.game_name, plan.engine, plan.seed)
    with interruption.shielding_workers(), live_progress(progress, subject.game_name) as show:
        return run_campaign(subject, plan, show, interruption)


def _no_campaign(game: Game, plan: Plan) -> Campaign:
    tally = Tally()
    return Campaign(
        plan,
        calls=0,
        accepted=0,
        games=0,
        seconds=0,
        digest=hashlib.sha256().hexdigest(),
        tally=tally,
        exercise=exercise_by_clause(goals_of(game, game.read_conventions({})), tally),
        faults=[],
    )
