// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

import {Journalled} from "./base/Journalled.sol";
import {Board} from "./libraries/Board.sol";
import {IPriceFeed, Prices} from "./libraries/Prices.sol";

/// @title StockboardSquares
/// @notice What belongs to a stock's square and to no pawn: its level, its banner and its index.
/// @dev The game checks that the pawn may act, and charges it.
contract StockboardSquares is Journalled {
    using Prices for IPriceFeed;

    struct Square {
        uint8 level; // As of `renewedAt`.
        uint64 renewedAt;
        uint64 bannerUntil;
        uint128 index; // Zero until the anchor is set.
        uint128 anchor;
    }

    /// @notice A square as of now.
    struct Terms {
        uint256 index;
        uint256 anchor;
        uint256 level;
        uint256 dropsAt;
        uint256 bannerUntil;
        uint256 mult;
    }

    uint256 private constant ONE = 1e18;
    uint256 private constant MAX_LEVEL = 4;
    uint256 private constant LEVEL_LIFE = 7 days;
    uint256 private constant BANNER_LIFE = 24 hours;
    uint256 private constant MULT_CAP = 4e12;

    address private immutable GAME;
    IPriceFeed private immutable FEED;

    mapping(uint256 season => mapping(uint256 square => Square)) private _squares;
    mapping(uint256 day => uint256 squares) private _updated;

    event Built(uint256 indexed seq, uint256 pawn, uint256 square, uint256 level, uint256 spent);
    event Renewed(uint256 indexed seq, uint256 pawn, uint256 square, uint256 level);
    event BannerPlaced(uint256 indexed seq, uint256 pawn, uint256 square, uint256 until);
    event IndexSet(uint256 indexed seq, uint256 square, uint256 index, uint256 anchor);

    error TopLevel();
    error BannerStanding();
    error IndexNotDue();
    error BadPrice();

    constructor(address journal, address game, address feed) Journalled(journal) {
        GAME = game;
        FEED = IPriceFeed(feed);
    }

    /// @notice Adds a level, for which the pawn has paid `spent`.
    function raise(uint256 pawn, uint256 square, uint256 spent) external only(GAME) {
        uint256 level = levelOf(square) + 1;
        if (level > MAX_LEVEL) revert TopLevel();
        _restart(square, level);
        emit Built(_nextSeq(), pawn, square, level, spent);
    }

    /// @notice Restarts the wait before the level falls.
    function renew(uint256 pawn, uint256 square) external only(GAME) {
        uint256 level = levelOf(square);
        _restart(square, level);
        emit Renewed(_nextSeq(), pawn, square, level);
    }

    /// @notice Puts up a banner where none stands.
    function placeBanner(uint256 pawn, uint256 square) external only(GAME) {
        Square storage stored = _squares[_season()][square];
        if (block.timestamp < stored.bannerUntil) revert BannerStanding();
        uint256 until = block.timestamp + BANNER_LIFE;
        stored.bannerUntil = uint64(until);
        emit BannerPlaced(_nextSeq(), pawn, square, until);
    }

    /// @notice Takes the day's one step toward the stock's price.
    function updateIndex(uint256 square) external only(GAME) {
        if (!Board.has(indexesDue(), square)) revert IndexNotDue();
        uint256 price = FEED.goodPrice(square);
        if (price == 0) revert BadPrice();
        _updated[_today()] |= 1 << square;

        // A good price fits 128 bits, and so does an index that has risen all season.
        Square storage stored = _squares[_season()][square];
        uint256 index = stored.index;
        if (stored.anchor == 0) {
            stored.anchor = uint128(price);
            index = ONE;
        } else {
            index = Math.min(Math.max(price * ONE / stored.anchor, Math.ceilDiv(index * 9, 10)), index * 11 / 10);
        }
        stored.index = uint128(index);
        emit IndexSet(_nextSeq(), square, index, stored.anchor);
    }

    /// @notice Everything about a stock's square that bears on its price and rent.
    function termsOf(uint256 square) external view returns (Terms memory terms) {
        mapping(uint256 => Square) storage squares = _squares[_season()];
        Square storage stored = squares[square];
        terms.anchor = stored.anchor;
        terms.index = terms.anchor == 0 ? ONE : stored.index;
        (terms.level, terms.dropsAt) = _levelNow(stored);
        if (block.timestamp < stored.bannerUntil) terms.bannerUntil = stored.bannerUntil;

        uint256 levelBps = [10_000, 12_500, 15_000, 20_000, 25_000][terms.level];
        uint256 bannerBps = terms.bannerUntil == 0 ? 10_000 : 12_000;
        terms.mult = Math.min(MULT_CAP, levelBps * _groupBps(squares, Board.groupOf(square)) * bannerBps);
    }

    /// @notice A square's level as of now.
    function levelOf(uint256 square) public view returns (uint256 level) {
        (level,) = _levelNow(_squares[_season()][square]);
    }

    /// @notice A bit for each stock whose index has not been updated today.
    function indexesDue() public view returns (uint256) {
        return Board.STOCKS & ~_updated[_today()];
    }

    function _restart(uint256 square, uint256 level) private {
        Square storage stored = _squares[_season()][square];
        stored.level = uint8(level);
        stored.renewedAt = uint64(block.timestamp);
    }

    function _levelNow(Square storage stored) private view returns (uint256 level, uint256 dropsAt) {
        uint256 falls = (block.timestamp - stored.renewedAt) / LEVEL_LIFE;
        if (falls >= stored.level) return (0, 0);
        return (stored.level - falls, stored.renewedAt + (falls + 1) * LEVEL_LIFE);
    }

    function _groupBps(mapping(uint256 => Square) storage squares, uint256 group) private view returns (uint256) {
        uint256 lowest = MAX_LEVEL;
        for (uint256 place; place < Board.GROUP_SIZE && lowest > 0; ++place) {
            (uint256 level,) = _levelNow(squares[Board.member(group, place)]);
            lowest = Math.min(lowest, level);
        }
        if (lowest >= 3) return 14_000;
        return lowest >= 1 ? 12_000 : 10_000;
    }
}
