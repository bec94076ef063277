"""The options of a check. A file, its profile and the flags each give some, and the last wins."""

import math
import os
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from referee.config.quantities import exact_number, whole_number
from referee.config.suggestions import unknown
from referee.spec.limits import YEAR, Limits
from referee.spec.units import DURATION, LIFETIME


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _stages(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _seconds(value: object) -> float:
    plain = isinstance(value, float | Decimal)
    seconds = float(str(value) if plain else exact_number(value, DURATION))
    if not 0 < seconds < math.inf:
        raise ValueError(f"must be a positive number of seconds, not {seconds:g}")
    return seconds


def _lifetime(value: object) -> int:
    seconds = whole_number(value, LIFETIME)
    if not YEAR <= seconds <= 1_000 * YEAR:
        raise ValueError(f'must be from 1 to 1,000 years, written as "50 years", not {value!r}')
    return seconds


def _supply(value: object) -> int:
    # Less is spent in one ordinary game, and more would not fit the wallets many times over.
    if not 10**26 <= (units := whole_number(value, None)) <= 10**45:
        raise ValueError(f"must be from 1e26 to 1e45 of a token's smallest unit, not {value!r}")
    return units


def _path(value: object) -> object:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"expected a path, not {value!r}")
    if value == "" or "\0" in str(value):
        raise ValueError(f"{value!r} is not a path")
    return value


Names = Annotated[list[str], BeforeValidator(_listed)]
GivenPath = Annotated[Path, BeforeValidator(_path)]
_Whole = Annotated[int, BeforeValidator(lambda value: whole_number(value, None))]
_Positive = Annotated[_Whole, Field(ge=1)]


class Table(BaseModel):
    """A TOML table. A key that it does not know is never passed over."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("expected a table of keys and values")
        for key in table:
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return table


class Options(Table):
    """None leaves the choice to the layer below."""

    game: Names | None = None
    contracts: GivenPath | None = None
    binding: Annotated[str, Field(min_length=1)] | None = None
    invariants: Names | None = None
    only: Annotated[list[str], BeforeValidator(_stages), Field(min_length=1)] | None = None
    engine: Literal["auto", "revm", "py-evm"] | None = None
    seed: _Whole | None = None
    calls: _Positive | None = None
    time: Annotated[float, BeforeValidator(_seconds)] | None = None
    workers: _Positive | None = None
    fail_fast: Annotated[bool, Field(strict=True)] | None = None
    corpus: GivenPath | None = None
    baseline: GivenPath | None = None
    scheduler: Annotated[str, Field(min_length=1)] | None = None
    coverage: Annotated[bool, Field(strict=True)] | None = None
    lifetime: Annotated[int, BeforeValidator(_lifetime)] | None = None
    supply: Annotated[int, BeforeValidator(_supply)] | None = None
    odd_tokens: Annotated[bool, Field(strict=True)] | None = None
    parameters: dict[str, Any] = {}

    @property
    def limits(self) -> Limits:
        return Limits(self.supply or Limits.supply, self.lifetime or Limits.lifetime)

    @model_validator(mode="after")
    def _one_budget(self) -> "Options":
        if self.calls is not None and self.time is not None:
            raise ValueError("give calls or time, not both")
        return self

    def overridden_by(self, other: "Options") -> "Options":
        given = {name: getattr(other, name) for name in Options.model_fields}
        changes = {name: value for name, value in given.items() if value is not None}
        if other.calls or other.time:
            changes |= {"calls": other.calls, "time": other.time}
        changes["parameters"] = self.parameters | other.parameters
        return self.model_copy(update=changes)


def describe_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(
        f" (entry {part + 1})" if isinstance(part, int) else f".{part}" for part in problem["loc"]
    )
    message = "is required" if problem["type"] == "missing" else problem["msg"]
    message = message.removeprefix("Value error, ")
    return f"{place.removeprefix('.')}: {message}" if place else message
