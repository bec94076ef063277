// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Leaderboard
/// @notice One season's scores, with the best ten kept in order.
library Leaderboard {
    struct Table {
        mapping(address => uint256) scores;
        address[10] leaders;
    }

    uint256 internal constant RANKS = 10;

    /// @dev Scores never fall, so `who` can only climb and nobody off the table needs another look.
    /// Assumes `points > 0`, which keeps zero scores off the table.
    function add(Table storage table, address who, uint256 points) internal {
        uint256 score = table.scores[who] + points;
        table.scores[who] = score;

        // The place that opens up: the player's own, else the first empty one, else none.
        uint256 rank = 0;
        while (rank < RANKS && table.leaders[rank] != who && table.leaders[rank] != address(0)) ++rank;

        for (; rank > 0; --rank) {
            address rival = table.leaders[rank - 1];
            if (!_outranks(who, score, rival, table.scores[rival])) break;
            if (rank < RANKS) table.leaders[rank] = rival;
        }
        if (rank < RANKS) table.leaders[rank] = who;
    }

    function _outranks(address who, uint256 score, address rival, uint256 rivalScore) private pure returns (bool) {
        return score > rivalScore || (score == rivalScore && who < rival);
    }
}
