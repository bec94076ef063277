"""Traces: lists of intents that replay on any engine, and their JSON form."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
)

from referee.chain.evm.proxies import Kind
from referee.chain.files import read_json

# Only the traces of a deployed game are written in version 2.
VERSION = 2
MAX_BYTES = 64 * 1024**2
MAX_STEPS = 500_000
MOST_WAIT = 2**40
# Most JSON readers lose digits above this, so larger integers are written as strings.
_LARGEST_SAFE_NUMBER = 2**53


class TraceError(Exception):
    """A trace cannot be read, or does not fit its game."""


class Intent(NamedTuple):
    """What an actor sets out to do, `seconds` and `blocks` after the step before."""

    action: str
    actor: str
    args: Mapping[str, Any]
    seconds: int = 0
    blocks: int = 0


_Word = Annotated[
    int,
    BeforeValidator(lambda value: int(value, 16) if isinstance(value, str) else value),
    Field(ge=0, lt=2**256),
    PlainSerializer(hex, when_used="json"),
]
_Address = Annotated[_Word, Field(lt=2**160)]
_Clock = Annotated[int, Field(ge=0, lt=2**62)]
_Code = Annotated[
    bytes,
    BeforeValidator(lambda v: bytes.fromhex(v.removeprefix("0x")) if isinstance(v, str) else v),
    PlainSerializer(lambda code: f"0x{code.hex()}", when_used="json"),
]
_Evm = Literal["prague", "osaka"]


class StoredAccount(BaseModel, extra="forbid", defer_build=True):
    nonce: _Clock
    balance: _Word
    code: _Code
    storage: dict[_Word, _Word]


class Fork(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """Where on a chain a trace starts, with all of its state that the trace reads.

    `block` is the node's height, and `number` the EVM's. The model judges from step `model_from`.
    """

    chain_id: _Clock
    evm: _Evm
    block: _Clock
    block_hash: _Word
    number: _Clock
    timestamp: _Clock
    born: tuple[_Clock, _Clock]
    addresses: dict[str, _Address]
    # By declared name, where each contract's code is.
    code: dict[str, _Address]
    users: list[_Address]
    model_from: int | None = None
    hashes: dict[_Clock, _Word]
    accounts: dict[_Address, StoredAccount] = {}


class Creation(BaseModel, extra="forbid", defer_build=True):
    """Without the constructor's arguments, and with zeros for the immutables."""

    initcode: _Code
    runtime: _Code
    takes_arguments: bool


class DeployedCode(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """What a chain has and no source tells, for a trace that deploys the contracts again.

    `proxies` and `contracts` are by declared name. There are no `contracts` if the source matches.
    """

    evm: _Evm
    proxies: dict[str, Kind]
    contracts: dict[str, Creation] = {}
    libraries: dict[_Address, _Code] = {}


@dataclass(frozen=True)
class Trace:
    """`setup` picks the world's variant, and `clause` is the one that the last step breaks."""

    game: str
    setup: Mapping[str, str]
    steps: tuple[Intent, ...]
    conventions: Mapping[str, Any] = field(default_factory=dict)
    clause: str | None = None
    fork: Fork | None = None
    deployed: DeployedCode | None = None


def without_steps(steps: Sequence[Intent], gone: set[int]) -> list[Intent]:
    """Remove steps, and leave the others at the times they had."""
    kept, seconds, blocks = [], 0, 0
    for index, step in enumerate(steps):
        seconds, blocks = seconds + step.seconds, blocks + step.blocks
        if index not in gone:
            kept.append(step._replace(seconds=seconds, blocks=blocks))
            seconds = blocks = 0
    return kept


_Wait = Annotated[int, Field(ge=0, lt=MOST_WAIT)]


class _StoredStep(BaseModel):
    model_config = ConfigDict(extra="forbid")

    actor: str
    action: str
    seconds: _Wait = 0
    blocks: _Wait = 0
    args: dict[str, Any] = {}


class _StoredTrace(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: Literal["referee-trace"]
    version: Literal[1, 2]
    game: str
    setup: dict[str, str] = {}
    conventions: dict[str, Any] = {}
    clause: str | None = None
    steps: list[_StoredStep]
    fork: Fork | None = None
    deployed: DeployedCode | None = None


def dump_trace(trace: Trace) -> str:
    """JSON with one step a line, so that a step is easy to read and to take out."""
    chain = {"fork": trace.fork, "deployed": trace.deployed}
    tail = "".join(f',\n  "{n}": {each.model_dump_json()}' for n, each in chain.items() if each)
    header = {
        "format": "referee-trace",
        "version": 2 if tail else 1,
        "game": trace.game,
        "setup": dict(trace.setup),
        "conventions": _portable(trace.conventions),
        "clause": trace.clause,
    }
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}," for name, value in header.items()]
    steps = ",\n".join(f"    {json.dumps(_stored(step))}" for step in trace.steps)
    return "\n".join(["{", *lines, '  "steps": [', steps, f"  ]{tail}", "}", ""])


def load_trace(path: Path) -> Trace:
    """Read a trace's form. `Game.fit` then checks its actors, actions and arguments."""
    exactly = {"parse_float": _exact, "object_pairs_hook": _without_repeats}
    document = read_json(path, "trace", MAX_BYTES, TraceError, **exactly)
    if not isinstance(document, dict) or document.get("format") != "referee-trace":
        raise TraceError(f'{path} is not a trace: it lacks "format": "referee-trace"')
    if isinstance(document.get("version"), int) and document["version"] > VERSION:
        raise TraceError(
            f"{path} is a trace of version {document['version']}, and this Referee reads up to "
            f"version {VERSION}: upgrade Referee"
        )
    if isinstance(document.get("steps"), list) and len(document["steps"]) > MAX_STEPS:
        raise TraceError(f"{path} is over a trace's limit of {MAX_STEPS:,} steps")
    try:
        stored = _StoredTrace.model_validate(document)
    except ValidationError as error:
        raise TraceError(f"{path}: {first_problem(error)}") from error
    steps = tuple(Intent(s.action, s.actor, s.args, s.seconds, s.blocks) for s in stored.steps)
    chain = stored.fork, stored.deployed
    return Trace(stored.game, stored.setup, steps, stored.conventions, stored.clause, *chain)


def _exact(text: str) -> Decimal | float:
    """A float would turn 1e27 into another number. No word has a hundred digits."""
    return Decimal(text) if 1e-99 < abs(rough := float(text)) < 1e99 else rough


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is given twice")
    return table


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = [str(part) for part in problem["loc"]]
    if len(place) > 1 and place[0] == "steps":
        place[:2] = [f"step {int(place[1]) + 1}"]
    return ": ".join([*place, problem["msg"]])


def _stored(step: Intent) -> dict[str, Any]:
    optional = {"seconds": step.seconds, "blocks": step.blocks, "args": _portable(step.args)}
    return {"actor": step.actor, "action": step.action} | {k: v for k, v in optional.items() if v}


def _portable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _portable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(each) for each in value]
    if isinstance(value, int) and abs(value) >= _LARGEST_SAFE_NUMBER:
        return str(value)
    return value
