// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Deed, IToken} from "./Interfaces.sol";
import {Turns} from "./Turns.sol";

/// @notice Every action, and the invariants that compare the game's books with the ghosts.
contract Handler is Turns {
    constructor() {
        for (uint8 slot; slot < 40; ++slot) {
            // Some lots stay vacant, and the slow pools with hooks get one tile each.
            uint8 pool = slot == 9 ? REENTRANT_POOL : slot == 19 ? RATIONED_POOL : slot % 3;
            if (_isProperty(slot) && slot % 7 != 0) _list(OWNER, slot, pool, 1 + slot % 8);
        }
        _start(OWNER, uint256(keccak256("first season")) | 0x11);
        (writes, accepted) = (0, 0);
    }

    function checkBooks() public view {
        _checkPlayers();
        _checkPot();
        _checkVault();
    }

    /// @notice Everyone leaves with all that they are owed, while the game is paused.
    function exit() external {
        _setPaused(OWNER, true, true);
        _warpTo(season.end + 90 days);
        if (!season.finalized) _finalize(OWNER);
        for (uint256 id = 1; id <= deeds.length; ++id) {
            Deed storage deed = deeds[id - 1];
            if (deed.shares > 0) _redeem(deed.holder, id);
            if (vault.pendingRent(id) > 0) _claimRent(deed.holder, id);
        }
        for (uint256 i; i < won.length; ++i) {
            if (awards[won[i].slot][won[i].lander] > 0) _claimSponsor(won[i].lander, won[i].slot);
        }
        for (uint256 i; i < funded.length; ++i) {
            Offer storage offer = offers[funded[i].season][funded[i].slot];
            if (offer.remaining > 0) _withdrawSponsor(offer.sponsor, funded[i].season, funded[i].slot);
        }
        for (uint256 i; i < ACTORS; ++i) {
            address who = _actor(i);
            if (pending[who].entropyBlock != 0) _expire(who, who);
            if (ghostBalance[who] > 0) _withdraw(who, ghostBalance[who]);
            for (uint256 id = 1; id <= season.id; ++id) {
                if (ghostPrize[id][who] > 0) _claimPrize(who, id);
            }
        }
        checkBooks();
    }

    function _checkPlayers() private view {
        uint256 total;
        for (uint256 i; i < ACTORS; ++i) {
            address who = _actor(i);
            total += ghostBalance[who];
            require(game.player(who).balance == ghostBalance[who], "a play balance");
            require(IMD.balanceOf(who) == FUNDS + ghostPaidOut[who] - ghostPaidIn[who], "a wallet");
            require(game.scores(season.id, who) == ghostScore[season.id][who], "a score");
        }
        require(game.totalPlayBalance() == total, "the sum of play balances");
        require(_held(address(game)) == total, "the game's solvency");
        require(IMD.balanceOf(OWNER) == 0, "the owner takes nothing");
    }

    function _checkPot() private view {
        require(pot.available() == ghostPot, "the available pot");
        require(pot.reserved() == ghostReserved, "the reserved prizes");
        require(_held(address(pot)) == ghostPot + ghostReserved, "the pot's solvency");
    }

    function _checkVault() private view {
        uint256 owed;
        for (uint256 id = 1; id <= deeds.length; ++id) {
            owed += vault.pendingRent(id);
        }
        require(_held(address(vault)) == ghostRent && owed <= ghostRent, "the vault's solvency in rent");
        require(ghostRent - owed <= ghostRoundings + deeds.length, "rent is lost");

        IToken[3] memory tokens = [HIVE, WAX, COMB];
        for (uint256 i; i < 3; ++i) {
            require(tokens[i].balanceOf(address(vault)) == ghostVaultTokens[tokens[i]], "the vault's tokens");
        }
        for (uint8 slot; slot < 40; ++slot) {
            Tile storage tile = tiles[slot];
            if (tile.tier == 0) continue;
            (address token, uint8 tier, uint256 weight) = vault.tileInfo(slot);
            require(token == address(_token(tile.pool)) && tier == tile.tier && weight == tile.weight, "a tile");
            if (tile.sponsored > 0) require(vault.sponsorLiability(slot) == tile.sponsored, "a sponsorship");
        }
    }

    function _held(address keeper) private view returns (uint256) {
        return IMD.balanceOf(keeper) - ghostDonated[keeper];
    }
}
