// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

/// @title Owned
/// @notice The owner and the currency that all three contracts share, fixed at deployment.
abstract contract Owned {
    /// @notice The account that configures the game. No function sends it anybody else's money.
    address public immutable owner;
    /// @notice IMD. Assumed to have 18 decimals and to move exactly the amount asked for.
    IERC20 public immutable currency;

    error ZeroAddress();
    error NotOwner();

    constructor(address owner_, IERC20 currency_) {
        if (owner_ == address(0) || address(currency_) == address(0)) revert ZeroAddress();

        owner = owner_;
        currency = currency_;
    }

    modifier onlyOwner() {
        if (msg.sender != owner) revert NotOwner();
        _;
    }
}
