"""`referee check`: run the stages on each game, and write what they found."""

import contextlib
import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

from referee.chain.errors import BuildError
from referee.chain.evm.engines import resolve_engine
from referee.commands.details import add_details, add_fork_details
from referee.commands.history import History
from referee.commands.node_options import Where
from referee.config.file import ConfigurationError
from referee.config.options import Options
from referee.config.parameters import read_parameters
from referee.config.settings import Settings
from referee.config.suggestions import unknown
from referee.config.trust import workers_import_safely
from referee.exits import UsageError
from referee.fuzz.campaign import Campaign, Plan, run_campaign
from referee.fuzz.deployed.result import ForkResult
from referee.fuzz.game.definition import Game, game_names, load_game
from referee.fuzz.game.evidence import Tally, exercise_by_clause, goals_of
from referee.fuzz.game.extensions import blaming_extensions, theorems_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.owner_stage import OwnerStage
from referee.fuzz.probing.entry_points import run_probing
from referee.fuzz.search.corpus import CorpusError
from referee.fuzz.search.coverage import Reached
from referee.fuzz.search.odd_tokens import try_odd_tokens
from referee.fuzz.search.pools import SchedulerError
from referee.fuzz.search.weaknesses import demonstrate_all
from referee.interruption import Interruption
from referee.reports.assembly.results import Stages, assemble_game, assemble_report
from referee.reports.folder import OutputFolder
from referee.reports.mutation.results import kills_by_clause
from referee.reports.render.forms import render_forms
from referee.reports.render.progress import live_progress
from referee.reports.render.screen import Screen
from referee.reports.schema import GameResult, Report, dump_report
from referee.spec.results.findings import Stage
from referee.spec.results.proofs import Proof

log = logging.getLogger("referee")

STAGES: tuple[Stage, ...] = get_args(Stage)
T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    settings: Settings
    default_workers: int
    smt_folder: Path | None = None
    # Whether to measure it where the options leave that open.
    coverage: bool = True
    where: Where | None = None

    @property
    def measures(self) -> bool:
        chosen = self.settings.options.coverage
        return self.coverage if chosen is None else chosen


@workers_import_safely()
@blaming_extensions()
def check(
    request: Request,
    folder: OutputFolder | None,
    progress: Screen | None,
    interruption: Interruption,
) -> Report:
    with folder.claimed() if folder else contextlib.nullcontext():
        report = _report(request, folder, progress, interruption)
        if folder:
            folder.publish(dump_report(report), partial(render_forms, report, folder.path))
    return report


def _report(
    request: Request,
    folder: OutputFolder | None,
    progress: Screen | None,
    interruption: Interruption,
) -> Report:
    options, accepted = request.settings.options, request.settings.accepted
    scope, games = _scope(options.only or (), request.where), chosen_games(options)
    if request.where and len(games) > 1:
        raise UsageError(f"--address is one game's; name one of {', '.join(game_names())}")
    parameters = {game.name: read_parameters(game, options.parameters) for game in games}
    invariants = options.invariants or ()
    plan = _plan(request, scope)
    earlier = request.settings.earlier_reports()
    if request.smt_folder:
        _prepare_smt_folder(request.smt_folder, scope)

    results: list[GameResult] = []
    for game in games:
        changed = parameters[game.name]
        subject = _abruptly(
            interruption,
            partial(
                Subject.compile,
                game,
                options.contracts,
                changed,
                options.binding,
                invariants,
                options.limits,
            ),
        )
        stages, history, fork = Stages(), None, None
        if subject and len(games) == 1:
            _validate_waivers(subject.game, request.settings)
        if subject and request.where:
            game = subject.game
            subject, fork = _fork(subject, plan, request, interruption)
            # Without code to deploy, no other stage can run.
            scope = scope if subject or interruption() else ["fork"]
        if subject:
            stages = _run_stages(subject, scope, plan, request, progress, interruption)
            if options.odd_tokens:
                odd = _abruptly(interruption, partial(try_odd_tokens, subject, plan.engine))
                stages.weaknesses = [*stages.weaknesses, *(odd or ())]
            add_details(
                subject, stages, interruption, measure=request.measures, export=bool(folder)
            )
            history = History(subject, stages.campaign.divergent if stages.campaign else ())
        elif "fuzz" in scope:
            stages.campaign = _no_campaign(game, plan)
        if fork:
            stages.fork = fork
            add_fork_details(fork, stages, export=bool(folder))
        result = assemble_game(
            subject.game if subject else game,
            subject.conventions if subject else game.read_conventions(changed),
            stages,
            folder.attach if folder else lambda path, text: None,
            contracts=None if fork and fork.code == "recovered" else options.contracts,
            build=subject.build if subject else None,
            interrupted=interruption(),
            binding=options.binding,
            invariants=invariants,
            accepted=accepted,
            limits=options.limits,
            history=history,
            earlier=earlier,
            baseline_path=str(options.baseline) if options.baseline else None,
            kills=kills_by_clause(folder.path, game.name, subject.build.source_hash)
            if folder and subject
            else None,
        )
        results.append(result)
        if options.fail_fast and result.verdict == "fail":
            break

    return assemble_report(
        results,
        scope,
        plan.seed,
        interrupted=interruption(),
        accepted=accepted,
        provenance=request.settings.provenance,
    )


def _plan(request: Request, scope: Sequence[Stage]) -> Plan:
    options = request.settings.options
    fail_fast = bool(options.fail_fast)
    if fail_fast and request.settings.accepted:
        log.warning("The search will not stop early: its first divergence may be an accepted one")
        fail_fast = False
    engine, workers = options.engine or "auto", options.workers or request.default_workers
    return Plan(
        resolve_engine(engine),
        options.seed or 0,
        options.calls,
        options.time,
        workers,
        fail_fast,
        options.corpus,
        options.scheduler,
        record="owner" in scope,
    )


