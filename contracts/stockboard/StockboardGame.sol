// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC721} from "@openzeppelin/contracts/token/ERC721/IERC721.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";

import {StockboardRewards} from "./StockboardRewards.sol";
import {StockboardSquares} from "./StockboardSquares.sol";
import {StockboardVault} from "./StockboardVault.sol";
import {Reason} from "./base/CoinBank.sol";
import {Journalled} from "./base/Journalled.sol";
import {Moves} from "./base/Moves.sol";
import {Board} from "./libraries/Board.sol";
import {Dice} from "./libraries/Dice.sol";
import {Items} from "./libraries/Items.sol";
import {SavedRolls} from "./libraries/SavedRolls.sol";

/// @title StockboardGame
/// @notice The way in for every call that needs the upkeep. It has no owner and holds no tokens.
/// @dev The squares, the market and the rewards change only under a call to this contract, so its
/// guard covers them too.
contract StockboardGame is Moves, ReentrancyGuard {
    using SavedRolls for SavedRolls.Bucket;

    uint256 private constant JOIN_TICKETS = 10;
    uint64 private constant REVEAL_BLOCKS = 2;

    StockboardVault private immutable VAULT;
    StockboardSquares private immutable SQUARES;
    StockboardRewards private immutable REWARDS;
    IERC721 private immutable REGISTRY;

    /// @notice The pawn that was registered with an Agent ID, or 0.
    mapping(uint256 agentId => uint256) public pawnOfAgent;

    event Registered(uint256 indexed seq, uint256 pawn, address wallet, uint256 agentId);
    event Committed(uint256 indexed seq, uint256 pawn, uint256 nonce, uint256 target);
    event Voided(uint256 indexed seq, uint256 pawn, uint256 nonce);
    event ShopUsed(uint256 indexed seq, uint256 pawn, uint256 buysToday);

    error NotAgentOwner();
    error AgentTaken();
    error NoPawn();
    error AlreadyJoined();
    error NotJoined();
    error RollPending();
    error NoSavedRoll();
    error NoPendingRoll();
    error TooEarly();
    error NotAStock();
    error NotLandedThere();
    error AlreadyBuilt();
    error NoShares();
    error NotABuilder();
    error UnknownItem();
    error TooManyItems();
    error ShopLimitReached();
    error ItemNotUsable();

    modifier afterUpkeep() {
        _upkeep();
        _;
    }

    constructor(address journal, address vault, address squares, address market, address rewards, address registry)
        Journalled(journal)
        Moves(market)
    {
        VAULT = StockboardVault(vault);
        SQUARES = StockboardSquares(squares);
        REWARDS = StockboardRewards(rewards);
        REGISTRY = IERC721(registry);
    }

    /// @notice Makes the caller's pawn. It stays theirs wherever the Agent ID goes later.
    function register(uint256 agentId) external nonReentrant afterUpkeep returns (uint256 id) {
        if (REGISTRY.ownerOf(agentId) != msg.sender) revert NotAgentOwner();
        if (pawnOfAgent[agentId] != 0) revert AgentTaken();
        id = VAULT.enrol(msg.sender);
        pawnOfAgent[agentId] = id;
        _pawns[id].agentId = agentId;
        emit Registered(_nextSeq(), id, msg.sender, agentId);
    }

    /// @notice Burns the entry tickets, and starts the caller's season.
    function join() external nonReentrant afterUpkeep {
        uint256 id = _callersPawn();
        Pawn storage pawn = _pawns[id];
        if (pawn.season == _season()) revert AlreadyJoined();
        if (pawn.target != 0) revert RollPending();
        VAULT.burn(id, JOIN_TICKETS * REWARDS.rollTicket());

        pawn.season = uint32(_season());
        pawn.position = 0;
        pawn.landed = false;
        pawn.built = false;
        REWARDS.enter(id);
        _setRolls(id, SavedRolls.opening());
    }

    /// @notice Spends a ticket and a saved roll on dice that a coming block will decide.
    function commit() external nonReentrant afterUpkeep {
        uint256 id = _freePawn();
        SavedRolls.Bucket memory rolls = _rollsOf(id);
        if (rolls.saved == 0) revert NoSavedRoll();
        VAULT.burn(id, REWARDS.rollTicket());
        rolls.take();
        _setRolls(id, rolls);

        Pawn storage pawn = _pawns[id];
        ++pawn.nonce;
        pawn.target = uint64(block.number) + REVEAL_BLOCKS;
        pawn.landed = false;
        pawn.built = false;
        emit Committed(_nextSeq(), id, pawn.nonce, pawn.target);
    }

    /// @notice Plays any pawn's pending roll, or voids it if its block hash or its season is gone.
    function resolve(uint256 id) external nonReentrant afterUpkeep {
        RollStatus status = rollStatus(id);
        if (status == RollStatus.None) revert NoPendingRoll();
        if (status == RollStatus.TooEarly) revert TooEarly();
        Pawn storage pawn = _pawns[id];
        uint256 target = pawn.target;
        pawn.target = 0;

        if (status == RollStatus.Expired) {
            emit Voided(_nextSeq(), id, pawn.nonce);
        } else {
            REWARDS.countRoll(id);
            _move(id, Dice.roll(target, id, pawn.nonce));
        }
    }

    /// @notice Buys `count` whole shares for at most `maxCost` coins.
    /// @param limitOrder Spends that item for a discount.
    /// @param otcDesk Spends that item to buy without having landed on the square.
    function buyShares(uint8 square, uint256 count, uint256 maxCost, bool limitOrder, bool otcDesk)
        external
        nonReentrant
        afterUpkeep
    {
        uint256 id = _settledPawn();
        if (!Board.isStock(square)) revert NotAStock();
        if (!otcDesk && !_landedOn(id, 1 << square)) revert NotLandedThere();
        if (limitOrder) _spendItem(id, Items.LIMIT_ORDER);
        if (otcDesk) _spendItem(id, Items.OTC_DESK);
        MARKET.buy(id, square, count, maxCost, limitOrder);
    }

    /// @notice Sells shares for at least `minProceeds` coins.
    /// @param shares In fixed point: whole shares, or all that are held.
    /// @param exchangePass Spends that item to get the Exchange's rate anywhere.
    function sellShares(uint8 square, uint256 shares, uint256 minProceeds, bool exchangePass)
        external
        nonReentrant
        afterUpkeep
    {
        uint256 id = _settledPawn();
        if (exchangePass) _spendItem(id, Items.EXCHANGE_PASS);
        MARKET.sell(id, square, shares, minProceeds, exchangePass || _landedOn(id, Board.EXCHANGE));
    }

    /// @notice Adds a level to the square on which the caller, a holder, has landed. Once a landing.
    function build(uint8 square) external nonReentrant afterUpkeep {
        uint256 id = _settledPawn();
        if (!_landedOn(id, 1 << square)) revert NotLandedThere();
        if (_pawns[id].built) revert AlreadyBuilt();
        _requireShares(id, square);
        _pawns[id].built = true;
        uint256 spent = MARKET.payToBuild(id, square, SQUARES.levelOf(square) + 1);
        SQUARES.raise(id, square, spent);
    }

    /// @notice Puts off the fall of a level on a square where the caller has built.
    function renew(uint8 square) external nonReentrant afterUpkeep {
        uint256 id = _settledPawn();
        if (MARKET.stakeOf(id, square).spend == 0) revert NotABuilder();
        MARKET.burn(id, Board.base(square) * SQUARES.levelOf(square), Reason.Renewal);
        SQUARES.renew(id, square);
    }

    /// @notice Buys an item for a shop ticket.
    function shop(uint8 item) external nonReentrant afterUpkeep {
        uint256 id = _freePawn();
        if (item >= Items.KINDS) revert UnknownItem();
        _payShop(id);
        if (!_tryGiveItem(id, item)) revert TooManyItems();
    }

    /// @notice Buys a banner, for a shop ticket, on a square where the caller holds shares.
    function placeBanner(uint8 square) external nonReentrant afterUpkeep {
        uint256 id = _freePawn();
        _requireShares(id, square);
        _payShop(id);
        SQUARES.placeBanner(id, square);
    }

    /// @notice Arms a Fee Rebate, or turns a Fast Block into a saved roll.
    function useItem(uint8 item) external nonReentrant afterUpkeep {
        uint256 id = _freePawn();
        SavedRolls.Bucket memory rolls = _rollsOf(id);
        if (item == Items.FEE_REBATE && !_pawns[id].rebateArmed) {
            _spendItem(id, item);
            _setRebate(id, true);
        } else if (item == Items.FAST_BLOCK && rolls.saved < SavedRolls.CAPACITY) {
            _spendItem(id, item);
            rolls.add();
            _setRolls(id, rolls);
        } else {
            revert ItemNotUsable();
        }
    }

    /// @notice Moves a stock's index toward its price. Anyone may call, once a day for each stock.
    function updateIndex(uint8 square) external nonReentrant afterUpkeep {
        SQUARES.updateIndex(square);
    }

    /// @notice Locks game tokens in the vault, which the caller must have approved.
    function lock(uint256 amount) external nonReentrant afterUpkeep {
        uint256 id = _callersPawn();
        VAULT.addToLock(id, amount);
        REWARDS.followLock(id);
    }

    /// @notice Gives up eligibility, today's included, and starts the wait to withdraw from the vault.
    function requestUnlock() external nonReentrant afterUpkeep {
        uint256 id = _callersPawn();
        VAULT.startUnlock(id);
        REWARDS.followLock(id);
    }

    /// @notice Pays the caller all their rewards and prizes.
    function claim() external nonReentrant afterUpkeep {
        REWARDS.claim(_callersPawn());
    }

    /// @notice Does the upkeep alone, however far behind the game is. Anyone may call.
    function advance() external nonReentrant {
        REWARDS.advance();
    }

    /// @notice Ranks a page of the oldest unfinished season; the last page awards its prizes.
    function finalizeSeason() external nonReentrant afterUpkeep {
        REWARDS.rankPage();
    }

    function _upkeep() private {
        REWARDS.upkeep();
    }

    function _payShop(uint256 id) private {
        Pawn storage pawn = _pawns[id];
        uint8 buys = _shopBuysToday(pawn) + 1;
        if (buys > Items.MAX_DAILY_BUYS) revert ShopLimitReached();
        pawn.shopDay = uint32(_today());
        pawn.shopBuys = buys;
        VAULT.burn(id, REWARDS.shopTicket());
        emit ShopUsed(_nextSeq(), id, buys);
    }

    function _settledPawn() private returns (uint256 id) {
        id = _freePawn();
        REWARDS.settle(id);
    }

    /// @dev A pawn with a pending roll may not act, since it could already know the dice.
    function _freePawn() private view returns (uint256 id) {
        id = _callersPawn();
        if (_pawns[id].season != _season()) revert NotJoined();
        if (_pawns[id].target != 0) revert RollPending();
    }

    function _callersPawn() private view returns (uint256 id) {
        id = VAULT.pawnOf(msg.sender);
        if (id == 0) revert NoPawn();
    }

    function _requireShares(uint256 id, uint256 square) private view {
        if (MARKET.stakeOf(id, square).shares == 0) revert NoShares();
    }

    function _landedOn(uint256 id, uint256 squares) private view returns (bool) {
        return _pawns[id].landed && Board.has(squares, _pawns[id].position);
    }
}
