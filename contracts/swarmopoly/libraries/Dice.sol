// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

/// @title Dice
/// @notice Turns a committed secret and a later block's hash into two dice and a card.
/// @dev The player fixes the secret before the hash exists, and the block's builder does not know
/// the secret. Together they could choose the result.
library Dice {
    enum Card {
        Go,
        Jail,
        Reward,
        Tax,
        Nothing
    }

    /// @dev Names the chain, game, player and roll, so that it is worthless anywhere else.
    function commitment(address who, uint256 nonce, bytes32 secret) internal view returns (bytes32) {
        return keccak256(abi.encode(block.chainid, address(this), who, nonce, secret));
    }

    /// @dev Assumes that `entropyBlock` is one of the last 256, whose hashes the EVM still knows.
    function entropy(address who, uint256 nonce, bytes32 secret, uint256 entropyBlock)
        internal
        view
        returns (uint256)
    {
        return uint256(keccak256(abi.encode(secret, blockhash(entropyBlock), who, nonce)));
    }

    function faces(uint256 seed) internal pure returns (uint8 first, uint8 second) {
        return (uint8(seed % 6 + 1), uint8(seed / 6 % 6 + 1));
    }

    function card(uint256 seed) internal pure returns (Card) {
        return Card((seed >> 16) % 5);
    }
}
