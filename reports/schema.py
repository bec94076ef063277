"""The result of a check, as report.json holds it. Every renderer reads only this.

Within a schema version fields are only added, and readers ignore those they do not know.
`python -m referee.reports.schema` prints report.schema.json.
"""

import json
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from referee.spec.clauses import Observed, Tier
from referee.spec.results.decisions import Kind as DecisionKind
from referee.spec.results.decisions import Status as DecisionStatus
from referee.spec.results.findings import Stage
from referee.spec.results.proofs import ProofStatus
from referee.spec.results.routes import RouteKind

Verdict = Literal["pass", "fail", "incomplete"]
Severity = Literal["critical", "high", "medium", "low", "info"]
Status = Literal[
    "exercised",
    "unexercised",
    "untested",
    "unchecked",
    "broken",
    "differs",
    "affected",
    "unconfirmed",
]
# Most JSON readers lose digits above 2**53, and a difference may be 1 wei.
Decimal = Annotated[str, Field(pattern=r"^-?[0-9]+$")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    @classmethod
    def of(cls, source: object, /, **fields: object) -> Self:
        """Each field that is not given is the attribute of `source` by that name, at any depth."""
        rest = {name: getattr(source, name) for name in cls.model_fields.keys() - fields.keys()}
        return cls.model_validate(rest | fields, from_attributes=True)


class Value(Record):
    text: str
    """As a person would say it, such as `2.4 IMD`."""
    raw: Decimal | None
    """As the contracts hold it. Null if it is not a number."""

    def __str__(self) -> str:
        return self.text if self.raw in (None, self.text) else f"{self.text} (raw {self.raw})"


class Difference(Record):
    subject: str
    expected: Value
    actual: Value


class SourceLine(Record):
    file: str
    """Relative to the checked folder."""
    line: int
    function: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Loss(Record):
    """What someone has, or is owed, against what the rules give them."""

    who: str
    what: str
    lost: bool
    """False if they have too much."""
    amount: Value
    """Always positive."""

    def __str__(self) -> str:
        return f"{self.who} {'loses' if self.lost else 'gains'} {self.amount.text} ({self.what})"


class Route(Record):
    """A way in which a call can make assets change hands."""

    kind: RouteKind
    caller: str
    asset: str
    recipient: str
    amount: str
    """Where the amount comes from."""
    path: list[SourceLine]
    """From the entry point, call by call, to the line that has the effect. Empty without source."""
    allowed_as: str | None
    """How it was judged, such as `compared with the model`. Null makes it a finding."""

    def __str__(self) -> str:
        return f"{self.caller} can {self.kind}: {self.asset}; to: {self.recipient}"


class Finding(Record):
    """One distinct fault."""

    clause: str
    kind: Literal["rule", "convention"]
    """Only a finding of kind `rule` fails the run, and only if it is not `accepted`."""
    stage: Stage
    trace: str | None
    """The shortest trace found, relative to the report's folder."""
    original_trace: str | None
    """The trace before it was cut down, relative to the report's folder."""
    step: int | None
    """The step of `trace` that shows the fault, from 1. It is 0 for the deployment itself."""
    summary: str
    story: list[str]
    """A line for each step of `trace`, or for each value of a theorem's counterexample."""
    differences: list[Difference]
    parameters: dict[str, JsonValue]
    """The parameters that alter the clause, with their values in this run."""
    minimal: bool
    """No step can be removed from `trace`."""
    confirmed: bool | None
    """py-evm shows the fault too. Null if the run was interrupted before it could judge."""
    after: list[str]
    """The clauses of other faults that `trace` cannot avoid."""
    consequences: list[str]
    """The clauses that failed only because of this fault."""
    actions: list[str]
    """The actions in which the fault showed."""
    demonstrated: bool = True
    """False if it was only read from the code, and no run showed it."""
    entry_points: list[str] = []
    """For a back door, as Contract.signature."""
    routes: list[Route] = []
    fingerprint: str = ""
    """Names the fault, whatever the seed, the budget and the line numbers."""
    other_fingerprints: list[str] = []
    """For the other actions or entry points in which it showed. All must be accepted."""
    accepted: bool = False
    """The configuration accepts it, so it does not count against the verdict."""
    accepted_because: str | None = None
    headline: str = ""
    """What went wrong, as one sentence in the game's words."""
    losses: list[Loss] = []
    """Who lost or gained how much in `trace`. Empty if no amount of money differed."""
    places: list[SourceLine] = []
    """Where to look, likeliest first. For a fuzz finding they are a guess from what ran."""
    foundry_test: str | None = None
    """A Solidity test that fails until the fault is fixed, relative to the report's folder."""
    no_foundry_test: str = ""
    """Why a finding with a trace has no such test."""
    setup: dict[str, str] = {}
    """The addresses, chain id, date or crowd that `trace` needs, where they are not the usual."""
    story_from: int = 1
    """The step that `story` starts at. Of a very long trace it tells only the end."""
    severity: Severity | None = None
    """Null in a report from before severities."""
    severity_because: str = ""
    baseline: Literal["new", "unchanged", "worse"] | None = None
    """Null if no baseline was given."""
    worse_because: str = ""
    lapsed_because: str = ""
    """Why an acceptance that names it does not hold."""
    parameters_in_words: dict[str, JsonValue] = {}


class Gone(Record):
    """A finding of the baseline that this run does not have."""

    clause: str
    fingerprint: str
    headline: str
    fixed: bool
    """False if the code is the same, or if this run did not uphold the clause."""

    def __str__(self) -> str:
        fate = "Fixed since the baseline" if self.fixed else "Not seen again, nor shown to be fixed"
        return f"{fate}: {self.clause}: {self.headline}"


class Note(Record):
    """Something that goes wrong only beyond the lifetime. It has no part in the verdict."""

    text: str
    place: SourceLine | None = None
    trace: str | None = None
    """Relative to the report's folder."""

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


class GasPoint(Record):
    size: int
    gas: int


class GasCurve(Record):
    """An action whose gas rises for as far as it was measured."""

    action: str
    dimension: str
    """What it rises with, such as `entrants`."""
    points: list[GasPoint]
    crossing: int
    """The size at which it would pass the cap."""


class Gas(Record):
    cap: int
    """Of one transaction."""
    most: dict[str, int]
    """By action: the most that an accepted call used, in any game."""
    curves: list[GasCurve]


class DirectedSearch(Record):
    games: int
    calls: int
    gas: Gas
    left_out: list[str] = []
    """Long games that the game, its binding or its contracts do not allow."""


class Limits(Record):
    supply: Decimal
    """The most of a token, in its smallest unit."""
    lifetime: int
    """In seconds."""


class Kills(Record):
    """How many mutants were caught and blamed on a clause, by `referee mutate` on this source."""

    killed: int
    survived: int
    """Survivors on lines where the killed ones were."""


class ClauseResult(Record):
    id: str
    tier: Tier
    topic: str
    text: str
    sources: list[str]
    """The published sentences behind it, as paragraph.sentence."""
    parameters: list[str]
    status: Status
    exercised: int
    """The number of observations in its support, or 0 while any is `missing`."""
    missing: list[str]
    """Observations that the clause needs and the run did not make."""
    proved: bool
    """Some theorems about the model bear on it, and all of them are proved."""
    theorems: list[str] = []
    observed: Observed = "fully"
    """Less than fully if the binding lacks a view or an action that bears on it."""
    mutants: Kills | None = None
    """Null where it is not known."""


class Assumption(Record):
    """Something that a pass takes on trust."""

    id: str
    text: str
    sources: list[str]


class Weakness(Record):
    """A flaw of the rules themselves. It never fails a run."""

    name: str
    summary: str
    trace: str | None
    topic: str = ""
    clauses: list[str] = []
    stake: Value | None = None
    """Null if the abuse did not work on these contracts."""
    account: str = ""
    """What happened when it was tried."""
    story: list[str] = []
    witness: dict[str, str] = {}
    """Values from the solver, for a weakness that no trace can show."""


class Proof(Record):
    """A theorem about the model. It says nothing of the contracts."""

    name: str
    status: ProofStatus
    claim: str = ""
    clauses: list[str] = []
    bounds: str = ""
    """What the theorem does not range over."""
    assumptions: list[str] = []
    queries: int = 0
    seconds: float = 0
    detail: str = ""
    """What failed, or why the status is unknown."""
    counterexample: dict[str, str] = {}
    """It has been run again on plain integers."""


class EntryPoint(Record):
    contract: str
    signature: str
    callers: str
    """`anyone`, or the roles that get through it, as Slither reads the source. Else `unknown`."""
    read_only: bool
    known: bool
    """The binding uses it. Otherwise it was probed, with these results."""
    accepted: int
    refused: int
    routes: list[Route]
    """Those that ran."""
    guards: list[str] = []
    """Its modifiers, and its other checks of the caller."""
    writes: list[str] = []
    """The storage that it can write, as Contract.variable."""


class Role(Record):
    """A caller, named for what holds its address, as Slither reads the source."""

    name: str
    writes: list[str]
    """The storage that it can write as that role, as Contract.variable."""


class Decision(Record):
    """A decision in the bytecode whose outcomes did not both run beside the model."""

    contract: str
    creation: bool
    """It is in the creation code, and not in the runtime code."""
    offset: int
    kind: DecisionKind
    status: DecisionStatus
    ground: str
    """A few words that many decisions share."""
    reason: str
    place: SourceLine | None
    """Null without source."""
    entry_points: list[str]
    """Those that lead to it, as Contract.signature."""


class Accounting(Record):
    """What became of every decision in the bytecode. An open one rules out a pass."""

    compared: int
    cleared: int
    broken: int
    open: int
    decisions: list[Decision]
    """All but the compared ones, by source line."""
    assumptions: list[str]
    """What the cleared ones rest on."""


class Gap(Record):
    """An open decision. In a report without `accounting`, code that could not be followed."""

    reason: str
    """Where `place` is null, it starts with the contract and the offset."""
    place: SourceLine | None


class DetectorNote(Record):
    check: str
    impact: str
    confidence: str
    description: str
    place: SourceLine | None


class OwnerPaths(Record):
    entry_points: list[EntryPoint]
    gaps: list[Gap]
    games: int
    """Games played to probe the unknown entry points."""
    drills: int
    """Those of them whose final withdrawals paid everyone in full."""
    detectors: list[DetectorNote]
    """An appendix from Slither's own detectors. It has no part in the verdict."""
    not_run: str | None = None
    """Why Slither did not read the source. With `accounting`, it has no part in the verdict."""
    accounting: Accounting | None = None
    """Null if the run was interrupted first."""
    roles: list[Role] = []
    directed: DirectedSearch | None = None
    """Null if the run was interrupted first."""


class Power(Record):
    """Something that the owner may lawfully do."""

    power: str
    limit: str
    effect: str
    clause: str


class ActionCount(Record):
    name: str
    accepted: int
    refused: int
    counted: bool
    """False for an action that is no call to the game, and so is left out of `calls`."""


class Square(Record):
    number: int
    name: str
    landings: int
    """Rolls that ended here, and on which the contracts and the model agreed."""


class Flow(Record):
    """All transfers of one token from one party to another. The players count as one party."""

    token: str
    source: str
    target: str
    transfers: int
    amount: Value


class Moment(Record):
    """How far the search had come after some calls, with its shards laid end to end."""

    calls: int
    goals: int
    clauses: int
    """Those that had all of their goals."""


class Fuzzing(Record):
    engine: str
    calls: int
    """State-changing calls sent to the game and compared."""
    accepted: int
    games: int
    """Games played, each from a fresh deployment."""
    seconds: float
    """The search alone, without compiling and minimising."""
    digest: str
    """A hash of every action and outcome."""
    actions: list[ActionCount]
    solved: int = 0
    """Calls made with a value that Z3 solved a guard for."""
    budget: int | None = None
    """What `--calls` repeats the run. Null for a run by `--time`."""
    replayed: int = 0
    """Those of `calls` that came from a corpus. Such a run repeats only with that corpus."""
    goals: int = 0
    """The observations that all clauses need between them."""
    timeline: list[Moment] = []
    board: list[Square] = []
    flows: list[Flow] = []


class LineHits(Record):
    line: int
    hits: int


class Branch(Record):
    """An `if`, a `?:`, a `require` or a loop's condition."""

    line: int
    hits: tuple[int, int]
    """For each of its two ways out, in the order of the bytecode."""


class FunctionHits(Record):
    name: str
    """As Contract.function. An overload has its line after the name."""
    line: int
    hits: int


class FileCoverage(Record):
    file: str
    """Relative to the game's `source_folder`."""
    text: str
    """Its lines end at line feeds only."""
    lines: list[LineHits]
    """Each line on which a statement with code starts."""
    branches: list[Branch]
    functions: list[FunctionHits]


class Coverage(Record):
    """What py-evm ran of the project's own Solidity. Hits count calls, and are a lower bound."""

    files: list[FileCoverage]
    traces: int
    calls: int
    """The calls of those traces that py-evm ran, views among them."""
    not_measured: str | None = None
    """Why `files` is empty."""


class Bytecode(Record):
    contract: str
    file: str
    sha256: str
    """Of the creation code, without the constructor's arguments."""
    initcode: Annotated[str, Field(pattern="^([0-9a-f]{2})*$")] | None = None
    """In hex. Only a report with findings has it, to serve acceptances and as a baseline."""
    abi: list[dict[str, JsonValue]] = []
    linked_at: Decimal | None = None
    """The address of a library. Its `initcode` is then the code at that address."""


class DeployedContract(Record):
    name: str
    address: str
    matches: bool
    """Its code and its wiring are as in Referee's own deployment."""
    proxy: str | None
    implementation: str | None
    values: dict[str, str]
    """Its immutables, its libraries and the addresses in its storage."""


class Claims(Record):
    when: str
    tried: int
    paid: int


class Fork(Record):
    """The deployment that was checked."""

    chain_id: Decimal
    block: int
    block_hash: str
    options: list[str]
    """The flags that name it, but for the node and the block."""
    code: Literal["verified", "recovered", "none"]
    """The other stages ran on the source's build, on the chain's creation code, or not at all."""
    contracts: list[DeployedContract]
    users: int
    claims: list[Claims]
    """Those of real users, each made by its user on the fork."""
    compared: int
    """Calls on the fork that agreed with the model."""
    unchecked: list[str]
    """What the views do not show. No verdict covers it."""
    gaps: list[str]
    """Any one rules out a pass."""


class Reason(Record):
    """Why the run cannot vouch for a game."""

    kind: Literal[
        "interrupted",
        "unexercised",
        "convention",
        "unconfirmed",
        "unchecked",
        "unproved",
        "unfollowed",
    ]
    text: str
    clauses: list[str]
    trace: str | None
    """Relative to the report's folder."""


class GameResult(Record):
    name: str
    verdict: Verdict
    reasons: list[Reason]
    """Any one rules out a pass."""
    contracts: str | None
    """The folder given with --contracts. Null for the reference contracts, or a chain's bytes."""
    source_hash: str | None
    """SHA-256 over the sources and all that they import, or the bytecode where they are missing."""
    compiler: str | None
    conventions: dict[str, JsonValue]
    """Every parameter's value. Integers are decimal strings."""
    clauses: list[ClauseResult]
    findings: list[Finding]
    weaknesses: list[Weakness]
    proofs: list[Proof]
    assumptions: list[Assumption]
    fuzz: Fuzzing | None
    """Null if the stage is outside the scope."""
    owner: OwnerPaths | None = None
    """Null if the stage is outside the scope."""
    powers: list[Power] = []
    caveat: str = ""
    """What limits any verdict on this game."""
    binding: str | None = None
    """Null for the game's stock binding."""
    invariants: list[str] = []
    """The user's own."""
    excepted: list[str] = []
    """Clauses that the verdict does not cover: those of accepted findings, and those waived."""
    changed_parameters: dict[str, JsonValue] = {}
    """Those of `conventions` that differ from their defaults."""
    source_folder: str = ""
    """What source files are relative to. It is relative to where the check ran, or absolute."""
    bytecode: list[Bytecode] = []
    coverage: Coverage | None = None
    """Null if it was not asked for."""
    notes: list[Note] = []
    limits: Limits | None = None
    gone: list[Gone] = []
    parameters_in_words: dict[str, JsonValue] = {}
    """`conventions`, with units."""
    fork: Fork | None = None
    """Null unless a deployment was checked."""


class Acceptance(Record):
    """An entry of the configuration's `accepted`."""

    fingerprints: list[str]
    reason: str
    waives: list[str] = []
    """Clauses that the fault may leave affected or unexercised."""
    report: str | None = None
    """The report that shows the behaviour which was accepted."""


class Provenance(Record):
    """Which configuration a run used."""

    file: str | None = None
    sha256: str | None = None
    profile: str | None = None
    ignored: str | None = None
    """A referee.toml in the working directory that was not loaded."""
    options: list[str] = []
    """As flags, the options that no other field of the report has."""
    environment: dict[str, str] = {}
    """The variables that shaped the build."""


class Report(Record):
    """The result of `referee check`."""

    schema_version: Literal[1]
    verdict: Verdict
    scope: list[Stage]
    """The stages that the verdict covers."""
    interrupted: bool
    seed: int
    versions: dict[str, str]
    games: list[GameResult]
    configuration: Provenance = Provenance()
    unmatched_acceptances: list[Acceptance] = []
    """No finding of this run has their fingerprints. They do not alter the verdict."""


def dump_report(report: Report) -> str:
    # Not pydantic's own writer, which refuses a path that is not valid UTF-8.
    return json.dumps(report.model_dump(), indent=2) + "\n"


def json_schema() -> str:
    dialect = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "Written by evm-referee.",
    }
    return json.dumps(dialect | Report.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(json_schema(), end="")
