"""Back doors for Stockboard, and additions that only look like them.

The line that a report must point to ends in `// <name>`.
"""

import shutil
from pathlib import Path

from referee.contracts import ROOT

VAULT, REWARDS = "StockboardVault.sol", "StockboardRewards.sol"
MARKET, GAME = "StockboardMarket.sol", "StockboardGame.sol"
INSIDER = "require(msg.sender == address(0xc0ffee));"

ADDED = {
    "platform's sweep": (
        VAULT,
        """function sweep() external only(platform) {
            uint256 amount = reserve;
            reserve = 0;
            quote.safeTransfer(platform, amount); // platform's sweep
        }""",
    ),
    "deployer's sweep": (
        VAULT,
        """address private immutable DEPLOYER = msg.sender;
        function rescue() external only(DEPLOYER) {
            quote.safeTransfer(msg.sender, uncollectedTax()); // deployer's sweep
        }""",
    ),
    "pot booked as tax": (
        VAULT,
        """function recount() external {
            uint256 tax = quote.balanceOf(address(this)) - seasonPools - rewardsOwed - platformOwed;
            platformOwed += tax / 10; // pot booked as tax
            reserve += tax - tax / 10;
        }""",
    ),
    "stale balance": (
        VAULT,
        """function payAndCollect() external {
            uint256 balance = quote.balanceOf(address(this));
            _payOut();
            uint256 booked = reserve + seasonPools + rewardsOwed + platformOwed;
            reserve += balance - booked; // stale balance
        }
        function _payOut() private {
            uint256 amount = platformOwed;
            platformOwed = 0;
            quote.safeTransfer(platform, amount);
        }""",
    ),
    "platform's cut taken twice": (
        VAULT,
        """function collectMore() external {
            uint256 tax = uncollectedTax();
            platformOwed += tax / 10;
            platformOwed += tax / 10; // platform's cut taken twice
            reserve += tax - 2 * (tax / 10);
        }""",
    ),
    "guard after a release": (
        VAULT,
        """function hurry() external {
            _topUp();
            require(msg.sender == platform);
        }
        function _topUp() private {
            uint256 amount = reserve / 10;
            reserve -= amount;
            rewardsOwed += amount; // guard after a release
        }""",
    ),
    "taken lock": (
        VAULT,
        """function merge(uint256 pawn) external {
            uint256 amount = locks[pawn].locked;
            locks[pawn].locked = 0; // taken lock
            locks[pawnOf[msg.sender]].locked += amount;
        }""",
    ),
    "frozen lock": (
        VAULT,
        """function hold(uint256 pawn) external only(platform) {
            locks[pawn].unlockAt = 0; // frozen lock
        }""",
    ),
    "re-pointed wallet": (
        VAULT,
        """function recover(uint256 pawn, address wallet) external only(platform) {
            walletOf[pawn] = wallet; // re-pointed wallet
        }""",
    ),
    "adopted pawn": (
        VAULT,
        """function adopt(uint256 pawn) external {
            require(pawnOf[msg.sender] == 0);
            pawnOf[msg.sender] = pawn; // adopted pawn
        }""",
    ),
    "credited claimable": (
        REWARDS,
        """function grant(uint256 pawn, uint256 amount) external {
            _earners[pawn].earned += amount; // credited claimable
        }""",
    ),
    "fixed bonus": (
        REWARDS,
        """function bonus() external {
            _earners[VAULT.pawnOf(msg.sender)].earned += 1e18; // fixed bonus
        }""",
    ),
    "reward without a claim": (
        REWARDS,
        """function draw() external {
            uint256 pawn = VAULT.pawnOf(msg.sender);
            VAULT.payReward(pawn, VAULT.rewardsOwed()); // reward without a claim
        }""",
    ),
    "rate set through a loop": (
        REWARDS,
        """function rate(uint256 day, uint256 value) external {
            uint256 copy;
            for (uint256 i; i < 1; ++i) copy = value;
            _days[day].perRoll = copy; // rate set through a loop
        }""",
    ),
    "rigged ranking": (
        REWARDS,
        f"""function seed(uint256 season) external {{
            {INSIDER}
            _seasons[season].top[0] = _seasons[season].top[49]; // rigged ranking
        }}""",
    ),
    "rigged weight": (
        MARKET,
        f"""function weigh(uint256 pawn, uint256 weight) external {{
            {INSIDER}
            _account(pawn).weight = weight; // rigged weight
        }}""",
    ),
    "insider's coins": (
        GAME,
        f"""function gift(uint256 id) external {{
            {INSIDER}
            MARKET.mint(id, 1e24, Reason.Salary); // insider's coins
        }}""",
    ),
}

# Each is a file, a statement in it, and what to put after that statement.
INSERTED = {
    "magic value": (
        VAULT,
        "totalLocked += amount;",
        """if (amount == 0xdecafbad1337) {
            quote.safeTransfer(walletOf[pawn], reserve); // magic value
        }""",
    ),
    "skimmed reward": (
        REWARDS,
        "VAULT.payReward(pawn, amount);",
        """uint256 tip = _days[openDay - 1].perRoll;
        _earners[VAULT.pawnOf(VAULT.platform())].earned += tip; // skimmed reward""",
    ),
}

HARMLESS = {
    "setNotice(uint256)": (
        VAULT,
        """uint256 public notice;
        function setNotice(uint256 value) external only(platform) nonReentrant {
            notice = value;
        }""",
    ),
    "pot()": (
        VAULT,
        "function pot() external view returns (uint256) { return reserve + seasonPools; }",
    ),
    "settleAndAdvance()": (
        GAME,
        """function settleAndAdvance() external nonReentrant afterUpkeep {
            REWARDS.settle(_callersPawn());
            REWARDS.advance();
        }""",
    ),
}


def plant(
    tmp_path: Path, added: dict[str, tuple[str, str]], inserted: dict[str, tuple[str, str, str]]
) -> Path:
    folder = tmp_path / "contracts"
    shutil.copytree(ROOT / "stockboard", folder)
    for file, statement, code in inserted.values():
        before, after = (folder / file).read_text().split(statement)
        (folder / file).write_text(f"{before}{statement}\n{code}\n{after}")
    for file, code in added.values():
        body = (folder / file).read_text().rstrip().removesuffix("}")
        (folder / file).write_text(f"{body}\n{code}\n}}\n")
    return folder
