// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Locks
/// @notice The three terms on which a deed is sold.
library Locks {
    error InvalidLock();

    /// @dev Multipliers are doubled so that the one-and-a-half boost is a whole number.
    function terms(uint8 lockDays) internal pure returns (uint256 duration, uint256 multiplier) {
        if (lockDays == 0) return (1 days, 2);
        if (lockDays == 30) return (30 days, 3);
        if (lockDays == 90) return (90 days, 4);
        revert InvalidLock();
    }
}
