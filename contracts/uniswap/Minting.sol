// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";

interface IMintable {
    function mint(address to, uint256 amount) external;
}

/// @title Minting
/// @notice Squares a fixture's account with the pool manager without the fixture holding any tokens.
library Minting {
    /// @dev Mints what `delta` owes and gives up what it is owed. Taking that could fail, because a
    /// hook runs before the swapper has paid.
    function square(IPoolManager manager, PoolKey memory key, BalanceDelta delta) internal {
        _square(manager, key.currency0, delta.amount0());
        _square(manager, key.currency1, delta.amount1());
    }

    function _square(IPoolManager manager, Currency currency, int256 delta) private {
        if (delta > 0) {
            manager.clear(currency, uint256(delta));
        } else if (delta < 0) {
            manager.sync(currency);
            IMintable(Currency.unwrap(currency)).mint(address(manager), uint256(-delta));
            manager.settle();
        }
    }
}
