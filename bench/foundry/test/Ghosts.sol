// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Deed, IToken, Player, vm} from "./Interfaces.sol";
import {World} from "./World.sol";

/// @notice What the handler expects the books to say, and its one way of writing to the game.
abstract contract Ghosts is World {
    struct Season {
        uint256 id;
        uint256 buyIn;
        uint256 end;
        uint256 rollBond;
        uint256 maxBuy;
        bool finalized;
    }

    struct Roll {
        bytes32 secret;
        uint256 entropyBlock; // Zero when no roll is pending.
        uint256 deadline;
        uint256 reserve;
    }

    struct Tile {
        uint8 pool;
        uint8 tier;
        uint256 weight;
        uint256 sponsored;
        uint256 lastDeed;
    }

    struct Offer {
        address sponsor;
        uint256 remaining;
        uint256 perLanding;
    }

    uint256 internal constant FEE = 5e18; // Tax and bail.

    uint128 public writes;
    uint128 public accepted;

    Season internal season;
    uint256 internal salaryBps = 10;
    uint256 internal cooldown = 20 hours;
    uint256[8] internal rents = [1e18, 2e18, 3e18, 5e18, 8e18, 12e18, 20e18, 30e18];
    uint256 internal largestCharge = 30e18;
    bool internal rollsPaused;
    bool internal buysPaused;

    mapping(address => Roll) internal pending;
    mapping(uint8 slot => Tile) internal tiles;
    // Deed `id` is at `id - 1`.
    Deed[] internal deeds;
    // Unclaimed when this season began, and so worth no points.
    mapping(uint256 id => uint256) internal oldRent;
    mapping(uint256 season => mapping(uint8 slot => Offer)) internal offers;
    mapping(uint8 slot => mapping(address => uint256)) internal awards;

    mapping(address => uint256) internal ghostBalance;
    mapping(address => uint256) internal ghostPaidIn;
    mapping(address => uint256) internal ghostPaidOut;
    mapping(uint256 season => mapping(address => uint256)) internal ghostScore;
    mapping(uint256 season => mapping(address => uint256)) internal ghostPrize;
    mapping(IToken => uint256) internal ghostVaultTokens;
    mapping(address => uint256) internal ghostDonated;
    uint256 internal ghostPot;
    uint256 internal ghostReserved;
    uint256 internal ghostRent;
    // Each of these may leave a wei of rent behind.
    uint256 internal ghostRoundings;

    /// @dev Fails unless the game accepts the call exactly when the rules allow it.
    function _send(address who, address to, bytes memory data, bool allowed, string memory what)
        internal
        returns (bool ok)
    {
        vm.prank(who);
        (ok,) = to.call(data);
        if (ok != allowed) revert(string.concat(what, ok ? " was accepted" : " was refused"));
        _count(ok);
    }

    function _count(bool ok) internal {
        unchecked {
            ++writes;
            if (ok) ++accepted;
        }
    }

    function _active() internal view returns (bool) {
        return block.timestamp < season.end;
    }

    function _playing(Player memory p) internal view returns (bool) {
        return _active() && p.season == season.id && !p.bankrupt;
    }

    function _warpTo(uint256 time) internal {
        if (time > block.timestamp) vm.warp(time);
    }

    /// @dev Keeps small inputs at the low edge and the largest at the high edge, as forge-std does.
    function _bound(uint256 x, uint256 low, uint256 high) internal pure returns (uint256) {
        uint256 size = high - low + 1;
        if (x >= low && x <= high) return x;
        return ~x <= 3 && ~x < size ? high - ~x : low + x % size;
    }

    /// @dev forge favours small and extreme numbers, which would skew a choice between branches.
    function _mix(uint256 seed) internal view returns (uint256) {
        return uint256(keccak256(abi.encode(seed, writes)));
    }

    function _min(uint256 a, uint256 b) internal pure returns (uint256) {
        return a < b ? a : b;
    }

    function _near(uint256 a, uint256 b, uint256 tolerance) internal pure returns (bool) {
        return a <= b + tolerance && b <= a + tolerance;
    }

    function _isCard(uint8 slot) internal pure returns (bool) {
        return slot == 2 || slot == 7 || slot == 17 || slot == 22 || slot == 33 || slot == 36;
    }

    function _isProperty(uint8 slot) internal pure returns (bool) {
        return slot < 40 && slot % 10 != 0 && slot != 4 && slot != 38 && !_isCard(slot);
    }
}
