// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

interface Vm {
    function prank(address sender) external;
    function warp(uint256 timestamp) external;
    function roll(uint256 number) external;
    function etch(address where, bytes calldata code) external;
    function getCode(string calldata artifact) external view returns (bytes memory);
    function writeLine(string calldata path, string calldata line) external;
    function toString(uint256 value) external pure returns (string memory);
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

struct PoolKey {
    address currency0;
    address currency1;
    uint24 fee;
    int24 tickSpacing;
    address hooks;
}

struct Player {
    uint256 season;
    uint256 balance;
    uint256 nextRoll;
    uint256 nonce;
    uint256 parkingDay;
    uint8 position;
    bool jailed;
    bool bankrupt;
    bool canBuy;
}

struct Deed {
    address holder;
    uint8 tile;
    uint256 shares;
    uint256 weight;
    uint256 redeemAt;
}

interface IToken {
    function balanceOf(address holder) external view returns (uint256);
    function mint(address to, uint256 amount) external;
    function endow(address holder, uint256 amount, address spender) external;
}

interface IDesk {
    function open(PoolKey calldata key, uint160 sqrtPriceX96, uint128 liquidity) external;
}

interface IHook {
    function arm(address target, bool afterTheSwap, bytes calldata data) external;
    function disarm() external;
}

interface IGame {
    function deposit(uint256 amount) external;
    function withdraw(uint256 amount) external;
    function fundPot(uint256 amount) external;
    function joinSeason() external;
    function finalizeSeason() external;
    function claimPrize(uint256 season) external;
    function commitRoll(bytes32 commitment) external;
    function revealRoll(bytes32 secret) external;
    function expireRoll(address who) external;
    function payBail() external;
    function skipJailRoll() external;
    function claimRent(uint256 id) external;
    function startSeason(uint256 buyIn, uint256 duration, uint256 rollBond, uint256 maxBuy) external;
    function setParams(uint256 salaryBps, uint256 cooldown, uint256[8] calldata rents) external;
    function setPaused(bool rolls, bool buys) external;
    function listTile(uint8 slot, PoolKey calldata key, uint8 tier) external;

    function player(address who) external view returns (Player memory);
    function totalPlayBalance() external view returns (uint256);
    function scores(uint256 season, address who) external view returns (uint256);
    function prizes(uint256 season, address who) external view returns (uint256);
    function leaders(uint256 season) external view returns (address[10] memory);
}

interface IVault {
    function bindGame(address game) external;
    function redeem(uint256 id) external;
    function quote(uint8 slot, uint256 amount) external returns (uint256);
    function sponsorTile(uint8 slot, uint256 amount, uint256 perLanding) external;
    function claimSponsor(uint8 slot) external;
    function withdrawSponsor(uint256 season, uint8 slot) external;

    function tileInfo(uint8 slot) external view returns (address token, uint8 tier, uint256 weight);
    function deeds(uint256 id) external view returns (Deed memory);
    function pendingRent(uint256 id) external view returns (uint256);
    function sponsorLiability(uint8 slot) external view returns (uint256);
}

interface IPot {
    function bindGame(address game) external;
    function available() external view returns (uint256);
    function reserved() external view returns (uint256);
}
