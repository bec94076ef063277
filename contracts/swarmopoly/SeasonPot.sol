// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

import {Custodian} from "./base/Custodian.sol";
import {Owned} from "./base/Owned.sol";
import {IGameViews} from "./interfaces/IGameViews.sol";

/// @title SeasonPot
/// @notice Keeps the pot and the prizes that winners have yet to collect.
/// @dev Needs no reentrancy guard: only the game moves money here, and it holds its own throughout.
/// The token balance is never read, so a stray transfer changes no payout.
contract SeasonPot is Custodian {
    using SafeERC20 for IERC20;

    /// @notice IMD from which rewards and future prizes are drawn.
    uint256 public available;
    /// @notice IMD set aside for prizes already won.
    uint256 public reserved;

    event Credited(uint256 amount);
    event RewardReleased(uint256 amount);
    event PrizesReserved(uint256 amount);
    event PrizePaid(address indexed winner, uint256 amount);

    constructor(address owner_, IERC20 currency_) Owned(owner_, currency_) {}

    /// @notice Counts `amount` that the game sends here in the same call.
    function credit(uint256 amount) external onlyGame {
        available += amount;

        emit Credited(amount);
    }

    /// @notice Sends `amount` to the game, which adds it to a play balance.
    function releaseReward(uint256 amount) external onlyGame {
        available -= amount;

        emit RewardReleased(amount);

        currency.safeTransfer(msg.sender, amount);
    }

    /// @notice Puts `amount` out of the reach of rewards and of later seasons.
    function reservePrizes(uint256 amount) external onlyGame {
        available -= amount;
        reserved += amount;

        emit PrizesReserved(amount);
    }

    /// @notice Pays a reserved prize into the wallet of `winner`.
    function payPrize(address winner, uint256 amount) external onlyGame {
        reserved -= amount;

        emit PrizePaid(winner, amount);

        currency.safeTransfer(winner, amount);
    }

    function _isNamedBy(IGameViews game_) internal view override returns (bool) {
        return game_.pot() == address(this);
    }
}
