// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

import {StockboardGame} from "./StockboardGame.sol";
import {StockboardMarket} from "./StockboardMarket.sol";
import {StockboardRewards} from "./StockboardRewards.sol";
import {StockboardSquares} from "./StockboardSquares.sol";
import {StockboardVault} from "./StockboardVault.sol";
import {Journalled} from "./base/Journalled.sol";
import {Pawns} from "./base/Pawns.sol";
import {Board} from "./libraries/Board.sol";
import {Shares} from "./libraries/Shares.sol";

/// @title StockboardReader
/// @notice The game as of now, without its upkeep. Each view starts with the block and the number
/// of the last event, so that a client can line it up with the log.
/// @dev Every struct is of fixed size, and so is encoded as a flat run of words.
contract StockboardReader is Journalled {
    struct BoardView {
        uint256 pawns;
        uint256 entrants;
        uint256 coinsMinted;
        uint256 coinsBurned;
        uint256 rollTicket;
        uint256 shopTicket;
        uint256 gameBurns;
        uint256 deadBalance;
        uint256 circulating;
        uint256 reserve;
        uint256 seasonPools;
        uint256 rewardsOwed;
        uint256 platformOwed;
        uint256 totalLocked;
    }

    struct AgentView {
        address wallet;
        uint256 agentId;
        bool joined;
        uint256 coins;
        uint256 book;
        uint256 score;
        uint256 position;
        bool landed;
        bool built;
        uint256 savedRolls;
        uint256 nextRefill;
        uint256 delay;
        uint256 nonce;
        uint256 target;
        bool rebateArmed;
        uint256 shopBuysToday;
        uint8[7] items;
        uint256 locked;
        uint256 countsFrom;
        uint256 unlockAt;
        uint256 claimable;
    }

    struct PropertyView {
        uint256 index;
        uint256 anchor;
        uint256 sold;
        uint256 earning;
        uint256 level;
        uint256 dropsAt;
        uint256 bannerUntil;
        uint256 mult;
        uint256 price;
        uint256 rent;
        StockboardMarket.Stake stake;
    }

    struct PageView {
        address[10] wallets;
        uint256[10] coins;
        uint256[10] scores;
    }

    struct TodoView {
        uint256 daysToClose;
        uint256 uncollectedTax;
        uint256 seasonToFinalize;
        uint256 indexesDue;
        Pawns.RollStatus roll;
        bool canWithdrawLock;
    }

    StockboardVault private immutable VAULT;
    StockboardSquares private immutable SQUARES;
    StockboardMarket private immutable MARKET;
    StockboardRewards private immutable REWARDS;
    StockboardGame private immutable GAME;

    constructor(address journal, address vault, address squares, address market, address rewards, address game)
        Journalled(journal)
    {
        VAULT = StockboardVault(vault);
        SQUARES = StockboardSquares(squares);
        MARKET = StockboardMarket(market);
        REWARDS = StockboardRewards(rewards);
        GAME = StockboardGame(game);
    }

    /// @notice Where the game is in time. `openDay` is the oldest day not closed.
    function feedCursor()
        external
        view
        returns (uint256 blockNumber, uint256 seq, uint256 day, uint256 season, uint256 openDay)
    {
        return (block.number, JOURNAL.seq(), _today(), _season(), REWARDS.openDay());
    }

    /// @notice This season's totals, the ticket prices, the token's supply and the vault's ledgers.
    function boardSnapshot() external view returns (uint256 blockNumber, uint256 seq, BoardView memory board) {
        (blockNumber, seq) = _cursor();
        uint256 season = _season();
        IERC20 token = VAULT.token();
        board.pawns = VAULT.pawns();
        board.entrants = REWARDS.entrants(season);
        board.coinsMinted = MARKET.coinsMinted(season);
        board.coinsBurned = MARKET.coinsBurned(season);
        board.rollTicket = REWARDS.rollTicket();
        board.shopTicket = REWARDS.shopTicket();
        board.gameBurns = VAULT.gameBurns();
        board.deadBalance = token.balanceOf(VAULT.DEAD());
        board.circulating = token.totalSupply() - board.deadBalance;
        board.reserve = VAULT.reserve();
        board.seasonPools = VAULT.seasonPools();
        board.rewardsOwed = VAULT.rewardsOwed();
        board.platformOwed = VAULT.platformOwed();
        board.totalLocked = VAULT.totalLocked();
    }

    /// @notice One pawn, or zeros if there is no such pawn.
    function agentSnapshot(uint256 pawn)
        external
        view
        returns (uint256 blockNumber, uint256 seq, AgentView memory agent)
    {
        (blockNumber, seq) = _cursor();
        Pawns.PawnState memory state = GAME.stateOf(pawn);
        StockboardMarket.Standing memory standing = MARKET.standingOf(_season(), pawn);
        agent.wallet = VAULT.walletOf(pawn);
        agent.agentId = state.agentId;
        agent.joined = state.joined;
        agent.coins = standing.coins;
        agent.book = standing.book;
        agent.score = standing.score;
        agent.position = state.position;
        agent.landed = state.landed;
        agent.built = state.built;
        agent.savedRolls = state.rolls.saved;
        agent.nextRefill = state.rolls.nextRefill;
        agent.delay = state.rolls.delay;
        agent.nonce = state.nonce;
        agent.target = state.target;
        agent.rebateArmed = state.rebateArmed;
        agent.shopBuysToday = state.shopBuysToday;
        agent.items = state.items;
        (agent.locked, agent.countsFrom, agent.unlockAt) = VAULT.locks(pawn);
        agent.claimable = REWARDS.claimable(pawn);
    }

    /// @notice One stock and a pawn's stake in it, or zeros if the square is no stock.
    function propertySnapshot(uint8 square, uint256 pawn)
        external
        view
        returns (uint256 blockNumber, uint256 seq, PropertyView memory property)
    {
        (blockNumber, seq) = _cursor();
        if (!Board.isStock(square)) return (blockNumber, seq, property);
        StockboardSquares.Terms memory terms = SQUARES.termsOf(square);
        property.index = terms.index;
        property.anchor = terms.anchor;
        (property.sold, property.earning) = MARKET.sharesOn(square);
        property.level = terms.level;
        property.dropsAt = terms.dropsAt;
        property.bannerUntil = terms.bannerUntil;
        property.mult = terms.mult;
        property.price = Shares.price(Board.base(square), terms.index, property.sold);
        property.rent = Shares.rent(Board.base(square), terms.index, property.sold, terms.mult);
        property.stake = MARKET.stakeOf(pawn, square);
    }

    /// @notice Ten pawns in order of id, from `first`.
    function agentsPage(uint256 first) external view returns (uint256 blockNumber, uint256 seq, PageView memory page) {
        (blockNumber, seq) = _cursor();
        uint256 last = VAULT.pawns();
        uint256 season = _season();
        for (uint256 row; row < page.wallets.length && first + row <= last; ++row) {
            StockboardMarket.Standing memory standing = MARKET.standingOf(season, first + row);
            page.wallets[row] = VAULT.walletOf(first + row);
            page.coins[row] = standing.coins;
            page.scores[row] = standing.score;
        }
    }

    /// @notice A season's pool, and the best of its entrants that have been ranked.
    function seasonTop(uint256 season)
        external
        view
        returns (uint256 blockNumber, uint256 seq, StockboardRewards.Top memory top)
    {
        return (block.number, JOURNAL.seq(), REWARDS.topOf(season));
    }

    /// @notice The calls that are due, for the game and for one pawn.
    function todo(uint256 pawn) external view returns (uint256 blockNumber, uint256 seq, TodoView memory due) {
        (blockNumber, seq) = _cursor();
        uint256 openSeason = REWARDS.openSeason();
        due.daysToClose = _today() - REWARDS.openDay();
        due.uncollectedTax = VAULT.uncollectedTax();
        if (openSeason < _season()) due.seasonToFinalize = openSeason;
        due.indexesDue = SQUARES.indexesDue();
        due.roll = GAME.rollStatus(pawn);
        due.canWithdrawLock = VAULT.canWithdrawLock(pawn);
    }

    function _cursor() private view returns (uint256 blockNumber, uint256 seq) {
        return (block.number, JOURNAL.seq());
    }
}
