// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title IGameViews
/// @notice What the vault and the pot read from the game.
interface IGameViews {
    function currency() external view returns (address);
    function vault() external view returns (address);
    function pot() external view returns (address);
    function currentSeason() external view returns (uint256);
    function seasons(uint256 id)
        external
        view
        returns (uint256 buyIn, uint256 end, uint256 rollBond, uint256 maxBuy, bool finalized);
}
