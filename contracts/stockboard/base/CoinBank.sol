// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Account} from "../libraries/Portfolio.sol";
import {Journalled} from "./Journalled.sol";

/// @notice Why coins were minted or burned.
enum Reason {
    Join,
    Salary,
    Chance,
    Tax,
    Earnings,
    Dividend,
    Purchase,
    Sale,
    Building,
    Renewal
}

/// @title CoinBank
/// @notice The only source and sink of coins.
abstract contract CoinBank is Journalled {
    /// @notice All coins created in a season.
    mapping(uint256 season => uint256) public coinsMinted;
    /// @notice All coins destroyed in a season.
    mapping(uint256 season => uint256) public coinsBurned;

    mapping(uint256 season => mapping(uint256 pawn => Account)) internal _accounts;

    event CoinsChanged(uint256 indexed seq, uint256 pawn, uint256 reason, uint256 minted, uint256 burned);

    error NotEnoughCoins();

    function _mint(uint256 pawn, uint256 amount, Reason reason) internal {
        if (amount == 0) return;
        _account(pawn).coins += amount;
        coinsMinted[_season()] += amount;
        emit CoinsChanged(_nextSeq(), pawn, uint256(reason), amount, 0);
    }

    function _burn(uint256 pawn, uint256 amount, Reason reason) internal {
        if (amount == 0) return;
        Account storage account = _account(pawn);
        if (amount > account.coins) revert NotEnoughCoins();
        account.coins -= amount;
        coinsBurned[_season()] += amount;
        emit CoinsChanged(_nextSeq(), pawn, uint256(reason), 0, amount);
    }

    function _account(uint256 pawn) internal view returns (Account storage) {
        return _accounts[_season()][pawn];
    }
}
