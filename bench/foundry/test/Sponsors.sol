// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Ghosts} from "./Ghosts.sol";
import {IToken, IVault} from "./Interfaces.sol";

/// @notice Sponsorships and landers' awards.
abstract contract Sponsors is Ghosts {
    struct Funded {
        uint248 season;
        uint8 slot;
    }

    struct Won {
        address lander;
        uint8 slot;
    }

    Funded[] internal funded;
    Won[] internal won;

    function sponsorTile(uint256 actor, uint256 seed, uint256 amount, uint256 rate) external {
        seed = _mix(seed);
        // Few tiles, so that sponsors meet.
        uint8 slot = [3, 5, 6, 8, 9, 11, 12, 14][seed % 8];
        Offer storage offer = offers[season.id][slot];
        address who = _actor(actor);
        amount = _bound(amount, 0, 100e18);
        rate = _bound(rate, 0, amount + 1);
        if (offer.remaining > 0 && (seed >> 8) % 2 == 0) who = offer.sponsor;
        if (offer.remaining > 0 && (seed >> 16) % 2 == 0) rate = offer.perLanding;

        bool allowed = _active() && tiles[slot].tier > 0 && amount > 0 && rate > 0;
        allowed = allowed && (offer.remaining == 0 || (offer.sponsor == who && offer.perLanding == rate));
        bytes memory data = abi.encodeCall(IVault.sponsorTile, (slot, amount, rate));
        if (!_send(who, address(vault), data, allowed, "sponsorTile")) return;

        (offer.sponsor, offer.perLanding) = (who, rate);
        offer.remaining += amount;
        tiles[slot].sponsored += amount;
        ghostVaultTokens[_token(tiles[slot].pool)] += amount;
        funded.push(Funded(uint248(season.id), slot));
    }

    function claimSponsor(uint256 index) external {
        if (won.length == 0) return;
        Won memory award = won[index % won.length];
        _claimSponsor(award.lander, award.slot);
    }

    function withdrawSponsor(uint256 index, uint256 seed) external {
        if (funded.length == 0) return;
        Funded memory offer = funded[index % funded.length];
        address who = _mix(seed) % 8 == 0 ? _actor(seed) : offers[offer.season][offer.slot].sponsor;
        _withdrawSponsor(who, offer.season, offer.slot);
    }

    function _award(address who, uint8 slot) internal {
        Offer storage offer = offers[season.id][slot];
        if (offer.remaining == 0) return;
        uint256 award = _min(offer.remaining, offer.perLanding);
        offer.remaining -= award;
        awards[slot][who] += award;
        won.push(Won(who, slot));
    }

    function _claimSponsor(address who, uint8 slot) internal {
        uint256 due = awards[slot][who];
        bytes memory data = abi.encodeCall(IVault.claimSponsor, (slot));
        if (_collect(who, slot, due, data, due > 0, "claimSponsor")) awards[slot][who] = 0;
    }

    function _withdrawSponsor(address who, uint256 id, uint8 slot) internal {
        Offer storage offer = offers[id][slot];
        bool allowed = who == offer.sponsor && offer.remaining > 0 && (id < season.id || !_active());
        bytes memory data = abi.encodeCall(IVault.withdrawSponsor, (id, slot));
        if (_collect(who, slot, offer.remaining, data, allowed, "withdrawSponsor")) offer.remaining = 0;
    }

    function _collect(address who, uint8 slot, uint256 due, bytes memory data, bool allowed, string memory what)
        private
        returns (bool)
    {
        IToken token = _token(tiles[slot].pool);
        uint256 held = token.balanceOf(who);
        if (!_send(who, address(vault), data, allowed, what)) return false;
        require(token.balanceOf(who) == held + due, "sponsored tokens are paid in full");
        tiles[slot].sponsored -= due;
        ghostVaultTokens[token] -= due;
        return true;
    }
}
