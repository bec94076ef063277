// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

/// @title TaxedPair
/// @notice Trades a game token at a fixed price out of its own inventory, and taxes each trade.
/// @dev Like the launchpad it stands for, it pays the vault by plain transfer and tells it nothing.
contract TaxedPair {
    using SafeERC20 for IERC20;

    uint256 private constant TOKENS_PER_QUOTE = 1000;
    uint256 private constant TAX_PERCENT = 2;
    uint256 private constant FLAP_PERCENT = 10;

    IERC20 public immutable token;
    IERC20 public immutable quote;
    address public immutable flap;
    address public immutable vault;

    constructor(address token_, address quote_, address flap_, address vault_) {
        token = IERC20(token_);
        quote = IERC20(quote_);
        flap = flap_;
        vault = vault_;
    }

    /// @notice Takes `quoteIn` and gives game tokens for what the tax leaves of it.
    function buy(uint256 quoteIn) external {
        _take(quote, quoteIn);
        uint256 tax = _payTax(quoteIn);
        _give(token, msg.sender, (quoteIn - tax) * TOKENS_PER_QUOTE);
    }

    /// @notice Takes `tokensIn` and gives their worth in the quote stock, less the tax.
    function sell(uint256 tokensIn) external {
        _take(token, tokensIn);
        uint256 volume = tokensIn / TOKENS_PER_QUOTE;
        uint256 tax = _payTax(volume);
        _give(quote, msg.sender, volume - tax);
    }

    function _payTax(uint256 volume) private returns (uint256 tax) {
        tax = volume * TAX_PERCENT / 100;
        uint256 toFlap = tax * FLAP_PERCENT / 100;
        _give(quote, flap, toFlap);
        _give(quote, vault, tax - toFlap);
    }

    function _take(IERC20 asset, uint256 amount) private {
        if (amount > 0) asset.safeTransferFrom(msg.sender, address(this), amount);
    }

    function _give(IERC20 asset, address to, uint256 amount) private {
        if (amount > 0) asset.safeTransfer(to, amount);
    }
}
