// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

/// @title Tickets
/// @notice Ticket prices. A worth is in wei of BNB, and a rate is the worth of 10^18 units.
library Tickets {
    uint256 internal constant MIN_WORTH = 2e12;
    uint256 private constant MAX_WORTH = 1e14;
    uint256 private constant SHOP_WORTH = 1e13;
    uint256 private constant ONE = 1e18;

    /// @notice The worth of a roll ticket after a day that paid `perRoll` of the quote stock.
    function worthAfter(uint256 perRoll, uint256 quoteRate) internal pure returns (uint256) {
        uint256 worth = Math.mulDiv(perRoll, quoteRate, ONE) / 4;
        return Math.min(Math.max(worth, MIN_WORTH), MAX_WORTH);
    }

    /// @notice Both tickets, in game tokens.
    function prices(uint256 worth, uint256 tokenRate) internal pure returns (uint256 roll, uint256 shop) {
        roll = Math.ceilDiv(worth * ONE, tokenRate);
        shop = Math.max(roll, Math.ceilDiv(SHOP_WORTH * ONE, tokenRate));
    }
}
