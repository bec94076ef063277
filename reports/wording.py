"""Numbers, steps and other people's text, as a reader should see them."""

from typing import TYPE_CHECKING

from referee.spec.model import DAY, HOUR, MINUTE

if TYPE_CHECKING:
    from referee.fuzz.game import Game
    from referee.fuzz.trace import Intent


def visible(text: str) -> str:
    """Spell out whatever could steer a terminal, start a line or reverse the text."""
    return "".join(
        each if each.isprintable() else each.encode("unicode_escape").decode() for each in text
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: int) -> str:
    """Exact, because a step may matter only for being one second late."""
    parts = []
    for unit, length in (("d", DAY), ("h", HOUR), ("min", MINUTE), ("s", 1)):
        amount, seconds = divmod(seconds, length)
        if amount:
            parts.append(f"{amount} {unit}")
    return " ".join(parts) or "0 s"


def story_line(game: "Game", step: "Intent") -> str:
    waits = [duration(step.seconds)] if step.seconds else []
    waits += [counted(step.blocks, "block")] if step.blocks else []
    wait = f"{' and '.join(waits)} later, " if waits else ""
    return f"{wait}{step.actor} {game.narrate(step)}"
