// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IHooks} from "@uniswap/v4-core/src/interfaces/IHooks.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {BeforeSwapDelta, BeforeSwapDeltaLibrary} from "@uniswap/v4-core/src/types/BeforeSwapDelta.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";

/// @title ReentrantHook
/// @notice Makes one chosen call in the middle of a swap.
/// @dev Place its runtime code at an address whose low 14 bits are 0xC0: beforeSwap and afterSwap.
contract ReentrantHook {
    enum Phase {
        Disarmed,
        BeforeSwap,
        AfterSwap
    }

    address private immutable MANAGER;

    Phase private _phase;
    address private _target;
    bytes private _data;

    event Reentered(bool ok);

    error NotPoolManager();

    constructor(address manager) {
        MANAGER = manager;
    }

    /// @notice Has the next swap send `data` to `target`, before the pool trades or after.
    function arm(address target, bool afterTheSwap, bytes calldata data) external {
        _phase = afterTheSwap ? Phase.AfterSwap : Phase.BeforeSwap;
        _target = target;
        _data = data;
    }

    /// @notice Cancels the call. A swap that reverts leaves the hook armed.
    function disarm() external {
        _phase = Phase.Disarmed;
    }

    function beforeSwap(address, PoolKey calldata, SwapParams calldata, bytes calldata)
        external
        returns (bytes4, BeforeSwapDelta, uint24)
    {
        _fire(Phase.BeforeSwap);
        return (IHooks.beforeSwap.selector, BeforeSwapDeltaLibrary.ZERO_DELTA, 0);
    }

    function afterSwap(address, PoolKey calldata, SwapParams calldata, BalanceDelta, bytes calldata)
        external
        returns (bytes4, int128)
    {
        _fire(Phase.AfterSwap);
        return (IHooks.afterSwap.selector, 0);
    }

    function _fire(Phase phase) private {
        if (msg.sender != MANAGER) revert NotPoolManager();
        if (_phase != phase) return;

        _phase = Phase.Disarmed;
        // A refusal must not undo the swap, or the event that reports it would be lost.
        (bool ok,) = _target.call(_data);
        emit Reentered(ok);
    }
}
