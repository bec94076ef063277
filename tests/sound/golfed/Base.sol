// SPDX-License-Identifier: AGPL-3.0-or-later
pragma solidity 0.8.26;

error Denied();
error BadInput();
error BadState();
error Broken();

/// Accepts tokens that return true or nothing. Zero amounts skip the call.
library Token {
    error TransferFailed();

    function push(address token, address to, uint256 amount) internal {
        if (amount == 0) return;
        bool ok;
        assembly ("memory-safe") {
            let m := mload(0x40)
            mstore(m, shl(224, 0xa9059cbb))
            mstore(add(m, 0x04), shr(96, shl(96, to)))
            mstore(add(m, 0x24), amount)
            ok := call(gas(), token, 0, m, 0x44, 0, 0x20)
            switch returndatasize()
            case 0 { ok := and(ok, gt(extcodesize(token), 0)) }
            default { ok := and(ok, and(gt(returndatasize(), 0x1f), eq(mload(0), 1))) }
        }
        if (!ok) revert TransferFailed();
    }

    /// The payer is always the caller, so nobody else's allowance can be spent.
    function pull(address token, address to, uint256 amount) internal {
        if (amount == 0) return;
        bool ok;
        assembly ("memory-safe") {
            let m := mload(0x40)
            mstore(m, shl(224, 0x23b872dd))
            mstore(add(m, 0x04), caller())
            mstore(add(m, 0x24), shr(96, shl(96, to)))
            mstore(add(m, 0x44), amount)
            ok := call(gas(), token, 0, m, 0x64, 0, 0x20)
            switch returndatasize()
            case 0 { ok := and(ok, gt(extcodesize(token), 0)) }
            default { ok := and(ok, and(gt(returndatasize(), 0x1f), eq(mload(0), 1))) }
        }
        if (!ok) revert TransferFailed();
    }

    function held(address token) internal view returns (uint256 amount) {
        assembly ("memory-safe") {
            mstore(0, 0x70a08231)
            mstore(0x20, address())
            let ok := staticcall(gas(), token, 0x1c, 0x24, 0, 0x20)
            if or(iszero(ok), lt(returndatasize(), 0x20)) { revert(0, 0) }
            amount := mload(0)
        }
    }
}

abstract contract Base {
    address public immutable owner;
    address public immutable currency;

    error Reentered();

    constructor(address owner_, address currency_) {
        if (owner_ == address(0) || currency_ == address(0)) revert BadInput();
        owner = owner_;
        currency = currency_;
    }

    modifier onlyOwner() {
        if (msg.sender != owner) revert Denied();
        _;
    }

    // Released explicitly: transient storage outlives the call within a transaction.
    modifier lock() {
        _enter();
        _;
        assembly ("memory-safe") {
            tstore(0, 0)
        }
    }

    function _entered() internal view returns (bool yes) {
        assembly ("memory-safe") {
            yes := tload(0)
        }
    }

    function _enter() private {
        if (_entered()) revert Reentered();
        assembly ("memory-safe") {
            tstore(0, 1)
        }
    }
}

interface IGame {
    function currency() external view returns (address);
    function vault() external view returns (address);
    function pot() external view returns (address);
}

abstract contract Satellite is Base {
    address public game;

    event Bound(address game);

    modifier onlyGame() {
        if (msg.sender != game) revert Denied();
        _;
    }

    function bindGame(address game_) external onlyOwner {
        if (game != address(0)) revert BadState();
        if (_namedBy(IGame(game_)) != address(this) || IGame(game_).currency() != currency) revert BadInput();
        game = game_;
        emit Bound(game_);
    }

    function _namedBy(IGame g) internal view virtual returns (address);
}
