// SPDX-License-Identifier: AGPL-3.0-or-later
pragma solidity 0.8.26;

import {Base, Token, Denied, BadInput, BadState, Broken} from "./Base.sol";
import {DeedVault} from "./DeedVault.sol";
import {SeasonPot} from "./SeasonPot.sol";
import {PoolKey} from "./V4.sol";

contract SwarmopolyGame is Base {
    using Token for address;

    struct Account {
        // 0 position:8 | 8 flags:8 | 16 season:32 | 48 nextRoll:48 | 96 parkingDay:32 | 128 nonce:128
        uint256 word;
        // Deposits are uncapped, so this keeps a whole slot.
        uint256 balance;
    }

    struct Roll {
        bytes32 commitment;
        uint64 entropyBlock;
        uint48 deadline;
        uint80 reserve;
        uint32 season;
    }

    struct Season {
        uint256 buyIn;
        uint256 rollBond;
        uint128 maxBuy;
        uint48 end;
        bool finalized;
        uint64 entrants;
    }

    // One slot, so a roll reads its settings with a single cold load.
    struct Config {
        uint32 season;
        uint48 end;
        uint24 cooldown;
        uint8 salaryBps;
        bool rollsPaused;
        bool buysPaused;
        uint80 maxCharge;
    }

    uint256 private constant POSITION = 0xff;
    uint256 private constant JAILED = 1 << 8;
    uint256 private constant BANKRUPT = 1 << 9;
    uint256 private constant CAN_BUY = 1 << 10;
    uint256 private constant SEASON_AT = 16;
    uint256 private constant NEXT_AT = 48;
    uint256 private constant PARKED_AT = 96;
    uint256 private constant NONCE_AT = 128;
    uint256 private constant MASK32 = type(uint32).max;
    uint256 private constant MASK48 = type(uint48).max;

    uint256 private constant CARDS = 1 << 2 | 1 << 7 | 1 << 17 | 1 << 22 | 1 << 33 | 1 << 36;
    uint256 private constant TAXES = 1 << 4 | 1 << 38;
    uint256 private constant CORNERS = 1 | 1 << 10 | 1 << 20 | 1 << 30;
    uint256 private constant PROPERTIES = ((1 << 40) - 1) ^ (CARDS | TAXES | CORNERS);

    // A byte per rank, first place lowest.
    uint256 private constant SHARES = 0x0404050607080a0d1219;
    uint256 private constant TAX = 5e18;
    uint256 private constant BAIL = 5e18;
    uint256 private constant WINDOW = 1 hours;
    uint256 private constant BLOCK_WINDOW = 200;

    DeedVault public immutable vault;
    SeasonPot public immutable pot;

    Config private _cfg;
    // A nibble per square, 0 if vacant: saves a vault call on empty lots.
    uint256 private _tiers;
    uint80[8] private _rents;
    uint256 public totalPlayBalance;
    uint64 private _lifetimeRolls;
    uint192 private _lifetimeCharges;

    mapping(address => Account) private _accounts;
    mapping(address => Roll) private _rolls;
    mapping(uint256 => Season) private _seasons;
    mapping(uint256 => address[10]) private _leaders;
    mapping(uint256 => mapping(address => uint256)) public scores;
    mapping(uint256 => mapping(address => uint256)) public prizes;

    event Started(uint256 indexed season, uint256 end);
    event Finalized(uint256 indexed season, uint256 awarded);
    event Joined(uint256 indexed season, address indexed who);
    event Committed(address indexed who, uint256 nonce);
    event Moved(address indexed who, uint256 position, uint256 earned, uint256 paid);
    event Expired(address indexed who, uint256 forfeit);

    constructor(address owner_, address currency_, DeedVault vault_, SeasonPot pot_) Base(owner_, currency_) {
        if (address(vault_) == address(0) || address(pot_) == address(0)) revert BadInput();
        if (
            vault_.owner() != owner_ || vault_.currency() != currency_ || pot_.owner() != owner_
                || pot_.currency() != currency_
        ) revert BadInput();
        vault = vault_;
        pot = pot_;
        _cfg = Config(0, 0, 20 hours, 10, false, false, 30e18);
        _rents = [uint80(1e18), 2e18, 3e18, 5e18, 8e18, 12e18, 20e18, 30e18];
    }

    // Funds

    function joinSeason() external lock {
        uint256 season = _cfg.season;
        Account storage a = _accounts[msg.sender];
        uint256 w = a.word;
        if (block.timestamp >= _cfg.end || w >> SEASON_AT & MASK32 == season || _rolls[msg.sender].deadline != 0) {
            revert BadState();
        }
        a.word = w >> NEXT_AT << NEXT_AT | season << SEASON_AT;
        Season storage s = _seasons[season];
        unchecked {
            ++s.entrants;
        }
        uint256 buyIn = s.buyIn;
        if (buyIn != 0) _walletToPot(buyIn);
        emit Joined(season, msg.sender);
    }

    function deposit(uint256 amount) external lock {
        if (amount == 0) revert BadInput();
        // The checked total bounds every balance.
        totalPlayBalance += amount;
        unchecked {
            _accounts[msg.sender].balance += amount;
        }
        currency.pull(address(this), amount);
    }

    function withdraw(uint256 amount) external lock {
        Account storage a = _accounts[msg.sender];
        uint256 balance = a.balance;
        if (amount == 0 || amount > balance - _rolls[msg.sender].reserve) revert BadInput();
        unchecked {
            a.balance = balance - amount;
            totalPlayBalance -= amount;
        }
        currency.push(msg.sender, amount);
    }

    function fundPot(uint256 amount) external lock {
        if (amount == 0) revert BadInput();
        _walletToPot(amount);
    }

    // Rolls

    function commitRoll(bytes32 commitment) external lock {
        (Account storage a, uint256 w) = _playing();
        Config memory c = _cfg;
        if (commitment == 0) revert BadInput();
        uint256 reserve = a.balance;
        unchecked {
            if (
                c.rollsPaused || w & JAILED != 0 || reserve < _seasons[c.season].rollBond
                    || _rolls[msg.sender].deadline != 0 || block.timestamp < w >> NEXT_AT & MASK48
                    || block.timestamp + WINDOW >= c.end
            ) revert BadState();
            if (reserve > c.maxCharge) reserve = c.maxCharge;
            w = _cooled(w & ~CAN_BUY) + (1 << NONCE_AT);
            a.word = w;
            _rolls[msg.sender] =
                Roll(commitment, uint64(block.number + 1), uint48(block.timestamp + WINDOW), uint80(reserve), c.season);
        }
        emit Committed(msg.sender, w >> NONCE_AT);
    }

    function revealRoll(bytes32 secret) external lock {
        Account storage a = _accounts[msg.sender];
        uint256 w = a.word;
        uint256 entropy;
        {
            Roll memory r = _rolls[msg.sender];
            // With no roll the deadline is 0, so `_late` refuses that case too.
            if (r.season != _cfg.season || block.number <= r.entropyBlock || _late(r)) revert BadState();
            if (w & (JAILED | BANKRUPT | CAN_BUY) != 0 || a.balance < r.reserve) revert Broken();
            bytes32 commitment;
            uint256 entropyBlock = r.entropyBlock;
            assembly ("memory-safe") {
                let m := mload(0x40)
                mstore(m, chainid())
                mstore(add(m, 0x20), address())
                mstore(add(m, 0x40), caller())
                mstore(add(m, 0x60), shr(NONCE_AT, w))
                mstore(add(m, 0x80), secret)
                commitment := keccak256(m, 0xa0)
                // Both preimages have player and nonce at the same offsets.
                mstore(m, secret)
                mstore(add(m, 0x20), blockhash(entropyBlock))
                entropy := keccak256(m, 0x80)
            }
            if (commitment != r.commitment) revert BadInput();
            delete _rolls[msg.sender];
        }

        unchecked {
            uint256 earned;
            uint256 paid;
            uint256 pos = (w & POSITION) + entropy % 6 + entropy / 6 % 6 + 2;
            bool lapped = pos >= 40;
            if (lapped) {
                pos -= 40;
                earned = pot.draw(_cfg.salaryBps);
            }
            if (pos >= 40) revert Broken();

            if (PROPERTIES >> pos & 1 != 0) {
                uint256 tier = _tiers >> (pos << 2) & 0xf;
                if (tier != 0) {
                    paid = _rents[tier - 1];
                    if (paid > a.balance + earned) {
                        paid = a.balance + earned;
                        w |= BANKRUPT;
                    } else {
                        w |= CAN_BUY;
                    }
                    uint256 cut = vault.land(uint8(pos), msg.sender, paid);
                    currency.push(address(vault), cut);
                    _playToPot(paid - cut);
                }
            } else if (pos == 20) {
                uint256 day = block.timestamp / 1 days + 1;
                if (w >> PARKED_AT & MASK32 != day) {
                    w = w & ~(MASK32 << PARKED_AT) | day << PARKED_AT;
                    earned += pot.draw(50);
                }
            } else {
                // Tax and go-to-jail squares reuse the matching card's branch.
                uint256 card = 4;
                if (CARDS >> pos & 1 != 0) card = (entropy >> 16) % 5;
                else if (TAXES >> pos & 1 != 0) card = 3;
                else if (pos == 30) card = 1;

                if (card == 0) {
                    pos = 0;
                    if (!lapped) earned = pot.draw(_cfg.salaryBps);
                } else if (card == 1) {
                    pos = 10;
                    w |= JAILED;
                } else if (card == 2) {
                    earned += pot.draw(5);
                } else if (card == 3) {
                    paid = a.balance + earned;
                    if (paid > TAX) paid = TAX;
                    _playToPot(paid);
                }
            }

            a.word = w & ~POSITION | pos;
            if (earned != paid) {
                a.balance = a.balance + earned - paid;
                totalPlayBalance = totalPlayBalance + earned - paid;
            }
            ++_lifetimeRolls;
            _lifetimeCharges += uint192(paid);
            if (earned != 0) _score(earned);
            emit Moved(msg.sender, pos, earned, paid);
        }
    }

    function expireRoll(address who) external lock {
        Roll memory r = _rolls[who];
        if (r.deadline == 0 || !_late(r)) revert BadState();
        delete _rolls[who];
        Account storage a = _accounts[who];
        if (a.balance < r.reserve) revert Broken();
        a.word = a.word & ~(POSITION | CAN_BUY) | JAILED | BANKRUPT | 10;
        _fine(a, r.reserve);
        emit Expired(who, r.reserve);
    }

    function payBail() external lock {
        (Account storage a, uint256 w) = _playing();
        // A jailed player has no pending roll, so nothing is reserved.
        if (w & JAILED == 0 || a.balance < BAIL) revert BadState();
        a.word = w ^ JAILED;
        _fine(a, BAIL);
    }

    function skipJailRoll() external lock {
        (Account storage a, uint256 w) = _playing();
        if (w & JAILED == 0 || _cfg.rollsPaused || block.timestamp < w >> NEXT_AT & MASK48) revert BadState();
        a.word = _cooled(w ^ JAILED);
    }

    // Deeds

    function buyDeed(uint8 slot, uint256 amount, uint256 minOut) external returns (uint256) {
        return buyDeed(slot, amount, minOut, 0);
    }

    function buyDeed(uint8 slot, uint256 amount, uint256 minOut, uint8 lockDays) public lock returns (uint256 id) {
        {
            (Account storage a, uint256 w) = _playing();
            if (_cfg.buysPaused || w & (CAN_BUY | POSITION) != CAN_BUY | slot) revert BadState();
            a.word = w ^ CAN_BUY;
        }
        if (
            amount == 0 || amount > _seasons[_cfg.season].maxBuy || minOut == 0
                || uint256(1 | 1 << 30 | 1 << 90) >> lockDays & 1 == 0
        ) revert BadInput();
        currency.pull(address(vault), amount);
        id = vault.mint(msg.sender, slot, amount, minOut, lockDays);
    }

    function claimRent(uint256 id) external lock returns (uint256 amount) {
        uint256 scoring;
        (amount, scoring) = vault.collect(id, msg.sender);
        if (
            scoring != 0 && block.timestamp < _cfg.end
                && _accounts[msg.sender].word >> SEASON_AT & MASK32 == _cfg.season
        ) _score(scoring);
    }

    // Seasons

    function finalizeSeason() external lock {
        uint256 season = _cfg.season;
        Season storage s = _seasons[season];
        if (season == 0 || block.timestamp < s.end || s.finalized) revert BadState();
        s.finalized = true;
        uint256 budget = pot.available() * 60 / 100;
        address[10] storage board = _leaders[season];
        mapping(address => uint256) storage won = prizes[season];
        uint256 total;
        unchecked {
            for (uint256 i; i < 10; ++i) {
                address who = board[i];
                if (who == address(0)) break;
                uint256 prize = budget * (SHARES >> (i << 3) & 0xff) / 100;
                won[who] = prize;
                total += prize;
            }
        }
        if (total > budget) revert Broken();
        pot.earmark(total);
        emit Finalized(season, total);
    }

    function claimPrize(uint256 season) external lock {
        mapping(address => uint256) storage won = prizes[season];
        uint256 amount = won[msg.sender];
        if (amount == 0) revert Denied();
        won[msg.sender] = 0;
        pot.release(msg.sender, amount);
    }

    // Owner

    function startSeason(uint256 buyIn, uint256 duration, uint256 rollBond, uint256 maxBuy) external onlyOwner lock {
        _betweenSeasons();
        if (pot.game() != address(this)) revert BadState();
        if (duration < 1 days || duration > 365 days || rollBond == 0 || maxBuy == 0 || maxBuy >> 127 != 0) {
            revert BadInput();
        }
        uint32 season = ++_cfg.season;
        uint48 end = uint48(block.timestamp + duration);
        _cfg.end = end;
        _seasons[season] = Season(buyIn, rollBond, uint128(maxBuy), end, false, 0);
        // Doubles as the check that the vault is bound.
        vault.open(season, end);
        emit Started(season, end);
    }

    function setParams(uint256 salary, uint256 wait, uint256[8] calldata rents) external onlyOwner lock {
        _betweenSeasons();
        if (salary > 50 || wait < 1 hours || wait > 48 hours) revert BadInput();
        uint80[8] memory packed;
        uint256 highest = TAX;
        for (uint256 i; i < 8; ++i) {
            uint256 rent = rents[i];
            if (rent > 1000e18) revert BadInput();
            if (rent > highest) highest = rent;
            packed[i] = uint80(rent);
        }
        _rents = packed;
        Config memory c = _cfg;
        _cfg = Config(c.season, c.end, uint24(wait), uint8(salary), c.rollsPaused, c.buysPaused, uint80(highest));
    }

    function setPaused(bool rolls_, bool buys_) external onlyOwner {
        _cfg.rollsPaused = rolls_;
        _cfg.buysPaused = buys_;
    }

    function listTile(uint8 slot, PoolKey calldata key, uint8 tier) external onlyOwner lock {
        if (PROPERTIES >> slot & 1 == 0 || tier == 0 || tier > 8) revert BadInput();
        uint256 shift = uint256(slot) << 2;
        _tiers = _tiers & ~(0xf << shift) | uint256(tier) << shift;
        vault.list(slot, key, tier);
    }

    // Views

    function player(address who)
        external
        view
        returns (
            uint256 season,
            uint256 balance,
            uint256 nextRoll,
            uint256 nonce,
            uint256 parkingDay,
            uint8 position,
            bool jailed,
            bool bankrupt,
            bool canBuy
        )
    {
        uint256 w = _accounts[who].word;
        balance = _accounts[who].balance;
        season = w >> SEASON_AT & MASK32;
        nextRoll = w >> NEXT_AT & MASK48;
        nonce = w >> NONCE_AT;
        parkingDay = w >> PARKED_AT & MASK32;
        position = uint8(w);
        jailed = w & JAILED != 0;
        bankrupt = w & BANKRUPT != 0;
        canBuy = w & CAN_BUY != 0;
    }

    function rolls(address who) external view returns (bytes32, uint256, uint256, uint256, uint256) {
        Roll storage r = _rolls[who];
        return (r.commitment, r.entropyBlock, r.deadline, r.reserve, r.season);
    }

    function seasons(uint256 id) external view returns (uint256, uint256, uint256, uint256, bool) {
        Season storage s = _seasons[id];
        return (s.buyIn, s.end, s.rollBond, s.maxBuy, s.finalized);
    }

    function leaders(uint256 season) external view returns (address[10] memory) {
        return _leaders[season];
    }

    function currentSeason() external view returns (uint256) {
        return _cfg.season;
    }

    function salaryBps() external view returns (uint256) {
        return _cfg.salaryBps;
    }

    function cooldown() external view returns (uint256) {
        return _cfg.cooldown;
    }

    function tierRent(uint256 i) external view returns (uint256) {
        return _rents[i];
    }

    function rollsPaused() external view returns (bool) {
        return _cfg.rollsPaused;
    }

    function buysPaused() external view returns (bool) {
        return _cfg.buysPaused;
    }

    // Internals

    function _playing() private view returns (Account storage a, uint256 w) {
        a = _accounts[msg.sender];
        w = a.word;
        // Season and bankruptcy in one comparison. `end` is 0 before the first season.
        if (block.timestamp >= _cfg.end || w & (MASK32 << SEASON_AT | BANKRUPT) != uint256(_cfg.season) << SEASON_AT) {
            revert BadState();
        }
    }

    function _betweenSeasons() private view {
        uint256 season = _cfg.season;
        if (season != 0 && !_seasons[season].finalized) revert BadState();
    }

    function _late(Roll memory r) private view returns (bool) {
        unchecked {
            return block.timestamp > r.deadline || block.number > r.entropyBlock + BLOCK_WINDOW;
        }
    }

    function _cooled(uint256 w) private view returns (uint256) {
        unchecked {
            return w & ~(MASK48 << NEXT_AT) | (block.timestamp + _cfg.cooldown) << NEXT_AT;
        }
    }

    function _fine(Account storage a, uint256 amount) private {
        unchecked {
            a.balance -= amount;
            totalPlayBalance -= amount;
            _lifetimeCharges += uint192(amount);
        }
        _playToPot(amount);
    }

    function _playToPot(uint256 amount) private {
        if (amount == 0) return;
        currency.push(address(pot), amount);
        pot.credit(amount);
    }

    function _walletToPot(uint256 amount) private {
        currency.pull(address(pot), amount);
        pot.credit(amount);
    }

    /// Scores only rise, so one upward insertion keeps the board sorted.
    function _score(uint256 gain) private {
        uint256 season = _cfg.season;
        mapping(address => uint256) storage table = scores[season];
        uint256 mine = table[msg.sender] += gain;
        address[10] storage board = _leaders[season];
        unchecked {
            uint256 i;
            for (; i < 10; ++i) {
                address seat = board[i];
                if (seat == msg.sender || seat == address(0)) break;
            }
            for (; i != 0; --i) {
                address above = board[i - 1];
                uint256 theirs = table[above];
                if (theirs > mine || (theirs == mine && above < msg.sender)) break;
                if (i < 10) board[i] = above;
            }
            if (i < 10) board[i] = msg.sender;
        }
    }
}
