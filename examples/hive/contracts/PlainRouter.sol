// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {IUnlockCallback} from "@uniswap/v4-core/src/interfaces/callback/IUnlockCallback.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {BalanceDelta} from "@uniswap/v4-core/src/types/BalanceDelta.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";
import {IRouter} from "./IRouter.sol";

/// @title A thin adapter from IRouter to Uniswap v4's pool manager
/// @notice It has no owner and never holds tokens.
contract PlainRouter is IRouter, IUnlockCallback {
    using SafeERC20 for IERC20;

    struct Order {
        address tokenIn;
        address tokenOut;
        bytes32 route;
        uint256 amountIn;
        uint256 minOut;
        address payer;
        address to;
        bool dryRun;
    }

    uint24 private constant MAX_FEE = 1_000_000;
    uint24 private constant DYNAMIC_FEE = 0x800000;

    IPoolManager public immutable manager;
    mapping(bytes32 route => PoolKey) private _keys;

    error BadAmount();
    error BadKey();
    error NotManager();
    error PartlyFilled();
    error TooLittleOut();
    error UnknownRoute();
    error ZeroAddress();
    /// @dev Carries a dry run's output out of the swap that it undoes.
    error Previewed(uint256 out);

    event Registered(bytes32 indexed route, PoolKey key);

    constructor(address poolManager) {
        if (poolManager == address(0)) revert ZeroAddress();
        manager = IPoolManager(poolManager);
    }

    /// @notice Stores a well-formed key under its hash. Its pool need not exist, and repeating is harmless.
    function register(PoolKey calldata key) external returns (bytes32 route) {
        address low = Currency.unwrap(key.currency0);
        address high = Currency.unwrap(key.currency1);
        address hooks = address(key.hooks);
        if (low >= high || low.code.length == 0 || high.code.length == 0) revert BadKey();
        if (key.tickSpacing < 1 || key.tickSpacing > type(int16).max) revert BadKey();
        if (key.fee > MAX_FEE && key.fee != DYNAMIC_FEE) revert BadKey();
        if (hooks != address(0) && hooks.code.length == 0) revert BadKey();
        route = keccak256(abi.encode(key));
        _keys[route] = key;
        emit Registered(route, key);
    }

    /// @inheritdoc IRouter
    function swap(address tokenIn, address tokenOut, bytes32 route, uint256 amountIn, uint256 minOut, address to)
        external
        returns (uint256 out)
    {
        Order memory order = Order(tokenIn, tokenOut, route, amountIn, minOut, msg.sender, to, false);
        return abi.decode(manager.unlock(abi.encode(order)), (uint256));
    }

    /// @inheritdoc IRouter
    function preview(address tokenIn, address tokenOut, bytes32 route, uint256 amountIn)
        external
        returns (uint256 out)
    {
        Order memory order = Order(tokenIn, tokenOut, route, amountIn, 0, address(0), address(0), true);
        // A dry run always reverts: with its answer, or with a real failure to pass on.
        (, bytes memory reason) = address(manager).call(abi.encodeCall(IPoolManager.unlock, (abi.encode(order))));
        bool answered = reason.length == 36 && bytes4(reason) == Previewed.selector;
        assembly ("memory-safe") {
            if iszero(answered) { revert(add(reason, 32), mload(reason)) }
            out := mload(add(reason, 36))
        }
    }

    /// @inheritdoc IUnlockCallback
    /// @dev The manager calls back only whoever unlocked it, so the order and its payer are our own.
    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        if (msg.sender != address(manager)) revert NotManager();
        Order memory order = abi.decode(data, (Order));
        uint256 out = _trade(order);
        if (order.dryRun) revert Previewed(out);

        manager.sync(Currency.wrap(order.tokenIn));
        IERC20(order.tokenIn).safeTransferFrom(order.payer, address(manager), order.amountIn);
        manager.settle();
        manager.take(Currency.wrap(order.tokenOut), order.to, out);
        return abi.encode(out);
    }

    /// @inheritdoc IRouter
    function knows(address tokenA, address tokenB, bytes32 route) public view returns (bool) {
        PoolKey storage key = _keys[route];
        (address low, address high) = tokenA < tokenB ? (tokenA, tokenB) : (tokenB, tokenA);
        // An unregistered route reads as two zero addresses, which must not match.
        return low != address(0) && low == Currency.unwrap(key.currency0) && high == Currency.unwrap(key.currency1);
    }

    function _trade(Order memory order) private returns (uint256 out) {
        if (!knows(order.tokenIn, order.tokenOut, order.route)) revert UnknownRoute();
        // The manager keeps its accounts in int128.
        if (order.amountIn == 0 || order.amountIn > uint128(type(int128).max)) revert BadAmount();

        bool zeroForOne = order.tokenIn < order.tokenOut;
        uint160 limit = zeroForOne ? TickMath.MIN_SQRT_PRICE + 1 : TickMath.MAX_SQRT_PRICE - 1;
        int256 owed = -int256(order.amountIn);
        BalanceDelta delta = manager.swap(_keys[order.route], SwapParams(zeroForOne, owed, limit), "");

        (int128 sold, int128 bought) =
            zeroForOne ? (delta.amount0(), delta.amount1()) : (delta.amount1(), delta.amount0());
        if (sold != owed) revert PartlyFilled();
        if (bought <= 0) revert TooLittleOut();
        out = uint128(bought);
        if (out < order.minOut) revert TooLittleOut();
    }
}
