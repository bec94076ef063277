// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";

import {Calendar} from "./Calendar.sol";

/// @title RentStream
/// @notice One season's rent for one side of a square, its holders or its builders, shared by
/// stake without visiting anyone.
library RentStream {
    struct Stream {
        uint256 index; // All credit ever given per unit of stake.
        uint256 paidDates; // A bit for each date on which the index grew.
        uint256[14] closingIndex; // Meaningful on those dates only.
        int256[14] eligibleChange; // How the stake of eligible pawns differs from the date before.
    }

    /// @dev Credit to a coin wei.
    uint256 internal constant CREDIT_SCALE = 1e45;

    /// @notice Shares `coins` among all of `stake`.
    /// @return eligibleCredit The credit that went to pawns who are eligible on `date`.
    function pay(Stream storage stream, uint256 coins, uint256 stake, uint256 date)
        internal
        returns (uint256 eligibleCredit)
    {
        if (coins == 0) return 0;
        uint256 growth = coins * CREDIT_SCALE / stake;
        stream.closingIndex[date] = stream.index += growth;
        stream.paidDates |= 1 << date;

        int256 eligibleStake;
        for (uint256 past; past <= date; ++past) {
            eligibleStake += stream.eligibleChange[past];
        }
        return SafeCast.toUint256(eligibleStake) * growth;
    }

    /// @notice Counts `stake` as eligible from `date` on, or with a `sign` of -1 stops doing so.
    function schedule(Stream storage stream, uint256 date, uint256 stake, int256 sign) internal {
        if (stake > 0 && date < Calendar.SEASON_DAYS) stream.eligibleChange[date] += sign * SafeCast.toInt256(stake);
    }

    /// @notice The credit due to a stake that last collected on `date`, at index `seen`.
    /// @param pending More stake, which earns only after that date.
    function creditSince(Stream storage stream, uint256 seen, uint256 date, uint256 stake, uint256 pending)
        internal
        view
        returns (uint256 credit)
    {
        uint256 index = stream.index;
        if (index == seen) return 0;
        credit = stake * (index - seen);
        if (pending > 0) {
            uint256 atMidnight = stream.paidDates >> date & 1 == 1 ? stream.closingIndex[date] : seen;
            credit += pending * (index - atMidnight);
        }
    }

    /// @notice Adds the same credit to `byDate`, under the dates on which it was earned.
    function spreadSince(
        Stream storage stream,
        uint256 seen,
        uint256 date,
        uint256 stake,
        uint256 pending,
        uint256[14] memory byDate
    ) internal view {
        if (stream.index == seen) return;
        for (uint256 dates = stream.paidDates >> date; dates != 0; dates >>= 1) {
            if (dates & 1 == 1) {
                uint256 closing = stream.closingIndex[date];
                byDate[date] += stake * (closing - seen);
                seen = closing;
            }
            stake += pending;
            pending = 0;
            ++date;
        }
    }
}
