// SPDX-License-Identifier: AGPL-3.0-or-later
pragma solidity 0.8.26;

import {Base, Satellite, IGame, Token, Denied, BadInput, BadState, Broken} from "./Base.sol";
import {IPoolManager, PoolKey, SwapParams} from "./V4.sol";

contract DeedVault is Satellite {
    using Token for address;

    struct Tile {
        // IMD's side of the key follows from address order, so it is not stored.
        address token;
        uint8 tier;
        uint24 fee;
        int24 tickSpacing;
        uint32 accSeason;
        address hooks;
        uint96 landings;
        uint256 weight;
        // Grows by under 2^159 a landing.
        uint256 acc;
        // `acc` before the first rent of `accSeason`, so starting a season needs no loop.
        uint256 accAtOpen;
    }

    struct Deed {
        address holder;
        uint8 tile;
        uint8 boost;
        uint48 redeemAt;
        uint32 season;
        // One swap's output, an int128. Weight would not fit, so it is derived.
        uint128 shares;
        uint128 cost;
        // A landing pays under 2^70, which leaves room for 2^58 of them.
        uint128 owed;
        uint128 scoring;
        uint256 checkpoint;
    }

    struct Sponsorship {
        address sponsor;
        uint256 remaining;
        uint256 perLanding;
    }

    uint256 private constant RAY = 1e27;
    uint160 private constant PRICE_FLOOR = 4295128740;
    uint160 private constant PRICE_CEILING = 1461446703485210103287273052203988822378723970341;

    IPoolManager private immutable _manager;

    // Shares a slot with `game`, which every hook loads anyway.
    uint32 private _season;
    uint64 private _lastDeed;
    uint128 private _lifetimeRent;
    uint128 private _lifetimeClaimed;

    mapping(uint256 => uint256) private _ends;
    mapping(uint256 => Tile) private _tiles;
    mapping(uint256 => Deed) private _deeds;
    mapping(uint256 => mapping(uint8 => Sponsorship)) public sponsors;
    mapping(uint8 => mapping(address => uint256)) public sponsorClaims;
    mapping(uint8 => uint256) public sponsorLiability;

    event Listed(uint8 indexed slot, address token, uint8 tier);
    event Minted(uint256 indexed id, address indexed holder, uint8 slot, uint256 shares);
    event Redeemed(uint256 indexed id, uint256 shares);
    event Sponsored(uint8 indexed slot, address indexed sponsor, uint256 amount, uint256 perLanding);

    error Quoted(uint256 output);
    error BadFill();

    constructor(address owner_, address currency_, address poolManager_) Base(owner_, currency_) {
        if (poolManager_ == address(0)) revert BadInput();
        _manager = IPoolManager(poolManager_);
    }

    // Holders and sponsors

    function redeem(uint256 id) external lock {
        Deed storage d = _deeds[id];
        if (d.holder != msg.sender) revert Denied();
        uint256 shares = d.shares;
        if (shares == 0 || block.timestamp < d.redeemAt) revert BadState();
        Tile storage t = _tiles[d.tile];
        (uint256 owed, uint256 scoring) = _earned(d, t);
        if ((owed | scoring) >> 128 != 0) revert Broken();
        d.season = _season;
        d.shares = 0;
        d.owed = uint128(owed);
        d.scoring = uint128(scoring);
        d.checkpoint = t.acc;
        unchecked {
            t.weight -= shares * d.boost;
        }
        t.token.push(msg.sender, shares);
        emit Redeemed(id, shares);
    }

    function sponsorTile(uint8 slot, uint256 amount, uint256 perLanding) external lock {
        uint256 season = _season;
        address token = _tiles[slot].token;
        if (block.timestamp >= _ends[season] || token == address(0)) revert BadState();
        if (amount == 0 || perLanding == 0) revert BadInput();
        Sponsorship storage s = sponsors[season][slot];
        uint256 left = s.remaining;
        if (left != 0 && (s.sponsor != msg.sender || s.perLanding != perLanding)) revert Denied();
        // The checked total bounds every part of it.
        sponsorLiability[slot] += amount;
        unchecked {
            sponsors[season][slot] = Sponsorship(msg.sender, left + amount, perLanding);
        }
        uint256 expected = token.held() + amount;
        token.pull(address(this), amount);
        if (token.held() < expected) revert Token.TransferFailed();
        emit Sponsored(slot, msg.sender, amount, perLanding);
    }

    function claimSponsor(uint8 slot) external lock {
        mapping(address => uint256) storage claims = sponsorClaims[slot];
        uint256 amount = claims[msg.sender];
        claims[msg.sender] = 0;
        _discharge(slot, amount);
    }

    function withdrawSponsor(uint256 season, uint8 slot) external lock {
        Sponsorship storage s = sponsors[season][slot];
        if (s.sponsor != msg.sender) revert Denied();
        if (block.timestamp < _ends[season]) revert BadState();
        uint256 amount = s.remaining;
        s.remaining = 0;
        _discharge(slot, amount);
    }

    /// The callback reverts with the output, which undoes the swap.
    function quote(uint8 slot, uint256 amount) external lock returns (uint256 output) {
        if (_tiles[slot].token == address(0) || amount == 0 || amount >> 255 != 0) revert BadInput();
        try _manager.unlock(abi.encode(slot, amount, true)) {
            revert Broken();
        } catch (bytes memory reason) {
            bytes4 tag = Quoted.selector;
            assembly ("memory-safe") {
                let data := add(reason, 0x20)
                if iszero(and(eq(mload(reason), 0x24), eq(shr(224, mload(data)), shr(224, tag)))) {
                    revert(data, mload(reason))
                }
                output := mload(add(data, 4))
            }
        }
    }

    function unlockCallback(bytes calldata data) external returns (bytes memory) {
        if (msg.sender != address(_manager) || !_entered()) revert Denied();
        (uint256 slot, uint256 amount, bool dry) = abi.decode(data, (uint256, uint256, bool));
        Tile storage t = _tiles[slot];
        uint256 output = _swap(t, amount);
        if (dry) revert Quoted(output);

        _manager.sync(currency);
        currency.push(msg.sender, amount);
        if (_manager.settle() != amount) revert BadFill();
        address token = t.token;
        uint256 expected = token.held() + output;
        _manager.take(token, address(this), output);
        if (token.held() < expected) revert BadFill();
        return abi.encode(output);
    }

    // Game hooks

    function open(uint32 season, uint256 end) external onlyGame {
        if (season <= _season) revert Broken();
        _season = season;
        _ends[season] = end;
    }

    function list(uint8 slot, PoolKey calldata key, uint8 tier) external onlyGame lock {
        address token = key.currency0;
        if (token >= key.currency1) revert BadInput();
        if (token == currency) token = key.currency1;
        else if (key.currency1 != currency) revert BadInput();
        if (
            token.code.length == 0 || key.tickSpacing < 1 || key.tickSpacing > 32_767
                || (key.fee > 1_000_000 && key.fee != 0x800000)
                || (key.hooks != address(0) && key.hooks.code.length == 0)
        ) revert BadInput();

        Tile storage t = _tiles[slot];
        if (t.weight | sponsorLiability[slot] != 0) revert BadState();
        // Redeemed deeds carry their own totals, so the accumulator can restart.
        _tiles[slot] = Tile(token, tier, key.fee, key.tickSpacing, 0, key.hooks, 0, 0, 0, 0);
        emit Listed(slot, token, tier);
    }

    /// Books a landing. The game sends `cut` afterwards.
    function land(uint8 slot, address lander, uint256 paid) external onlyGame lock returns (uint256 cut) {
        Tile storage t = _tiles[slot];
        if (t.token == address(0) || paid >> 70 != 0) revert Broken();
        uint32 season = _season;
        unchecked {
            ++t.landings;
            uint256 weight = t.weight;
            if (weight != 0) {
                cut = paid * 80 / 100;
                uint256 acc = t.acc;
                if (t.accSeason != season) {
                    t.accSeason = season;
                    t.accAtOpen = acc;
                }
                t.acc = acc + cut * RAY / weight;
                _lifetimeRent += uint128(cut);
            }

            Sponsorship storage s = sponsors[season][slot];
            uint256 left = s.remaining;
            if (left != 0) {
                uint256 award = s.perLanding;
                if (award > left) award = left;
                s.remaining = left - award;
                sponsorClaims[slot][lander] += award;
            }
        }
    }

    /// The game has already sent `amount`, which is below 2^127.
    function mint(address holder, uint8 slot, uint256 amount, uint256 minOut, uint256 lockDays)
        external
        onlyGame
        lock
        returns (uint256 id)
    {
        uint256 shares;
        try _manager.unlock(abi.encode(slot, amount, false)) returns (bytes memory result) {
            shares = abi.decode(result, (uint256));
        } catch (bytes memory reason) {
            assembly ("memory-safe") {
                revert(add(reason, 0x20), mload(reason))
            }
        }
        if (shares < minOut) revert BadFill();
        if ((shares | amount) >> 127 != 0) revert Broken();

        Tile storage t = _tiles[slot];
        unchecked {
            uint8 boost = lockDays == 0 ? 2 : lockDays == 30 ? 3 : 4;
            if (lockDays == 0) lockDays = 1;
            t.weight += shares * boost;
            id = ++_lastDeed;
            Deed memory d;
            d.holder = holder;
            d.tile = slot;
            d.boost = boost;
            d.redeemAt = uint48(block.timestamp + lockDays * 1 days);
            d.shares = uint128(shares);
            d.cost = uint128(amount);
            d.checkpoint = t.acc;
            _deeds[id] = d;
        }
        emit Minted(id, holder, slot, shares);
    }

    function collect(uint256 id, address holder) external onlyGame lock returns (uint256 owed, uint256 scoring) {
        Deed storage d = _deeds[id];
        if (d.holder != holder) revert Denied();
        Tile storage t = _tiles[d.tile];
        (owed, scoring) = _earned(d, t);
        if (scoring > owed || owed >> 128 != 0) revert Broken();
        d.owed = 0;
        d.scoring = 0;
        d.checkpoint = t.acc;
        unchecked {
            _lifetimeClaimed += uint128(owed);
        }
        currency.push(holder, owed);
    }

    // Views

    function tileInfo(uint8 slot) external view returns (address token, uint8 tier, uint256 weight) {
        Tile storage t = _tiles[slot];
        return (t.token, t.tier, t.weight);
    }

    function deeds(uint256 id)
        external
        view
        returns (address, uint8, uint256, uint256, uint256, uint256, uint256, uint256, uint256)
    {
        Deed memory d = _deeds[id];
        return (
            d.holder,
            d.tile,
            d.shares,
            uint256(d.shares) * d.boost,
            d.redeemAt,
            d.checkpoint,
            d.owed,
            d.scoring,
            d.season
        );
    }

    function pendingRent(uint256 id) external view returns (uint256 owed) {
        Deed storage d = _deeds[id];
        (owed,) = _earned(d, _tiles[d.tile]);
    }

    function nextDeed() external view returns (uint256) {
        unchecked {
            return uint256(_lastDeed) + 1;
        }
    }

    // Internals

    function _earned(Deed storage d, Tile storage t) private view returns (uint256 owed, uint256 scoring) {
        uint32 season = _season;
        owed = d.owed;
        if (d.season == season) scoring = d.scoring;
        // A deed's weight is part of each divisor, so a product is at most rent x RAY.
        unchecked {
            uint256 weight = uint256(d.shares) * d.boost;
            if (weight != 0) {
                uint256 acc = t.acc;
                uint256 from = d.checkpoint;
                owed += weight * (acc - from) / RAY;
                if (t.accSeason == season) {
                    uint256 atOpen = t.accAtOpen;
                    scoring += weight * (acc - (atOpen > from ? atOpen : from)) / RAY;
                }
            }
        }
    }

    function _swap(Tile storage t, uint256 amount) private returns (uint256) {
        address token = t.token;
        bool zeroForOne = currency < token;
        int256 exactIn = -int256(amount);
        int256 delta = _manager.swap(
            PoolKey(zeroForOne ? currency : token, zeroForOne ? token : currency, t.fee, t.tickSpacing, t.hooks),
            SwapParams(zeroForOne, exactIn, zeroForOne ? PRICE_FLOOR : PRICE_CEILING),
            ""
        );
        int256 spent;
        int256 got;
        assembly ("memory-safe") {
            spent := sar(128, delta)
            got := signextend(15, delta)
        }
        if (!zeroForOne) (spent, got) = (got, spent);
        if (spent != exactIn || got <= 0) revert BadFill();
        return uint256(got);
    }

    function _discharge(uint8 slot, uint256 amount) private {
        if (amount == 0) revert BadState();
        unchecked {
            sponsorLiability[slot] -= amount;
        }
        _tiles[slot].token.push(msg.sender, amount);
    }

    function _namedBy(IGame g) internal view override returns (address) {
        return g.vault();
    }
}
