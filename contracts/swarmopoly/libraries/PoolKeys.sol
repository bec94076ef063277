// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {LPFeeLibrary} from "@uniswap/v4-core/src/libraries/LPFeeLibrary.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";

/// @title PoolKeys
/// @notice Checks the pool key of a listing.
library PoolKeys {
    error InvalidPoolKey();

    /// @dev Returns the token that `key` trades against `currency`, or reverts if the key is unfit.
    /// The pool itself is not looked up, so a tile can be listed ahead of its token's launch.
    function pairedToken(PoolKey calldata key, address currency) internal view returns (address token) {
        address first = Currency.unwrap(key.currency0);
        address second = Currency.unwrap(key.currency1);
        address hooks = address(key.hooks);
        token = first == currency ? second : first;

        if (first >= second || (first != currency && second != currency)) revert InvalidPoolKey();
        if (token.code.length == 0) revert InvalidPoolKey();
        if (key.tickSpacing < TickMath.MIN_TICK_SPACING || key.tickSpacing > TickMath.MAX_TICK_SPACING) {
            revert InvalidPoolKey();
        }
        if (!LPFeeLibrary.isValid(key.fee) && !LPFeeLibrary.isDynamicFee(key.fee)) revert InvalidPoolKey();
        if (hooks != address(0) && hooks.code.length == 0) revert InvalidPoolKey();
    }
}
