// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title One season's scores and its ten best players
library Podium {
    uint256 internal constant PLACES = 10;

    struct Table {
        mapping(address => uint256) points;
        address[PLACES] top;
    }

    /// @dev Scores only rise, so only `who` can enter the table or climb it.
    function credit(Table storage table, address who, uint256 amount) internal {
        if (amount == 0) return;
        uint256 total = table.points[who] += amount;

        // Start at the player's own place, or just below the table.
        uint256 place;
        while (place < PLACES && table.top[place] != who) ++place;

        for (; place > 0; --place) {
            address rival = table.top[place - 1];
            // An empty place has no points, so it always gives way.
            uint256 theirs = table.points[rival];
            if (theirs > total || (theirs == total && rival < who)) break;
            if (place < PLACES) table.top[place] = rival;
        }
        if (place < PLACES) table.top[place] = who;
    }

    /// @return The percentage of the prize budget for `place`, counted from 0.
    function share(uint256 place) internal pure returns (uint256) {
        return [25, 18, 13, 10, 8, 7, 6, 5, 4, 4][place];
    }
}
