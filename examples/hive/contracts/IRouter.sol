// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title An exact-input swap router
/// @notice A route is an opaque name for one market between two tokens.
interface IRouter {
    /// @notice Sells all of `amountIn`, which the caller has approved, and sends the output to `to`.
    function swap(address tokenIn, address tokenOut, bytes32 route, uint256 amountIn, uint256 minOut, address to)
        external
        returns (uint256 out);

    /// @notice What `swap` would give now. Reverts if it would not be filled whole or gives nothing.
    /// @dev Changes nothing, but is not `view`, so that a router may run the swap and undo it.
    function preview(address tokenIn, address tokenOut, bytes32 route, uint256 amountIn) external returns (uint256);

    /// @notice Whether `route` trades exactly these two tokens, in either order.
    function knows(address tokenA, address tokenB, bytes32 route) external view returns (bool);
}
