"""Faults to plant in a copy of the reference Stockboard, each with the clause that it breaks."""

import shutil
from pathlib import Path

from referee.contracts import ROOT
from support.mutants import Mutant, edit

MARKET = "StockboardMarket.sol"
SQUARES, VAULT = "StockboardSquares.sol", "StockboardVault.sol"
RANKING, TICKETS = "libraries/Ranking.sol", "libraries/Tickets.sol"

HEADLINE_FAULTS = {
    "rent": Mutant("ST-RENT-1", MARKET, "paid * 30 / 100", "paid * 35 / 100"),
    "release": Mutant("ST-RESERVE-1", VAULT, "reserve * 20 / 100", "reserve * 25 / 100"),
    "ticket price": Mutant("ST-TICKET-2", TICKETS, "ONE) / 4", "ONE) / 5"),
    "top 50": Mutant("ST-PRIZE-1", RANKING, "top[place - 1] < entry;", "top[place - 1] == 0;"),
    "lock": Mutant("ST-LOCK-3", VAULT, "UNLOCK_WAIT = 7 days", "UNLOCK_WAIT = 6 days"),
}

OTHER_FAULTS = {
    "banners last two days": Mutant("ST-LEVEL-7", SQUARES, "LIFE = 24 hours", "LIFE = 48 hours"),
}

MUTANTS = HEADLINE_FAULTS | OTHER_FAULTS


def plant(tmp_path: Path, *names: str) -> Path:
    folder = tmp_path / "contracts"
    shutil.copytree(ROOT / "stockboard", folder)
    for name in names:
        edit(folder, *MUTANTS[name][1:])
    return folder
