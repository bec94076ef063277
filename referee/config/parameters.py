"""From parameters as a user writes them to the values that a game's conventions hold."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from referee.config.quantities import whole_number
from referee.config.suggestions import unknown
from referee.exits import UsageError
from referee.fuzz.game.definition import Game
from referee.spec.units import Unit


def split_assignments(assignments: Iterable[str]) -> dict[str, str]:
    parameters = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--param takes NAME=VALUE, not {assignment!r}")
        parameters[name.strip()] = value.strip()
    return parameters


def read_parameters(
    game: Game, written: Mapping[str, object], over: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    hints = get_type_hints(game.spec.conventions, include_extras=True)
    names = [field.name for field in dataclasses.fields(game.spec.conventions)]
    values = dict(over or {})
    for name, value in written.items():
        if name not in names:
            listing = f"`referee rules {game.name}` lists them"
            raise UsageError(unknown(f"parameter of {game.name}", name, names, listing))
        try:
            values[name] = _read(value, hints[name])
        except ValueError as error:
            raise UsageError(f"parameter {name}: {error}") from error
    try:
        game.read_conventions(values)
    except ValueError as error:
        raise UsageError(str(error)) from error
    return values


def _read(value: object, hint: Any) -> Any:
    unit = None
    if get_origin(hint) is Annotated:
        hint, *notes = get_args(hint)
        unit = next((note for note in notes if isinstance(note, Unit)), None)
    if hint is int:
        return whole_number(value, unit)
    if hint is bool:
        if (spelt := str(value).lower()) not in ("true", "false"):
            raise ValueError(f"expected true or false, not {value!r}")
        return spelt == "true"
    if get_origin(hint) is tuple and get_args(hint)[1:] == (...,):
        if isinstance(value, str):
            inside = value.removeprefix("[").removesuffix("]").strip()
            value = [each.strip().strip("\"'") for each in inside.split(",")] if inside else []
        if not isinstance(value, list | tuple):
            raise ValueError(f"expected a list, not {value}")
        return tuple(_read(each, get_args(hint)[0]) for each in value)
    return value
