// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IDesk, IGame, IPot, IToken, IVault, PoolKey, vm} from "./Interfaces.sol";

/// @notice Deploys the game, its tokens and their Uniswap v4 pools from the files in artifacts/.
abstract contract World {
    address internal constant OWNER = address(0x0A11CE);
    // More players than prizes.
    uint256 internal constant ACTORS = 12;
    uint256 internal constant FUNDS = 1e36;

    // A pool key sorts its currencies, so the tile tokens lie on both sides of IMD.
    IToken internal constant IMD = IToken(address(0x80 << 152));
    IToken internal constant HIVE = IToken(address(0xA0 << 152));
    IToken internal constant WAX = IToken(address(0x20 << 152));
    IToken internal constant COMB = IToken(address(0x40 << 152));

    address internal constant REENTRANT_HOOK = address(0xE1 << 152 | 0xC0);
    address internal constant RATIONING_HOOK = address(0xE2 << 152 | 0xC0);
    uint256 internal constant RATION = 20e18;
    uint8 internal constant REENTRANT_POOL = 3;
    uint8 internal constant RATIONED_POOL = 4;
    uint8 internal constant POOLS = 5;

    IGame internal immutable game;
    IVault internal immutable vault;
    IPot internal immutable pot;

    constructor() {
        vm.warp(1_800_000_000);
        vm.roll(1_000);
        _place(address(IMD), "TestToken", abi.encode(18, 0));
        _place(address(HIVE), "TestToken", abi.encode(18, 0));
        _place(address(WAX), "TestToken", abi.encode(6, 1));
        _place(address(COMB), "TestToken", abi.encode(18, 2));
        address manager = _openPools();

        vault = IVault(_deploy("DeedVault", abi.encode(OWNER, IMD, manager)));
        pot = IPot(_deploy("SeasonPot", abi.encode(OWNER, IMD)));
        game = IGame(_deploy("SwarmopolyGame", abi.encode(OWNER, IMD, vault, pot)));
        vm.prank(OWNER);
        vault.bindGame(address(game));
        vm.prank(OWNER);
        pot.bindGame(address(game));

        IMD.endow(REENTRANT_HOOK, FUNDS, address(game));
        for (uint256 i; i < ACTORS; ++i) {
            IMD.endow(_actor(i), FUNDS, address(game));
            HIVE.endow(_actor(i), FUNDS, address(vault));
            WAX.endow(_actor(i), FUNDS, address(vault));
            COMB.endow(_actor(i), FUNDS, address(vault));
        }
    }

    function _actor(uint256 seed) internal pure returns (address) {
        return address(uint160(0x10000 + seed % ACTORS));
    }

    function _token(uint8 pool) internal pure returns (IToken) {
        return pool == 1 ? WAX : pool == 2 || pool == RATIONED_POOL ? COMB : HIVE;
    }

    function _key(uint8 pool) internal pure returns (PoolKey memory) {
        if (pool == 1) return PoolKey(address(WAX), address(IMD), 500, 10, address(0));
        if (pool == 2) return PoolKey(address(COMB), address(IMD), 10_000, 200, address(0));
        if (pool == RATIONED_POOL) return PoolKey(address(COMB), address(IMD), 3_000, 2_000, RATIONING_HOOK);
        return PoolKey(address(IMD), address(HIVE), 3_000, 60, pool == REENTRANT_POOL ? REENTRANT_HOOK : address(0));
    }

    function _openPools() private returns (address manager) {
        manager = _deploy("PoolManager", abi.encode(address(this)));
        _place(REENTRANT_HOOK, "ReentrantHook", abi.encode(manager));
        _place(RATIONING_HOOK, "RationingHook", abi.encode(manager, RATION));
        IDesk desk = IDesk(_deploy("LiquidityDesk", abi.encode(manager)));
        for (uint8 pool; pool < POOLS; ++pool) {
            // One WAX, of 6 decimals, is worth one IMD.
            if (pool == 1) desk.open(_key(pool), 2 ** 96 * 1e6, 1e24);
            else desk.open(_key(pool), 2 ** 96, pool == RATIONED_POOL ? 0 : 1e30);
        }
    }

    function _place(address where, string memory name, bytes memory arguments) private {
        vm.etch(where, _deploy(name, arguments).code);
    }

    function _deploy(string memory name, bytes memory arguments) private returns (address made) {
        bytes memory code = bytes.concat(vm.getCode(string.concat("artifacts/", name, ".json")), arguments);
        assembly ("memory-safe") {
            made := create(0, add(code, 32), mload(code))
        }
        require(made != address(0), name);
    }
}
