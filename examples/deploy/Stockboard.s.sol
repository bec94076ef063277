// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {StockboardGame} from "../src/StockboardGame.sol";
import {StockboardJournal} from "../src/StockboardJournal.sol";
import {StockboardMarket} from "../src/StockboardMarket.sol";
import {StockboardReader} from "../src/StockboardReader.sol";
import {StockboardRewards} from "../src/StockboardRewards.sol";
import {StockboardSquares} from "../src/StockboardSquares.sol";
import {StockboardVault} from "../src/StockboardVault.sol";

interface Vm {
    function computeCreateAddress(address deployer, uint256 nonce) external pure returns (address);
    function envAddress(string calldata name) external view returns (address);
    function getNonce(address account) external view returns (uint64);
    function startBroadcast() external;
}

/// @notice Deploys Stockboard. Its contracts name each other, so their addresses are worked out first.
contract DeployStockboard {
    Vm private constant VM = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    address private journal;
    address private vault;
    address private squares;
    address private market;
    address private rewards;
    address private game;

    function run() external {
        uint256 nonce = VM.getNonce(msg.sender);
        (journal, vault, squares) = (_at(nonce), _at(nonce + 1), _at(nonce + 2));
        (market, rewards, game) = (_at(nonce + 3), _at(nonce + 4), _at(nonce + 5));
        (address token, address quote) = (VM.envAddress("TOKEN"), VM.envAddress("QUOTE"));
        (address platform, address feed) = (VM.envAddress("PLATFORM"), VM.envAddress("FEED"));
        address registry = VM.envAddress("REGISTRY");

        VM.startBroadcast();
        new StockboardJournal(vault, squares, market, rewards, game);
        new StockboardVault(journal, rewards, game, token, quote, platform, 10_000e18);
        new StockboardSquares(journal, game, feed);
        new StockboardMarket(journal, squares, rewards, game);
        new StockboardRewards(journal, vault, market, game, feed);
        new StockboardGame(journal, vault, squares, market, rewards, registry);
        new StockboardReader(journal, vault, squares, market, rewards, game);
    }

    function _at(uint256 nonce) private view returns (address) {
        return VM.computeCreateAddress(msg.sender, nonce);
    }
}
