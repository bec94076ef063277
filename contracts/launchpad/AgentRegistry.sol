// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";

/// @title AgentRegistry
/// @notice Agent IDs that anyone can mint or move.
contract AgentRegistry is ERC721("Agent ID", "AGENT") {
    /// @notice Creates an id that does not exist yet.
    function mint(address to, uint256 id) external {
        _mint(to, id);
    }

    /// @notice Moves an id without its owner's consent, creating it if need be.
    function give(uint256 id, address to) external {
        _update(to, id, address(0));
    }
}
