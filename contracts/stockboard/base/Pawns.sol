// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Items} from "../libraries/Items.sol";
import {SavedRolls} from "../libraries/SavedRolls.sol";
import {Journalled} from "./Journalled.sol";

/// @title Pawns
/// @notice Where each pawn stands, and the rolls and items that it carries.
abstract contract Pawns is Journalled {
    struct Pawn {
        uint256 agentId;
        uint32 season; // The last that it joined, to which the next three and `rolls` belong.
        uint8 position;
        bool landed;
        bool built;
        bool rebateArmed;
        uint32 shopDay;
        uint8 shopBuys; // On that day.
        uint64 nonce;
        uint64 target; // Zero with no pending roll.
        SavedRolls.Bucket rolls;
        uint8[7] items;
    }

    /// @notice A pawn as of now.
    struct PawnState {
        uint256 agentId;
        bool joined;
        uint256 position;
        bool landed;
        bool built;
        SavedRolls.Bucket rolls;
        uint256 nonce;
        uint256 target;
        bool rebateArmed;
        uint256 shopBuysToday;
        uint8[7] items;
    }

    enum RollStatus {
        None,
        TooEarly,
        Ready,
        Expired
    }

    /// @dev How many recent block hashes the EVM keeps.
    uint256 private constant HASH_WINDOW = 256;

    mapping(uint256 pawn => Pawn) internal _pawns;

    event RollsChanged(uint256 indexed seq, uint256 pawn, uint256 savedRolls, uint256 nextRefill, uint256 delay);
    event ItemChanged(uint256 indexed seq, uint256 pawn, uint256 item, uint256 count);
    event RebateChanged(uint256 indexed seq, uint256 pawn, bool armed);

    error ItemNotHeld();

    /// @notice What belongs to a season that the pawn has not joined reads as 0.
    function stateOf(uint256 id) external view returns (PawnState memory state) {
        Pawn storage pawn = _pawns[id];
        state.agentId = pawn.agentId;
        state.nonce = pawn.nonce;
        state.target = pawn.target;
        state.rebateArmed = pawn.rebateArmed;
        state.shopBuysToday = _shopBuysToday(pawn);
        state.items = pawn.items;
        if (pawn.season == _season()) {
            state.joined = true;
            state.position = pawn.position;
            state.landed = pawn.landed;
            state.built = pawn.built;
            state.rolls = _rollsOf(id);
        }
    }

    /// @notice What resolving a pawn's roll would do in this block.
    function rollStatus(uint256 id) public view returns (RollStatus) {
        Pawn storage pawn = _pawns[id];
        if (pawn.target == 0) return RollStatus.None;
        if (block.number <= pawn.target) return RollStatus.TooEarly;
        if (block.number > pawn.target + HASH_WINDOW || pawn.season != _season()) return RollStatus.Expired;
        return RollStatus.Ready;
    }

    function _setRolls(uint256 id, SavedRolls.Bucket memory rolls) internal {
        _pawns[id].rolls = rolls;
        emit RollsChanged(_nextSeq(), id, rolls.saved, rolls.nextRefill, rolls.delay);
    }

    function _setRebate(uint256 id, bool armed) internal {
        _pawns[id].rebateArmed = armed;
        emit RebateChanged(_nextSeq(), id, armed);
    }

    /// @return given False if the pawn has no room.
    function _tryGiveItem(uint256 id, uint256 item) internal returns (bool given) {
        uint8[7] storage items = _pawns[id].items;
        uint256 held;
        for (uint256 kind; kind < Items.KINDS; ++kind) {
            held += items[kind];
        }
        if (held >= Items.MAX_HELD) return false;
        uint256 count = ++items[item];
        emit ItemChanged(_nextSeq(), id, item, count);
        return true;
    }

    /// @return spent False if the pawn has none.
    function _trySpendItem(uint256 id, uint256 item) internal returns (bool spent) {
        uint8[7] storage items = _pawns[id].items;
        if (items[item] == 0) return false;
        uint256 count = --items[item];
        emit ItemChanged(_nextSeq(), id, item, count);
        return true;
    }

    function _spendItem(uint256 id, uint256 item) internal {
        if (!_trySpendItem(id, item)) revert ItemNotHeld();
    }

    function _rollsOf(uint256 id) internal view returns (SavedRolls.Bucket memory) {
        return SavedRolls.refilled(_pawns[id].rolls);
    }

    function _shopBuysToday(Pawn storage pawn) internal view returns (uint8) {
        return pawn.shopDay == _today() ? pawn.shopBuys : 0;
    }
}
