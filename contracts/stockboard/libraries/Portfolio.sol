// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

import {Board} from "./Board.sol";
import {RentStream} from "./RentStream.sol";

/// @notice All pawns' stakes in one square, for one season.
struct Stock {
    uint256 units; // Pending ones included.
    uint256 pending; // Bought on `pendingDate` and not yet sold.
    uint256 pendingDate;
    uint256 epoch; // How often it was built up from level 0, which voids all earlier spend.
    uint256 spend; // In this epoch.
    RentStream.Stream holders;
    mapping(uint256 epoch => RentStream.Stream) builders;
}

/// @notice One pawn's stake in one square, as of its account's `settledDate`.
struct Holding {
    uint256 earning;
    uint256 pending;
    uint256 book;
    uint256 holderIndex; // The streams' indexes when it last collected.
    uint256 builderIndex;
    uint256 spend;
    uint256 epoch; // The one in which `spend` was made.
}

/// @notice One pawn's season.
struct Account {
    uint256 coins;
    uint256 spareCredit; // Less than a wei of coin.
    uint256 settledDate;
    uint256 weight; // Credit from other pawns' rent on that date, as far as collected.
    uint256 eligibleDate; // Past the season's end if it is not eligible at all.
    uint256 held; // A bit for each square with units or builder spend.
    mapping(uint256 square => Holding) holdings;
}

/// @title Portfolio
/// @notice Brings the rent that squares have accumulated to one pawn, whenever that pawn needs it.
/// @dev An account is settled before any change to it, so its stakes have been constant since
/// `settledDate`, but for pending units, which began to earn on the next date.
library Portfolio {
    using RentStream for RentStream.Stream;

    /// @notice Collects all rent, and moves the account to `date`.
    /// @return byDate Its weight on each date since it was last settled, that date included.
    function settle(Account storage account, mapping(uint256 => Stock) storage stocks, uint256 date)
        internal
        returns (uint256[14] memory byDate)
    {
        byDate = weights(account, stocks);
        bool laterDate = date > account.settledDate;
        uint256 square;
        for (uint256 left = account.held; left != 0;) {
            (square, left) = Board.takeFirst(left);
            Holding storage holding = account.holdings[square];
            collect(account, holding, stocks[square]);
            if (laterDate && holding.pending > 0) {
                holding.earning += holding.pending;
                holding.pending = 0;
            }
        }
        account.settledDate = date;
        account.weight = byDate[date];
    }

    /// @notice Turns one holding's credit into coins. It adds no weight.
    function collect(Account storage account, Holding storage holding, Stock storage stock)
        internal
        returns (uint256 credit)
    {
        credit = creditDue(holding, stock, account.settledDate);
        // Even with no credit: pending units must not later earn the rent that they sat out.
        mark(holding, stock);
        if (credit == 0) return 0;
        uint256 total = account.spareCredit + credit;
        account.coins += total / RentStream.CREDIT_SCALE;
        account.spareCredit = total % RentStream.CREDIT_SCALE;
    }

    /// @notice Records that a holding has no claim on any rent paid so far.
    function mark(Holding storage holding, Stock storage stock) internal {
        holding.holderIndex = stock.holders.index;
        if (holding.spend > 0) holding.builderIndex = stock.builders[holding.epoch].index;
    }

    /// @notice Takes a settled holding out of its square's eligible stake, ahead of a change.
    function withdraw(Account storage account, Holding storage holding, Stock storage stock) internal {
        _schedule(account, holding, stock, -1);
    }

    /// @notice Puts the changed holding back.
    function restore(Account storage account, Holding storage holding, Stock storage stock) internal {
        mark(holding, stock);
        _schedule(account, holding, stock, 1);
    }

    /// @notice Changes the date from which a settled account is eligible.
    function reschedule(Account storage account, mapping(uint256 => Stock) storage stocks, uint256 eligibleDate)
        internal
    {
        _scheduleAll(account, stocks, -1);
        account.eligibleDate = eligibleDate;
        _scheduleAll(account, stocks, 1);
    }

    /// @notice What `settle` would return.
    function weights(Account storage account, mapping(uint256 => Stock) storage stocks)
        internal
        view
        returns (uint256[14] memory byDate)
    {
        uint256 date = account.settledDate;
        byDate[date] = account.weight;
        uint256 square;
        for (uint256 left = account.held; left != 0;) {
            (square, left) = Board.takeFirst(left);
            _spread(account.holdings[square], stocks[square], date, byDate);
        }
    }

    /// @notice The credit that a holding has not collected.
    function creditDue(Holding storage holding, Stock storage stock, uint256 settledDate)
        internal
        view
        returns (uint256 credit)
    {
        credit = stock.holders.creditSince(holding.holderIndex, settledDate, holding.earning, holding.pending);
        if (holding.spend > 0) {
            credit += stock.builders[holding.epoch].creditSince(holding.builderIndex, settledDate, holding.spend, 0);
        }
    }

    function _spread(Holding storage holding, Stock storage stock, uint256 date, uint256[14] memory byDate)
        private
        view
    {
        stock.holders.spreadSince(holding.holderIndex, date, holding.earning, holding.pending, byDate);
        if (holding.spend > 0) {
            stock.builders[holding.epoch].spreadSince(holding.builderIndex, date, holding.spend, 0, byDate);
        }
    }

    function _scheduleAll(Account storage account, mapping(uint256 => Stock) storage stocks, int256 sign) private {
        uint256 square;
        for (uint256 left = account.held; left != 0;) {
            (square, left) = Board.takeFirst(left);
            _schedule(account, account.holdings[square], stocks[square], sign);
        }
    }

    function _schedule(Account storage account, Holding storage holding, Stock storage stock, int256 sign) private {
        uint256 today = account.settledDate;
        uint256 from = Math.max(account.eligibleDate, today);
        stock.holders.schedule(from, holding.earning, sign);
        stock.holders.schedule(Math.max(from, today + 1), holding.pending, sign);
        stock.builders[holding.epoch].schedule(from, holding.spend, sign);
    }
}
