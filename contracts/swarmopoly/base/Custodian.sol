// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IGameViews} from "../interfaces/IGameViews.sol";
import {Owned} from "./Owned.sol";

/// @title Custodian
/// @notice A contract that keeps money for one game and takes orders from that game alone.
abstract contract Custodian is Owned {
    /// @notice The bound game, or zero before binding.
    IGameViews public game;

    event GameBound(address indexed game);

    error AlreadyBound();
    error WrongGame();
    error NotGame();

    modifier onlyGame() {
        if (msg.sender != address(game)) revert NotGame();
        _;
    }

    /// @notice Ties this contract to `game_` for good.
    /// @dev The owner's choice puts nobody at risk: nothing can be paid in before it is made.
    function bindGame(IGameViews game_) external onlyOwner {
        if (address(game) != address(0)) revert AlreadyBound();
        if (!_isNamedBy(game_) || game_.currency() != address(currency)) revert WrongGame();

        game = game_;

        emit GameBound(address(game_));
    }

    /// @dev Whether `game_` was deployed with this contract in its role.
    function _isNamedBy(IGameViews game_) internal view virtual returns (bool);
}
