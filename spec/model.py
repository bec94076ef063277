"""What the harness needs from any game's model."""

from collections.abc import Callable
from dataclasses import dataclass, field

from referee.spec.ledger import Ledger

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
BPS = 10_000


@dataclass(kw_only=True)
class Model:
    """The state that all games have. Accounts and tokens are integers, in address order."""

    now: int = 0
    block: int = 0
    owner: int = 0
    users: tuple[int, ...] = ()
    ledger: Ledger = field(default_factory=Ledger)


# Called as `action(model, call, **arguments)`. It may return the call's result.
Transition = Callable[..., int | None]
