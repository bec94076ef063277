// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title StockboardJournal
/// @notice What all of the game's contracts must agree on: when day 0 began, and which event is next.
contract StockboardJournal {
    /// @notice The UTC midnight at which day 0 began.
    uint256 public immutable genesis;

    address private immutable VAULT;
    address private immutable SQUARES;
    address private immutable MARKET;
    address private immutable REWARDS;
    address private immutable GAME;

    /// @notice The number of the last event. The first is emitted while the game is deployed.
    uint256 public seq = 1;

    error Unauthorized();

    constructor(address vault, address squares, address market, address rewards, address game) {
        genesis = block.timestamp - block.timestamp % 1 days;
        VAULT = vault;
        SQUARES = squares;
        MARKET = market;
        REWARDS = rewards;
        GAME = game;
    }

    /// @notice Numbers an event that one of the game's contracts is about to emit.
    function next() external returns (uint256) {
        if (
            msg.sender != GAME && msg.sender != MARKET && msg.sender != VAULT && msg.sender != REWARDS
                && msg.sender != SQUARES
        ) revert Unauthorized();
        return ++seq;
    }
}
