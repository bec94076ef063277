// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @notice What the game needs of a price feed.
interface IPriceFeed {
    function read(uint256 id) external view returns (uint256 price, uint256 updatedAt);
}

/// @title Prices
/// @notice Reads a feed that may be stale, wrong or broken, without failing with it.
library Prices {
    uint256 internal constant QUOTE_ID = 100;
    uint256 internal constant TOKEN_ID = 101;
    uint256 private constant MAX_AGE = 1 days;

    /// @notice The price if it is good, or else 0.
    function goodPrice(IPriceFeed feed, uint256 id) internal view returns (uint256) {
        // Not try/catch, which would let a short answer revert the upkeep and so stop the game.
        (bool ok, bytes memory answer) = address(feed).staticcall(abi.encodeCall(IPriceFeed.read, (id)));
        if (!ok || answer.length < 64) return 0;
        (uint256 price, uint256 updatedAt) = abi.decode(answer, (uint256, uint256));
        bool fresh = updatedAt <= block.timestamp && block.timestamp - updatedAt <= MAX_AGE;
        return fresh && price <= type(uint128).max ? price : 0;
    }
}