def _validate_waivers(game: Game, settings: Settings) -> None:
    clauses = game.rules.clauses
    for acceptance in settings.accepted:
        # One file may serve several games.
        if acceptance.fingerprints[0].rpartition("/")[0] in clauses:
            for id in acceptance.waives:
                if id not in clauses:
                    problem = unknown("clause", id, clauses, "`referee rules` lists them")
                    raise ConfigurationError(f"{settings.provenance.file}: waives: {problem}")


def _scope(names: Sequence[str], where: Where | None) -> list[Stage]:
    for name in names:
        if name not in STAGES:
            raise UsageError(f"--only: there is no stage {name!r}; choose from {', '.join(STAGES)}")
    if "fork" in names and not where:
        raise UsageError("the fork stage needs a deployment: name it with --address")
    # The owner stage accounts for what the search did not reach.
    wanted = {*names, "fuzz"} if "owner" in names else names or STAGES
    return [stage for stage in STAGES if (where if stage == "fork" else stage in wanted)]


def _fork(
    subject: Subject, plan: Plan, request: Request, interruption: Interruption
) -> tuple[Subject | None, ForkResult | None]:
    from referee.commands.forking import check_fork

    assert request.where
    has_source = request.settings.options.contracts is not None
    work = partial(
        check_fork, subject, request.where, plan.engine, plan.seed, has_source=has_source
    )
    return _abruptly(interruption, work) or (None, None)


def _prepare_smt_folder(folder: Path, scope: Sequence[Stage]) -> None:
    if "prove" not in scope:
        raise UsageError("--save-smt needs the prove stage")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--save-smt: cannot use {folder}: {error.strerror}") from error


def chosen_games(options: Options) -> list[Game]:
    if any("://" in each for each in options.game or ()):
        # It is not quoted, as it may hold a key.
        raise UsageError("a URL is no GAME: it goes after --rpc")
    games = list(dict.fromkeys(map(load_game, options.game or game_names())))
    if not games:
        raise UsageError("no game is installed; install Referee with pip")
    if len(games) > 1:
        names = ", ".join(game.name for game in games)
        if options.contracts:
            raise UsageError(f"--contracts holds one game's contracts; name one of {names}")
        if options.binding or options.invariants or options.parameters:
            raise UsageError(
                f"a binding, invariants and parameters are one game's; name one of {names}"
            )
    return games


def _abruptly(interruption: Interruption, work: Callable[[], T]) -> T | None:
    """Do work that cannot wind up, and give None if Ctrl-C ends it."""
    if interruption():
        return None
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
    request: Request,
    progress: Screen | None,
    interruption: Interruption,
) -> Stages:
    stages, smt_folder = Stages(), request.smt_folder
    # Contracts that do not deploy are an error in any scope.
    subject.deploy(plan.engine, {})
    if "fuzz" in scope:
        stages.campaign = _fuzz(subject, plan, progress, interruption)
    if "prove" in scope:
        stages.proofs = [] if interruption() else _prove(subject, plan, smt_folder, interruption)
    if "owner" in scope and stages.campaign:
        stages.owner = _owner_paths(subject, stages.campaign, request.measures, interruption)
    stages.weaknesses = _abruptly(interruption, lambda: demonstrate_all(subject, plan.engine)) or ()
    return stages


def _prove(
    subject: Subject, plan: Plan, smt_folder: Path | None, interruption: Interruption
) -> list[Proof]:
    from referee.invariants.proving.cache import prove_once

    log.info("Proving the theorems of %s", subject.game_name)
    with interruption.shielding_workers():
        return prove_once(
            partial(theorems_of, subject.game_name, subject.invariants),
            subject.conventions,
            workers=plan.workers,
            smt_folder=smt_folder and smt_folder / subject.game_name,
            interrupted=interruption,
        )


def _owner_paths(
    subject: Subject, campaign: Campaign, measures: bool, interruption: Interruption
) -> OwnerStage:
    from referee.fuzz.accounting import account_for
    from referee.fuzz.directed.ahead import playing_ahead
    from referee.invariants.privileges import map_privileges

    plan = campaign.plan
    contracts = subject.deploy(plan.engine, {}).contracts
    if interruption():
        return OwnerStage(contracts, None, None, None)
    log.info("Trying every entry point of %s, and accounting for its code", subject.game_name)
    directed, accounting = None, None
    with contextlib.ExitStack() as workers:
        with interruption.shielding_workers():
            ahead = workers.enter_context(playing_ahead(subject, campaign))
        probing = run_probing(subject, plan.engine, plan.seed, interruption)
        if measures and not probing.faults:
            with interruption.shielding_workers():
                ahead.measure([*campaign.discoveries.kept, *probing.kept])
        try:
            if not interruption():
                directed, accounting = account_for(
                    subject, campaign, probing, interruption, interruption.abrupt, ahead
                )
        except KeyboardInterrupt:
            if not interruption():
                raise
        reached = ahead.take(Reached, interruption)
    names = [f"{each.artifact.source}:{each.artifact.name}" for each in contracts.values()]
    privileges = _abruptly(interruption, partial(map_privileges, subject.build, names))
    return OwnerStage(contracts, accounting, privileges, probing, directed, reached)


def _fuzz(
    subject: Subject, plan: Plan, progress: Screen | None, interruption: Interruption
) -> Campaign:
    log.info("Fuzzing %s on %s with seed %d", subject.game_name, plan.engine, plan.seed)
    with interruption.shielding_workers(), live_progress(progress, subject.game_name) as show:
        try:
            return run_campaign(subject, plan, show, interruption)
        except (CorpusError, SchedulerError) as error:
            raise UsageError(str(error)) from error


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
