// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title The classic board's layout
library Board {
    enum Kind {
        Quiet,
        Property,
        Tax,
        Card,
        Parking,
        Arrest
    }

    enum Card {
        Go,
        Jail,
        Reward,
        Tax,
        Nothing
    }

    uint8 internal constant SIZE = 40;
    uint8 internal constant GO = 0;
    uint8 internal constant JAIL = 10;

    /// @dev One bit for each square that draws a card.
    uint256 private constant CARDS = (1 << 2) | (1 << 7) | (1 << 17) | (1 << 22) | (1 << 33) | (1 << 36);

    /// @dev Numbers off the board are Quiet, so that they cannot be listed.
    function kind(uint8 square) internal pure returns (Kind) {
        if (square == GO || square == JAIL || square >= SIZE) return Kind.Quiet;
        if (square == 20) return Kind.Parking;
        if (square == 30) return Kind.Arrest;
        if (square == 4 || square == 38) return Kind.Tax;
        return (CARDS >> square) & 1 == 1 ? Kind.Card : Kind.Property;
    }
}
