// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";

import {DeedVault} from "./DeedVault.sol";
import {SeasonPot} from "./SeasonPot.sol";
import {Owned} from "./base/Owned.sol";
import {Board} from "./libraries/Board.sol";
import {Dice} from "./libraries/Dice.sol";
import {Leaderboard} from "./libraries/Leaderboard.sol";
import {Payouts} from "./libraries/Payouts.sol";

/// @title SwarmopolyGame
/// @notice Runs the seasons and the board, and keeps the players' balances.
/// @dev One guard covers every function that writes, the owner's too, because a pool's hook runs
/// in the middle of a purchase. The token balance is never read, so stray transfers count for nothing.
contract SwarmopolyGame is Owned, ReentrancyGuard {
    using Leaderboard for Leaderboard.Table;
    using SafeERC20 for IERC20;

    struct Player {
        uint256 season; // The last one joined.
        uint256 balance;
        uint256 nextRoll;
        uint256 nonce; // Rolls committed so far.
        uint256 parkingDay; // UTC day plus one, so that zero means never.
        uint8 position;
        bool jailed;
        bool bankrupt;
        bool canBuy;
    }

    struct Roll {
        bytes32 commitment; // Zero when no roll is pending.
        uint256 entropyBlock;
        uint256 deadline;
        uint256 reserve;
        uint256 season;
    }

    struct Season {
        uint256 buyIn;
        uint256 end;
        uint256 rollBond;
        uint256 maxBuy;
        bool finalized;
    }

    uint256 private constant IMD = 1e18;
    uint256 private constant TAX = 5 * IMD;
    uint256 private constant BAIL = 5 * IMD;
    uint256 private constant PARKING_BPS = 50;
    uint256 private constant CARD_BPS = 5;
    uint256 private constant TIERS = 8;
    uint256 private constant REVEAL_TIME = 1 hours;
    // Below 256, so the entropy block's hash can be read for as long as a reveal is allowed.
    uint256 private constant REVEAL_BLOCKS = 200;

    uint256 private constant MAX_SALARY_BPS = 50;
    uint256 private constant MAX_RENT = 1_000 * IMD;
    uint256 private constant MIN_COOLDOWN = 1 hours;
    uint256 private constant MAX_COOLDOWN = 48 hours;
    uint256 private constant MIN_DURATION = 1 days;
    uint256 private constant MAX_DURATION = 365 days;
    // Uniswap v4 accounts for a swap in int128.
    uint256 private constant MAX_BUY = 2 ** 127 - 1;

    /// @notice Keeps deed tokens, unclaimed rent and sponsorships.
    DeedVault public immutable vault;
    /// @notice Keeps the pot and unclaimed prizes.
    SeasonPot public immutable pot;

    /// @notice The latest season's id, or zero before the first.
    uint256 public currentSeason;
    /// @notice The sum of all play balances: the IMD that this contract owes.
    uint256 public totalPlayBalance;
    /// @notice The salary, in basis points of the available pot.
    uint256 public salaryBps = 10;
    /// @notice The seconds from one turn to the next.
    uint256 public cooldown = 20 hours;
    /// @notice The rent of each tier, tier 1 at index 0.
    uint256[TIERS] public tierRent = [1 * IMD, 2 * IMD, 3 * IMD, 5 * IMD, 8 * IMD, 12 * IMD, 20 * IMD, 30 * IMD];
    /// @notice Whether new turns are refused. A committed roll can still be revealed.
    bool public rollsPaused;
    /// @notice Whether deed purchases are refused.
    bool public buysPaused;

    /// @notice An account's balance and standing on the board.
    mapping(address who => Player) public player;
    /// @notice An account's pending roll.
    mapping(address who => Roll) public rolls;
    /// @notice A season's terms.
    mapping(uint256 id => Season) public seasons;
    /// @notice A prize won and not yet claimed.
    mapping(uint256 season => mapping(address who => uint256)) public prizes;

    mapping(uint256 season => Leaderboard.Table) private _standings;

    event SeasonStarted(uint256 indexed season, uint256 buyIn, uint256 end, uint256 rollBond, uint256 maxBuy);
    event SeasonFinalized(uint256 indexed season, uint256 awarded);
    event ParamsSet(uint256 salaryBps, uint256 cooldown, uint256[TIERS] rents);
    event PausedSet(bool rolls, bool buys);
    event Joined(uint256 indexed season, address indexed who);
    event Deposited(address indexed who, uint256 amount);
    event Withdrawn(address indexed who, uint256 amount);
    event PotFunded(address indexed from, uint256 amount);
    event RollCommitted(address indexed who, uint256 nonce, bytes32 commitment, uint256 reserve);
    event RollRevealed(address indexed who, uint8 firstDie, uint8 secondDie, uint8 landedOn);
    event RollExpired(address indexed who, uint256 forfeited);
    event CardDrawn(address indexed who, Dice.Card card);
    event Rewarded(address indexed who, uint256 amount);
    event TaxPaid(address indexed who, uint256 amount);
    event RentPaid(address indexed who, uint8 indexed slot, uint256 amount, bool bankrupt);
    event Jailed(address indexed who);
    event BailPaid(address indexed who);
    event JailRollSkipped(address indexed who);
    event Scored(uint256 indexed season, address indexed who, uint256 points);
    event PrizeAwarded(uint256 indexed season, address indexed who, uint256 amount);
    event PrizeClaimed(uint256 indexed season, address indexed who, uint256 amount);

    error MismatchedDeployment();
    error NotBound();
    error InvalidSeason();
    error InvalidParams();
    error InvalidListing();
    error NoSeason();
    error SeasonNotActive();
    error SeasonNotOver();
    error SeasonNotFinalized();
    error SeasonEndsTooSoon();
    error AlreadyFinalized();
    error AlreadyJoined();
    error NotJoined();
    error Bankrupt();
    error Paused();
    error ZeroAmount();
    error InsufficientBalance();
    error ZeroCommitment();
    error InJail();
    error NotInJail();
    error CoolingDown();
    error RollPending();
    error NoPendingRoll();
    error RevealTooEarly();
    error RevealTooLate();
    error WrongSecret();
    error RollStillOpen();
    error NoRightToBuy();
    error BuyTooLarge();
    error NoPrize();

    constructor(address owner_, IERC20 currency_, DeedVault vault_, SeasonPot pot_) Owned(owner_, currency_) {
        if (address(vault_) == address(0) || address(pot_) == address(0)) revert ZeroAddress();
        if (vault_.owner() != owner_ || vault_.currency() != currency_) revert MismatchedDeployment();
        if (pot_.owner() != owner_ || pot_.currency() != currency_) revert MismatchedDeployment();

        vault = vault_;
        pot = pot_;
    }

    /* OWNER */

    /// @notice Opens the next season, which runs for `duration` seconds from now.
    /// @param buyIn What joining costs; it may be zero.
    /// @param rollBond The balance a player needs in order to roll.
    /// @param maxBuy The most IMD that one deed may cost.
    function startSeason(uint256 buyIn, uint256 duration, uint256 rollBond, uint256 maxBuy)
        external
        onlyOwner
        nonReentrant
    {
        _requireBound();
        _requireBetweenSeasons();
        if (duration < MIN_DURATION || duration > MAX_DURATION) revert InvalidSeason();
        if (rollBond == 0 || maxBuy == 0 || maxBuy > MAX_BUY) revert InvalidSeason();

        uint256 end = block.timestamp + duration;
        seasons[++currentSeason] = Season(buyIn, end, rollBond, maxBuy, false);

        emit SeasonStarted(currentSeason, buyIn, end, rollBond, maxBuy);
    }

    /// @notice Sets the salary, the cooldown and the rents for the seasons to come.
    function setParams(uint256 newSalaryBps, uint256 newCooldown, uint256[TIERS] calldata rents)
        external
        onlyOwner
        nonReentrant
    {
        _requireBetweenSeasons();
        if (newSalaryBps > MAX_SALARY_BPS) revert InvalidParams();
        if (newCooldown < MIN_COOLDOWN || newCooldown > MAX_COOLDOWN) revert InvalidParams();
        for (uint256 i = 0; i < TIERS; ++i) {
            if (rents[i] > MAX_RENT) revert InvalidParams();
        }

        salaryBps = newSalaryBps;
        cooldown = newCooldown;
        tierRent = rents;

        emit ParamsSet(newSalaryBps, newCooldown, rents);
    }

    /// @notice Stops or resumes new turns and purchases. No way of taking money out can be stopped.
    function setPaused(bool pauseRolls, bool pauseBuys) external onlyOwner nonReentrant {
        rollsPaused = pauseRolls;
        buysPaused = pauseBuys;

        emit PausedSet(pauseRolls, pauseBuys);
    }

    /// @notice Gives a property its pool and rent tier, or replaces them if no tokens are owed on it.
    function listTile(uint8 slot, PoolKey calldata key, uint8 tier) external onlyOwner nonReentrant {
        _requireBound();
        if (!Board.isProperty(slot) || tier == 0 || tier > TIERS) revert InvalidListing();

        vault.list(slot, key, tier);
    }

    /* FUNDS */

    /// @notice Moves IMD from the caller's wallet to their play balance.
    function deposit(uint256 amount) external nonReentrant {
        if (amount == 0) revert ZeroAmount();

        _credit(msg.sender, amount);

        emit Deposited(msg.sender, amount);

        currency.safeTransferFrom(msg.sender, address(this), amount);
    }

    /// @notice Moves IMD from the caller's play balance to their wallet, short of a pending roll's reserve.
    function withdraw(uint256 amount) external nonReentrant {
        uint256 withdrawable = player[msg.sender].balance - rolls[msg.sender].reserve;
        if (amount == 0) revert ZeroAmount();
        if (amount > withdrawable) revert InsufficientBalance();

        _debit(msg.sender, amount);

        emit Withdrawn(msg.sender, amount);

        currency.safeTransfer(msg.sender, amount);
    }

    /// @notice Gives IMD from the caller's wallet to the pot.
    function fundPot(uint256 amount) external nonReentrant {
        _requireBound();
        if (amount == 0) revert ZeroAmount();

        emit PotFunded(msg.sender, amount);

        _collectForPot(amount);
    }

    /* TURNS */

    /// @notice Pays the buy-in from the caller's wallet and puts them on GO with a clean record.
    function joinSeason() external nonReentrant {
        Player storage self = player[msg.sender];
        if (!_isActive()) revert SeasonNotActive();
        if (self.season == currentSeason) revert AlreadyJoined();
        // Otherwise expiring the old roll would knock the player out of the new season.
        if (rolls[msg.sender].commitment != 0) revert RollPending();

        self.season = currentSeason;
        self.position = Board.GO;
        self.jailed = false;
        self.bankrupt = false;
        self.canBuy = false;

        emit Joined(currentSeason, msg.sender);

        _collectForPot(seasons[currentSeason].buyIn);
    }

    /// @notice Starts a roll and holds back as much of the balance as its landing could cost.
    /// @param commitment `keccak256(abi.encode(chainid, game, player, nonce, secret))`, where the
    /// nonce is one more than the player's current one.
    function commitRoll(bytes32 commitment) external nonReentrant {
        Player storage self = _playing();
        uint256 deadline = block.timestamp + REVEAL_TIME;
        if (rollsPaused) revert Paused();
        if (commitment == 0) revert ZeroCommitment();
        if (self.jailed) revert InJail();
        if (self.balance < seasons[currentSeason].rollBond) revert InsufficientBalance();
        if (rolls[msg.sender].commitment != 0) revert RollPending();
        if (block.timestamp < self.nextRoll) revert CoolingDown();
        if (deadline >= seasons[currentSeason].end) revert SeasonEndsTooSoon();

        uint256 reserve = Math.min(self.balance, _largestCharge());
        rolls[msg.sender] = Roll(commitment, block.number + 1, deadline, reserve, currentSeason);
        self.nonce += 1;
        self.nextRoll = block.timestamp + cooldown;
        self.canBuy = false;

        emit RollCommitted(msg.sender, self.nonce, commitment, reserve);
    }

    /// @notice Finishes the caller's roll: throws the dice, moves, and settles the landing.
    /// @dev The season needs no check, since every roll's deadline falls before its season's end.
    function revealRoll(bytes32 secret) external nonReentrant {
        Roll storage roll = rolls[msg.sender];
        uint256 nonce = player[msg.sender].nonce;
        if (roll.commitment == 0) revert NoPendingRoll();
        if (block.number <= roll.entropyBlock) revert RevealTooEarly();
        if (_isOverdue(roll)) revert RevealTooLate();
        if (Dice.commitment(msg.sender, nonce, secret) != roll.commitment) revert WrongSecret();

        uint256 seed = Dice.entropy(msg.sender, nonce, secret, roll.entropyBlock);
        delete rolls[msg.sender];

        _move(msg.sender, seed);
    }

    /// @notice Closes a roll that was not revealed in time. Its reserve goes to the pot and its player
    /// is out for that season, which is the price of hiding a bad throw.
    function expireRoll(address who) external nonReentrant {
        Roll storage roll = rolls[who];
        if (roll.commitment == 0) revert NoPendingRoll();
        if (!_isOverdue(roll)) revert RollStillOpen();

        uint256 forfeited = roll.reserve;
        delete rolls[who];
        player[who].bankrupt = true;
        _jail(who);

        emit RollExpired(who, forfeited);

        _chargeForPot(who, forfeited);
    }

    /// @notice Leaves jail at once, for a fee taken from the play balance.
    /// @dev There is no reserve to respect: a jailed player cannot have a roll pending.
    function payBail() external nonReentrant {
        Player storage self = _playing();
        if (!self.jailed) revert NotInJail();
        if (self.balance < BAIL) revert InsufficientBalance();

        self.jailed = false;

        emit BailPaid(msg.sender);

        _chargeForPot(msg.sender, BAIL);
    }

    /// @notice Leaves jail by giving up a turn that is due.
    function skipJailRoll() external nonReentrant {
        Player storage self = _playing();
        if (!self.jailed) revert NotInJail();
        if (rollsPaused) revert Paused();
        if (block.timestamp < self.nextRoll) revert CoolingDown();

        self.jailed = false;
        self.nextRoll = block.timestamp + cooldown;

        emit JailRollSkipped(msg.sender);
    }

    /* DEEDS */

    /// @notice Buys a deed with the shortest lock. See the four-argument form.
    function buyDeed(uint8 slot, uint256 amount, uint256 minOut) external nonReentrant returns (uint256 id) {
        return _buyDeed(slot, amount, minOut, 0);
    }

    /// @notice Buys a deed on the tile the caller has just landed on, with IMD from their wallet.
    /// @param minOut The fewest tile tokens the caller will take for `amount`; not zero.
    /// @param lockDays 0 for one day, or 30 or 90 for a larger share of the rent.
    function buyDeed(uint8 slot, uint256 amount, uint256 minOut, uint8 lockDays)
        external
        nonReentrant
        returns (uint256 id)
    {
        return _buyDeed(slot, amount, minOut, lockDays);
    }

    /// @notice Pays a deed's rent into its holder's wallet. What it earned this season also scores,
    /// if the holder has joined and the season is still running.
    function claimRent(uint256 id) external nonReentrant {
        uint256 scoringRent = vault.payRent(currentSeason, id, msg.sender);

        if (_isActive() && player[msg.sender].season == currentSeason) _score(msg.sender, scoringRent);
    }

    /* PRIZES */

    /// @notice Fixes the prizes of the season that has ended. What is not awarded stays in the pot.
    function finalizeSeason() external nonReentrant {
        uint256 season = currentSeason;
        if (season == 0) revert NoSeason();
        if (_isActive()) revert SeasonNotOver();
        if (seasons[season].finalized) revert AlreadyFinalized();

        seasons[season].finalized = true;
        uint256 budget = Payouts.prizeBudget(pot.available());
        uint256 awarded = 0;
        for (uint256 rank = 0; rank < Leaderboard.RANKS; ++rank) {
            address winner = _standings[season].leaders[rank];
            if (winner == address(0)) break;

            uint256 prize = Payouts.prize(budget, rank);
            prizes[season][winner] = prize;
            awarded += prize;

            emit PrizeAwarded(season, winner, prize);
        }

        emit SeasonFinalized(season, awarded);

        pot.reservePrizes(awarded);
    }

    /// @notice Pays the caller's prize for `season` into their wallet. Prizes never lapse.
    function claimPrize(uint256 season) external nonReentrant {
        uint256 prize = prizes[season][msg.sender];
        if (prize == 0) revert NoPrize();

        prizes[season][msg.sender] = 0;

        emit PrizeClaimed(season, msg.sender, prize);

        pot.payPrize(msg.sender, prize);
    }

    /* VIEWS */

    /// @notice The score of `who` in `season`.
    function scores(uint256 season, address who) external view returns (uint256) {
        return _standings[season].scores[who];
    }

    /// @notice A season's top ten, from first place down. Empty places are the zero address.
    function leaders(uint256 season) external view returns (address[10] memory) {
        return _standings[season].leaders;
    }

    /* MOVING */

    function _move(address who, uint256 seed) private {
        (uint8 firstDie, uint8 secondDie) = Dice.faces(seed);
        (uint8 slot, bool passedGo) = Board.advance(player[who].position, firstDie + secondDie);
        player[who].position = slot;

        emit RollRevealed(who, firstDie, secondDie, slot);

        if (passedGo) _reward(who, salaryBps);

        Board.Square square = Board.squareAt(slot);
        if (square == Board.Square.Property) _visit(who, slot);
        else if (square == Board.Square.Card) _drawCard(who, Dice.card(seed), passedGo);
        else if (square == Board.Square.Tax) _tax(who);
        else if (square == Board.Square.FreeParking) _park(who);
        else if (square == Board.Square.GoToJail) _jail(who);
    }

    function _visit(address who, uint8 slot) private {
        (, uint8 tier, uint256 weight) = vault.tileInfo(slot);
        if (tier == 0) return;

        Player storage lander = player[who];
        uint256 rent = tierRent[tier - 1];
        uint256 paid = Math.min(lander.balance, rent);
        uint256 toHolders = Payouts.holdersPart(paid, weight);
        uint256 toPot = paid - toHolders;
        lander.bankrupt = paid < rent;
        lander.canBuy = !lander.bankrupt;
        _debit(who, paid);

        emit RentPaid(who, slot, paid, lander.bankrupt);

        vault.recordLanding(currentSeason, slot, who, toHolders);
        if (toHolders > 0) currency.safeTransfer(address(vault), toHolders);
        _sendToPot(toPot);
    }

    function _drawCard(address who, Dice.Card card, bool salaryPaid) private {
        emit CardDrawn(who, card);

        if (card == Dice.Card.Go) {
            player[who].position = Board.GO;
            if (!salaryPaid) _reward(who, salaryBps);
        } else if (card == Dice.Card.Jail) {
            _jail(who);
        } else if (card == Dice.Card.Reward) {
            _reward(who, CARD_BPS);
        } else if (card == Dice.Card.Tax) {
            _tax(who);
        }
    }

    function _tax(address who) private {
        uint256 tax = Math.min(player[who].balance, TAX);

        emit TaxPaid(who, tax);

        _chargeForPot(who, tax);
    }

    function _park(address who) private {
        uint256 today = block.timestamp / 1 days + 1;
        if (player[who].parkingDay == today) return;

        player[who].parkingDay = today;
        _reward(who, PARKING_BPS);
    }

    function _jail(address who) private {
        player[who].position = Board.JAIL;
        player[who].jailed = true;

        emit Jailed(who);
    }

    /* MONEY */

    function _buyDeed(uint8 slot, uint256 amount, uint256 minOut, uint8 lockDays) private returns (uint256) {
        Player storage self = _playing();
        if (buysPaused) revert Paused();
        if (!self.canBuy || self.position != slot) revert NoRightToBuy();
        if (amount == 0 || minOut == 0) revert ZeroAmount();
        if (amount > seasons[currentSeason].maxBuy) revert BuyTooLarge();

        self.canBuy = false;

        currency.safeTransferFrom(msg.sender, address(vault), amount);
        return vault.issueDeed(msg.sender, slot, amount, minOut, lockDays);
    }

    /// @dev Pays `bps` of the available pot into a play balance, and scores it.
    function _reward(address who, uint256 bps) private {
        uint256 amount = Payouts.reward(pot.available(), bps);
        if (amount == 0) return;

        _credit(who, amount);
        _score(who, amount);

        emit Rewarded(who, amount);

        pot.releaseReward(amount);
    }

    function _score(address who, uint256 points) private {
        if (points == 0) return;

        _standings[currentSeason].add(who, points);

        emit Scored(currentSeason, who, points);
    }

    /// @dev From the caller's wallet to the pot.
    function _collectForPot(uint256 amount) private {
        if (amount == 0) return;

        pot.credit(amount);
        currency.safeTransferFrom(msg.sender, address(pot), amount);
    }

    /// @dev From a play balance to the pot.
    function _chargeForPot(address who, uint256 amount) private {
        _debit(who, amount);
        _sendToPot(amount);
    }

    /// @dev Assumes that `amount` has been debited from a play balance.
    function _sendToPot(uint256 amount) private {
        if (amount == 0) return;

        pot.credit(amount);
        currency.safeTransfer(address(pot), amount);
    }

    function _credit(address who, uint256 amount) private {
        player[who].balance += amount;
        totalPlayBalance += amount;
    }

    function _debit(address who, uint256 amount) private {
        player[who].balance -= amount;
        totalPlayBalance -= amount;
    }

    /// @dev Counts tiers that no tile uses, since one could be listed before the reveal.
    function _largestCharge() private view returns (uint256 largest) {
        largest = TAX;
        for (uint256 i = 0; i < TIERS; ++i) {
            largest = Math.max(largest, tierRent[i]);
        }
    }

    /* GUARDS */

    /// @dev Returns the caller's record, or reverts if they are not in play.
    function _playing() private view returns (Player storage self) {
        self = player[msg.sender];
        if (!_isActive()) revert SeasonNotActive();
        if (self.season != currentSeason) revert NotJoined();
        if (self.bankrupt) revert Bankrupt();
    }

    /// @dev False before the first season too, as season 0 ends at time 0.
    function _isActive() private view returns (bool) {
        return block.timestamp < seasons[currentSeason].end;
    }

    function _isOverdue(Roll storage roll) private view returns (bool) {
        return block.timestamp > roll.deadline || block.number > roll.entropyBlock + REVEAL_BLOCKS;
    }

    function _requireBetweenSeasons() private view {
        if (currentSeason != 0 && !seasons[currentSeason].finalized) revert SeasonNotFinalized();
    }

    function _requireBound() private view {
        if (address(vault.game()) != address(this) || address(pot.game()) != address(this)) revert NotBound();
    }
}
