// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Board
/// @notice What lies on each square. A set of squares is a word with one bit for each.
library Board {
    uint256 internal constant SQUARES = 40;
    uint256 internal constant GROUPS = 7;
    uint256 internal constant GROUP_SIZE = 4;

    uint256 internal constant CHANCE = 1 << 3 | 1 << 18 | 1 << 34;
    uint256 internal constant TAX = 1 << 6 | 1 << 26;
    uint256 internal constant HALT = 1 << 10;
    uint256 internal constant EARNINGS = 1 << 12 | 1 << 30;
    uint256 internal constant DIVIDEND = 1 << 15 | 1 << 37;
    uint256 internal constant EXCHANGE = 1 << 20;
    uint256 internal constant STOCKS = (1 << SQUARES) - 2 - (CHANCE | TAX | HALT | EARNINGS | DIVIDEND | EXCHANGE);

    /// @dev Byte `k` is the square of stock `k`.
    bytes32 private constant SQUARE_OF_STOCK = hex"01020405_0708090b_0d0e1011_13151617_18191b1c_1d1f2021_23242627";
    /// @dev A square's byte is its stock's number, if it has one. Squares 0 to 19, then 20 to 39.
    bytes20 private constant STOCK_ON_FIRST_HALF = hex"ff0001ff0203ff040506_ff07ff0809ff0a0bff0c";
    bytes20 private constant STOCK_ON_SECOND_HALF = hex"ff0d0e0f1011ff121314_ff151617ff1819ff1a1b";

    function has(uint256 squares, uint256 square) internal pure returns (bool) {
        return squares >> square & 1 == 1;
    }

    function isStock(uint256 square) internal pure returns (bool) {
        return has(STOCKS, square);
    }

    /// @notice The coins from which a stock's price, rent and building costs are derived.
    function base(uint256 square) internal pure returns (uint256) {
        return (10 + 2 * _stockOn(square)) * 1e18;
    }

    function groupOf(uint256 square) internal pure returns (uint256) {
        return _stockOn(square) / GROUP_SIZE;
    }

    /// @notice The square of a group's `place`-th stock, from 0.
    function member(uint256 group, uint256 place) internal pure returns (uint256) {
        return uint8(SQUARE_OF_STOCK[group * GROUP_SIZE + place]);
    }

    /// @notice How many groups lie wholly within `squares`.
    function completeGroups(uint256 squares) internal pure returns (uint256 groups) {
        for (uint256 group; group < GROUPS; ++group) {
            uint256 place;
            while (place < GROUP_SIZE && has(squares, member(group, place))) ++place;
            if (place == GROUP_SIZE) ++groups;
        }
    }

    /// @notice Splits a set that is not empty into its lowest square and the others.
    function takeFirst(uint256 squares) internal pure returns (uint256 square, uint256 others) {
        others = squares & (squares - 1);
        uint256 bit = squares ^ others;
        for (uint256 step = 32; step > 0; step >>= 1) {
            if (bit >> (square | step) != 0) square |= step;
        }
    }

    function _stockOn(uint256 square) private pure returns (uint256) {
        return uint8(square < 20 ? STOCK_ON_FIRST_HALF[square] : STOCK_ON_SECOND_HALF[square - 20]);
    }
}
