"""What is worked out after the stages, from their traces: coverage, and each fault's details."""

import logging
from collections.abc import Callable

from referee.commands.foundry_tests import NotExportable, foundry_test, foundry_test_on_fork
from referee.fuzz.deployed.result import ForkResult
from referee.fuzz.differential.faults import MOST_STEPS_TO_CUT
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.coverage import Coverage
from referee.fuzz.triage.explanation import Explanation, explain
from referee.fuzz.triage.exposure import Exposure, exposure_of
from referee.reports.assembly.findings import Details
from referee.reports.assembly.results import Stages
from referee.reports.assembly.source_coverage import stored_coverage
from referee.spec.results.routes import ANYONE

log = logging.getLogger("referee")

_TOO_LONG = "The trace is too long."


def add_details(
    subject: Subject,
    stages: Stages,
    interrupted: Callable[[], bool],
    *,
    measure: bool,
    export: bool,
) -> None:
    coverage = Coverage(subject)
    if measure and stages.campaign and not interrupted():
        log.info("Measuring the coverage of %s", subject.game_name)
        owner = stages.owner
        # Explaining a fault takes more of the measuring than its result.
        reached = owner.reached if owner and not stages.faults else None
        probed = owner.probing.kept if owner and owner.probing else ()
        kept = [*stages.campaign.discoveries.kept, *probed]
        reached = reached or coverage.measure(kept, interrupted)
        stages.coverage = stored_coverage(coverage.code_map, reached)
    for fault in stages.faults:
        if interrupted():
            break
        if len(fault.trace.steps) > MOST_STEPS_TO_CUT:
            exposure = exposure_of(subject, fault)
            stages.details[id(fault)] = Details(Explanation(), None, _TOO_LONG, exposure)
        elif fault.confirmed and not fault.beyond:
            test, no_test = None, "No files were asked for."
            if export:
                try:
                    test, no_test = foundry_test(subject, fault), ""
                except NotExportable as reason:
                    no_test = str(reason)
            told, exposure = explain(coverage, fault), exposure_of(subject, fault)
            stages.details[id(fault)] = Details(told, test, no_test, exposure)


def add_fork_details(result: ForkResult, stages: Stages, *, export: bool) -> None:
    for fault in (each for each in result.stage.faults if each.confirmed):
        assert result.forked
        test = foundry_test_on_fork(result.forked, fault) if export else None
        exposure = Exposure(result.stage.needs.get(fault, ANYONE))
        no_test = "" if export else "No files were asked for."
        stages.details[id(fault)] = Details(Explanation(), test, no_test, exposure)
