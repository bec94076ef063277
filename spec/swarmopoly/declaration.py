"""Swarmopoly's tokens and contracts."""

from typing import Annotated

from referee.extending import OWNER, Kind, Spec
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.parameters import Conventions
from referee.spec.swarmopoly.state import GAME, POT, VAULT, Swarmopoly

SPEC = Spec(
    clauses.RULES,
    Swarmopoly,
    conventions=Conventions,
    selective=True,
    solvency=clauses.SOLVENCY,
    conservation=clauses.CONSERVATION,
    exit=clauses.FULL_EXIT,
    views=clauses.VIEWS,
    owner=clauses.OWNER_TAKES_NOTHING,
)
Imd = Annotated[int, Kind("IMD")]

_PART = {"owner": OWNER, "currency": SPEC.token("IMD", address=0x80 << 152)}
_BIND = {"bindGame(address game)": ["SwarmopolyGame"]}
SPEC.contract(
    "DeedVault", _PART | {"poolManager": "the pool"}, setup=_BIND, role="vault", account=VAULT
)
SPEC.contract("SeasonPot", _PART, setup=_BIND, role="pot", account=POT)
SPEC.contract(
    "SwarmopolyGame", _PART | {"vault": "DeedVault", "pot": "SeasonPot"}, role="game", account=GAME
)
