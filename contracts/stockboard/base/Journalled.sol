// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {StockboardJournal} from "../StockboardJournal.sol";
import {Calendar} from "../libraries/Calendar.sol";

/// @title Journalled
/// @notice A part of the game: it shares the journal's clock and event numbers.
abstract contract Journalled {
    StockboardJournal internal immutable JOURNAL;
    uint256 private immutable GENESIS;

    error Unauthorized();

    modifier only(address caller) {
        _requireCaller(caller);
        _;
    }

    constructor(address journal) {
        JOURNAL = StockboardJournal(journal);
        GENESIS = JOURNAL.genesis();
    }

    function _nextSeq() internal returns (uint256) {
        return JOURNAL.next();
    }

    function _dayAt(uint256 time) internal view returns (uint256) {
        return (time - GENESIS) / 1 days;
    }

    function _today() internal view returns (uint256) {
        return _dayAt(block.timestamp);
    }

    function _season() internal view returns (uint256) {
        return Calendar.seasonOf(_today());
    }

    function _date() internal view returns (uint256) {
        return Calendar.dateOf(_today());
    }

    function _requireCaller(address caller) private view {
        if (msg.sender != caller) revert Unauthorized();
    }
}
