"""From what the stages saw to a report."""

import contextlib
import dataclasses
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Protocol

from referee.chain.solc.artifacts import Build
from referee.fuzz.campaign import Campaign
from referee.fuzz.deployed.result import ForkResult
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import Game
from referee.fuzz.owner_stage import OwnerStage
from referee.fuzz.search.weaknesses import Demonstration
from referee.fuzz.triage.regression import Change
from referee.reports import acceptance, baseline, schema
from referee.reports.assembly import fingerprints
from referee.reports.assembly.activity import stored_fuzzing
from referee.reports.assembly.findings import Attach, Details, FindingWriter
from referee.reports.assembly.fork import clause_of, fork_findings, stored_fork
from referee.reports.assembly.notes import notes_of, unplayed
from referee.reports.assembly.owner_paths import stored_owner_paths
from referee.reports.parameters import parameter_values, parameters_in_words
from referee.reports.phrases import worst_first
from referee.reports.verdict import game_verdict, overall_verdict, reasons_against_a_pass
from referee.spec.clauses import Clause
from referee.spec.limits import Limits
from referee.spec.results.findings import Stage
from referee.spec.results.proofs import Proof

_USUAL_LIMITS = Limits()
_DISTRIBUTIONS = (
    "evm-referee",
    "hypothesis",
    "py-evm",
    "crytic-compile",
    "slither-analyzer",
    "z3-solver",
)


class History(Protocol):
    """The checked build, beside those in earlier reports."""

    def bytecode(self, *, whole: bool) -> list[schema.Bytecode]: ...

    def is_same_code(self, earlier: schema.GameResult) -> bool: ...

    def change(
        self, earlier: schema.GameResult, finding: schema.Finding, fault: Fault | None
    ) -> Change | None: ...


@dataclass
class Stages:
    """What each stage gave for one game. A stage outside the scope is None."""

    campaign: Campaign | None = None
    proofs: Sequence[Proof] | None = None
    owner: OwnerStage | None = None
    fork: ForkResult | None = None
    weaknesses: Sequence[Demonstration] = ()
    coverage: schema.Coverage | None = None
    # For each fault that there was time to explain, by its `id`.
    details: dict[int, Details] = dataclasses.field(default_factory=dict)

    @property
    def faults(self) -> list[Fault]:
        return [fault for stage in (self.campaign, self.owner) if stage for fault in stage.faults]


def assemble_report(
    games: Sequence[schema.GameResult],
    scope: Sequence[Stage],
    seed: int,
    *,
    interrupted: bool,
    accepted: Sequence[schema.Acceptance] = (),
    provenance: schema.Provenance | None = None,
) -> schema.Report:
    return schema.Report(
        schema_version=1,
        verdict=overall_verdict(games, interrupted=interrupted),
        scope=list(scope),
        interrupted=interrupted,
        seed=seed,
        versions=_versions(),
        games=list(games),
        configuration=provenance or schema.Provenance(),
        unmatched_acceptances=acceptance.unmatched(games, accepted),
    )


def assemble_game(
    game: Game,
    conventions: Any,
    stages: Stages,
    attach: Attach,
    *,
    contracts: Path | None,
    build: Build | None,
    interrupted: bool,
    binding: str | None = None,
    invariants: Sequence[str] = (),
    accepted: Sequence[schema.Acceptance] = (),
    limits: Limits = _USUAL_LIMITS,
    history: History | None = None,
    earlier: Mapping[str, schema.Report] | None = None,
    baseline_path: str | None = None,
    kills: Mapping[str, schema.Kills] | None = None,
) -> schema.GameResult:
    """`earlier` has the baseline and the reports that acceptances name, by path."""
    stages, unproved = _without_unproved_additions(game, stages)
    values, defaults = parameter_values(conventions), parameter_values(game.read_conventions({}))
    deployed = stages.fork.deployed if stages.fork else None
    writer = FindingWriter(game, conventions, attach, stages.details, deployed)
    found, doubtful = _findings(game, stages, writer)
    reports = {p: g for p, e in (earlier or {}).items() for g in e.games if g.name == game.name}
    before, findings = reports.get(baseline_path or ""), []
    for finding, fault in found:
        finding = writer.rated(finding, fault)
        if history:
            change_since = partial(history.change, finding=finding, fault=fault)
            finding = acceptance.judge(finding, accepted, reports, change_since)
            finding = baseline.marked(finding, before, change_since) if baseline_path else finding
        findings.append(finding)
    findings = worst_first(findings)
    waived = acceptance.waivers(findings, accepted)
    clauses = [
        _clause_result(clause, stages, findings, doubtful, (kills or {}).get(clause.id))
        for clause in game.rules.clauses.values()
    ]
    clauses += [clause_of(stages.fork)] if stages.fork else []
    fork = stored_fork(stages.fork) if stages.fork else None
    proofs = [
        schema.Proof.of(e, counterexample=dict(e.counterexample), seconds=round(e.seconds, 3))
        for e in stages.proofs or ()
    ]
    gas = stages.campaign.tally.gas if stages.campaign else Counter()
    gas_of_calls = {
        e: gas[e] for e in game.spec.actions if gas[e] and e not in game.uncounted_actions
    }
    owner = stored_owner_paths(stages.owner, gas_of_calls) if stages.owner else None
    is_decided = interrupted or not all(each.accepted for each in findings)
    reasons = [
        *reasons_against_a_pass(
            clauses,
            findings,
            None if stages.proofs is None else proofs,
            owner,
            interrupted=interrupted,
            waived=waived,
            exit_waived=game.spec.safety.exit.id in waived,
            fork=fork,
        ),
        *unplayed(stages.owner, excused=is_decided or game.spec.safety.exit.id in waived),
        *map(writer.doubt, doubtful),
    ]
    excepted = {each.clause for each in findings if each.accepted}
    excepted |= waived & {each.id for each in clauses if each.status in ("affected", "unexercised")}
    if owner and owner.drills < owner.games:
        excepted |= waived & {game.spec.safety.exit.id}
    gone = []
    if before and history:
        ended = ["fuzz"] * bool(stages.campaign) + ["owner"] * bool(owner and not owner.gaps)
        same_code = history.is_same_code(before)
        gone = baseline.gone(
            before, findings, clauses, ended * (not interrupted), same_code=same_code
        )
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
        weaknesses=[writer.weakness(each) for each in stages.weaknesses],
        proofs=proofs,
        assumptions=[schema.Assumption.of(each) for each in game.rules.assumptions],
        fuzz=stored_fuzzing(game, conventions, stages.campaign) if stages.campaign else None,
        owner=owner,
        fork=fork,
        powers=[schema.Power.of(each, clause=each.clause.id) for each in game.rules.powers],
        caveat=game.rules.caveat,
        binding=binding,
        invariants=list(invariants),
        excepted=[each.id for each in clauses if each.id in excepted],
        changed_parameters={name: v for name, v in values.items() if v != defaults[name]},
        source_folder=_source_folder(game, contracts, build),
        bytecode=history.bytecode(whole=bool(findings)) if history else [],
        gone=gone,
        parameters_in_words=parameters_in_words(conventions),
        coverage=stages.coverage,
        notes=[*notes_of(stages.faults, stages.owner, writer), *unproved],
        limits=schema.Limits(supply=str(limits.supply), lifetime=limits.lifetime),
    )


