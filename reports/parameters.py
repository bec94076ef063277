"""A game's parameters, as a report stores them and as a reader sees them."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any

from pydantic import JsonValue


def parameter_values(conventions: Any) -> dict[str, JsonValue]:
    return {name: _portable(value) for name, value in dataclasses.asdict(conventions).items()}


def describe_parameters(values: Mapping[str, JsonValue]) -> str:
    spelt = {name: json.dumps(value).replace('"', "") for name, value in values.items()}
    return ", ".join(f"{name} = {value}" for name, value in spelt.items())


def _portable(value: Any) -> JsonValue:
    if isinstance(value, list | tuple):
        return [_portable(each) for each in value]
    return value if value is None or isinstance(value, bool) else str(value)
