"""`referee check`: run the stages on each game, and write what they found."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from referee.chain.engines import resolve_engine
from referee.chain.errors import BuildError
from referee.exits import Exit, UsageError
from referee.fuzz.campaign import Campaign, Plan, run_campaign
from referee.fuzz.evidence import Tally, exercise_by_clause, goals_of
from referee.fuzz.game import Game, game_names, load_game
from referee.fuzz.owner_stage import OwnerStage
from referee.fuzz.probing import run_probing
from referee.fuzz.subject import Subject
from referee.fuzz.weaknesses import demonstrate_all
from referee.interruption import Interruption
from referee.reports.assembly import Stages, assemble_game, assemble_report
from referee.reports.folder import OutputFolder
from referee.reports.progress import live_progress
from referee.reports.schema import GameResult, Report, dump_report
from referee.reports.screen import Screen
from referee.spec.findings import Stage
from referee.spec.proofs import Proof
from referee.spec.routes import RouteMap

log = logging.getLogger("referee")

STAGES: tuple[Stage, ...] = ("fuzz", "prove", "owner")
T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """No `games` means all that are installed, and no `stages` all that there are."""

    games: Sequence[str]
    contracts: Path | None
    stages: Sequence[str]
    plan: Plan
    smt_folder: Path | None = None


def check(
    request: Request, folder: OutputFolder, progress: Screen, interruption: Interruption
) -> Report:
    scope, games = _scope(request.stages), _games(request)
    plan = replace(request.plan, engine=resolve_engine(request.plan.engine))
    folder.prepare()
    if request.smt_folder:
        _prepare_smt_folder(request.smt_folder, scope)

    results: list[GameResult] = []
    for game in games:
        subject = _abruptly(interruption, partial(Subject.compile, game, request.contracts))
        stages = Stages()
        if subject:
            stages = _run_stages(subject, scope, plan, request.smt_folder, progress, interruption)
        elif "fuzz" in scope:
            stages.campaign = _no_campaign(game, plan)
        result = assemble_game(
            game,
            game.read_conventions({}),
            stages,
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


def _prepare_smt_folder(folder: Path, scope: Sequence[Stage]) -> None:
    if "prove" not in scope:
        raise UsageError("--save-smt needs the prove stage")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--save-smt: cannot use {folder}: {error.strerror}") from error


def _games(request: Request) -> list[Game]:
    games = [load_game(name) for name in dict.fromkeys(request.games or game_names())]
    if not games:
        raise UsageError("no game is installed; install Referee with pip")
    if request.contracts and len(games) > 1:
        names = ", ".join(game.name for game in games)
        raise UsageError(f"--contracts holds one game's contracts; name one of {names}")
    return games


def _abruptly(interruption: Interruption, work: Callable[[], T]) -> T | None:
    """Do work that cannot wind up, and give None if Ctrl-C ends it."""
    try:
        with interruption.abrupt():
            result = work()
    except (KeyboardInterrupt, BuildError):
        # Ctrl-C reaches the compiler too, and its death is no fault of the contracts.
        if interruption():
            return None
        raise
    return None if interruption() else result


def _run_stages(
    subject: Subject,
    scope: Sequence[Stage],
    plan: Plan,
    smt_folder: Path | None,
    progress: Screen,
    interruption: Interruption,
) -> Stages:
    stages = Stages()
    # Contracts that do not deploy are an error in any scope.
    subject.table(plan.engine, {})
    if "fuzz" in scope:
        stages.campaign = _fuzz(subject, plan, progress, interruption)
    if "prove" in scope:
        stages.proofs = [] if interruption() else _prove(subject, plan, smt_folder, interruption)
    if "owner" in scope:
        stages.owner = _owner_paths(subject, plan, interruption)
    stages.weaknesses = _abruptly(interruption, lambda: demonstrate_all(subject, plan.engine)) or ()
    return stages


def _prove(
    subject: Subject, plan: Plan, smt_folder: Path | None, interruption: Interruption
) -> list[Proof]:
    from referee.invariants.proving.prover import prove

    log.info("Proving the theorems of %s", subject.game_name)
    with interruption.shielding_workers():
        return prove(
            subject.game.theorems,
            subject.conventions,
            workers=plan.workers,
            smt_folder=smt_folder and smt_folder / subject.game_name,
            interrupted=interruption,
        )


def _owner_paths(subject: Subject, plan: Plan, interruption: Interruption) -> OwnerStage:
    def read_routes() -> RouteMap:
        from referee.invariants.routes.analysis import map_routes

        log.info("Reading and trying every entry point of %s", subject.game_name)
        return map_routes(subject.build, subject.game.route_policy())

    route_map = _abruptly(interruption, read_routes)
    probing = None if interruption() else run_probing(subject, plan.engine, plan.seed, interruption)
    return OwnerStage(subject.table(plan.engine, {}).contracts, route_map, probing)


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
