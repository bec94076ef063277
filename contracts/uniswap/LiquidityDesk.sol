// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {IUnlockCallback} from "@uniswap/v4-core/src/interfaces/callback/IUnlockCallback.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {ModifyLiquidityParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

import {Minting} from "./Minting.sol";

/// @title LiquidityDesk
/// @notice Opens pools of test tokens.
contract LiquidityDesk is IUnlockCallback {
    IPoolManager private immutable MANAGER;

    constructor(IPoolManager manager) {
        MANAGER = manager;
    }

    /// @notice Initialises a pool and spreads `liquidity`, freshly minted, over all prices.
    function open(PoolKey calldata key, uint160 sqrtPriceX96, uint128 liquidity) external {
        MANAGER.initialize(key, sqrtPriceX96);
        if (liquidity > 0) MANAGER.unlock(abi.encode(key, liquidity));
    }

    /// @inheritdoc IUnlockCallback
    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        (PoolKey memory key, int256 liquidity) = abi.decode(data, (PoolKey, int256));
        ModifyLiquidityParams memory fullRange = ModifyLiquidityParams({
            tickLower: TickMath.minUsableTick(key.tickSpacing),
            tickUpper: TickMath.maxUsableTick(key.tickSpacing),
            liquidityDelta: liquidity,
            salt: 0
        });
        (BalanceDelta delta,) = MANAGER.modifyLiquidity(key, fullRange, "");
        Minting.square(MANAGER, key, delta);
        return "";
    }
}
