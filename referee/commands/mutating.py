"""`referee mutate`: plant faults in each game's contracts, and count those that a check finds."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from referee.chain.errors import BuildError
from referee.chain.evm.engines import resolve_engine
from referee.chain.processes import usable_cores
from referee.chain.solc.compiler import digest
from referee.chain.solc.pool import SolcPool
from referee.chain.solc.rebuilding import Rebuilder
from referee.commands.checking import chosen_games
from referee.config.flags import MutateFlags
from referee.config.options import Options
from referee.config.parameters import read_parameters
from referee.config.trust import workers_import_safely
from referee.exits import Exit, UsageError
from referee.fuzz.campaign import Plan
from referee.fuzz.game.definition import Game
from referee.fuzz.game.extensions import blaming_extensions, code_hash
from referee.fuzz.game.mutants import KnownFault, Mutant
from referee.fuzz.game.subject import Subject
from referee.fuzz.mutation.equivalents import DEFAULT_NAME, EquivalentsError, load_equivalents
from referee.fuzz.mutation.generator import generate, shuffled
from referee.fuzz.mutation.narrow import NARROW
from referee.fuzz.mutation.runner import Runner
from referee.interruption import Interruption
from referee.reports.mutation.files import (
    earlier_results,
    results_folder,
    save_results,
    save_summary,
)
from referee.reports.mutation.ledger import Ledger
from referee.reports.mutation.phrases import fate
from referee.reports.mutation.results import Conditions, KnownResult, Mutation, Score
from referee.reports.mutation.terminal import show_mutation
from referee.reports.parameters import parameter_values
from referee.reports.render.screen import Screen

log = logging.getLogger("referee")


@workers_import_safely()
@blaming_extensions()
def mutate(flags: MutateFlags, options: Options, interruption: Interruption) -> Exit:
    games, screen = chosen_games(options), Screen()
    _validate(flags, options, games)
    with contextlib.ExitStack() as compilers:
        try:
            with interruption.abrupt():
                runs = [_Run(flags, options, game, compilers) for game in games]
        except BuildError:
            # Ctrl-C reaches the compiler too, and its death is no fault of the contracts.
            if interruption():
                return Exit.INTERRUPTED
            raise
        for name in flags.name or ():
            if not any(each.id == name for run in runs for each in run.candidates):
                raise UsageError(f"--name: there is no such mutant or known fault: {name!r}")

        statuses = [Exit.PASS]
        for run in runs:
            if run.candidates and not interruption():
                with run.folder.locked():
                    mutation, summary = run.play(interruption)
                show_mutation(screen, mutation, summary)
                statuses.append(_status(mutation, flags.min_score))
    status = Exit.INTERRUPTED if interruption() else max(statuses)
    screen.say(
        {
            Exit.PASS: ("PASS", "bold green"),
            Exit.FINDINGS: (
                f"FAIL: a known fault was missed, or the score is below {flags.min_score:g}%.",
                "bold red",
            ),
            Exit.INCOMPLETE: ("INCOMPLETE: see above.", "bold yellow"),
            Exit.INTERRUPTED: ("INTERRUPTED: the same command resumes.", "bold yellow"),
        }[status]
    )
    return status


def _validate(flags: MutateFlags, options: Options, games: Sequence[Game]) -> None:
    if flags.known and flags.generated:
        raise UsageError("give --known or --generated, not both; with neither, both kinds run")
    if flags.known and flags.narrow:
        raise UsageError("give --known or --narrow, not both: narrow mutants are generated")
    if flags.known and options.contracts:
        raise UsageError("--known: the known faults are edits to the reference contracts only")
    if flags.sample and (flags.known or flags.name):
        raise UsageError("--sample draws from all generated mutants; give no --known or --name")
    if flags.equivalent and len(games) > 1:
        names = ", ".join(game.name for game in games)
        raise UsageError(f"--equivalent lists one game's mutants; name one of {names}")
    if not 0 <= flags.min_score <= 100:
        raise UsageError(f"--min-score is a percentage, not {flags.min_score:g}")
    if options.time:
        log.warning("The setting `time` is ignored: a mutant's budget is a number of calls")


def _status(mutation: Mutation, min_score: float) -> Exit:
    results = (*mutation.known, *mutation.mutants)
    unfit = any(each.crash or each.found_by for each in mutation.baseline)
    if unfit or any(each.status == "crashed" for each in results):
        return Exit.INCOMPLETE
    all_found = all(each.status == "killed" for each in mutation.known)
    return (
        Exit.PASS if all_found and Score.of(mutation.scored).reaches(min_score) else Exit.FINDINGS
    )


class _Run:
    """One game's part. `candidates` are what was asked for, in the order of sampling."""

    def __init__(
        self, flags: MutateFlags, options: Options, game: Game, compilers: contextlib.ExitStack
    ) -> None:
        self._flags = flags
        self.folder = results_folder(flags.out, game.name)
        equivalents = _equivalents(flags, options, game)
        engine, seed = resolve_engine(options.engine or "auto"), options.seed or 0
        self._seeds = list(range(seed, seed + flags.seeds))
        self._subject = subject = Subject.compile(
            game,
            options.contracts,
            read_parameters(game, options.parameters),
            options.binding,
            options.invariants or (),
            options.limits,
        )
        calls = options.calls or subject.game.search.default_calls[engine]
        self._plan = Plan(
            engine,
            seed,
            calls,
            workers=options.workers or usable_cores(),
            fail_fast=bool(options.fail_fast),
            scheduler=options.scheduler,
        )
        deployed = [*subject.deployed, *subject.libraries.values()]
        build = subject.build
        if versions := build.compilers_of(deployed):
            if others := versions[1:]:
                log.warning("What solc %s compiles is not mutated", " or ".join(others))
            build = build.of_compiler(versions[0])
        solc = compilers.enter_context(contextlib.closing(SolcPool(build.compiler)))
        self._rebuilder = Rebuilder(build, deployed, solc)

        known = [] if options.contracts else list(game.known_faults())
        generated = generate(self._rebuilder)
        chosen = [each for each in generated if each.operator in NARROW or not flags.narrow]
        self.candidates: list[Mutant | KnownFault] = [
            *([] if flags.generated or flags.narrow else known),
            *([] if flags.known else shuffled(chosen, seed)),
        ]
        if not self.candidates:
            kind = "known faults" if flags.known else "code of its own to mutate"
            raise UsageError(f"{game.name} has no {kind}")
        if flags.name:
            self.candidates = [each for each in self.candidates if each.id in flags.name]

        self._conditions = Conditions(
            referee=version("evm-referee"),
            source_hash=subject.build.source_hash,
            compiler="; ".join(sorted({str(each) for each in subject.build.settings.values()})),
            engine=engine,
            seeds=self._seeds,
            calls=calls,
            parameters=parameter_values(subject.conventions),
            binding=subject.binding,
            invariants=list(subject.invariants),
            bytecode=digest([each.initcode.hex() for each in deployed]),
            python_code=code_hash(subject.game),
            limits=str(subject.limits),
        )
        self._ledger = Ledger(
            subject.game, self._conditions, build.sources, [*known, *generated], equivalents
        )

    def play(self, interruption: Interruption) -> tuple[Mutation, Path]:
        """The results that were asked for, and the summary, which has earlier runs' too."""
        out, ledger, name = self._flags.out, self._ledger, self._subject.game_name
        if earlier := earlier_results(out, name, self._conditions):
            ledger.resume(earlier)
        save_results(out, ledger.mutation())
        self._chosen: set[str] = set()
        self._done: set[str] = set()
        runner = Runner(self._subject, self._rebuilder, self._plan, interruption)
        try:
            with interruption.shielding_workers(), runner:
                if self._original_is_clean(runner):
                    self._try_mutants(runner)
        finally:
            summary = save_summary(self.folder, ledger.mutation())
        return ledger.mutation(self._done), summary

    def _original_is_clean(self, runner: Runner) -> bool:
        baseline = self._ledger.baseline
        for seed in self._seeds:
            if seed not in baseline:
                log.info("Trying the unmutated %s on seed %d", self._subject.game_name, seed)
                runner.add(None, [seed])
        for attempt in runner.finished():
            self._ledger.record(attempt, self._plan.fail_fast)
            save_results(self._flags.out, self._ledger.mutation())
        clean = [each for each in baseline.values() if not (each.crash or each.found_by)]
        return len(clean) == len(self._seeds)

    def _try_mutants(self, runner: Runner) -> None:
        known = [each for each in self.candidates if isinstance(each, KnownFault)]
        generated = [each for each in self.candidates if isinstance(each, Mutant)]
        supply = iter(generated)
        wanted = min(self._flags.sample or len(generated), len(generated))
        self._take(runner, iter(known), len(known))
        self._take(runner, supply, wanted)
        for attempt in runner.finished():
            result = self._ledger.record(attempt, self._plan.fail_fast)
            assert result
            self._done.add(result.id)
            save_results(self._flags.out, self._ledger.mutation())
            if isinstance(attempt.mutant, Mutant) and result.status == "left-out":
                self._take(runner, supply, 1)
            log.info("[%d/%d] %s: %s", len(self._done), len(self._chosen), result.id, fate(result))

    def _take(self, runner: Runner, supply: Iterator[Mutant | KnownFault], count: int) -> None:
        """Take the next `count`, not counting those already known not to compile."""
        while count and (mutant := next(supply, None)):
            self._chosen.add(mutant.id)
            if self._is_settled(mutant):
                self._done.add(mutant.id)
                count -= self._ledger.results[mutant.id].status != "left-out"
            else:
                runner.add(mutant, self._seeds)
                count -= 1

    def _is_settled(self, mutant: Mutant | KnownFault) -> bool:
        result = self._ledger.results.get(mutant.id)
        if result is None or result.status == "crashed":
            return False
        if result.status == "survived":
            return not self._flags.retry_survivors
        # A search that stops early may blame other clauses than a whole one.
        return not isinstance(result, KnownResult) or result.fail_fast == self._plan.fail_fast


def _equivalents(flags: MutateFlags, options: Options, game: Game) -> dict[str, str]:
    path, default = flags.equivalent, game.contracts / DEFAULT_NAME
    # A project's own file never counts unasked: its author could excuse every survivor.
    if path is None and options.contracts is None and default.is_file():
        path = default
    try:
        return load_equivalents(path) if path else {}
    except EquivalentsError as error:
        raise UsageError(str(error)) from error