def _source_folder(game: Game, contracts: Path | None, build: Build | None) -> str:
    folder = contracts or game.contracts
    names = list(build.outlines) if build else []
    # Given a project's src/ or its artifacts, files are still named from the project's root.
    folders = (folder, *folder.resolve().parents)
    folder = next((each for each in folders if names and (each / names[0]).is_file()), folder)
    with contextlib.suppress(ValueError):
        folder = folder.resolve().relative_to(Path.cwd().resolve())
    return folder.as_posix()


def _without_unproved_additions(game: Game, stages: Stages) -> tuple[Stages, list[schema.Note]]:
    """An added invariant may be true and still not follow from the game's lemmas."""
    added = {each.name for each in game.added_invariants}
    left = [each for each in stages.proofs or () if each.name in added and each.status == "unknown"]
    notes = [
        schema.Note(text=f"{e.name} was checked in play, but not proved. {e.detail}.") for e in left
    ]
    proofs = stages.proofs and [each for each in stages.proofs if each not in left]
    return dataclasses.replace(stages, proofs=proofs), notes


def _findings(
    game: Game, stages: Stages, writer: FindingWriter
) -> tuple[list[tuple[schema.Finding, Fault | None]], list[Fault]]:
    """The findings, each with the fault that shows it, and the faults that were not confirmed."""
    fuzzed = stages.campaign.faults if stages.campaign else []
    doors = stages.owner.back_doors(fuzzed, game.spec.safety.owner.id) if stages.owner else []
    known = [*fuzzed, *(door.demonstration for door in doors if door.demonstration)]
    probed = stages.owner.other_faults(known) if stages.owner else []
    found: list[tuple[schema.Finding, Fault | None]] = [
        *((writer.of_back_door(e, number), e.demonstration) for number, e in enumerate(doors, 1)),
        *((writer.of_fault(each, "fuzz"), each) for each in fuzzed if each.is_shown),
        *((writer.of_fault(each, "owner"), each) for each in probed if each.is_shown),
        *((writer.of_refutation(e), None) for e in stages.proofs or () if e.status == "refuted"),
        *(fork_findings(stages.fork, writer) if stages.fork else ()),
    ]
    forked = stages.fork.stage.faults if stages.fork else []
    doubtful = [
        each for each in (*fuzzed, *probed, *forked) if each.confirmed is False and not each.beyond
    ]
    named = fingerprints.told_apart([finding for finding, _ in found])
    return [(finding, fault) for finding, (_, fault) in zip(named, found, strict=True)], doubtful


def _clause_result(
    clause: Clause,
    stages: Stages,
    findings: Sequence[schema.Finding],
    doubtful: Sequence[Fault],
    kills: schema.Kills | None,
) -> schema.ClauseResult:
    exercise = stages.campaign.exercise[clause.id] if stages.campaign else None
    proofs = [each for each in stages.proofs or () if clause.id in each.clauses]
    observed = stages.campaign.obscured.get(clause.id, "fully") if stages.campaign else "fully"
    if observed == "not at all":
        exercise = None
    status: schema.Status
    if any(each.clause == clause.id for each in findings):
        status = "broken" if clause.tier == "published" else "differs"
    elif any(each.clause == clause.id for each in doubtful):
        status = "unconfirmed"
    elif any(clause.id in each.consequences for each in findings):
        status = "affected"
    elif observed == "not at all":
        status = "unchecked"
    elif exercise is None:
        status = "untested"
    else:
        status = "exercised" if exercise.count else "unexercised"
    return schema.ClauseResult.of(
        clause,
        status=status,
        exercised=exercise.count if exercise else 0,
        missing=[str(goal) for goal in exercise.missing] if exercise else [],
        proved=bool(proofs) and all(each.status == "proved" for each in proofs),
        observed=observed,
        mutants=kills,
        theorems=[each.name for each in proofs],
    )


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _DISTRIBUTIONS:
        with contextlib.suppress(PackageNotFoundError):
            versions[name] = version(name)
    with contextlib.suppress(ImportError):
        versions["revm"] = import_module("referee.chain._revm").VERSION
    return versions
