// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Board} from "./Board.sol";
import {IRouter} from "./IRouter.sol";
import {Podium} from "./Podium.sol";

/// @title Swarmopoly's rules in a single contract
/// @notice Holds play balances, the pot, prizes, unclaimed rent, deed tokens and sponsorships.
/// @dev Every amount comes from its own ledger, never from a token balance, so gifts are not counted.
contract Hive is ReentrancyGuard {
    using SafeERC20 for IERC20;
    using Podium for Podium.Table;

    struct Round {
        uint256 closesAt;
        uint256 entryFee;
        uint256 bond;
        uint256 purchaseCap;
        bool settled;
    }

    struct Pawn {
        uint8 square;
        bool inJail;
        bool broke;
        bool mayBuy;
        uint64 round;
        uint64 turns;
        uint64 readyAt;
    }

    struct Turn {
        bytes32 seal;
        uint256 held;
        uint64 round;
        uint64 seedBlock;
        uint64 dueAt;
    }

    struct Lot {
        address token;
        uint8 tier;
        bytes32 route;
        uint256 weight;
        // Rent for each unit of weight since deployment, times SCALE.
        uint256 index;
        // The last round in which the index grew, and its value when that round opened.
        uint256 indexRound;
        uint256 openingIndex;
        // Sponsors' tokens still here: unspent in any round, or awarded and not yet collected.
        uint256 promised;
    }

    struct Title {
        address holder;
        uint8 slot;
        uint8 boost;
        uint64 unlocksAt;
        uint256 tokens;
        // The lot's index at the last settlement.
        uint256 mark;
        uint256 owed;
        // The part of `owed` that accrued in `freshRound`.
        uint256 fresh;
        uint256 freshRound;
    }

    struct Promo {
        address backer;
        uint256 rate;
        uint256 left;
    }

    uint256 private constant HOLDERS_PERCENT = 80;
    uint256 private constant PRIZE_PERCENT = 60;
    uint256 private constant SCALE = 1e18;
    uint256 private constant BPS = 10_000;
    uint256 private constant PARKING_BPS = 50;
    uint256 private constant CARD_BPS = 5;
    uint256 private constant MAX_WAGE_BPS = 50;
    uint256 private constant TAX = 5e18;
    uint256 private constant BAIL = 5e18;
    uint256 private constant MAX_RENT = 1000e18;
    uint256 private constant TIERS = 8;
    uint256 private constant REVEAL_TIME = 1 hours;
    uint256 private constant REVEAL_BLOCKS = 200;

    address public immutable admin;
    IERC20 public immutable money;
    IRouter public immutable router;

    /// @notice The latest season, from 1; zero before the first.
    uint256 public roundNow;
    /// @notice The pot, without prizes already set aside.
    uint256 public jackpot;
    /// @notice How many deeds were ever bought, which is also the last id.
    uint256 public titleCount;

    /// @notice A season's terms.
    mapping(uint256 round => Round) public roundInfo;
    /// @notice A player's place and standing, as of the last season they joined.
    mapping(address who => Pawn) public pawnOf;
    /// @notice A player's play balance, with any part that a pending roll holds.
    mapping(address who => uint256) public purseOf;
    /// @notice A player's pending roll; zeros if there is none.
    mapping(address who => Turn) public turnOf;
    /// @notice An unclaimed prize.
    mapping(address who => mapping(uint256 round => uint256)) public winningsOf;
    /// @notice A lot's sponsorship in a season.
    mapping(uint8 slot => mapping(uint256 round => Promo)) public promoAt;
    /// @notice Sponsors' tokens awarded to a player and not yet collected.
    mapping(address who => mapping(uint8 slot => uint256)) public perksOf;

    uint256 private _wageBps = 10;
    uint256 private _rest = 20 hours;
    uint256[TIERS] private _rents = [uint256(1e18), 2e18, 3e18, 5e18, 8e18, 12e18, 20e18, 30e18];
    bool private _turnsHalted;
    bool private _salesHalted;

    mapping(address who => uint256) private _nextParkingDay;
    mapping(uint256 round => Podium.Table) private _tables;
    mapping(uint8 slot => Lot) private _lots;
    mapping(uint256 id => Title) private _titles;

    event RoundOpened(uint256 indexed round, uint256 closesAt);
    event RoundSettled(uint256 indexed round);
    event Entered(address indexed who, uint256 indexed round);
    event TurnSealed(address indexed who, uint256 nonce);
    event TurnPlayed(address indexed who, uint8 first, uint8 second, uint8 square);
    event TurnForfeited(address indexed who, uint256 amount);
    event LotAssigned(uint8 indexed slot, address token, bytes32 route, uint8 tier);
    event TitleBought(uint256 indexed id, address indexed holder, uint8 indexed slot, uint256 tokens);
    event TitleSurrendered(uint256 indexed id);

    error AlreadyEntered();
    error BadAmount();
    error BadListing();
    error BadLock();
    error BadTerms();
    error Halted();
    error InJail();
    error LotInUse();
    error NoRightToBuy();
    error NoTurn();
    error NotAdmin();
    error NotInJail();
    error NothingOwed();
    error NotPlaying();
    error NotYours();
    error PromoTaken();
    error PurseTooLow();
    error RoundClosed();
    error RoundUnsettled();
    error TooEarly();
    error TooLate();
    error TooLittleOut();
    error TurnPending();
    error VacantLot();
    error WrongSeal();
    error ZeroAddress();

    modifier onlyAdmin() {
        if (msg.sender != admin) revert NotAdmin();
        _;
    }

    constructor(address admin_, address money_, address router_) {
        if (admin_ == address(0) || money_ == address(0) || router_ == address(0)) revert ZeroAddress();
        admin = admin_;
        money = IERC20(money_);
        router = IRouter(router_);
    }

    // Administration

    /// @notice Starts the next season, once the last one is settled.
    function openRound(uint256 duration, uint256 entryFee, uint256 bond, uint256 purchaseCap)
        external
        nonReentrant
        onlyAdmin
    {
        _requireBetweenRounds();
        if (duration < 1 days || duration > 365 days) revert BadTerms();
        if (bond == 0 || purchaseCap == 0 || purchaseCap >= 1 << 127) revert BadTerms();
        uint256 closesAt = block.timestamp + duration;
        roundInfo[++roundNow] = Round(closesAt, entryFee, bond, purchaseCap, false);
        emit RoundOpened(roundNow, closesAt);
    }

    /// @notice Sets the tiers' rents, the seconds between rolls and the salary, between seasons.
    function tune(uint256[TIERS] calldata rents, uint256 rest, uint256 wageBps) external nonReentrant onlyAdmin {
        _requireBetweenRounds();
        if (wageBps > MAX_WAGE_BPS || rest < 1 hours || rest > 48 hours) revert BadTerms();
        for (uint256 i; i < TIERS; ++i) {
            if (rents[i] > MAX_RENT) revert BadTerms();
            _rents[i] = rents[i];
        }
        _rest = rest;
        _wageBps = wageBps;
    }

    /// @notice Pauses or resumes purchases and new rolls. No way out is ever paused.
    function halt(bool sales, bool turns) external nonReentrant onlyAdmin {
        _salesHalted = sales;
        _turnsHalted = turns;
    }

    /// @notice Lists a property, or corrects a listing in which nobody has tokens.
    function assignLot(uint8 slot, address token, bytes32 route, uint8 tier) external nonReentrant onlyAdmin {
        if (Board.kind(slot) != Board.Kind.Property || tier == 0 || tier > TIERS) revert BadListing();
        if (token == address(money) || token.code.length == 0) revert BadListing();
        if (!router.knows(address(money), token, route)) revert BadListing();
        Lot storage lot = _lots[slot];
        if (lot.weight != 0 || lot.promised != 0) revert LotInUse();
        lot.token = token;
        lot.route = route;
        lot.tier = tier;
        emit LotAssigned(slot, token, route, tier);
    }

    // Seasons and money

    /// @notice Joins the running season, paying its buy-in from the wallet.
    function enter() external nonReentrant {
        _requireRunning();
        Pawn storage pawn = pawnOf[msg.sender];
        if (pawn.round == roundNow) revert AlreadyEntered();
        if (turnOf[msg.sender].seal != 0) revert TurnPending();
        pawnOf[msg.sender] = Pawn(Board.GO, false, false, false, uint64(roundNow), pawn.turns, pawn.readyAt);

        uint256 fee = roundInfo[roundNow].entryFee;
        jackpot += fee;
        if (fee != 0) _pull(money, fee);
        emit Entered(msg.sender, roundNow);
    }

    /// @notice Adds to the caller's play balance.
    function topUp(uint256 amount) external nonReentrant {
        _pull(money, amount);
        purseOf[msg.sender] += amount;
    }

    /// @notice Takes out play balance that no pending roll holds.
    function cashOut(uint256 amount) external nonReentrant {
        if (amount > purseOf[msg.sender] - turnOf[msg.sender].held) revert PurseTooLow();
        purseOf[msg.sender] -= amount;
        _push(money, amount);
    }

    /// @notice Gives to the pot.
    function donate(uint256 amount) external nonReentrant {
        _pull(money, amount);
        jackpot += amount;
    }

    /// @notice Sets aside the prizes of an ended season. Anyone may call it.
    function settleRound() external nonReentrant {
        uint256 id = roundNow;
        Round storage round = roundInfo[id];
        if (id == 0 || round.settled) revert RoundClosed();
        if (block.timestamp < round.closesAt) revert TooEarly();
        round.settled = true;

        uint256 budget = jackpot * PRIZE_PERCENT / 100;
        for (uint256 place; place < Podium.PLACES; ++place) {
            address winner = _tables[id].top[place];
            if (winner == address(0)) break;
            uint256 prize = budget * Podium.share(place) / 100;
            winningsOf[winner][id] = prize;
            jackpot -= prize;
        }
        emit RoundSettled(id);
    }

    /// @notice Sends the caller's prize of a season to their wallet.
    function collectWinnings(uint256 round) external nonReentrant {
        uint256 prize = winningsOf[msg.sender][round];
        delete winningsOf[msg.sender][round];
        _push(money, prize);
    }

    // Turns

    /// @notice Commits to a roll, holding back as much as its landing could cost.
    /// @param seal `sealFor` of the caller, their next nonce and a secret.
    function sealTurn(bytes32 seal) external nonReentrant {
        Pawn storage pawn = _playing();
        Round storage round = roundInfo[roundNow];
        uint256 purse = purseOf[msg.sender];
        uint256 dueAt = block.timestamp + REVEAL_TIME;
        if (seal == 0) revert WrongSeal();
        if (pawn.inJail) revert InJail();
        if (purse < round.bond) revert PurseTooLow();
        if (turnOf[msg.sender].seal != 0) revert TurnPending();
        if (dueAt >= round.closesAt) revert TooLate();

        _spendTurn(pawn);
        pawn.mayBuy = false;
        ++pawn.turns;
        turnOf[msg.sender] =
            Turn(seal, Math.min(purse, _worstCharge()), pawn.round, uint64(block.number + 1), uint64(dueAt));
        emit TurnSealed(msg.sender, pawn.turns);
    }

    /// @notice Reveals the secret and moves. A pause does not stop it, as waiting would forfeit the roll.
    function playTurn(bytes32 secret) external nonReentrant {
        Turn storage turn = turnOf[msg.sender];
        Pawn storage pawn = pawnOf[msg.sender];
        if (turn.seal == 0 || turn.round != roundNow) revert NoTurn();
        if (turn.seal != sealFor(msg.sender, pawn.turns, secret)) revert WrongSeal();
        if (block.number <= turn.seedBlock) revert TooEarly();
        if (_overdue(turn)) revert TooLate();

        uint256 seed =
            uint256(keccak256(abi.encodePacked(blockhash(turn.seedBlock), msg.sender, uint256(pawn.turns), secret)));
        delete turnOf[msg.sender];

        // One draw among 5 x 6 x 6 outcomes keeps the card and the dice independent.
        uint8 first = uint8(seed / 5 % 6) + 1;
        uint8 second = uint8(seed / 30 % 6) + 1;
        _move(pawn, first + second, Board.Card(seed % 5));
        emit TurnPlayed(msg.sender, first, second, pawn.square);
    }

    /// @notice Ends an overdue roll. It costs the worst landing, so that hiding a bad roll gains nothing.
    function forfeitTurn(address who) external nonReentrant {
        Turn storage turn = turnOf[who];
        if (turn.seal == 0) revert NoTurn();
        if (!_overdue(turn)) revert TooEarly();
        uint256 held = turn.held;
        delete turnOf[who];

        _fine(who, held);
        Pawn storage pawn = pawnOf[who];
        _arrest(pawn);
        pawn.broke = true;
        emit TurnForfeited(who, held);
    }

    /// @notice Leaves jail for a fee from the play balance.
    function postBail() external nonReentrant {
        _release();
        if (purseOf[msg.sender] < BAIL) revert PurseTooLow();
        _fine(msg.sender, BAIL);
    }

    /// @notice Leaves jail by giving up a roll.
    function serveTime() external nonReentrant {
        _spendTurn(_release());
    }

    // Deeds

    /// @notice Buys one deed to the lot just landed on, by swapping money from the wallet for its token.
    /// @param lockDays 0, 30 or 90. A lock of 0 still lasts a day.
    function acquire(uint8 slot, uint8 lockDays, uint256 spend, uint256 minOut)
        external
        nonReentrant
        returns (uint256 id)
    {
        Pawn storage pawn = _playing();
        if (_salesHalted) revert Halted();
        if (!pawn.mayBuy || pawn.square != slot) revert NoRightToBuy();
        if (spend > roundInfo[roundNow].purchaseCap || minOut == 0) revert BadAmount();
        if (lockDays != 0 && lockDays != 30 && lockDays != 90) revert BadLock();
        pawn.mayBuy = false;

        Lot storage lot = _lots[slot];
        uint256 tokens = _swap(lot, spend, minOut);

        id = ++titleCount;
        Title storage title = _titles[id];
        title.holder = msg.sender;
        title.slot = slot;
        title.boost = lockDays == 0 ? 2 : lockDays == 30 ? 3 : 4;
        title.unlocksAt = uint64(block.timestamp + Math.max(lockDays, 1) * 1 days);
        title.tokens = tokens;
        title.mark = lot.index;
        lot.weight += _weight(title);
        emit TitleBought(id, msg.sender, slot, tokens);
    }

    /// @notice Sends a deed's rent to its holder's wallet, and scores what this season added to it.
    function harvest(uint256 id) external nonReentrant {
        Title storage title = _settleOwn(id);
        uint256 owed = title.owed;
        if (_running() && pawnOf[msg.sender].round == roundNow) _tables[roundNow].credit(msg.sender, title.fresh);
        title.owed = 0;
        title.fresh = 0;
        if (owed != 0) _push(money, owed);
    }

    /// @notice Gives up an unlocked deed for its tokens. Its rent stays there to harvest.
    function surrender(uint256 id) external nonReentrant {
        Title storage title = _settleOwn(id);
        if (block.timestamp < title.unlocksAt) revert TooEarly();
        Lot storage lot = _lots[title.slot];
        uint256 tokens = title.tokens;
        lot.weight -= _weight(title);
        title.tokens = 0;
        _push(IERC20(lot.token), tokens);
        emit TitleSurrendered(id);
    }

    /// @notice The tokens that `spend` would buy on a lot now. Not `view`, but changes nothing.
    function estimate(uint8 slot, uint256 spend) external nonReentrant returns (uint256) {
        Lot storage lot = _listed(slot);
        if (spend == 0) revert BadAmount();
        return router.preview(address(money), lot.token, lot.route, spend);
    }

    // Sponsorships

    /// @notice Offers `rate` of a lot's token to each lander this season, until `amount` runs out.
    function promote(uint8 slot, uint256 rate, uint256 amount) external nonReentrant {
        _requireRunning();
        Lot storage lot = _listed(slot);
        Promo storage promo = promoAt[slot][roundNow];
        if (rate == 0) revert BadAmount();
        if (promo.left != 0 && (promo.backer != msg.sender || promo.rate != rate)) revert PromoTaken();
        _pull(IERC20(lot.token), amount);
        promo.backer = msg.sender;
        promo.rate = rate;
        promo.left += amount;
        lot.promised += amount;
    }

    /// @notice Sends the caller the sponsors' tokens that they won on a lot.
    function collectPerks(uint8 slot) external nonReentrant {
        uint256 amount = perksOf[msg.sender][slot];
        delete perksOf[msg.sender][slot];
        _payPromised(slot, amount);
    }

    /// @notice Returns what is left of a sponsorship to its backer, after its season.
    function reclaimPromo(uint8 slot, uint256 round) external nonReentrant {
        Promo storage promo = promoAt[slot][round];
        if (promo.backer != msg.sender) revert NotYours();
        if (block.timestamp < roundInfo[round].closesAt) revert TooEarly();
        uint256 amount = promo.left;
        promo.left = 0;
        _payPromised(slot, amount);
    }

    // Views

    /// @notice The commitment to `secret` for a player's roll number `nonce`, counted from 1.
    function sealFor(address who, uint256 nonce, bytes32 secret) public view returns (bytes32) {
        return keccak256(abi.encodePacked(secret, nonce, who, address(this), block.chainid));
    }

    /// @notice What `tune` last set.
    function tuning() external view returns (uint256[TIERS] memory rents, uint256 rest, uint256 wageBps) {
        return (_rents, _rest, _wageBps);
    }

    /// @notice What `halt` last set.
    function halted() external view returns (bool sales, bool turns) {
        return (_salesHalted, _turnsHalted);
    }

    /// @notice A player's score in a season.
    function pointsOf(address who, uint256 round) external view returns (uint256) {
        return _tables[round].points[who];
    }

    /// @notice A season's leaders, best first, without empty places.
    function podium(uint256 round) external view returns (address[] memory leaders) {
        address[10] storage top = _tables[round].top;
        uint256 count;
        while (count < Podium.PLACES && top[count] != address(0)) ++count;
        leaders = new address[](count);
        for (uint256 i; i < count; ++i) {
            leaders[i] = top[i];
        }
    }

    /// @notice A lot's listing; zeros if it is vacant.
    function lotInfo(uint8 slot) external view returns (uint8 tier, address token, bytes32 route) {
        Lot storage lot = _lots[slot];
        return (lot.tier, lot.token, lot.route);
    }

    /// @notice The weight of all live deeds to a lot.
    function lotWeight(uint8 slot) external view returns (uint256) {
        return _lots[slot].weight;
    }

    /// @notice A deed. `tokens` is zero once it is surrendered.
    function titleInfo(uint256 id)
        external
        view
        returns (uint8 slot, address holder, uint256 unlocksAt, uint256 tokens)
    {
        Title storage title = _titles[id];
        return (title.slot, title.holder, title.unlocksAt, title.tokens);
    }

    /// @notice A deed's tokens times 2, 3 or 4, by its lock.
    function titleWeight(uint256 id) external view returns (uint256) {
        return _weight(_titles[id]);
    }

    /// @notice What `harvest` would pay now.
    function harvestable(uint256 id) external view returns (uint256) {
        Title storage title = _titles[id];
        return title.owed + _earnedSince(title, title.mark);
    }

    // Moving

    function _move(Pawn storage pawn, uint8 steps, Board.Card card) private {
        uint8 square = pawn.square + steps;
        bool lapped = square >= Board.SIZE;
        if (lapped) {
            square -= Board.SIZE;
            _reward(_wageBps);
        }
        pawn.square = square;

        Board.Kind kind = Board.kind(square);
        if (kind == Board.Kind.Property) _visit(pawn, square);
        else if (kind == Board.Kind.Card) _draw(pawn, card, lapped);
        else if (kind == Board.Kind.Tax) _tax();
        else if (kind == Board.Kind.Parking) _park();
        else if (kind == Board.Kind.Arrest) _arrest(pawn);
    }

    function _draw(Pawn storage pawn, Board.Card card, bool lapped) private {
        if (card == Board.Card.Go) {
            pawn.square = Board.GO;
            // One salary a roll.
            if (!lapped) _reward(_wageBps);
        } else if (card == Board.Card.Jail) {
            _arrest(pawn);
        } else if (card == Board.Card.Reward) {
            _reward(CARD_BPS);
        } else if (card == Board.Card.Tax) {
            _tax();
        }
    }

    function _visit(Pawn storage pawn, uint8 slot) private {
        Lot storage lot = _lots[slot];
        if (lot.tier == 0) return;

        uint256 rent = _rents[lot.tier - 1];
        uint256 paid = Math.min(rent, purseOf[msg.sender]);
        purseOf[msg.sender] -= paid;
        _shareRent(lot, paid);
        if (paid < rent) pawn.broke = true;
        else pawn.mayBuy = true;

        Promo storage promo = promoAt[slot][roundNow];
        uint256 perk = Math.min(promo.left, promo.rate);
        promo.left -= perk;
        perksOf[msg.sender][slot] += perk;
    }

    function _shareRent(Lot storage lot, uint256 paid) private {
        uint256 toHolders;
        if (lot.weight != 0) {
            // Noting the opening value here spares `openRound` a walk around the board.
            if (lot.indexRound != roundNow) {
                lot.indexRound = roundNow;
                lot.openingIndex = lot.index;
            }
            toHolders = paid * HOLDERS_PERCENT / 100;
            lot.index += toHolders * SCALE / lot.weight;
        }
        jackpot += paid - toHolders;
    }

    function _park() private {
        uint256 today = block.timestamp / 1 days;
        if (today < _nextParkingDay[msg.sender]) return;
        _nextParkingDay[msg.sender] = today + 1;
        _reward(PARKING_BPS);
    }

    function _reward(uint256 bps) private {
        uint256 amount = jackpot * bps / BPS;
        jackpot -= amount;
        purseOf[msg.sender] += amount;
        _tables[roundNow].credit(msg.sender, amount);
    }

    function _tax() private {
        _fine(msg.sender, Math.min(TAX, purseOf[msg.sender]));
    }

    function _fine(address who, uint256 amount) private {
        purseOf[who] -= amount;
        jackpot += amount;
    }

    function _arrest(Pawn storage pawn) private {
        pawn.square = Board.JAIL;
        pawn.inJail = true;
    }

    function _release() private returns (Pawn storage pawn) {
        pawn = _playing();
        if (!pawn.inJail) revert NotInJail();
        pawn.inJail = false;
    }

    function _spendTurn(Pawn storage pawn) private {
        if (_turnsHalted) revert Halted();
        if (block.timestamp < pawn.readyAt) revert TooEarly();
        pawn.readyAt = uint64(block.timestamp + _rest);
    }

    /// @dev Counts every tier, as a lot may be listed while the roll is pending.
    function _worstCharge() private view returns (uint256 worst) {
        worst = TAX;
        for (uint256 i; i < TIERS; ++i) {
            worst = Math.max(worst, _rents[i]);
        }
    }

    function _overdue(Turn storage turn) private view returns (bool) {
        return block.timestamp > turn.dueAt || block.number > turn.seedBlock + REVEAL_BLOCKS;
    }

    // Rent

    /// @dev Books the rent of the caller's deed up to now, leaving in `fresh` only this season's.
    function _settleOwn(uint256 id) private returns (Title storage title) {
        title = _titles[id];
        if (title.holder != msg.sender) revert NotYours();
        Lot storage lot = _lots[title.slot];
        if (title.freshRound != roundNow) {
            title.freshRound = roundNow;
            title.fresh = 0;
        }
        if (lot.indexRound == roundNow) title.fresh += _earnedSince(title, Math.max(title.mark, lot.openingIndex));
        title.owed += _earnedSince(title, title.mark);
        title.mark = lot.index;
    }

    function _earnedSince(Title storage title, uint256 index) private view returns (uint256) {
        return _weight(title) * (_lots[title.slot].index - index) / SCALE;
    }

    function _weight(Title storage title) private view returns (uint256) {
        return title.tokens * title.boost;
    }

    // Tokens

    function _swap(Lot storage lot, uint256 spend, uint256 minOut) private returns (uint256 out) {
        _pull(money, spend);
        money.forceApprove(address(router), spend);
        out = router.swap(address(money), lot.token, lot.route, spend, minOut, address(this));
        if (out < minOut) revert TooLittleOut();
    }

    function _payPromised(uint8 slot, uint256 amount) private {
        Lot storage lot = _lots[slot];
        lot.promised -= amount;
        _push(IERC20(lot.token), amount);
    }

    /// @dev Refuses zero on behalf of every call that takes tokens in.
    function _pull(IERC20 token, uint256 amount) private {
        if (amount == 0) revert BadAmount();
        token.safeTransferFrom(msg.sender, address(this), amount);
    }

    /// @dev Refuses zero, which is also what stops a second claim or surrender.
    function _push(IERC20 token, uint256 amount) private {
        if (amount == 0) revert NothingOwed();
        token.safeTransfer(msg.sender, amount);
    }

    // Conditions

    /// @dev False before the first season too, as round 0 closes at time 0.
    function _running() private view returns (bool) {
        return block.timestamp < roundInfo[roundNow].closesAt;
    }

    function _requireRunning() private view {
        if (!_running()) revert RoundClosed();
    }

    function _requireBetweenRounds() private view {
        if (roundNow != 0 && !roundInfo[roundNow].settled) revert RoundUnsettled();
    }

    function _playing() private view returns (Pawn storage pawn) {
        _requireRunning();
        pawn = pawnOf[msg.sender];
        if (pawn.round != roundNow || pawn.broke) revert NotPlaying();
    }

    function _listed(uint8 slot) private view returns (Lot storage lot) {
        lot = _lots[slot];
        if (lot.tier == 0) revert VacantLot();
    }
}
