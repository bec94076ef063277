"""Stockboard's tokens and contracts."""

from typing import Any

from referee.extending import Spec
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import Conventions
from referee.spec.stockboard.state import DEAD, VAULT, Stockboard

SPEC = Spec(
    clauses.RULES,
    Stockboard,
    conventions=Conventions,
    selective=True,
    solvency=clauses.QUOTE_SOLVENCY,
    conservation=clauses.CONSERVATION,
    exit=clauses.FULL_EXIT,
    views=clauses.VIEWS,
    owner=clauses.NO_ROLE,
)
SPEC.decimals |= dict.fromkeys(("coins", "shares", "BNB"), 18)
SPEC.addresses["the dead address"] = DEAD

_VALUES: dict[str, Any] = {
    "token": SPEC.token("GAME", address=0x60 << 152),
    "quote": SPEC.token("QUOTE", address=0x70 << 152),
    "platform": "platform",
    "feed": "the feed",
    "registry": "the registry",
    "threshold": lambda conventions: conventions.lock_threshold,
}


def _contract(role: str, constructor: str, account: int = 0) -> int:
    values = {e: _VALUES.get(e, f"Stockboard{e.title()}") for e in constructor.split()}
    return SPEC.contract(f"Stockboard{role.title()}", values, role=role, account=account)


_contract("journal", "vault squares market rewards game")
_contract("vault", "journal rewards game token quote platform threshold", VAULT)
_contract("squares", "journal game feed")
_contract("market", "journal squares rewards game")
_contract("rewards", "journal vault market game feed")
GAME = _contract("game", "journal vault squares market rewards registry")
READER = _contract("reader", "journal vault squares market rewards game")
