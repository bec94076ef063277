// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";

/// @title Ranking
/// @notice A season's best scores, in order, and what each rank wins.
/// @dev An entry is the score above the inverted pawn id. The greater entry is then the better
/// one, ties included, and no entry is 0.
library Ranking {
    uint256 internal constant PLACES = 50;

    /// @notice Puts a pawn in its place, if it has one. The last entry may drop out.
    function insert(uint256[PLACES] memory top, uint256 pawn, uint256 score) internal pure {
        uint256 entry = uint256(SafeCast.toUint192(score)) << 64 | ~SafeCast.toUint64(pawn);
        uint256 place = PLACES - 1;
        if (entry < top[place]) return;
        for (; place > 0 && top[place - 1] < entry; --place) {
            top[place] = top[place - 1];
        }
        top[place] = entry;
    }

    function pawnOf(uint256 entry) internal pure returns (uint256) {
        return ~uint64(entry);
    }

    function scoreOf(uint256 entry) internal pure returns (uint256) {
        return entry >> 64;
    }

    /// @param rank From 1.
    function prize(uint256 pool, uint256 rank) internal pure returns (uint256) {
        return pool * (51 - rank) / 1275;
    }
}
