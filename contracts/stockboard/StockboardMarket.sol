// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

import {StockboardSquares} from "./StockboardSquares.sol";
import {CoinBank, Reason} from "./base/CoinBank.sol";
import {Journalled} from "./base/Journalled.sol";
import {Board} from "./libraries/Board.sol";
import {Calendar} from "./libraries/Calendar.sol";
import {Account, Holding, Portfolio, Stock} from "./libraries/Portfolio.sol";
import {RentStream} from "./libraries/RentStream.sol";
import {Shares} from "./libraries/Shares.sol";

/// @title StockboardMarket
/// @notice Coins, shares, builder spend and the rent that flows between them. It holds no tokens.
/// @dev Storage is keyed by season, so a new one starts blank at no cost and an old one can still
/// be scored. Every change expects a pawn that has joined this season and was settled in this call.
contract StockboardMarket is CoinBank {
    using Portfolio for Account;
    using RentStream for RentStream.Stream;

    /// @notice A pawn's means, uncollected rent included.
    struct Standing {
        uint256 coins;
        uint256 book;
        uint256 score;
        uint256 owned; // A bit for each square with live shares.
    }

    /// @notice A pawn's live stake in a square.
    struct Stake {
        uint256 shares;
        uint256 earning;
        uint256 book;
        uint256 spend;
    }

    uint256 private constant ONE = 1e18;
    uint256 private constant STARTING_COINS = 1500e18;
    uint256 private constant MAX_SHARES = 30;
    uint256 private constant SALE_PERCENT = 70;
    uint256 private constant SCORE_PERCENT = 70;

    StockboardSquares private immutable SQUARES;
    address private immutable REWARDS;
    address private immutable GAME;

    /// @notice The weight of all pawns that are eligible for a day, settled or not.
    mapping(uint256 day => uint256) public eligibleWeight;

    mapping(uint256 season => mapping(uint256 square => Stock)) private _stocks;

    event RentPaid(uint256 indexed seq, uint256 pawn, uint256 square, uint256 toHolders, uint256 toBuilders);
    event HoldingChanged(
        uint256 indexed seq, uint256 pawn, uint256 square, uint256 earningUnits, uint256 pendingUnits, uint256 bookUnits
    );

    error BadQuantity();
    error TooManyShares();
    error CostTooHigh();
    error ProceedsTooLow();

    constructor(address journal, address squares, address rewards, address game) Journalled(journal) {
        SQUARES = StockboardSquares(squares);
        REWARDS = rewards;
        GAME = game;
    }

    /// @notice Opens a pawn's account for this season, with the starting coins.
    function open(uint256 pawn, uint256 eligibleDay) external only(REWARDS) {
        Account storage account = _account(pawn);
        account.settledDate = _date();
        account.eligibleDate = _dateFrom(eligibleDay);
        _mint(pawn, STARTING_COINS, Reason.Join);
    }

    /// @notice Collects a pawn's rent, and returns what `weights` did before.
    function settle(uint256 pawn) external only(REWARDS) returns (uint256[14] memory) {
        return _account(pawn).settle(_stocks[_season()], _date());
    }

    /// @notice Changes the day from which a pawn's weight counts.
    function setEligibleDay(uint256 pawn, uint256 eligibleDay) external only(REWARDS) {
        Account storage account = _account(pawn);
        if (account.eligibleDate <= _date()) eligibleWeight[_today()] -= account.weight;
        account.reschedule(_stocks[_season()], _dateFrom(eligibleDay));
        if (account.eligibleDate <= _date()) eligibleWeight[_today()] += account.weight;
    }

    /// @notice Gives a pawn new coins.
    function mint(uint256 pawn, uint256 amount, Reason reason) external only(GAME) {
        _mint(pawn, amount, reason);
    }

    /// @notice Destroys coins that a pawn must have.
    function burn(uint256 pawn, uint256 amount, Reason reason) external only(GAME) {
        _burn(pawn, amount, reason);
    }

    /// @notice Buys whole shares of a stock. They earn from tomorrow.
    function buy(uint256 pawn, uint256 square, uint256 count, uint256 maxCost, bool discounted) external only(GAME) {
        uint256 cost = _costOf(pawn, square, count);
        if (discounted) cost -= cost / 10;
        if (cost > maxCost) revert CostTooHigh();
        _burn(pawn, cost, Reason.Purchase);

        (Holding storage holding, Stock storage stock) = _beginChange(pawn, square);
        uint256 units = Shares.unitsBought(count * ONE, _decay());
        stock.pending = _pendingToday(stock) + units;
        stock.pendingDate = _date();
        stock.units += units;
        holding.pending += units;
        holding.book += Shares.unitsBought(cost, _decay());
        _endChange(pawn, square);
        _announceHolding(pawn, square, holding);
    }

    /// @notice Sells shares back to the bank, for their part of the book.
    function sell(uint256 pawn, uint256 square, uint256 shares, uint256 minProceeds, bool atPar) external only(GAME) {
        (Holding storage holding, Stock storage stock) = _beginChange(pawn, square);
        uint256 proceeds = _removeShares(holding, stock, shares);
        _endChange(pawn, square);

        if (!atPar) proceeds = proceeds * SALE_PERCENT / 100;
        if (proceeds < minProceeds) revert ProceedsTooLow();
        _mint(pawn, proceeds, Reason.Sale);
        _announceHolding(pawn, square, holding);
    }

    /// @notice Charges a pawn for building up to `level`, and adds that to its builder spend.
    function payToBuild(uint256 pawn, uint256 square, uint256 level) external only(GAME) returns (uint256 cost) {
        cost = 5 * Board.base(square) * level;
        _burn(pawn, cost, Reason.Building);

        (Holding storage holding, Stock storage stock) = _beginChange(pawn, square);
        if (level == 1) {
            ++stock.epoch;
            stock.spend = 0;
        }
        if (holding.epoch != stock.epoch) {
            holding.epoch = stock.epoch;
            holding.spend = 0;
        }
        holding.spend += cost;
        stock.spend += cost;
        _endChange(pawn, square);
    }

    /// @notice Charges a pawn that has landed on a stock, as far as its coins go.
    /// @return due Whether the square has anyone to pay.
    function chargeRent(uint256 pawn, uint256 square, bool halved) external only(GAME) returns (bool due) {
        StockboardSquares.Terms memory terms = SQUARES.termsOf(square);
        Stock storage stock = _stock(square);
        uint256 earning = _earningUnits(stock);
        if (terms.level == 0 && earning == 0) return false;

        uint256 rent = Shares.rent(Board.base(square), terms.index, Shares.live(stock.units, _decay()), terms.mult);
        if (halved) rent = Math.ceilDiv(rent, 2);
        uint256 paid = Math.min(rent, _account(pawn).coins);
        uint256 toBuilders;
        if (terms.level > 0) toBuilders = earning == 0 ? paid : paid * 30 / 100;
        if (paid > 0) _payRent(pawn, square, paid - toBuilders, toBuilders);
        return true;
    }

    /// @notice A pawn's standing now, or at the end of a season that is over.
    function standingOf(uint256 season, uint256 pawn) external view returns (Standing memory standing) {
        Account storage account = _accounts[season][pawn];
        uint256 credit = account.spareCredit;
        uint256 left = account.held;
        uint256 decay = left == 0 ? ONE : Shares.decayOn(season == _season() ? _date() : Calendar.SEASON_DAYS - 1);
        uint256 square;
        while (left != 0) {
            (square, left) = Board.takeFirst(left);
            Holding storage holding = account.holdings[square];
            credit += Portfolio.creditDue(holding, _stocks[season][square], account.settledDate);
            standing.book += Shares.live(holding.book, decay);
            if (Shares.live(holding.earning + holding.pending, decay) > 0) standing.owned |= 1 << square;
        }
        standing.coins = account.coins + credit / RentStream.CREDIT_SCALE;
        standing.score = standing.coins + standing.book * SCORE_PERCENT / 100;
    }

    /// @notice A pawn's weight on each date of a season, from the one on which it was last settled.
    function weights(uint256 season, uint256 pawn) external view returns (uint256[14] memory) {
        return _accounts[season][pawn].weights(_stocks[season]);
    }

    /// @notice A pawn's stake in a square as of now.
    function stakeOf(uint256 pawn, uint256 square) external view returns (Stake memory stake) {
        Account storage account = _account(pawn);
        if (!Board.has(account.held, square)) return stake;
        Holding storage holding = account.holdings[square];
        uint256 decay = _decay();
        stake.shares = Shares.live(holding.earning + holding.pending, decay);
        stake.earning = account.settledDate < _date() ? stake.shares : Shares.live(holding.earning, decay);
        stake.book = Shares.live(holding.book, decay);
        if (holding.spend > 0 && holding.epoch == _stock(square).epoch && SQUARES.levelOf(square) > 0) {
            stake.spend = holding.spend;
        }
    }

    /// @notice The live shares of a square, and those of them that earn today.
    function sharesOn(uint256 square) external view returns (uint256 sold, uint256 earning) {
        Stock storage stock = _stock(square);
        if (stock.units == 0) return (0, 0);
        uint256 decay = _decay();
        return (Shares.live(stock.units, decay), Shares.live(_earningUnits(stock), decay));
    }

    function _payRent(uint256 pawn, uint256 square, uint256 toHolders, uint256 toBuilders) private {
        Account storage account = _account(pawn);
        Stock storage stock = _stock(square);
        uint256 date = _date();
        account.coins -= toHolders + toBuilders;
        uint256 weight = stock.holders.pay(toHolders, _earningUnits(stock), date);
        weight += stock.builders[stock.epoch].pay(toBuilders, stock.spend, date);

        // The lander's own part is collected now, so that no settlement can take it for weight.
        if (Board.has(account.held, square)) {
            uint256 ownCredit = account.collect(account.holdings[square], stock);
            if (account.eligibleDate <= date) weight -= ownCredit;
        }
        eligibleWeight[_today()] += weight;
        emit RentPaid(_nextSeq(), pawn, square, toHolders, toBuilders);
    }

    /// @return book The live book that went with the shares.
    function _removeShares(Holding storage holding, Stock storage stock, uint256 shares)
        private
        returns (uint256 book)
    {
        uint256 decay = _decay();
        uint256 heldUnits = holding.earning + holding.pending;
        uint256 held = Shares.live(heldUnits, decay);
        if (shares == 0 || shares > held || (shares < held && shares % ONE != 0)) revert BadQuantity();

        uint256 units = shares == held ? heldUnits : Shares.unitsSold(shares, decay);
        uint256 bookUnits = Math.mulDiv(holding.book, units, heldUnits);
        uint256 pending = Math.min(units, holding.pending);
        holding.pending -= pending;
        holding.earning -= units - pending;
        holding.book -= bookUnits;
        stock.pending -= pending;
        stock.units -= units;
        return Shares.live(bookUnits, decay);
    }

    function _beginChange(uint256 pawn, uint256 square) private returns (Holding storage holding, Stock storage stock) {
        Account storage account = _account(pawn);
        holding = account.holdings[square];
        stock = _stock(square);
        account.withdraw(holding, stock);
    }

    function _endChange(uint256 pawn, uint256 square) private {
        Account storage account = _account(pawn);
        Holding storage holding = account.holdings[square];
        account.restore(holding, _stock(square));
        if (holding.earning + holding.pending + holding.spend > 0) account.held |= 1 << square;
        else account.held &= ~(1 << square);
    }

    function _announceHolding(uint256 pawn, uint256 square, Holding storage holding) private {
        emit HoldingChanged(_nextSeq(), pawn, square, holding.earning, holding.pending, holding.book);
    }

    function _costOf(uint256 pawn, uint256 square, uint256 count) private view returns (uint256) {
        if (count == 0) revert BadQuantity();
        Holding storage holding = _account(pawn).holdings[square];
        uint256 decay = _decay();
        uint256 held = Shares.live(holding.earning + holding.pending, decay);
        if (count > MAX_SHARES || held + count * ONE > MAX_SHARES * ONE) revert TooManyShares();
        uint256 sold = Shares.live(_stock(square).units, decay);
        return Shares.cost(Board.base(square), SQUARES.termsOf(square).index, sold, count);
    }

    function _stock(uint256 square) private view returns (Stock storage) {
        return _stocks[_season()][square];
    }

    function _pendingToday(Stock storage stock) private view returns (uint256) {
        return stock.pendingDate == _date() ? stock.pending : 0;
    }

    function _earningUnits(Stock storage stock) private view returns (uint256) {
        return stock.units - _pendingToday(stock);
    }

    function _decay() private view returns (uint256) {
        return Shares.decayOn(_date());
    }

    /// @dev Days counted from this season's first; an earlier day gives 0.
    function _dateFrom(uint256 day) private view returns (uint256) {
        uint256 first = Calendar.firstDay(_season());
        return day > first ? day - first : 0;
    }
}
