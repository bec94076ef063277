"""Numbers, steps and other people's text, as a reader should see them."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from referee.spec.results.findings import duration

if TYPE_CHECKING:
    from referee.fuzz.game.definition import Game
    from referee.fuzz.game.trace import Intent


def visible(text: str) -> str:
    """Spell out whatever could steer a terminal or a CI job, start a line or reverse the text."""
    text = "".join(
        each if each.isprintable() else each.encode("unicode_escape").decode() for each in text
    )
    # GitHub, Azure and TeamCity obey these anywhere in a line.
    return re.sub(r"#(#(?:vso|teamcity)?\[)", r"\\x23\1", text, flags=re.IGNORECASE)


def is_command(line: str) -> bool:
    """GitHub obeys a line of a log that starts so, even after spaces."""
    return line.lstrip().startswith("::")


def visible_line(line: str) -> str:
    shown = visible(line)
    return "\\" * is_command(shown) + shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def abridged(items: Sequence[str], most: int) -> list[str]:
    more = len(items) - most
    return [*items[:most], *([f"and {more:,} more"] if more > 0 else [])]


def story_line(game: "Game", step: "Intent") -> str:
    waits = [duration(step.seconds)] if step.seconds else []
    waits += [counted(step.blocks, "block")] if step.blocks else []
    wait = f"{' and '.join(waits)} later, " if waits else ""
    return f"{wait}{step.actor} {game.narrate(step)}"
