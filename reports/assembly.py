"""From what the stages saw to a report."""

import contextlib
import dataclasses
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from referee.chain.artifacts import Artifact, Build
from referee.fuzz.campaign import Campaign
from referee.fuzz.faults import Fault
from referee.fuzz.game import Game
from referee.fuzz.owner_stage import OwnerStage
from referee.fuzz.weaknesses import Demonstration
from referee.reports import acceptance, fingerprints, schema
from referee.reports.activity import stored_fuzzing
from referee.reports.findings import Attach, Details, FindingWriter
from referee.reports.notes import notes_of, unplayed
from referee.reports.owner_paths import stored_owner_paths
from referee.reports.parameters import parameter_values
from referee.reports.verdict import game_verdict, overall_verdict, reasons_against_a_pass
from referee.spec.clauses import Clause
from referee.spec.findings import Stage
from referee.spec.limits import Limits
from referee.spec.proofs import Proof

_USUAL_LIMITS = Limits()
_DISTRIBUTIONS = (
    "evm-referee",
    "hypothesis",
    "py-evm",
    "crytic-compile",
    "slither-analyzer",
    "z3-solver",
)


@dataclass
class Stages:
    """What each stage gave for one game. A stage outside the scope is None."""

    campaign: Campaign | None = None
    proofs: Sequence[Proof] | None = None
    owner: OwnerStage | None = None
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
    deployed: Sequence[Artifact] = (),
    kills: Mapping[str, schema.Kills] | None = None,
) -> schema.GameResult:
    values, defaults = parameter_values(conventions), parameter_values(game.read_conventions({}))
    writer = FindingWriter(game, values, attach, stages.details)
    findings, doubtful = _findings(game, stages, writer)
    findings = [acceptance.judge(each, accepted) for each in findings]
    waived = acceptance.waivers(findings, accepted)
    clauses = [
        _clause_result(clause, stages, findings, doubtful, (kills or {}).get(clause.id))
        for clause in game.rules.clauses.values()
    ]
    proofs = [_proof(each) for each in stages.proofs or ()]
    gas = stages.campaign.tally.gas if stages.campaign else Counter()
    gas_of_calls = {e: gas[e] for e in game.actions if gas[e] and e not in game.uncounted_actions}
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
            drill_waived=game.drill_clause.id in waived,
        ),
        *unplayed(stages.owner, excused=is_decided or game.drill_clause.id in waived),
        *map(writer.doubt, doubtful),
    ]
    excepted = {each.clause for each in findings if each.accepted}
    excepted |= waived & {each.id for each in clauses if each.status in ("affected", "unexercised")}
    if owner and owner.drills < owner.games:
        excepted |= waived & {game.drill_clause.id}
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
        assumptions=[
            schema.Assumption(id=each.id, text=each.text, sources=list(each.sources))
            for each in game.rules.assumptions
        ],
        fuzz=stored_fuzzing(game, conventions, stages.campaign) if stages.campaign else None,
        owner=owner,
        powers=[
            schema.Power(power=p.power, limit=p.limit, effect=p.effect, clause=p.clause.id)
            for p in game.rules.powers
        ],
        caveat=game.rules.caveat,
        binding=binding,
        invariants=list(invariants),
        excepted=[each.id for each in clauses if each.id in excepted],
        changed_parameters={name: v for name, v in values.items() if v != defaults[name]},
        source_folder=_source_folder(game, contracts, build),
        bytecode=[
            schema.Bytecode(
                contract=each.name, file=each.source, sha256=sha256(each.initcode).hexdigest()
            )
            for each in deployed
        ],
        coverage=stages.coverage,
        notes=notes_of(stages.faults, stages.owner, writer),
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


def _findings(
    game: Game, stages: Stages, writer: FindingWriter
) -> tuple[list[schema.Finding], list[Fault]]:
    """The findings, and the faults that could not be confirmed."""
    fuzzed = stages.campaign.faults if stages.campaign else []
    doors = stages.owner.back_doors(fuzzed, game.owner_clause.id) if stages.owner else []
    known = [*fuzzed, *(door.demonstration for door in doors if door.demonstration)]
    probed = stages.owner.other_faults(known) if stages.owner else []
    findings = [
        *(writer.of_back_door(door, number) for number, door in enumerate(doors, 1)),
        *(writer.of_fault(each, "fuzz") for each in fuzzed if each.is_shown),
        *(writer.of_fault(each, "owner") for each in probed if each.is_shown),
        *(writer.of_refutation(each) for each in stages.proofs or () if each.status == "refuted"),
    ]
    doubtful = [each for each in (*fuzzed, *probed) if each.confirmed is False and not each.beyond]
    return fingerprints.told_apart(findings), doubtful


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
    else:
        status = (
            "untested" if exercise is None else "exercised" if exercise.count else "unexercised"
        )
    return schema.ClauseResult(
        id=clause.id,
        tier=clause.tier,
        topic=clause.topic,
        text=clause.text,
        sources=list(clause.sources),
        parameters=list(clause.parameters),
        status=status,
        exercised=exercise.count if exercise else 0,
        missing=[str(goal) for goal in exercise.missing] if exercise else [],
        proved=bool(proofs) and all(each.status == "proved" for each in proofs),
        observed=observed,
        mutants=kills,
        theorems=[each.name for each in proofs],
    )


def _proof(proof: Proof) -> schema.Proof:
    exact = {"counterexample": dict(proof.counterexample), "seconds": round(proof.seconds, 3)}
    return schema.Proof.model_validate(dataclasses.asdict(proof) | exact)


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _DISTRIBUTIONS:
        with contextlib.suppress(PackageNotFoundError):
            versions[name] = version(name)
    with contextlib.suppress(ImportError):
        versions["revm"] = import_module("referee.chain._revm").VERSION
    return versions
