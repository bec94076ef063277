"""The file in which someone says, and says why, that a mutant behaves as the original does."""

from pathlib import Path
from typing import Annotated

import tomli
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from referee.fuzz.game.trace import first_problem

DEFAULT_NAME = "equivalent.toml"

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class EquivalentsError(Exception):
    pass


class _Claim(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: _Text
    reason: _Text


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    equivalent: list[_Claim] = []


def load_equivalents(path: Path) -> dict[str, str]:
    """Each mutant's reason, by its id."""
    try:
        file = _File.model_validate(tomli.loads(path.read_text("utf-8")))
    except OSError as error:
        raise EquivalentsError(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise EquivalentsError(
            f"{path}: {first_problem(error)}. Each [[equivalent]] has an id and a written reason"
        ) from error
    except (ValueError, RecursionError) as error:
        raise EquivalentsError(f"{path} is not TOML: {error}") from error
    reasons: dict[str, str] = {}
    for claim in file.equivalent:
        if claim.id in reasons:
            raise EquivalentsError(f"{path} lists {claim.id} twice")
        reasons[claim.id] = claim.reason
    return reasons
