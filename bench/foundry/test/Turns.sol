// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Deeds} from "./Deeds.sol";
import {Funds} from "./Funds.sol";
import {IGame, Player, vm} from "./Interfaces.sol";
import {Seasons} from "./Seasons.sol";
import {Sponsors} from "./Sponsors.sol";

/// @notice Joining, rolling and jail. Each step brings `p` up to what the game should now say.
abstract contract Turns is Funds, Seasons, Deeds, Sponsors {
    function turn(uint256 actor, uint256 seed, uint256 amount) external {
        seed = _mix(seed);
        (address who, Player memory p) = _ready(actor, seed);
        Roll memory roll = _commit(who, p, seed);
        if (roll.entropyBlock == 0) return;
        vm.roll(block.number + 2);
        _reveal(who, p, roll, roll.secret);
        if (p.canBuy && (seed >> 128) % 3 == 0) _buy(who, p, p.position, amount, seed >> 136);
    }

    /// @dev Half the time with nothing prepared, to try the guards.
    function commitRoll(uint256 actor, uint256 seed) external {
        seed = _mix(seed);
        address who = _actor(actor);
        Player memory p;
        if (seed >> 255 == 0) (who, p) = _ready(actor, seed);
        else p = game.player(who);
        if (p.nextRoll > 0 && (seed >> 128) % 2 == 0) _warpTo(p.nextRoll - 1);

        Roll memory roll = _commit(who, p, seed);
        if (roll.entropyBlock == 0) return;
        pending[who] = roll;
        if ((seed >> 136) % 4 == 0) _withdraw(who, _free(who) + (seed >> 144) % 2);
        // Left alone, most rolls would lapse during the next player's cooldown.
        if ((seed >> 152) % 4 != 0) _settle(who, seed >> 160);
    }

    function revealRoll(uint256 actor, uint256 seed) external {
        _settle(_roller(actor), _mix(seed));
    }

    function expireRoll(uint256 actor, uint256 caller) external {
        _expire(_actor(caller), _roller(actor));
    }

    function joinSeason(uint256 actor) external {
        _join(_actor(actor), game.player(_actor(actor)));
    }

    function leaveJail(uint256 actor, bool bail) external {
        address who = _actor(actor);
        Player memory p = game.player(who);
        for (uint256 i = 1; i < 4 && !p.jailed; ++i) {
            who = _actor(actor % ACTORS + i);
            p = game.player(who);
        }
        if (bail) _payBail(who, p);
        else _skip(who, p);
    }

    /// @dev Finds a player who can still play, and clears what stands between them and a roll.
    function _ready(uint256 actor, uint256 seed) private returns (address who, Player memory p) {
        _ensureSeason(seed);
        if ((rollsPaused || buysPaused) && (seed >> 8) % 2 == 0) _setPaused(OWNER, false, false);
        for (uint256 i; i < ACTORS; ++i) {
            who = _actor(actor % ACTORS + i);
            if (pending[who].entropyBlock != 0) {
                if (_overdue(pending[who])) _expire(who, who);
                else continue;
            }
            p = game.player(who);
            if (p.season != season.id) _join(who, p);
            if (!p.bankrupt) break;
        }
        if (!_playing(p) || pending[who].entropyBlock != 0) return (who, game.player(who));

        // Some deposits are small, so that some players go bankrupt.
        uint256 needed = season.rollBond + (p.jailed ? FEE : 0);
        if (ghostBalance[who] < needed + 20e18) _deposit(who, needed + (seed >> 24) % 100e18);
        _warpTo(p.nextRoll);
        if (p.jailed && (seed >> 16) % 2 == 0) _payBail(who, p);
        if (p.jailed) _skip(who, p);
        _warpTo(p.nextRoll);
    }

    /// @dev Tries a reveal, often at the edge of its window or with the wrong secret.
    function _settle(address who, uint256 seed) private {
        Roll memory roll = pending[who];
        uint256 edge = seed % 16;
        uint256 number = roll.entropyBlock + (edge == 0 ? 0 : edge == 1 ? 200 : edge == 2 ? 201 : 1);
        if (number > block.number) vm.roll(number);
        if (edge == 3 || edge == 4) _warpTo(roll.deadline + edge - 3);
        if (edge < 5 && (seed >> 8) % 2 == 0) return _expire(_actor(seed), who);
        if (_reveal(who, game.player(who), roll, edge == 5 ? ~roll.secret : roll.secret)) delete pending[who];
    }

    function _join(address who, Player memory p) private {
        bool allowed = _active() && p.season != season.id && pending[who].entropyBlock == 0;
        if (!_send(who, address(game), abi.encodeCall(IGame.joinSeason, ()), allowed, "joinSeason")) return;
        (p.season, p.position, p.jailed, p.bankrupt, p.canBuy) = (season.id, 0, false, false, false);
        ghostPaidIn[who] += season.buyIn;
        ghostPot += season.buyIn;
        _expect(who, p);
    }

    function _commit(address who, Player memory p, uint256 secret) private returns (Roll memory roll) {
        bool allowed = _playing(p) && !rollsPaused && !p.jailed && ghostBalance[who] >= season.rollBond
            && pending[who].entropyBlock == 0 && block.timestamp >= p.nextRoll && block.timestamp + 1 hours < season.end;
        bytes32 commitment = keccak256(abi.encode(block.chainid, game, who, p.nonce + 1, secret));
        if (!_send(who, address(game), abi.encodeCall(IGame.commitRoll, (commitment)), allowed, "commitRoll")) {
            return roll;
        }
        (p.nonce, p.nextRoll, p.canBuy) = (p.nonce + 1, block.timestamp + cooldown, false);
        uint256 reserve = _min(ghostBalance[who], largestCharge);
        return Roll(bytes32(secret), block.number + 1, block.timestamp + 1 hours, reserve);
    }

    function _reveal(address who, Player memory p, Roll memory roll, bytes32 secret) private returns (bool) {
        bool allowed = roll.entropyBlock != 0 && block.number > roll.entropyBlock && !_overdue(roll);
        allowed = allowed && secret == roll.secret;
        uint256 entropy = uint256(keccak256(abi.encode(secret, blockhash(roll.entropyBlock), who, p.nonce)));
        uint256 reached = p.position + entropy % 6 + entropy / 6 % 6 + 2;

        // One deed on the tile stands for them all.
        uint256 witness = tiles[uint8(reached % 40)].lastDeed;
        uint256 due = witness == 0 ? 0 : vault.pendingRent(witness);
        if (!_send(who, address(game), abi.encodeCall(IGame.revealRoll, (secret)), allowed, "revealRoll")) return false;

        uint256 toHolders = _land(who, p, reached, (entropy >> 16) % 5);
        if (toHolders > 0) {
            due += toHolders * deeds[witness - 1].weight / tiles[p.position].weight;
            require(_near(vault.pendingRent(witness), due, 2), "rent is shared by weight");
        }
        _expect(who, p);
        return true;
    }

    function _land(address who, Player memory p, uint256 reached, uint256 card) private returns (uint256 toHolders) {
        uint8 slot = p.position = uint8(reached % 40);
        if (reached >= 40) _reward(who, salaryBps);
        if (!_isCard(slot)) card = 4;

        if (slot == 30 || card == 1) {
            (p.position, p.jailed) = (10, true);
        } else if (slot == 4 || slot == 38 || card == 3) {
            _chargeForPot(who, _min(ghostBalance[who], FEE));
        } else if (card == 0) {
            p.position = 0;
            if (reached < 40) _reward(who, salaryBps);
        } else if (card == 2) {
            _reward(who, 5);
        } else if (slot == 20 && p.parkingDay != block.timestamp / 1 days + 1) {
            p.parkingDay = block.timestamp / 1 days + 1;
            _reward(who, 50);
        } else if (tiles[slot].tier > 0) {
            uint256 rent = rents[tiles[slot].tier - 1];
            uint256 paid = _min(ghostBalance[who], rent);
            (p.bankrupt, p.canBuy) = (paid < rent, paid == rent);
            if (tiles[slot].weight > 0) {
                toHolders = paid * 80 / 100;
                ghostRent += toHolders;
                ++ghostRoundings;
            }
            ghostBalance[who] -= paid;
            ghostPot += paid - toHolders;
            _award(who, slot);
        }
    }

    function _expire(address caller, address who) internal {
        bool allowed = pending[who].entropyBlock != 0 && _overdue(pending[who]);
        if (!_send(caller, address(game), abi.encodeCall(IGame.expireRoll, (who)), allowed, "expireRoll")) return;
        _chargeForPot(who, pending[who].reserve);
        delete pending[who];
        Player memory p = game.player(who);
        require(p.jailed && p.bankrupt && p.position == 10, "a lapsed roll ends the player's season");
    }

    function _payBail(address who, Player memory p) private {
        bool allowed = _playing(p) && p.jailed && ghostBalance[who] >= FEE;
        if (!_send(who, address(game), abi.encodeCall(IGame.payBail, ()), allowed, "payBail")) return;
        p.jailed = false;
        _chargeForPot(who, FEE);
        _expect(who, p);
    }

    function _skip(address who, Player memory p) private {
        bool allowed = _playing(p) && p.jailed && !rollsPaused && block.timestamp >= p.nextRoll;
        if (!_send(who, address(game), abi.encodeCall(IGame.skipJailRoll, ()), allowed, "skipJailRoll")) return;
        (p.jailed, p.nextRoll) = (false, block.timestamp + cooldown);
        _expect(who, p);
    }

    function _reward(address who, uint256 bps) private {
        uint256 amount = ghostPot * bps / 10_000;
        ghostPot -= amount;
        ghostBalance[who] += amount;
        ghostScore[season.id][who] += amount;
    }

    function _expect(address who, Player memory p) private view {
        p.balance = ghostBalance[who];
        (, bytes memory actual) = address(game).staticcall(abi.encodeCall(IGame.player, (who)));
        require(keccak256(actual) == keccak256(abi.encode(p)), "the player's record");
    }

    function _overdue(Roll memory roll) private view returns (bool) {
        return block.timestamp > roll.deadline || block.number > roll.entropyBlock + 200;
    }

    /// @dev A player with a pending roll, if there is one.
    function _roller(uint256 actor) private view returns (address who) {
        for (uint256 i; i < ACTORS; ++i) {
            who = _actor(actor % ACTORS + i);
            if (pending[who].entropyBlock != 0) break;
        }
    }
}
