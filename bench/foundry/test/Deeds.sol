// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Ghosts} from "./Ghosts.sol";
import {Deed, IGame, IHook, IToken, IVault, Player} from "./Interfaces.sol";

/// @notice Buying deeds, claiming their rent and redeeming them.
abstract contract Deeds is Ghosts {
    function buyDeed(uint256 actor, uint256 amount, uint256 seed) external {
        address who = _actor(actor);
        Player memory p = game.player(who);
        seed = _mix(seed);
        _buy(who, p, seed >> 253 == 0 ? uint8(seed % 40) : p.position, amount, seed);
    }

    function claimRent(uint256 id, uint256 seed) external {
        if (deeds.length == 0) return;
        id = 1 + id % deeds.length;
        _claimRent(_holderMostly(id, seed), id);
    }

    function redeem(uint256 id, uint256 seed) external {
        if (deeds.length == 0) return;
        id = 1 + id % deeds.length;
        uint256 opens = deeds[id - 1].redeemAt;
        // Waiting out every long lock would end seasons before much had happened in them.
        if (opens < block.timestamp + 2 days || _mix(seed) % 16 == 0) _warpTo(opens - (seed % 4 == 0 ? 1 : 0));
        _redeem(_holderMostly(id, seed), id);
    }

    function _buy(address who, Player memory p, uint8 slot, uint256 amount, uint256 seed) internal {
        uint8 pool = tiles[slot].pool;
        amount = _bound(amount, 1e15, season.maxBuy + 1);
        // The pool's fee blurs the point at which it stops filling.
        if (pool == RATIONED_POOL && amount > RATION) amount = seed % 2 == 0 ? RATION : 2 * RATION;
        bool allowed = _playing(p) && !buysPaused && p.canBuy && p.position == slot && amount <= season.maxBuy;
        allowed = allowed && (pool != RATIONED_POOL || amount <= RATION);

        uint256 minOut = 1;
        // A quote costs as much as the swap, so only some purchases ask for one.
        if (allowed && (seed >> 8) % 8 == 0) {
            allowed = (seed >> 16) % 2 == 0;
            minOut = vault.quote(slot, amount) + (allowed ? 0 : 1);
        }
        uint8 lock = [0, 0, 0, 0, 30, 30, 30, 90, 90, 90, 0, 60][(seed >> 24) % 12];
        bytes memory data = lock == 0 && (seed >> 32) % 2 == 0
            ? abi.encodeWithSignature("buyDeed(uint8,uint256,uint256)", slot, amount, minOut)
            : abi.encodeWithSignature("buyDeed(uint8,uint256,uint256,uint8)", slot, amount, minOut, lock);
        allowed = allowed && lock != 60;

        if (allowed && pool == REENTRANT_POOL) {
            // If the game lets the hook in, its books no longer match the ghosts.
            IHook(REENTRANT_HOOK).arm(address(game), seed % 2 == 0, abi.encodeCall(IGame.deposit, (1e18)));
            _count(false);
        }
        if (!_send(who, address(game), data, allowed, "buyDeed")) return;
        ghostPaidIn[who] += amount;
        _recordDeed(who, slot, minOut, lock);
    }

    function _claimRent(address who, uint256 id) internal {
        uint256 due = vault.pendingRent(id);
        bool allowed = who == deeds[id - 1].holder;
        if (!_send(who, address(game), abi.encodeCall(IGame.claimRent, (id)), allowed, "claimRent")) return;
        require(vault.pendingRent(id) == 0, "claimed rent remains");

        uint256 points = game.scores(season.id, who) - ghostScore[season.id][who];
        if (_active() && game.player(who).season == season.id) {
            require(_near(points, due - oldRent[id], 2), "only this season's rent scores");
        } else {
            require(points == 0, "rent scored out of season");
        }
        oldRent[id] = 0;
        ghostScore[season.id][who] += points;
        ghostPaidOut[who] += due;
        ghostRent -= due;
        ++ghostRoundings;
    }

    function _redeem(address who, uint256 id) internal {
        Deed storage deed = deeds[id - 1];
        IToken token = _token(tiles[deed.tile].pool);
        uint256 held = token.balanceOf(who);
        bool allowed = who == deed.holder && deed.shares > 0 && block.timestamp >= deed.redeemAt;
        if (!_send(who, address(vault), abi.encodeCall(IVault.redeem, (id)), allowed, "redeem")) return;

        require(token.balanceOf(who) == held + deed.shares, "redeem pays the deed's tokens");
        ghostVaultTokens[token] -= deed.shares;
        tiles[deed.tile].weight -= deed.weight;
        (deed.shares, deed.weight) = (0, 0);
        ++ghostRoundings;
    }

    function _recordDeed(address who, uint8 slot, uint256 minOut, uint8 lock) private {
        Deed memory deed = vault.deeds(deeds.length + 1);
        require(deed.holder == who && deed.tile == slot && deed.shares >= minOut, "the deed is as bought");
        require(deed.weight == deed.shares * (lock == 0 ? 2 : lock == 30 ? 3 : 4), "the deed's weight");
        require(deed.redeemAt == block.timestamp + uint256(lock == 0 ? 1 : lock) * 1 days, "the deed's lock");
        require(!game.player(who).canBuy, "one deed a landing");

        deeds.push(deed);
        Tile storage tile = tiles[slot];
        tile.weight += deed.weight;
        tile.lastDeed = deeds.length;
        ghostVaultTokens[_token(tile.pool)] += deed.shares;
    }

    function _holderMostly(uint256 id, uint256 seed) private view returns (address) {
        return _mix(seed) >> 253 == 0 ? _actor(seed) : deeds[id - 1].holder;
    }
}
