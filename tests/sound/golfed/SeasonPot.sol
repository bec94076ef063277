// SPDX-License-Identifier: AGPL-3.0-or-later
pragma solidity 0.8.26;

import {Base, Satellite, IGame, Token, Broken} from "./Base.sol";

/// No lock: only the game moves funds, and it holds its own.
contract SeasonPot is Satellite {
    using Token for address;

    uint256 public available;
    uint256 public reserved;
    uint256 private _lifetimeIn;
    uint256 private _lifetimePrizes;

    constructor(address owner_, address currency_) Base(owner_, currency_) {}

    /// The game sends the tokens itself, which saves an approval.
    function credit(uint256 amount) external onlyGame {
        available += amount;
        unchecked {
            _lifetimeIn += amount;
        }
    }

    function draw(uint256 bps) external onlyGame returns (uint256 amount) {
        if (bps > 50) revert Broken();
        uint256 a = available;
        amount = a * bps / 10_000;
        unchecked {
            available = a - amount;
        }
        currency.push(msg.sender, amount);
    }

    function earmark(uint256 amount) external onlyGame {
        uint256 a = available;
        if (amount > a) revert Broken();
        unchecked {
            available = a - amount;
            reserved += amount;
        }
    }

    function release(address to, uint256 amount) external onlyGame {
        uint256 r = reserved;
        if (amount > r) revert Broken();
        unchecked {
            reserved = r - amount;
            _lifetimePrizes += amount;
        }
        currency.push(to, amount);
    }

    function _namedBy(IGame g) internal view override returns (address) {
        return g.pot();
    }
}
