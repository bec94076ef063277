"""The result of a check, as report.json holds it. Every renderer reads only this.

Within a schema version fields are only added, and readers ignore those they do not know.
`python -m referee.reports.schema` prints report.schema.json.
"""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from referee.spec.clauses import Tier
from referee.spec.findings import Stage

Verdict = Literal["pass", "fail", "incomplete"]
Status = Literal["exercised", "unexercised", "broken", "differs", "affected", "unconfirmed"]
# Most JSON readers lose digits above 2**53, and a difference may be 1 wei.
Decimal = Annotated[str, Field(pattern=r"^-?[0-9]+$")]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Value(Record):
    text: str
    """As a person would say it, such as `2.4 IMD`."""
    raw: Decimal | None
    """As the contracts hold it. Null if it is not a number."""


class Difference(Record):
    subject: str
    expected: Value
    actual: Value


class Finding(Record):
    """One distinct fault."""

    clause: str
    kind: Literal["rule", "convention"]
    """Only a finding of kind `rule` fails the run."""
    stage: Stage
    trace: str | None
    """The shortest trace found, relative to the report's folder."""
    original_trace: str | None
    """The trace before it was cut down, relative to the report's folder."""
    step: int | None
    """The step of `trace` that shows the fault, from 1. It is 0 for the deployment itself."""
    summary: str
    story: list[str]
    """A line for each step of `trace`."""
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


class Proof(Record):
    name: str
    status: Literal["proved", "refuted", "unknown"]


class ActionCount(Record):
    name: str
    accepted: int
    refused: int
    counted: bool
    """False for an action that is no call to the game, and so is left out of `calls`."""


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


class Reason(Record):
    """Why the run cannot vouch for a game."""

    kind: Literal["interrupted", "unexercised", "convention", "unconfirmed"]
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
    """The folder given with --contracts. Null for the game's reference contracts."""
    source_hash: str | None
    """SHA-256 over the sources and all that they import. Null if they were not compiled."""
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


def dump_report(report: Report) -> str:
    # Not pydantic's own writer, which refuses a path that is not valid UTF-8.
    return json.dumps(report.model_dump(), indent=2) + "\n"


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Report.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(json_schema(), end="")
