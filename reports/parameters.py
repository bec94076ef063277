"""A game's parameters, as a report stores them and as a reader sees them."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import JsonValue

from referee.spec.results.findings import duration, in_units
from referee.spec.units import DURATION, Unit


def parameter_values(conventions: Any) -> dict[str, JsonValue]:
    return {name: _portable(value) for name, value in dataclasses.asdict(conventions).items()}


def parameters_in_words(conventions: Any) -> dict[str, JsonValue]:
    """Amounts and durations with their units."""
    hints = get_type_hints(type(conventions), include_extras=True)
    return {n: _in_words(value, hints[n]) for n, value in dataclasses.asdict(conventions).items()}


def _in_words(value: Any, hint: Any) -> JsonValue:
    if isinstance(value, list | tuple):
        return [_in_words(each, next(iter(get_args(hint)), None)) for each in value]
    notes = get_args(hint) if get_origin(hint) is Annotated else ()
    unit = next((each for each in notes if isinstance(each, Unit)), None)
    if unit is None or type(value) is not int:
        return _portable(value)
    if unit == DURATION:
        return duration(value)
    symbol, size = max(unit.symbols, key=lambda each: each[1])
    decimals = len(str(size)) - 1
    return in_units(value, symbol, decimals).text if size == 10**decimals else str(value)


def describe_parameters(values: Mapping[str, JsonValue]) -> str:
    spelt = {name: json.dumps(value).replace('"', "") for name, value in values.items()}
    return ", ".join(f"{name} = {value}" for name, value in spelt.items())


def _portable(value: Any) -> JsonValue:
    if isinstance(value, list | tuple):
        return [_portable(each) for each in value]
    return value if value is None or isinstance(value, bool) else str(value)
