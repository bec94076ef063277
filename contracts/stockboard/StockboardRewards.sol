// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

import {StockboardMarket} from "./StockboardMarket.sol";
import {StockboardVault} from "./StockboardVault.sol";
import {Journalled} from "./base/Journalled.sol";
import {Calendar} from "./libraries/Calendar.sol";
import {IPriceFeed, Prices} from "./libraries/Prices.sol";
import {Ranking} from "./libraries/Ranking.sol";
import {Tickets} from "./libraries/Tickets.sol";

/// @title StockboardRewards
/// @notice Closes days and seasons, prices the tickets, and works out each pawn's part of what the
/// vault has released.
/// @dev Closing a day records totals only. A pawn takes its part when it is next settled, which
/// happens before any change to its eligibility: today's value then holds for every unsettled day.
contract StockboardRewards is Journalled {
    using Prices for IPriceFeed;

    struct Day {
        uint256 rolls; // Of eligible pawns.
        uint256 perRoll;
        uint256 toLandlords;
    }

    struct Earner {
        uint256 earned; // Settled and not yet claimed.
        uint256 countsFrom; // The lock's; a new value is copied only after settling by the old.
        uint256 season; // The last that it joined, until it is settled after that season's end.
        uint256 rollDay;
        uint256 rolls; // Resolved on that day and not yet paid.
    }

    struct Season {
        uint256[] entrants;
        uint256 ranked;
        uint256 finalPool; // Zero until finalized.
        uint256[50] top;
        mapping(uint256 pawn => bool) qualified; // Known once the pawn is settled after the end.
    }

    /// @notice A season's ranking so far.
    struct Top {
        uint256 pool;
        uint256 entrants;
        uint256 ranked;
        bool finalized;
        uint256[50] pawns;
        uint256[50] scores;
        uint256[50] prizes;
    }

    uint256 private constant MAX_CATCH_UP = 32;
    uint256 private constant PAGE = 10;

    StockboardVault private immutable VAULT;
    StockboardMarket private immutable MARKET;
    address private immutable GAME;
    IPriceFeed private immutable FEED;

    /// @notice The oldest day that is not closed.
    uint256 public openDay;
    /// @notice The oldest season that is not finalized.
    uint256 public openSeason = 1;
    /// @notice The game tokens that a roll burns.
    uint256 public rollTicket;
    /// @notice The game tokens that a shop buy burns.
    uint256 public shopTicket;

    mapping(uint256 day => Day) private _days;
    mapping(uint256 pawn => Earner) private _earners;
    mapping(uint256 season => Season) private _seasons;

    event TicketPriceSet(uint256 indexed seq, uint256 day, uint256 rollTicket, uint256 shopTokensPerTicket);
    event Joined(uint256 indexed seq, uint256 pawn, uint256 season);
    event PageRanked(uint256 indexed seq, uint256 season, uint256 ranked);
    event PrizeAwarded(uint256 indexed seq, uint256 season, uint256 rank, uint256 pawn, uint256 score, uint256 prize);

    error BadTokenRate();
    error TooFarBehind();
    error SeasonNotOver();

    constructor(address journal, address vault, address market, address game, address feed) Journalled(journal) {
        VAULT = StockboardVault(vault);
        MARKET = StockboardMarket(market);
        GAME = game;
        FEED = IPriceFeed(feed);

        uint256 tokenRate = FEED.goodPrice(Prices.TOKEN_ID);
        if (tokenRate == 0) revert BadTokenRate();
        (rollTicket, shopTicket) = Tickets.prices(Tickets.MIN_WORTH, tokenRate);
        // The journal cannot be asked: it starts with this number taken.
        emit TicketPriceSet(1, _today(), rollTicket, shopTicket);
    }

    /// @notice Closes every day that has ended, or reverts. All calls below `advance` rely on it.
    function upkeep() external only(GAME) {
        uint256 waiting = _today() - openDay;
        if (waiting > MAX_CATCH_UP) revert TooFarBehind();
        if (waiting > 0) _closeDays(waiting);
    }

    /// @notice Closes as many days as one call may, and collects the tax if that leaves none.
    function advance() external only(GAME) {
        uint256 waiting = _today() - openDay;
        if (waiting > 0) _closeDays(Math.min(waiting, MAX_CATCH_UP));
        else VAULT.collectTax();
    }

    /// @notice Brings a pawn's rent and rewards up to now.
    function settle(uint256 pawn) external only(GAME) {
        _settle(pawn);
    }

    /// @notice Enters a pawn in this season.
    function enter(uint256 pawn) external only(GAME) {
        Earner storage earner = _settle(pawn);
        uint256 season = _season();
        earner.season = season;
        _seasons[season].entrants.push(pawn);
        emit Joined(_nextSeq(), pawn, season);
        MARKET.open(pawn, _eligibleDay(earner));
    }

    /// @notice Settles a pawn, and counts a resolved roll for it.
    function countRoll(uint256 pawn) external only(GAME) {
        Earner storage earner = _settle(pawn);
        uint256 today = _today();
        earner.rollDay = today;
        ++earner.rolls;
        if (_eligibleDay(earner) <= today) ++_days[today].rolls;
    }

    /// @notice Settles a pawn by its old lock, and then follows the one that the vault now has.
    function followLock(uint256 pawn) external only(GAME) {
        (, uint256 countsFrom,) = VAULT.locks(pawn);
        if (countsFrom == _earners[pawn].countsFrom) return;

        Earner storage earner = _settle(pawn);
        uint256 today = _today();
        if (_eligibleDay(earner) <= today) _days[today].rolls -= earner.rolls;
        earner.countsFrom = countsFrom;
        if (_eligibleDay(earner) <= today) _days[today].rolls += earner.rolls;
        if (earner.season != 0) MARKET.setEligibleDay(pawn, _eligibleDay(earner));
    }

    /// @notice Has the vault pay a pawn all that it has earned.
    function claim(uint256 pawn) external only(GAME) {
        Earner storage earner = _settle(pawn);
        uint256 amount = earner.earned;
        earner.earned = 0;
        VAULT.payReward(pawn, amount);
    }

    /// @notice Ranks the next page of the oldest open season, and awards the prizes after the last.
    function rankPage() external only(GAME) {
        uint256 number = openSeason;
        if (number >= _season()) revert SeasonNotOver();
        Season storage season = _seasons[number];
        uint256[50] memory top = season.top;
        uint256 end = Math.min(season.ranked + PAGE, season.entrants.length);
        for (uint256 i = season.ranked; i < end; ++i) {
            uint256 pawn = season.entrants[i];
            if (_qualified(number, pawn)) Ranking.insert(top, pawn, MARKET.standingOf(number, pawn).score);
        }
        season.top = top;
        season.ranked = end;
        emit PageRanked(_nextSeq(), number, end);
        if (end == season.entrants.length) _awardPrizes(number, top);
    }

    /// @notice What a pawn has earned on closed days and in finalized seasons, and not claimed.
    function claimable(uint256 pawn) external view returns (uint256 amount) {
        Earner storage earner = _earners[pawn];
        amount = earner.earned + _rollReward(earner);
        if (earner.season != 0 && _eligibleDay(earner) < openDay) {
            amount += _landlordReward(earner, MARKET.weights(earner.season, pawn));
        }
    }

    /// @notice How many pawns have joined a season.
    function entrants(uint256 season) external view returns (uint256) {
        return _seasons[season].entrants.length;
    }

    /// @notice The best of the entrants that have been ranked.
    function topOf(uint256 number) external view returns (Top memory top) {
        Season storage season = _seasons[number];
        top.pool = VAULT.pools(number);
        top.entrants = season.entrants.length;
        top.ranked = season.ranked;
        top.finalized = number != 0 && number < openSeason;
        for (uint256 place; place < Ranking.PLACES; ++place) {
            uint256 entry = season.top[place];
            if (entry == 0) break;
            top.pawns[place] = Ranking.pawnOf(entry);
            top.scores[place] = Ranking.scoreOf(entry);
            top.prizes[place] = Ranking.prize(season.finalPool, place + 1);
        }
    }

    function _closeDays(uint256 count) private {
        uint256 day = openDay;
        uint256 end = day + count;
        openDay = end;
        for (; day < end; ++day) {
            Day storage closed = _days[day];
            (closed.toLandlords, closed.perRoll) = VAULT.releaseDay(day, MARKET.eligibleWeight(day) > 0, closed.rolls);
        }
        if (end == _today()) {
            _priceTickets(end);
            VAULT.collectTax();
        }
    }

    function _priceTickets(uint256 today) private {
        Day storage yesterday = _days[today - 1];
        if (yesterday.rolls > 0) {
            uint256 quoteRate = FEED.goodPrice(Prices.QUOTE_ID);
            uint256 tokenRate = FEED.goodPrice(Prices.TOKEN_ID);
            if (quoteRate > 0 && tokenRate > 0) {
                (rollTicket, shopTicket) = Tickets.prices(Tickets.worthAfter(yesterday.perRoll, quoteRate), tokenRate);
            }
        }
        emit TicketPriceSet(_nextSeq(), today, rollTicket, shopTicket);
    }

    function _awardPrizes(uint256 season, uint256[50] memory top) private {
        uint256 pool = VAULT.pools(season);
        _seasons[season].finalPool = pool;
        openSeason = season + 1;
        uint256 awarded;
        for (uint256 rank = 1; rank <= Ranking.PLACES && top[rank - 1] != 0; ++rank) {
            uint256 pawn = Ranking.pawnOf(top[rank - 1]);
            uint256 prize = Ranking.prize(pool, rank);
            _earners[pawn].earned += prize;
            awarded += prize;
            emit PrizeAwarded(_nextSeq(), season, rank, pawn, Ranking.scoreOf(top[rank - 1]), prize);
        }
        VAULT.closePool(season, awarded);
    }

    function _settle(uint256 pawn) private returns (Earner storage earner) {
        earner = _earners[pawn];
        uint256 reward = _rollReward(earner);
        if (earner.rollDay < openDay) earner.rolls = 0;

        uint256 season = earner.season;
        if (season == _season()) {
            reward += _landlordReward(earner, MARKET.settle(pawn));
        } else if (season != 0) {
            reward += _landlordReward(earner, MARKET.weights(season, pawn));
            _seasons[season].qualified[pawn] = _qualified(season, pawn);
            earner.season = 0;
        }
        earner.earned += reward;
    }

    /// @dev An open day pays nothing, since its `perRoll` is still 0.
    function _rollReward(Earner storage earner) private view returns (uint256) {
        return _eligibleDay(earner) <= earner.rollDay ? earner.rolls * _days[earner.rollDay].perRoll : 0;
    }

    function _landlordReward(Earner storage earner, uint256[14] memory weights) private view returns (uint256 reward) {
        uint256 first = Calendar.firstDay(earner.season);
        uint256 end = Math.min(openDay, first + Calendar.SEASON_DAYS);
        for (uint256 day = Math.max(first, _eligibleDay(earner)); day < end; ++day) {
            uint256 weight = weights[day - first];
            if (weight > 0) reward += Math.mulDiv(_days[day].toLandlords, weight, MARKET.eligibleWeight(day));
        }
    }

    /// @dev Whether an entrant was eligible for the last day of a season that is over.
    function _qualified(uint256 season, uint256 pawn) private view returns (bool) {
        Earner storage earner = _earners[pawn];
        if (earner.season != season) return _seasons[season].qualified[pawn];
        return _eligibleDay(earner) <= Calendar.lastDay(season);
    }

    function _eligibleDay(Earner storage earner) private view returns (uint256) {
        return earner.countsFrom == 0 ? Calendar.NEVER : _dayAt(earner.countsFrom);
    }
}
