// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title PriceFeed
/// @notice A feed whose prices anyone can set, age or break.
contract PriceFeed {
    struct Reading {
        uint256 price;
        uint256 updatedAt;
        bool broken;
    }

    mapping(uint256 id => Reading) private _readings;

    error FeedBroken();

    /// @notice Stores any price and time, sensible or not. A broken id stays broken.
    function set(uint256 id, uint256 price, uint256 updatedAt) external {
        _readings[id].price = price;
        _readings[id].updatedAt = updatedAt;
    }

    /// @notice While an id is broken, reading it reverts.
    function setBroken(uint256 id, bool broken) external {
        _readings[id].broken = broken;
    }

    /// @notice What was last set, or zeros.
    function read(uint256 id) external view returns (uint256 price, uint256 updatedAt) {
        Reading storage reading = _readings[id];
        if (reading.broken) revert FeedBroken();
        return (reading.price, reading.updatedAt);
    }
}
