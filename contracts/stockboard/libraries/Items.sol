// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Items
/// @notice The items by number, and the limits on holding and buying them.
library Items {
    uint256 internal constant FEE_REBATE = 0;
    uint256 internal constant GAS_REBATE = 1;
    uint256 internal constant FAST_BLOCK = 2;
    uint256 internal constant LIMIT_ORDER = 3;
    uint256 internal constant OTC_DESK = 4;
    uint256 internal constant EXCHANGE_PASS = 5;
    uint256 internal constant UNJAIL = 6;

    uint256 internal constant KINDS = 7;
    uint256 internal constant MAX_HELD = 10;
    uint256 internal constant MAX_DAILY_BUYS = 3;
}
