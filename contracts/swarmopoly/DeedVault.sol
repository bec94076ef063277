// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";

import {Custodian} from "./base/Custodian.sol";
import {Owned} from "./base/Owned.sol";
import {PoolBuyer} from "./base/PoolBuyer.sol";
import {IGameViews} from "./interfaces/IGameViews.sol";
import {Locks} from "./libraries/Locks.sol";
import {PoolKeys} from "./libraries/PoolKeys.sol";

/// @title DeedVault
/// @notice Keeps the tokens behind deeds, the rent that deeds have earned, and sponsorships.
/// @dev Token balances are never read, so tiles can share a token and stray transfers count for
/// nothing. One guard covers every way in, because a pool's hook runs in the middle of a purchase:
/// it must not be able to relist or sponsor a tile whose deed is not yet on the books.
contract DeedVault is Custodian, PoolBuyer, ReentrancyGuard {
    using SafeERC20 for IERC20;

    struct Tile {
        IERC20 token;
        uint8 tier; // Zero while the lot is vacant.
        uint256 weight; // Summed over live deeds.
        uint256 rentIndex; // All rent ever earned per unit of weight, times INDEX_SCALE.
        uint256 rentSeason; // The last season in which the index grew.
        uint256 openingIndex; // The index when that season began.
        PoolKey key;
    }

    struct Deed {
        address holder;
        uint8 tile;
        uint256 shares; // Tokens held for it; zero once redeemed.
        uint256 weight;
        uint256 redeemAt;
        uint256 rentIndex; // The tile's index when the deed last settled.
        uint256 rentOwed; // Settled and not yet claimed.
        uint256 scoringSeason;
        uint256 scoringRent; // The part of rentOwed earned during scoringSeason.
    }

    struct Sponsorship {
        address sponsor;
        uint256 remaining;
        uint256 perLanding;
    }

    uint256 private constant INDEX_SCALE = 1e27;

    /// @notice The id that the next deed will get.
    uint256 public nextDeed = 1;
    /// @notice Every deed ever sold, by id. Its holder never changes.
    mapping(uint256 id => Deed) public deeds;
    /// @notice The latest sponsorship of a tile in a season.
    mapping(uint256 season => mapping(uint8 slot => Sponsorship)) public sponsors;
    /// @notice Tile tokens that a lander has been awarded and not yet collected.
    mapping(uint8 slot => mapping(address lander => uint256)) public sponsorClaims;
    /// @notice Tile tokens owed to the sponsors and landers of all seasons.
    mapping(uint8 slot => uint256) public sponsorLiability;

    mapping(uint8 slot => Tile) private _tiles;

    event TileListed(uint8 indexed slot, address indexed token, uint8 tier, PoolKey key);
    event DeedIssued(uint256 indexed id, address indexed holder, uint8 indexed slot, uint256 shares, uint8 lockDays);
    event DeedRedeemed(uint256 indexed id, address indexed holder, uint256 shares);
    event RentAccrued(uint8 indexed slot, uint256 amount);
    event RentClaimed(uint256 indexed id, address indexed holder, uint256 amount);
    event Sponsored(
        uint256 indexed season, uint8 indexed slot, address indexed sponsor, uint256 amount, uint256 perLanding
    );
    event LanderAwarded(uint8 indexed slot, address indexed lander, uint256 amount);
    event AwardClaimed(uint8 indexed slot, address indexed lander, uint256 amount);
    event SponsorshipWithdrawn(uint256 indexed season, uint8 indexed slot, address indexed sponsor, uint256 amount);

    error ZeroAmount();
    error NotListed();
    error TileInUse();
    error OutputTooLow();
    error NotHolder();
    error AlreadyRedeemed();
    error StillLocked();
    error SeasonNotActive();
    error SeasonNotOver();
    error SponsorshipTaken();
    error NotSponsor();
    error NothingToClaim();

    constructor(address owner_, IERC20 currency_, IPoolManager poolManager)
        Owned(owner_, currency_)
        PoolBuyer(poolManager)
    {}

    /* HOLDERS */

    /// @notice Hands back the tokens behind an unlocked deed. It stops earning, and keeps what it earned.
    function redeem(uint256 id) external nonReentrant {
        Deed storage deed = deeds[id];
        uint256 shares = deed.shares;
        if (deed.holder != msg.sender) revert NotHolder();
        if (shares == 0) revert AlreadyRedeemed();
        if (block.timestamp < deed.redeemAt) revert StillLocked();

        Tile storage tile = _tiles[deed.tile];
        _settle(deed, game.currentSeason());
        tile.weight -= deed.weight;
        deed.weight = 0;
        deed.shares = 0;

        emit DeedRedeemed(id, msg.sender, shares);

        // Still the token that was bought, since a live deed prevents relisting.
        tile.token.safeTransfer(msg.sender, shares);
    }

    /// @notice The tile tokens that `amount` of IMD would buy now. Not a view, yet it changes nothing.
    function quote(uint8 slot, uint256 amount) external nonReentrant returns (uint256) {
        if (_tiles[slot].tier == 0) revert NotListed();
        if (amount == 0) revert ZeroAmount();

        return _quote(_tiles[slot].key, amount);
    }

    /* SPONSORS AND LANDERS */

    /// @notice Puts up `amount` of a tile's token, to be given away `perLanding` at a time this season.
    /// @dev While any of it is left, only the same sponsor can add more, and only at the same rate.
    function sponsorTile(uint8 slot, uint256 amount, uint256 perLanding) external nonReentrant {
        // Comes first because a listing implies a bound game.
        if (_tiles[slot].tier == 0) revert NotListed();
        uint256 season = game.currentSeason();
        Sponsorship storage offer = sponsors[season][slot];
        if (block.timestamp >= _endOf(season)) revert SeasonNotActive();
        if (amount == 0 || perLanding == 0) revert ZeroAmount();
        if (offer.remaining > 0 && (offer.sponsor != msg.sender || offer.perLanding != perLanding)) {
            revert SponsorshipTaken();
        }

        offer.sponsor = msg.sender;
        offer.perLanding = perLanding;
        offer.remaining += amount;
        sponsorLiability[slot] += amount;

        emit Sponsored(season, slot, msg.sender, amount, perLanding);

        _tiles[slot].token.safeTransferFrom(msg.sender, address(this), amount);
    }

    /// @notice Collects everything the caller has been awarded for landing on `slot`.
    function claimSponsor(uint8 slot) external nonReentrant {
        uint256 award = sponsorClaims[slot][msg.sender];
        if (award == 0) revert NothingToClaim();

        sponsorClaims[slot][msg.sender] = 0;
        sponsorLiability[slot] -= award;

        emit AwardClaimed(slot, msg.sender, award);

        _tiles[slot].token.safeTransfer(msg.sender, award);
    }

    /// @notice Gives a sponsor back what no lander won, once that season is over.
    function withdrawSponsor(uint256 season, uint8 slot) external nonReentrant {
        Sponsorship storage offer = sponsors[season][slot];
        uint256 unspent = offer.remaining;
        if (offer.sponsor != msg.sender) revert NotSponsor();
        if (block.timestamp < _endOf(season)) revert SeasonNotOver();
        if (unspent == 0) revert NothingToClaim();

        offer.remaining = 0;
        sponsorLiability[slot] -= unspent;

        emit SponsorshipWithdrawn(season, slot, msg.sender, unspent);

        _tiles[slot].token.safeTransfer(msg.sender, unspent);
    }

    /* THE GAME */

    /// @notice Sets the pool and tier of a tile on which no tokens are owed.
    /// @dev Unclaimed rent is no obstacle: it is in IMD, and redemption has settled it on each deed.
    function list(uint8 slot, PoolKey calldata key, uint8 tier) external onlyGame nonReentrant {
        Tile storage tile = _tiles[slot];
        address token = PoolKeys.pairedToken(key, address(currency));
        if (tile.weight > 0 || sponsorLiability[slot] > 0) revert TileInUse();

        tile.token = IERC20(token);
        tile.tier = tier;
        tile.key = key;

        emit TileListed(slot, token, tier, key);
    }

    /// @notice Swaps `amount` of IMD, just sent here by the game, into a deed for `holder`.
    /// @dev The tile is listed, or the holder would have gained no right to buy by landing on it.
    function issueDeed(address holder, uint8 slot, uint256 amount, uint256 minOut, uint8 lockDays)
        external
        onlyGame
        nonReentrant
        returns (uint256 id)
    {
        (uint256 duration, uint256 multiplier) = Locks.terms(lockDays);
        uint256 shares = _buy(_tiles[slot].key, amount);
        if (shares < minOut) revert OutputTooLow();

        id = nextDeed++;
        Deed storage deed = deeds[id];
        deed.holder = holder;
        deed.tile = slot;
        deed.shares = shares;
        deed.weight = shares * multiplier;
        deed.redeemAt = block.timestamp + duration;
        deed.rentIndex = _tiles[slot].rentIndex;
        _tiles[slot].weight += deed.weight;

        emit DeedIssued(id, holder, slot, shares, lockDays);
    }

    /// @notice Books a landing: the holders' `rent`, which the game sends here in the same call, and
    /// the lander's award.
    function recordLanding(uint256 season, uint8 slot, address lander, uint256 rent) external onlyGame nonReentrant {
        if (rent > 0) _accrueRent(season, slot, rent);

        Sponsorship storage offer = sponsors[season][slot];
        uint256 award = Math.min(offer.remaining, offer.perLanding);
        if (award == 0) return;

        offer.remaining -= award;
        sponsorClaims[slot][lander] += award;

        emit LanderAwarded(slot, lander, award);
    }

    /// @notice Pays a deed's rent into the wallet of `holder`.
    /// @return scoringRent The part of the payment that was earned during `season`.
    function payRent(uint256 season, uint256 id, address holder)
        external
        onlyGame
        nonReentrant
        returns (uint256 scoringRent)
    {
        Deed storage deed = deeds[id];
        if (deed.holder != holder) revert NotHolder();

        _settle(deed, season);
        uint256 owed = deed.rentOwed;
        scoringRent = deed.scoringRent;
        deed.rentOwed = 0;
        deed.scoringRent = 0;

        emit RentClaimed(id, holder, owed);

        if (owed > 0) currency.safeTransfer(holder, owed);
    }

    /* VIEWS */

    /// @notice A tile's token, tier and total deed weight. All zero for a vacant lot.
    function tileInfo(uint8 slot) external view returns (address token, uint8 tier, uint256 weight) {
        Tile storage tile = _tiles[slot];
        return (address(tile.token), tile.tier, tile.weight);
    }

    /// @notice The IMD that a claim on deed `id` would pay now.
    function pendingRent(uint256 id) external view returns (uint256) {
        Deed storage deed = deeds[id];
        return deed.rentOwed + _earned(deed.weight, deed.rentIndex, _tiles[deed.tile].rentIndex);
    }

    /* INTERNAL */

    /// @dev The weight is not zero, as the game sends no rent for a tile without deeds.
    function _accrueRent(uint256 season, uint8 slot, uint256 rent) private {
        Tile storage tile = _tiles[slot];
        // Noted at a season's first rent, so that starting a season need not visit every tile.
        if (tile.rentSeason != season) {
            tile.rentSeason = season;
            tile.openingIndex = tile.rentIndex;
        }
        tile.rentIndex += rent * INDEX_SCALE / tile.weight;

        emit RentAccrued(slot, rent);
    }

    /// @dev Brings a deed up to its tile's index. `season` must be the current one.
    function _settle(Deed storage deed, uint256 season) private {
        Tile storage tile = _tiles[deed.tile];
        uint256 index = tile.rentIndex;
        uint256 openingIndex = tile.rentSeason == season ? tile.openingIndex : index;

        if (deed.scoringSeason != season) {
            deed.scoringSeason = season;
            deed.scoringRent = 0;
        }
        deed.scoringRent += _earned(deed.weight, Math.max(deed.rentIndex, openingIndex), index);
        deed.rentOwed += _earned(deed.weight, deed.rentIndex, index);
        deed.rentIndex = index;
    }

    /// @dev The product is at most the rent paid times INDEX_SCALE, however heavy the deed, because
    /// its weight was part of every divisor between the two indexes.
    function _earned(uint256 weight, uint256 fromIndex, uint256 toIndex) private pure returns (uint256) {
        return weight * (toIndex - fromIndex) / INDEX_SCALE;
    }

    /// @dev Zero for a season that does not exist.
    function _endOf(uint256 season) private view returns (uint256 end) {
        (, end,,,) = game.seasons(season);
    }

    function _isNamedBy(IGameViews game_) internal view override returns (bool) {
        return game_.vault() == address(this);
    }
}
