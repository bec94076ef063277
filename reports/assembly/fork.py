"""A check of a deployment, as the report holds it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from referee.chain.rpc.node import hex_address
from referee.fuzz.deployed.result import ForkResult
from referee.fuzz.differential.faults import Fault
from referee.reports import schema
from referee.reports.assembly import fingerprints
from referee.reports.assembly.findings import FindingWriter
from referee.reports.wording import counted
from referee.spec.clauses import Clause

if TYPE_CHECKING:
    from referee.fuzz.deployed.pairing import Verification

DEPLOYED = Clause(
    "DEPLOYED",
    "published",
    "deployment",
    "The contracts on the chain are those that are checked, with the declared wiring and roles.",
)


def stored_contracts(found: "Verification") -> list[schema.DeployedContract]:
    differing = {each.contract for each in found.departures}
    return [
        schema.DeployedContract(
            name=each.name,
            address=hex_address(each.address),
            matches=each.name not in differing,
            proxy=each.proxy.kind if each.proxy else None,
            implementation=hex_address(each.proxy.implementation) if each.proxy else None,
            values=each.values,
        )
        for each in found.contracts
    ]


def stored_fork(result: ForkResult) -> schema.Fork:
    stage, unfound = result.stage, result.verification.unfound
    gaps = [*stage.gaps, *(f"nothing leads to {each}: name it with --address" for each in unfound)]
    return schema.Fork(
        chain_id=str(result.chain_id),
        block=result.block.number,
        block_hash=f"{result.block.hash:#066x}",
        options=list(result.options),
        code=result.code,
        contracts=stored_contracts(result.verification),
        users=stage.users,
        claims=[schema.Claims(when=when, tried=n, paid=m) for when, (n, m) in stage.claims.items()],
        compared=stage.compared,
        unchecked=[*result.verification.unchecked, *stage.unchecked],
        gaps=gaps,
    )


def clause_of(result: ForkResult) -> schema.ClauseResult:
    found = result.verification
    status = "broken" if found.departures else "exercised" if found.contracts else "untested"
    counts = {"exercised": len(found.contracts) * (status == "exercised"), "missing": []}
    rest = {"proved": False, "observed": "fully", "mutants": None, "theorems": []}
    return schema.ClauseResult.of(DEPLOYED, status=status, **counts, **rest)


def fork_findings(
    result: ForkResult, writer: FindingWriter
) -> Iterator[tuple[schema.Finding, Fault | None]]:
    for contract in dict.fromkeys(each.contract for each in result.verification.departures):
        texts = [each.text for each in result.verification.departures if each.contract == contract]
        name = fingerprints.of_departure(writer.game.name, DEPLOYED.id, texts)
        yield writer.of_clause(DEPLOYED, "fork", "; ".join(texts), fingerprint=name), None
    for number, fault in enumerate((each for each in result.stage.faults if each.is_shown), 1):
        finding = writer.of_fault(fault, "fork", f"-fork-{number}")
        headline = finding.headline.replace("as deployed", f"at block {result.block.number}", 1)
        if others := result.stage.others[fault]:
            headline += f" (and likewise for {counted(others, 'other')})"
        yield finding.model_copy(update={"headline": headline}), fault
