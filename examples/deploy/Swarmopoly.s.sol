// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {IPoolManager} from "@uniswap/v4-core/src/interfaces/IPoolManager.sol";

import {DeedVault} from "../src/DeedVault.sol";
import {IGameViews} from "../src/interfaces/IGameViews.sol";
import {SeasonPot} from "../src/SeasonPot.sol";
import {SwarmopolyGame} from "../src/SwarmopolyGame.sol";

interface Vm {
    function envAddress(string calldata name) external view returns (address);
    function startBroadcast() external;
}

/// @notice Deploys Swarmopoly, with its sender as the owner.
contract DeploySwarmopoly {
    Vm private constant VM = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function run() external returns (SwarmopolyGame game) {
        IERC20 imd = IERC20(VM.envAddress("IMD"));
        IPoolManager pools = IPoolManager(VM.envAddress("POOL_MANAGER"));

        VM.startBroadcast();
        DeedVault vault = new DeedVault(msg.sender, imd, pools);
        SeasonPot pot = new SeasonPot(msg.sender, imd);
        game = new SwarmopolyGame(msg.sender, imd, vault, pot);
        vault.bindGame(IGameViews(address(game)));
        pot.bindGame(IGameViews(address(game)));
    }
}
