// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IHooks} from "@uniswap/v4-core/src/interfaces/IHooks.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {FullMath} from "@uniswap/v4-core/src/libraries/FullMath.sol";
import {SafeCast} from "@uniswap/v4-core/src/libraries/SafeCast.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {BeforeSwapDelta, BeforeSwapDeltaLibrary} from "@uniswap/v4-core/src/types/BeforeSwapDelta.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {ModifyLiquidityParams, SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

import {Minting} from "./Minting.sol";

/// @title RationingHook
/// @notice Lets each swap sell `ration`, plus the pool's fee, and fills a larger one only in part.
/// @dev For an empty pool at price 1. It lends one tick spacing of liquidity for the length of a swap
/// and then puts the price back, so every swap meets the same pool. A partial fill runs on through
/// the empty ticks to its price limit; a spacing of 200 or more keeps that to 18 bitmap words.
/// Place its runtime code at an address whose low 14 bits are 0xC0: beforeSwap and afterSwap.
contract RationingHook {
    uint160 private constant PRICE_ONE = 1 << 96;

    IPoolManager private immutable MANAGER;
    uint256 private immutable RATION;

    constructor(IPoolManager manager, uint256 ration) {
        MANAGER = manager;
        RATION = ration;
    }

    function beforeSwap(address, PoolKey calldata key, SwapParams calldata params, bytes calldata)
        external
        returns (bytes4, BeforeSwapDelta, uint24)
    {
        _modifyBand(key, params.zeroForOne, _liquidity(key.tickSpacing));
        return (IHooks.beforeSwap.selector, BeforeSwapDeltaLibrary.ZERO_DELTA, 0);
    }

    function afterSwap(address, PoolKey calldata key, SwapParams calldata params, BalanceDelta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        _modifyBand(key, params.zeroForOne, -_liquidity(key.tickSpacing));
        _restorePrice(key, params.zeroForOne);
        return (IHooks.afterSwap.selector, 0);
    }

    /// @dev The band lies next to price 1, on the side that the swap moves towards.
    function _modifyBand(PoolKey calldata key, bool zeroForOne, int256 liquidity) private {
        int24 lower = zeroForOne ? -key.tickSpacing : int24(0);
        (BalanceDelta delta,) =
            MANAGER.modifyLiquidity(key, ModifyLiquidityParams(lower, lower + key.tickSpacing, liquidity, 0), "");
        Minting.square(MANAGER, key, delta);
    }

    /// @dev Free, since the pool is empty again, and a hook's own swap does not call the hook.
    function _restorePrice(PoolKey calldata key, bool zeroForOne) private {
        // Refused when the price never moved, as after a swap that went wholly on the fee.
        try MANAGER.swap(key, SwapParams(!zeroForOne, -1, PRICE_ONE), "") {} catch {}
    }

    /// @dev Crossing the band takes `liquidity * (sqrt(price at one spacing) - 1)`, in either direction.
    function _liquidity(int24 tickSpacing) private view returns (int256) {
        uint256 width = TickMath.getSqrtPriceAtTick(tickSpacing) - PRICE_ONE;
        return SafeCast.toInt256(FullMath.mulDivRoundingUp(RATION, PRICE_ONE, width));
    }
}
