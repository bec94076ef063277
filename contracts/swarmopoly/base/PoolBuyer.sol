// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {IUnlockCallback} from "@uniswap/v4-core/src/interfaces/callback/IUnlockCallback.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

import {Owned} from "./Owned.sol";

/// @title PoolBuyer
/// @notice Sells an exact amount of IMD in a Uniswap v4 pool, or finds out what that would yield.
abstract contract PoolBuyer is Owned, IUnlockCallback {
    using SafeCast for uint256;
    using SafeERC20 for IERC20;

    IPoolManager private immutable POOL_MANAGER;

    error NotPoolManager();
    error PartialFill();
    error NoOutput();
    error QuoteFailed(bytes reason);
    /// @dev Not a failure: it undoes a trial swap and carries the result out.
    error Quoted(uint256 output);

    constructor(IPoolManager poolManager) {
        if (address(poolManager) == address(0)) revert ZeroAddress();

        POOL_MANAGER = poolManager;
    }

    /// @inheritdoc IUnlockCallback
    /// @dev The manager only calls back whoever unlocked it, so `data` is always our own.
    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        if (msg.sender != address(POOL_MANAGER)) revert NotPoolManager();

        (PoolKey memory key, uint256 amount, bool trial) = abi.decode(data, (PoolKey, uint256, bool));
        bool zeroForOne = Currency.unwrap(key.currency0) == address(currency);
        uint256 output = _swap(key, zeroForOne, amount);
        if (trial) revert Quoted(output);

        // Sync after the swap, because a hook may have synced another currency during it.
        // What `settle` counted needs no check: the manager reverts if any debt is left.
        POOL_MANAGER.sync(Currency.wrap(address(currency)));
        currency.safeTransfer(address(POOL_MANAGER), amount);
        POOL_MANAGER.settle();
        POOL_MANAGER.take(zeroForOne ? key.currency1 : key.currency0, address(this), output);

        return abi.encode(output);
    }

    /// @dev Spends `amount` of this contract's IMD and returns how many tokens it received.
    function _buy(PoolKey memory key, uint256 amount) internal returns (uint256) {
        return abi.decode(POOL_MANAGER.unlock(abi.encode(key, amount, false)), (uint256));
    }

    /// @dev Returns what `_buy` would, leaving no trace.
    function _quote(PoolKey memory key, uint256 amount) internal returns (uint256 output) {
        (, bytes memory reason) =
            address(POOL_MANAGER).call(abi.encodeCall(IPoolManager.unlock, (abi.encode(key, amount, true))));
        // A hook cannot forge this error, because the manager wraps whatever a hook reverts with.
        if (bytes4(reason) != Quoted.selector) revert QuoteFailed(reason);

        // Padding the selector to a full word lets the decoder step over it.
        (, output) = abi.decode(bytes.concat(bytes28(0), reason), (uint256, uint256));
    }

    function _swap(PoolKey memory key, bool zeroForOne, uint256 amount) private returns (uint256) {
        // The buyer's minimum output bounds the price, so the limit is as wide as it can be.
        uint160 priceLimit = zeroForOne ? TickMath.MIN_SQRT_PRICE + 1 : TickMath.MAX_SQRT_PRICE - 1;
        int256 exactInput = -amount.toInt256();
        BalanceDelta delta = POOL_MANAGER.swap(key, SwapParams(zeroForOne, exactInput, priceLimit), "");

        (int256 input, int256 output) =
            zeroForOne ? (delta.amount0(), delta.amount1()) : (delta.amount1(), delta.amount0());
        if (input != exactInput) revert PartialFill();
        if (output <= 0) revert NoOutput();

        return uint256(output);
    }
}
