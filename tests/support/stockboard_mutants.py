"""Faults to plant in a copy of the reference Stockboard, each with the clause that it breaks."""

import shutil
from pathlib import Path

from referee.contracts import ROOT
from support.mutants import Mutant, edit

MARKET, REWARDS = "StockboardMarket.sol", "StockboardRewards.sol"
SQUARES, VAULT = "StockboardSquares.sol", "StockboardVault.sol"
MOVES, RANKING = "base/Moves.sol", "libraries/Ranking.sol"
SHARES, TICKETS = "libraries/Shares.sol", "libraries/Tickets.sol"

HEADLINE_FAULTS = {
    "rent": Mutant("ST-RENT-1", MARKET, "paid * 30 / 100", "paid * 35 / 100"),
    "release": Mutant("ST-RESERVE-1", VAULT, "reserve * 20 / 100", "reserve * 25 / 100"),
    "ticket price": Mutant("ST-TICKET-2", TICKETS, "ONE) / 4", "ONE) / 5"),
    "top 50": Mutant("ST-PRIZE-1", RANKING, "top[place - 1] < entry;", "top[place - 1] == 0;"),
    "lock": Mutant("ST-LOCK-3", VAULT, "UNLOCK_WAIT = 7 days", "UNLOCK_WAIT = 6 days"),
}

OTHER_FAULTS = {
    "rent without its root": Mutant(
        "ST-RENT-2", SHARES, "Math.sqrt((ONE + sold / DEPTH) * ONE)", "ONE + sold / DEPTH"
    ),
    "no cap on the multiplier": Mutant("ST-RENT-4", SQUARES, "MULT_CAP = 4e12", "MULT_CAP = 5e12"),
    "a street adds 25%": Mutant("ST-LEVEL-1", SQUARES, "1 ? 12_000 :", "1 ? 12_500 :"),
    "levels last 8 days": Mutant("ST-LEVEL-3", SQUARES, "LIFE = 7 days", "LIFE = 8 days"),
    "landlords get 50%": Mutant("ST-RESERVE-1", VAULT, "release * 55 / 100", "release * 50 / 100"),
    "a lock counts a day early": Mutant("ST-LOCK-2", VAULT, "WAIT = 3 days", "WAIT = 2 days"),
    "shares lose 7%": Mutant("ST-SHARE-4", SHARES, "decay * 92 / 100", "decay * 93 / 100"),
    "sales fetch 75%": Mutant("ST-SHARE-5", MARKET, "SALE_PERCENT = 70", "SALE_PERCENT = 75"),
    "shares score 60%": Mutant("ST-PRIZE-3", MARKET, "SCORE_PERCENT = 70", "SCORE_PERCENT = 60"),
    "the index rises by 20%": Mutant("ST-INDEX-1", SQUARES, "index * 11 / 10", "index * 12 / 10"),
    "a higher ticket ceiling": Mutant("ST-TICKET-2", TICKETS, "WORTH = 1e14", "WORTH = 2e14"),
    "a fourth group counts": Mutant("ST-BOARD-7", MOVES, "owned), 3)", "owned), 4)"),
    "a salary of 250": Mutant("ST-BOARD-2", MOVES, "SALARY = 200e18", "SALARY = 250e18"),
    "the last coin cannot be spent": Mutant(
        "ST-SEASON-9", "base/CoinBank.sol", "amount > account.coins", "amount >= account.coins"
    ),
    "banners last two days": Mutant("ST-LEVEL-7", SQUARES, "LIFE = 24 hours", "LIFE = 48 hours"),
}

MUTANTS = HEADLINE_FAULTS | OTHER_FAULTS


def plant(tmp_path: Path, *names: str) -> Path:
    folder = tmp_path / "contracts"
    shutil.copytree(ROOT / "stockboard", folder)
    for name in names:
        edit(folder, *MUTANTS[name][1:])
    return folder
