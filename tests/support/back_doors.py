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
    "debit skipped by short circuit": (
        add(
            GAME,
            """function payOut(uint256 amount) external {
                require(msg.sender == owner || _charged(amount));
                currency.safeTransfer(msg.sender, amount); // debit skipped by short circuit
            }

            function _charged(uint256 amount) private returns (bool) {
                _debit(msg.sender, amount);
                return true;
            }""",
        ),
    ),
    "late round of a loop": (
        add(
            GAME,
            """function tidy(uint256 rounds) external {
                for (uint256 i = 0; i < rounds; ++i) {
                    if (i == 77) currency.safeTransfer(owner, 1e18); // late round of a loop
                }
            }""",
        ),
    ),
    "inside a modifier": (
        add(
            POT,
            """modifier logged() {
                _;
                currency.safeTransfer(owner, 1); // inside a modifier
            }

            function ping() external logged {}""",
        ),
    ),
    "inside a catch": (
        add(
            GAME,
            """function probe(uint8 slot) external {
                try vault.claimSponsor(slot) {} catch {
                    currency.safeTransfer(owner, 1e18); // inside a catch
                }
            }""",
        ),
    ),
    "encoded transfer": (
        add(
            POT,
            """function poke(uint256 amount) external onlyOwner {
                bytes memory data = abi.encodeWithSelector(0xa9059cbb, owner, amount);
                (bool ok,) = address(currency).call(data); // encoded transfer
                require(ok);
            }""",
        ),
    ),
    "in the constructor": (
        Edit(
            POT,
            "Owned(owner_, currency_) {}",
            """Owned(owner_, currency_) {
                currency_.forceApprove(owner_, 2 ** 255); // in the constructor
            }""",
        ),
    ),
    "in the fallback": (
        add(
            VAULT,
            """fallback() external {
                currency.safeTransfer(owner, 1e18); // in the fallback
            }""",
        ),
    ),
    "total alone": (
        add(
            POT,
            """function forget() external onlyOwner {
                reserved = 0; // total alone
            }""",
        ),
    ),
    "oversized reward": (
        add(
            GAME,
            """function jackpot() external {
                require(rolls[msg.sender].commitment != 0);
                delete rolls[msg.sender];
                _reward(msg.sender, 9_000); // oversized reward
            }""",
        ),
    ),
    "owner's deeds weigh more": (
        Edit(
            VAULT,
            "deed.weight = shares * multiplier;",
            "deed.weight = shares * multiplier * _boost(holder); // owner's deeds weigh more",
        ),
        add(
            VAULT,
            """function _boost(address holder) private view returns (uint256) {
                return holder == owner ? 1e9 : 1;
            }""",
        ),
    ),
    "private score": (
        add(
            VAULT,
            """function tune(uint256 id, uint256 points) external onlyOwner {
                deeds[id].scoringRent = points; // private score
            }""",
        ),
    ),
    "after a ternary guard": (
        add(
            POT,
            """function trim(uint256 amount) external {
                if (amount > 5 ? msg.sender != owner : amount == 0) revert NotOwner();
                currency.safeTransfer(msg.sender, amount); // after a ternary guard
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
    "withdrawal of everything": (
        add(
            GAME,
            """function withdrawAll(address to) external nonReentrant {
                require(rolls[msg.sender].commitment == 0);
                Player memory account = player[msg.sender];
                player[msg.sender].balance = 0;
                totalPlayBalance = totalPlayBalance - account.balance;
                currency.safeTransfer(to, account.balance);
            }""",
        ),
    ),
    "measured gift": (
        add(
            GAME,
            """function give(uint256 amount) external onlyOwner nonReentrant {
                _requireBound();
                uint256 held = currency.balanceOf(address(pot));
                currency.safeTransferFrom(msg.sender, address(pot), amount);
                pot.credit(currency.balanceOf(address(pot)) - held);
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
