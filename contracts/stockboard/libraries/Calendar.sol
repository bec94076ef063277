// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Calendar
/// @notice Days count from 0 and seasons from 1. A *date* is a day's place in its season, from 0.
library Calendar {
    uint256 internal constant SEASON_DAYS = 14;
    /// @dev Later than any day.
    uint256 internal constant NEVER = type(uint256).max;

    function seasonOf(uint256 day) internal pure returns (uint256) {
        return day / SEASON_DAYS + 1;
    }

    function dateOf(uint256 day) internal pure returns (uint256) {
        return day % SEASON_DAYS;
    }

    function firstDay(uint256 season) internal pure returns (uint256) {
        return (season - 1) * SEASON_DAYS;
    }

    function lastDay(uint256 season) internal pure returns (uint256) {
        return season * SEASON_DAYS - 1;
    }
}
