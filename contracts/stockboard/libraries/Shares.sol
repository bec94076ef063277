// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

/// @title Shares
/// @notice Decay, the price curve and the rent formula.
/// @dev Shares and book are stored as units, which time does not change. Decay applies only when
/// they are read, so it cannot depend on how often a holding is touched.
library Shares {
    uint256 internal constant ONE = 1e18;
    uint256 private constant UNIT_SCALE = 1e27;
    /// @dev The number of shares outstanding at which the price has doubled.
    uint256 private constant DEPTH = 100;
    uint256 private constant MULT_SCALE = 1e12;

    function decayOn(uint256 date) internal pure returns (uint256 decay) {
        decay = ONE;
        for (; date > 0; --date) {
            decay = decay * 92 / 100;
        }
    }

    function unitsBought(uint256 amount, uint256 decay) internal pure returns (uint256) {
        return Math.ceilDiv(amount * UNIT_SCALE, decay);
    }

    function unitsSold(uint256 amount, uint256 decay) internal pure returns (uint256) {
        return amount * UNIT_SCALE / decay;
    }

    function live(uint256 units, uint256 decay) internal pure returns (uint256) {
        return units * decay / UNIT_SCALE;
    }

    /// @notice The price of the next share, with `sold` outstanding.
    function price(uint256 base, uint256 index, uint256 sold) internal pure returns (uint256) {
        return Math.ceilDiv(base * index * (DEPTH * ONE + sold), DEPTH * ONE * ONE);
    }

    /// @notice Each share is priced by itself, so splitting an order gains nothing.
    function cost(uint256 base, uint256 index, uint256 sold, uint256 count) internal pure returns (uint256 total) {
        for (uint256 i; i < count; ++i) {
            total += price(base, index, sold + i * ONE);
        }
    }

    function rent(uint256 base, uint256 index, uint256 sold, uint256 mult) internal pure returns (uint256) {
        uint256 root = Math.sqrt((ONE + sold / DEPTH) * ONE);
        return Math.mulDiv(base * index, root * mult, ONE * ONE * MULT_SCALE, Math.Rounding.Ceil);
    }
}
