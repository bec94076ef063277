// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Board
/// @notice The layout of the forty squares.
library Board {
    enum Square {
        Property,
        Rest,
        Tax,
        Card,
        FreeParking,
        GoToJail
    }

    uint8 internal constant SIZE = 40;
    uint8 internal constant GO = 0;
    uint8 internal constant JAIL = 10;
    uint8 internal constant FREE_PARKING = 20;
    uint8 internal constant GO_TO_JAIL = 30;

    uint256 private constant TAX_SQUARES = (1 << 4) | (1 << 38);
    uint256 private constant CARD_SQUARES = (1 << 2) | (1 << 7) | (1 << 17) | (1 << 22) | (1 << 33) | (1 << 36);

    /// @dev What landing on `slot` does. Assumes that `slot` is on the board.
    function squareAt(uint8 slot) internal pure returns (Square) {
        if (slot == GO || slot == JAIL) return Square.Rest;
        if (slot == FREE_PARKING) return Square.FreeParking;
        if (slot == GO_TO_JAIL) return Square.GoToJail;
        if ((TAX_SQUARES >> slot) & 1 == 1) return Square.Tax;
        if ((CARD_SQUARES >> slot) & 1 == 1) return Square.Card;
        return Square.Property;
    }

    function isProperty(uint8 slot) internal pure returns (bool) {
        return slot < SIZE && squareAt(slot) == Square.Property;
    }

    function advance(uint8 from, uint8 steps) internal pure returns (uint8 to, bool passedGo) {
        return ((from + steps) % SIZE, from + steps >= SIZE);
    }
}
