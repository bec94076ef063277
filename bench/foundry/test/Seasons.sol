// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Ghosts} from "./Ghosts.sol";
import {IGame, vm} from "./Interfaces.sol";

/// @notice Time, seasons, prizes and the owner's functions.
abstract contract Seasons is Ghosts {
    function wait(uint256 time, uint256 blocks) external {
        vm.warp(block.timestamp + _bound(time, 0, 1 days));
        vm.roll(block.number + _bound(blocks, 0, 300));
    }

    /// @dev To the season's last second, to its end, or to either side of the last chance to commit.
    function waitForEnd(uint256 seed) external {
        seed = _mix(seed);
        // Cutting every season short would keep players from passing GO.
        if (season.end > block.timestamp + 4 days && seed >> 253 != 0) return;
        _warpTo(season.end - [uint256(0), 1, 1 hours, 1 hours + 1][seed % 4]);
    }

    function finalizeSeason(uint256 actor) external {
        _finalize(_actor(actor));
    }

    function startSeason(uint256 seed) external {
        _start(_ownerMostly(seed), _mix(seed));
    }

    function setParams(uint256 seed) external {
        _setParams(_ownerMostly(seed), _mix(seed));
    }

    function claimPrize(uint256 actor, uint256 id) external {
        _claimPrize(_actor(actor), season.id - id % _min(season.id, 3));
    }

    function setPaused(uint256 seed, bool rolls, bool buys) external {
        _setPaused(_ownerMostly(seed), rolls, buys);
    }

    function listTile(uint256 seed, uint256 slot, uint256 pool, uint256 tier) external {
        _list(_ownerMostly(seed), uint8(slot % 41), uint8(pool % POOLS), uint8(tier % 10));
    }

    function _ensureSeason(uint256 seed) internal {
        if (block.timestamp + 1 hours < season.end) return;
        _warpTo(season.end);
        if (!season.finalized) _finalize(_actor(seed));
        if (seed % 3 == 0) _setParams(OWNER, seed >> 8);
        while (season.finalized) _start(OWNER, seed = _mix(seed));
    }

    function _start(address who, uint256 seed) internal {
        uint256 buyIn = seed % 8 == 0 ? 0 : (seed >> 8) % 500e18;
        uint256 duration = (seed >> 4) % 16 == 0 ? 1 days - 1 : 1 days + (seed >> 16) % 45 days;
        uint256 bond = 1 + (seed >> 24) % 10e18;
        uint256 maxBuy = 50e18 + (seed >> 32) % 1_000e18;
        bytes memory data = abi.encodeCall(IGame.startSeason, (buyIn, duration, bond, maxBuy));
        if (!_send(who, address(game), data, who == OWNER && _between() && duration >= 1 days, "startSeason")) return;

        season = Season(season.id + 1, buyIn, block.timestamp + duration, bond, maxBuy, false);
        for (uint256 id = 1; id <= deeds.length; ++id) {
            oldRent[id] = vault.pendingRent(id);
        }
    }

    function _finalize(address who) internal {
        bool allowed = !_active() && !season.finalized;
        if (!_send(who, address(game), abi.encodeCall(IGame.finalizeSeason, ()), allowed, "finalizeSeason")) return;

        season.finalized = true;
        uint8[10] memory shares = [25, 18, 13, 10, 8, 7, 6, 5, 4, 4];
        uint256 budget = ghostPot * 60 / 100;
        address[10] memory leaders = _checkedLeaders();
        for (uint256 rank; rank < 10 && leaders[rank] != address(0); ++rank) {
            uint256 prize = budget * shares[rank] / 100;
            ghostPrize[season.id][leaders[rank]] = prize;
            ghostPot -= prize;
            ghostReserved += prize;
        }
    }

    function _claimPrize(address who, uint256 id) internal {
        uint256 prize = ghostPrize[id][who];
        if (!_send(who, address(game), abi.encodeCall(IGame.claimPrize, (id)), prize > 0, "claimPrize")) return;
        require(game.prizes(id, who) == 0, "a claimed prize remains");
        ghostPrize[id][who] = 0;
        ghostReserved -= prize;
        ghostPaidOut[who] += prize;
    }

    function _setPaused(address who, bool rolls, bool buys) internal {
        if (_send(who, address(game), abi.encodeCall(IGame.setPaused, (rolls, buys)), who == OWNER, "setPaused")) {
            (rollsPaused, buysPaused) = (rolls, buys);
        }
    }

    function _list(address who, uint8 slot, uint8 pool, uint8 tier) internal {
        Tile storage tile = tiles[slot];
        bool allowed = who == OWNER && _isProperty(slot) && tier >= 1 && tier <= 8;
        allowed = allowed && tile.weight == 0 && tile.sponsored == 0;
        if (_send(who, address(game), abi.encodeCall(IGame.listTile, (slot, _key(pool), tier)), allowed, "listTile")) {
            (tile.pool, tile.tier) = (pool, tier);
        }
    }

    /// @dev The ten best positive scores, in order, with ties going to the lower address.
    function _checkedLeaders() internal view returns (address[10] memory leaders) {
        leaders = game.leaders(season.id);
        mapping(address => uint256) storage score = ghostScore[season.id];
        for (uint256 rank = 1; rank < 10 && leaders[rank] != address(0); ++rank) {
            require(score[leaders[rank]] > 0 && _outranks(leaders[rank - 1], leaders[rank]), "leaders out of order");
        }
        for (uint256 i; i < ACTORS; ++i) {
            address who = _actor(i);
            if (score[who] == 0 || _outranks(leaders[9], who)) continue;
            uint256 rank;
            while (rank < 10 && leaders[rank] != who) ++rank;
            require(rank < 10, "a leader is missing");
        }
    }

    function _outranks(address a, address b) private view returns (bool) {
        (uint256 first, uint256 second) = (ghostScore[season.id][a], ghostScore[season.id][b]);
        return first > second || (first == second && a < b);
    }

    /// @dev Now and then one value lies just past its cap.
    function _setParams(address who, uint256 seed) private {
        uint256 bps = seed % 51;
        uint256 delay = 1 hours + (seed >> 8) % 47 hours;
        uint256[8] memory next;
        uint256 largest = FEE;
        for (uint256 i; i < 8; ++i) {
            next[i] = (seed >> (16 + 8 * i)) % 60e18;
            if (next[i] > largest) largest = next[i];
        }
        uint256 flaw = (seed >> 200) % 16;
        if (flaw == 0) bps = 51;
        if (flaw == 1) delay = 1 hours - 1;
        if (flaw == 2) delay = 48 hours + 1;
        if (flaw == 3) next[seed % 8] = 1_000e18 + 1;

        bytes memory data = abi.encodeCall(IGame.setParams, (bps, delay, next));
        if (!_send(who, address(game), data, who == OWNER && _between() && flaw > 3, "setParams")) return;
        (salaryBps, cooldown, largestCharge) = (bps, delay, largest);
        rents = next;
    }

    function _between() private view returns (bool) {
        return season.id == 0 || season.finalized;
    }

    function _ownerMostly(uint256 seed) private view returns (address) {
        return _mix(seed) >> 253 == 0 ? _actor(seed) : OWNER;
    }
}
