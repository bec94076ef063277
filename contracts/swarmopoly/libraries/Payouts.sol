// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Payouts
/// @notice How rent and the pot are divided. Every division rounds down, in the pot's favour.
library Payouts {
    uint256 private constant BPS = 10_000;
    uint256 private constant HOLDERS_PERCENT = 80;
    uint256 private constant PRIZE_PERCENT = 60;

    /// @dev The part of a rent payment that belongs to the deeds of a tile of this total weight.
    function holdersPart(uint256 paid, uint256 weight) internal pure returns (uint256) {
        return weight == 0 ? 0 : paid * HOLDERS_PERCENT / 100;
    }

    function reward(uint256 available, uint256 bps) internal pure returns (uint256) {
        return available * bps / BPS;
    }

    function prizeBudget(uint256 available) internal pure returns (uint256) {
        return available * PRIZE_PERCENT / 100;
    }

    /// @dev The winner has rank 0.
    function prize(uint256 budget, uint256 rank) internal pure returns (uint256) {
        uint8[10] memory shares = [25, 18, 13, 10, 8, 7, 6, 5, 4, 4];
        return budget * shares[rank] / 100;
    }
}
