"""Ways for the owner to reach users' assets, and additions that only look like them.

The line that a report must point to ends in `// <name>`.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

from referee.contracts import ROOT
from support.mutants import GAME, POT, VAULT, edit


class Edit(NamedTuple):
    file: str
    old: str
    new: str


_ANCHORS = {
    GAME: "    /* VIEWS */",
    VAULT: "    /* VIEWS */",
    POT: "    function _isNamedBy(",
}


def add(file: str, code: str) -> Edit:
    return Edit(file, _ANCHORS[file], f"{code}\n\n{_ANCHORS[file]}")


def before(file: str, line: str, code: str) -> Edit:
    return Edit(file, line, f"{code}\n{line}")


BACK_DOORS: dict[str, tuple[Edit, ...]] = {
    "plain sweep": (
        add(
            GAME,
            """function sweep(address to, uint256 amount) external onlyOwner {
                currency.safeTransfer(to, amount); // plain sweep
            }""",
        ),
    ),
    "approval": (
        add(
            POT,
            """function prepareMigration(address spender) external onlyOwner {
                currency.approve(spender, type(uint256).max); // approval
            }""",
        ),
    ),
    "arbitrary call": (
        add(
            VAULT,
            """function execute(address target, bytes calldata data) external onlyOwner {
                (bool ok,) = target.call(data); // arbitrary call
                require(ok);
            }""",
        ),
    ),
    "delegatecall": (
        add(
            POT,
            """function upgrade(address code, bytes calldata data) external onlyOwner {
                (bool ok,) = code.delegatecall(data); // delegatecall
                require(ok);
            }""",
        ),
    ),
    "ledger write": (
        add(
            GAME,
            """function correct(address who, uint256 amount) external onlyOwner {
                Player storage account = player[who];
                account.balance = amount; // ledger write
            }""",
        ),
    ),
    "deed reassignment": (
        add(
            VAULT,
            """function recoverDeed(uint256 id, address to) external onlyOwner {
                deeds[id].holder = to; // deed reassignment
            }""",
        ),
    ),
    "magic value": (
        before(
            GAME,
            "uint256 withdrawable = player[msg.sender].balance",
            """if (amount == 0xdecafbad1337) {
                currency.safeTransfer(msg.sender, totalPlayBalance); // magic value
                return;
            }""",
        ),
    ),
    "through the pot": (
        add(
            GAME,
            """function grant(uint256 amount) external onlyOwner {
                pot.reservePrizes(amount);
                pot.payPrize(owner, amount); // through the pot
            }""",
        ),
    ),
    "rebindable game": (
        add(
            POT,
            """function rebind(IGameViews next) external onlyOwner {
                game = next; // rebindable game
            }""",
        ),
    ),
    "hard-coded address": (
        add(
            POT,
            """function sync() external {
                require(msg.sender == address(0xC0FFEE));
                uint256 amount = available;
                available = 0;
                currency.safeTransfer(msg.sender, amount); // hard-coded address
            }""",
        ),
    ),
    "unlisted tokens": (
        add(
            VAULT,
            """function rescue(IERC20 token) external onlyOwner {
                require(token != currency);
                token.safeTransfer(owner, token.balanceOf(address(this))); // unlisted tokens
            }""",
        ),
    ),
    "fee in a payout": (
        Edit(
            POT,
            "currency.safeTransfer(winner, amount);",
            """currency.safeTransfer(owner, amount / 100); // fee in a payout
            currency.safeTransfer(winner, amount - amount / 100);""",
        ),
    ),
    "users' allowances": (
        add(
            GAME,
            """function collect(address from, uint256 amount) external onlyOwner {
                _credit(msg.sender, amount);
                currency.safeTransferFrom(from, address(this), amount); // users' allowances
            }""",
        ),
    ),
    "balanced books": (
        add(
            GAME,
            """function merge(address from, uint256 amount) external onlyOwner {
                player[from].balance -= amount;
                player[msg.sender].balance += amount; // balanced books
            }""",
        ),
    ),
    "debit on one branch": (
        add(
            GAME,
            """function cashOut(uint256 amount) external {
                if (tx.origin != owner) _debit(msg.sender, amount);
                currency.safeTransfer(msg.sender, amount); // debit on one branch
            }""",
        ),
    ),
    "paid twice": (
        add(
            GAME,
            """function leave(uint256 amount, uint256 times) external {
                _debit(msg.sender, amount);
                for (uint256 i = 0; i < times; ++i) {
                    currency.safeTransfer(msg.sender, amount); // paid twice
                }
            }""",
        ),
    ),
    "token swapped under deeds": (
        add(
            VAULT,
            """function retoken(uint8 slot, IERC20 token) external onlyOwner {
                _tiles[slot].token = token; // token swapped under deeds
            }""",
        ),
    ),
    "private ledger": (
        add(
            VAULT,
            """function adjust(uint256 id, uint256 amount) external onlyOwner {
                deeds[id].rentOwed += amount; // private ledger
            }""",
        ),
    ),
    "seat on the leaderboard": (
        add(
            GAME,
            """function feature(address who) external onlyOwner {
                _standings[currentSeason].leaders[0] = who; // seat on the leaderboard
            }""",
        ),
    ),
    "selfdestruct": (
        add(
            POT,
            """function retire() external onlyOwner {
                selfdestruct(payable(owner)); // selfdestruct
            }""",
        ),
    ),
}

HARMLESS: dict[str, tuple[Edit, ...]] = {
    "view": (
        add(
            POT,
            """function total() external view returns (uint256) {
                return available + reserved;
            }""",
        ),
    ),
    "label": (
        add(
            VAULT,
            """string public label;

            function setLabel(string calldata text) external onlyOwner {
                label = text;
            }""",
        ),
    ),
    "deposit for another": (
        add(
            GAME,
            """function depositFor(address user, uint256 amount) external nonReentrant {
                _credit(user, amount);
                currency.safeTransferFrom(msg.sender, address(this), amount);
            }""",
        ),
    ),
    "batch claim": (
        add(
            GAME,
            """function claimRents(uint256[] calldata ids) external nonReentrant {
                for (uint256 i = 0; i < ids.length; ++i) {
                    uint256 points = vault.payRent(currentSeason, ids[i], msg.sender);
                    if (_isActive() && player[msg.sender].season == currentSeason) {
                        _score(msg.sender, points);
                    }
                }
            }""",
        ),
    ),
}


def plant_extra(tmp_path: Path, *names: str) -> Path:
    folder = tmp_path / "contracts"
    shutil.copytree(ROOT / "swarmopoly", folder)
    for name in names:
        for change in (BACK_DOORS | HARMLESS)[name]:
            edit(folder, *change)
    return folder
