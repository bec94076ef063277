// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Dice
/// @notice Everything that chance decides in a roll, fixed by its target block alone.
library Dice {
    struct Roll {
        uint256 firstDie;
        uint256 secondDie;
        uint256 card;
        uint256 luck;
    }

    uint256 internal constant COIN_CARDS = 12;

    /// @dev The hash of `target` must still be available.
    function roll(uint256 target, uint256 pawn, uint256 nonce) internal view returns (Roll memory) {
        bytes32 seed = keccak256(abi.encode(blockhash(target), address(this), pawn, nonce));
        uint256 dice = _draw(seed, 0);
        return Roll(dice % 6 + 1, dice / 6 % 6 + 1, _draw(seed, 1) % 16, _draw(seed, 2) % 12);
    }

    /// @notice What a coin card gives, or takes if negative.
    function coinsOn(uint256 card) internal pure returns (int256) {
        int16[COIN_CARDS] memory coins = [int16(-150), -100, -75, -50, -25, 25, 50, 75, 100, 125, 150, 200];
        return int256(coins[card]) * 1e18;
    }

    function _draw(bytes32 seed, uint256 tag) private pure returns (uint256) {
        return uint256(keccak256(abi.encode(seed, tag)));
    }
}
