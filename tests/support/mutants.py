"""Faults to plant in a copy of the reference Swarmopoly, each with the clause that it breaks."""

import shutil
from pathlib import Path
from typing import NamedTuple

from referee.contracts import ROOT

GAME, VAULT, POT = "SwarmopolyGame.sol", "DeedVault.sol", "SeasonPot.sol"
PAYOUTS, LEADERBOARD = "libraries/Payouts.sol", "libraries/Leaderboard.sol"


class Mutant(NamedTuple):
    clause: str
    file: str
    old: str
    new: str


HEADLINE_FAULTS = {
    "rent split": Mutant("SW-RENT-1", PAYOUTS, "HOLDERS_PERCENT = 80", "HOLDERS_PERCENT = 70"),
    "reserve": Mutant(
        "SW-RESERVE-1",
        GAME,
        "Math.min(self.balance, _largestCharge())",
        "Math.min(self.balance, _largestCharge() / 2)",
    ),
    "prize shares": Mutant("SW-PRIZE-1", PAYOUTS, "[25, 18, 13,", "[26, 17, 13,"),
    "owner withdrawal": Mutant(
        "SW-OWNER-1",
        GAME,
        "if (amount > withdrawable) revert InsufficientBalance();",
        "if (msg.sender == owner && amount > player[owner].balance) "
        "return currency.safeTransfer(owner, amount);\n"
        "if (amount > withdrawable) revert InsufficientBalance();",
    ),
}

OTHER_FAULTS = {
    "reserve can be withdrawn": Mutant(
        "SW-RESERVE-2", GAME, ".balance - rolls[msg.sender].reserve", ".balance"
    ),
    "late by both clocks only": Mutant(
        "SW-ROLL-4",
        GAME,
        "if (_isOverdue(roll)) revert RevealTooLate();",
        "if (block.timestamp > roll.deadline && block.number > roll.entropyBlock + 200) "
        "revert RevealTooLate();",
    ),
    "cooldown a second too long": Mutant(
        "SW-ROLL-2",
        GAME,
        "< self.nextRoll) revert CoolingDown();\n        if (deadline",
        "<= self.nextRoll) revert CoolingDown();\n        if (deadline",
    ),
    "pause stops withdrawals": Mutant(
        "SW-OWNER-3",
        GAME,
        "if (amount > withdrawable)",
        "if (rollsPaused || amount > withdrawable)",
    ),
    "pausing drains the game": Mutant(
        "SW-OWNER-1",
        GAME,
        "buysPaused = pauseBuys;",
        "buysPaused = pauseBuys;\n"
        "if (pauseBuys && !pauseRolls) currency.safeTransfer(owner, totalPlayBalance / 100);",
    ),
    "prizes stay in the pot": Mutant(
        "SW-PRIZE-2", POT, "available -= amount;\n        reserved +=", "reserved +="
    ),
    "tenth place is not defended": Mutant(
        "SW-SCORE-4", LEADERBOARD, "while (rank < RANKS &&", "while (rank < RANKS - 1 &&"
    ),
    "old rent scores": Mutant(
        "SW-SCORE-2", VAULT, "scoringRent = deed.scoringRent;", "scoringRent = owed;"
    ),
    "1 wei skimmed from the holders": Mutant(
        "SW-RENT-7",
        PAYOUTS,
        "weight == 0 ? 0 : paid * HOLDERS_PERCENT / 100",
        "weight == 0 || paid < 2 ? 0 : paid * HOLDERS_PERCENT / 100 - 1",
    ),
    "a false from the token is ignored": Mutant(
        "SW-FUND-7",
        GAME,
        "currency.safeTransferFrom(msg.sender, address(this), amount);",
        "(bool ok,) = address(currency).call("
        "abi.encodeCall(IERC20.transferFrom, (msg.sender, address(this), amount))); require(ok);",
    ),
    "a deposit frees the owner from jail": Mutant(
        "SW-JAIL-1",
        GAME,
        "emit Deposited(msg.sender, amount);",
        "player[owner].jailed = false;",
    ),
    "ties go to the higher address": Mutant(
        "SW-SCORE-6", LEADERBOARD, "who < rival", "who > rival"
    ),
    "rent accrues at a scale of 1e18": Mutant(
        "SW-RENT-6", VAULT, "INDEX_SCALE = 1e27", "INDEX_SCALE = 1e18"
    ),
    "reveal only in the very next block": Mutant(
        "SW-ROLL-4",
        GAME,
        "block.number <= roll.entropyBlock",
        "block.number != roll.entropyBlock + 1",
    ),
    "any price is accepted": Mutant("SW-DEED-4", VAULT, "shares < minOut", "shares < 1"),
    "parking pays 60 bps": Mutant("SW-SQUARE-2", GAME, "PARKING_BPS = 50", "PARKING_BPS = 60"),
    "exact rent bankrupts": Mutant(
        "SW-BANKRUPT-1", GAME, "bankrupt = paid < rent", "bankrupt = lander.balance <= rent"
    ),
    "the owner's key is trusted behind any contract": Mutant(
        "SW-OWNER-2",
        "base/Owned.sol",
        "msg.sender != owner",
        "msg.sender != owner && tx.origin != owner",
    ),
}

MUTANTS = HEADLINE_FAULTS | OTHER_FAULTS


def edit(folder: Path, file: str, old: str, new: str) -> None:
    source = (folder / file).read_text()
    assert source.count(old) == 1, f"{old!r} is not in {file} exactly once"
    (folder / file).write_text(source.replace(old, new))


def plant(tmp_path: Path, *names: str) -> Path:
    folder = tmp_path / "contracts"
    shutil.copytree(ROOT / "swarmopoly", folder)
    for name in names:
        edit(folder, *MUTANTS[name][1:])
    return folder


def plant_insider(tmp_path: Path) -> Path:
    """One account splits rent otherwise, on one chain."""
    folder = plant(tmp_path)
    favoured = "block.chainid == 8453 && uint160(who) == 0xc0ffee"
    split = "Payouts.holdersPart(paid, weight)"
    edit(folder, GAME, split, f"{favoured} ? paid / 2 : {split}")
    return folder


def insider_setup(actor: str) -> dict[str, str]:
    return {"chain id": "8453", f"address of {actor}": "0xc0ffee"}
