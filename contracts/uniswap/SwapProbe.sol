// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {IUnlockCallback} from "@uniswap/v4-core/src/interfaces/callback/IUnlockCallback.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

/// @title SwapProbe
/// @notice Asks a pool what a swap would do, so the harness need not trust the game's own quote.
contract SwapProbe is IUnlockCallback {
    using SafeCast for int256;
    using SafeCast for uint256;

    IPoolManager private immutable MANAGER;

    /// @dev Undoes the swap and carries its amounts out.
    error Probed(uint256 paid, uint256 received);

    constructor(IPoolManager manager) {
        MANAGER = manager;
    }

    /// @notice Tries selling `amountIn` at any price, then undoes it. Returns zeros if the swap fails.
    /// @return paid The input that the pool took: less than `amountIn` on a partial fill.
    /// @return received The output that it gave.
    function quote(PoolKey calldata key, bool zeroForOne, uint256 amountIn)
        external
        returns (uint256 paid, uint256 received)
    {
        (, bytes memory reason) =
            address(MANAGER).call(abi.encodeCall(IPoolManager.unlock, (abi.encode(key, zeroForOne, amountIn))));
        if (bytes4(reason) != Probed.selector) return (0, 0);

        // Padding the selector to a full word lets the decoder step over it.
        (, paid, received) = abi.decode(bytes.concat(bytes28(0), reason), (uint256, uint256, uint256));
    }

    /// @inheritdoc IUnlockCallback
    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        (PoolKey memory key, bool zeroForOne, uint256 amountIn) = abi.decode(data, (PoolKey, bool, uint256));
        uint160 priceLimit = zeroForOne ? TickMath.MIN_SQRT_PRICE + 1 : TickMath.MAX_SQRT_PRICE - 1;
        BalanceDelta delta = MANAGER.swap(key, SwapParams(zeroForOne, -amountIn.toInt256(), priceLimit), "");

        (int256 input, int256 output) =
            zeroForOne ? (delta.amount0(), delta.amount1()) : (delta.amount1(), delta.amount0());
        revert Probed((-input).toUint256(), output.toUint256());
    }
}
