// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";

import {Journalled} from "./base/Journalled.sol";
import {Calendar} from "./libraries/Calendar.sol";

/// @title StockboardVault
/// @notice Holds every token that the game has, and the ledgers that say whose they are.
/// @dev Tokens leave three ways: a lock to its own wallet, a reward to a pawn's wallet out of
/// `rewardsOwed`, and `platformOwed` to the platform. Collecting shares their guard, because in
/// the middle of a payment the balance can exceed the ledgers by an amount that is no tax.
contract StockboardVault is Journalled, ReentrancyGuard {
    using SafeERC20 for IERC20;

    struct Lock {
        uint256 locked;
        uint256 countsFrom; // Zero below the threshold, and from an unlock request on.
        uint256 unlockAt; // Zero without a request.
    }

    /// @notice Where burned tickets go.
    address public constant DEAD = 0x000000000000000000000000000000000000dEaD;
    uint256 private constant COUNT_WAIT = 3 days;
    uint256 private constant UNLOCK_WAIT = 7 days;

    /// @notice The token that is burned and locked.
    IERC20 public immutable token;
    /// @notice The token in which tax arrives and rewards are paid.
    IERC20 public immutable quote;
    /// @notice The receiver of the platform's part of the tax.
    address public immutable platform;
    /// @notice The least that a pawn must lock to share in the release.
    uint256 public immutable lockThreshold;

    address private immutable REWARDS;
    address private immutable GAME;

    /// @notice The pot that has not been released yet.
    uint256 public reserve;
    /// @notice The prize pool of a season, until it is finalized.
    mapping(uint256 season => uint256) public pools;
    /// @notice All pools together.
    uint256 public seasonPools;
    /// @notice Released or awarded to pawns, and not yet claimed.
    uint256 public rewardsOwed;
    /// @notice Collected for the platform, and not yet paid.
    uint256 public platformOwed;
    /// @notice All locks together.
    uint256 public totalLocked;
    /// @notice All game tokens ever burned as tickets.
    uint256 public gameBurns;
    /// @notice Each pawn's lock.
    mapping(uint256 pawn => Lock) public locks;

    /// @notice The number of pawns, which is also the last id.
    uint256 public pawns;
    /// @notice The wallet that registered a pawn. It never changes.
    mapping(uint256 pawn => address) public walletOf;
    /// @notice A wallet's pawn, or 0.
    mapping(address wallet => uint256) public pawnOf;

    event TicketsBurned(uint256 indexed seq, uint256 pawn, uint256 amount);
    event LockChanged(uint256 indexed seq, uint256 pawn, uint256 locked, uint256 countsFrom, uint256 unlockAt);
    event DayClosed(
        uint256 indexed seq, uint256 day, uint256 toLandlords, uint256 perRoll, uint256 toActive, uint256 toSeason
    );
    event TaxCollected(uint256 indexed seq, uint256 toPlatform, uint256 toReserve);
    event PlatformPaid(uint256 indexed seq, uint256 amount);
    event Claimed(uint256 indexed seq, uint256 pawn, uint256 amount);
    event SeasonFinalized(uint256 indexed seq, uint256 season, uint256 carried);

    error BadConfiguration();
    error WalletTaken();
    error ZeroAmount();
    error NothingLocked();
    error AlreadyRequested();
    error NotUnlocked();
    error NothingOwed();

    constructor(
        address journal,
        address rewards,
        address game,
        address token_,
        address quote_,
        address platform_,
        uint256 lockThreshold_
    ) Journalled(journal) {
        // With a single token, locks would be collected as tax.
        if (token_ == quote_ || platform_ == address(0)) revert BadConfiguration();
        REWARDS = rewards;
        GAME = game;
        token = IERC20(token_);
        quote = IERC20(quote_);
        platform = platform_;
        lockThreshold = lockThreshold_;
    }

    /// @notice Returns the caller's whole lock, once the wait after their request is over.
    function withdrawLock() external nonReentrant {
        uint256 pawn = pawnOf[msg.sender];
        if (!canWithdrawLock(pawn)) revert NotUnlocked();
        Lock storage held = locks[pawn];
        uint256 amount = held.locked;
        held.locked = 0;
        held.unlockAt = 0;
        totalLocked -= amount;
        _announceLock(pawn);
        token.safeTransfer(msg.sender, amount);
    }

    /// @notice Pays the platform what it is owed. Anyone may call.
    function payPlatform() external nonReentrant {
        uint256 amount = platformOwed;
        if (amount == 0) revert NothingOwed();
        platformOwed = 0;
        emit PlatformPaid(_nextSeq(), amount);
        quote.safeTransfer(platform, amount);
    }

    /// @notice Gives the next pawn to a wallet that has none.
    function enrol(address wallet) external only(GAME) returns (uint256 pawn) {
        if (pawnOf[wallet] != 0) revert WalletTaken();
        pawn = ++pawns;
        pawnOf[wallet] = pawn;
        walletOf[pawn] = wallet;
    }

    /// @notice Burns game tokens straight from a pawn's wallet.
    function burn(uint256 pawn, uint256 amount) external only(GAME) nonReentrant {
        gameBurns += amount;
        emit TicketsBurned(_nextSeq(), pawn, amount);
        token.safeTransferFrom(walletOf[pawn], DEAD, amount);
    }

    /// @notice Adds to a pawn's lock from its wallet, and cancels any unlock request.
    function addToLock(uint256 pawn, uint256 amount) external only(GAME) nonReentrant {
        if (amount == 0) revert ZeroAmount();
        Lock storage held = locks[pawn];
        held.locked += amount;
        held.unlockAt = 0;
        if (held.locked >= lockThreshold && held.countsFrom == 0) held.countsFrom = block.timestamp + COUNT_WAIT;
        totalLocked += amount;
        _announceLock(pawn);
        token.safeTransferFrom(walletOf[pawn], address(this), amount);
    }

    /// @notice Stops a pawn's lock from counting, and starts the wait for its return.
    function startUnlock(uint256 pawn) external only(GAME) nonReentrant {
        Lock storage held = locks[pawn];
        if (held.locked == 0) revert NothingLocked();
        if (held.unlockAt != 0) revert AlreadyRequested();
        held.countsFrom = 0;
        held.unlockAt = block.timestamp + UNLOCK_WAIT;
        _announceLock(pawn);
    }

    /// @notice Makes a day's release. A part that nobody earned stays in the reserve.
    /// @param hasLandlords Whether an eligible pawn was paid rent by another that day.
    /// @param rolls The rolls that eligible pawns had resolved that day.
    function releaseDay(uint256 day, bool hasLandlords, uint256 rolls)
        external
        only(REWARDS)
        returns (uint256 toLandlords, uint256 perRoll)
    {
        uint256 release = reserve * 20 / 100;
        if (hasLandlords) toLandlords = release * 55 / 100;
        if (rolls > 0) perRoll = release * 28 / 100 / rolls;
        uint256 toActive = perRoll * rolls;
        uint256 toSeason = release * 17 / 100;

        reserve -= toLandlords + toActive + toSeason;
        rewardsOwed += toLandlords + toActive;
        pools[Calendar.seasonOf(day)] += toSeason;
        seasonPools += toSeason;
        emit DayClosed(_nextSeq(), day, toLandlords, perRoll, toActive, toSeason);
    }

    /// @notice Books the quote stock that has arrived since the last collection.
    function collectTax() external only(REWARDS) nonReentrant {
        uint256 tax = uncollectedTax();
        if (tax == 0) return;
        uint256 toPlatform = tax * 10 / 100;
        platformOwed += toPlatform;
        reserve += tax - toPlatform;
        emit TaxCollected(_nextSeq(), toPlatform, tax - toPlatform);
    }

    /// @notice Empties a season's pool: `awarded` becomes claimable, and the next pool gets the rest.
    function closePool(uint256 season, uint256 awarded) external only(REWARDS) {
        uint256 carried = pools[season] - awarded;
        pools[season] = 0;
        pools[season + 1] += carried;
        seasonPools -= awarded;
        rewardsOwed += awarded;
        emit SeasonFinalized(_nextSeq(), season, carried);
    }

    /// @notice Pays a reward to a pawn's wallet.
    function payReward(uint256 pawn, uint256 amount) external only(REWARDS) nonReentrant {
        if (amount == 0) revert NothingOwed();
        rewardsOwed -= amount;
        emit Claimed(_nextSeq(), pawn, amount);
        quote.safeTransfer(walletOf[pawn], amount);
    }

    /// @notice The quote stock held beyond all ledgers.
    function uncollectedTax() public view returns (uint256) {
        uint256 balance = quote.balanceOf(address(this));
        uint256 booked = reserve + seasonPools + rewardsOwed + platformOwed;
        return balance > booked ? balance - booked : 0;
    }

    /// @notice Whether a pawn has an unlock request whose wait is over.
    function canWithdrawLock(uint256 pawn) public view returns (bool) {
        uint256 unlockAt = locks[pawn].unlockAt;
        return unlockAt != 0 && block.timestamp >= unlockAt;
    }

    function _announceLock(uint256 pawn) private {
        Lock storage held = locks[pawn];
        emit LockChanged(_nextSeq(), pawn, held.locked, held.countsFrom, held.unlockAt);
    }
}
