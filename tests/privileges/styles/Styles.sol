// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {AccessControl} from "@openzeppelin/contracts/access/AccessControl.sol";
import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";

struct Account {
    uint256 balance;
    uint256 debt;
}

library Accounts {
    function pay(Account storage self) internal {
        self.balance += 1;
    }
}

interface IBank {
    function credit() external;
    function close(address who) external;
}

contract Bank {
    address public styles;
    address public keeper;
    uint256 public total;

    function credit() external {
        require(msg.sender == styles);
        total++;
    }

    function close(address who) external {
        require(msg.sender == styles && who == keeper);
        total = 0;
    }
}

/// One way to check a caller, or to write storage, in each function.
contract Styles is Ownable(msg.sender), AccessControl {
    using Accounts for Account;

    struct Hidden {
        uint256 fee;
    }

    address private keeper;
    IBank private bank;
    uint256 private x;
    uint256[] private list;
    Account private first;
    Account private second;
    mapping(address => bool) private admins;
    mapping(address => Account) private accounts;
    mapping(uint256 => uint256[3]) private podiums;

    modifier only(address who) {
        _check(who);
        _;
    }

    modifier ifKeeper() {
        if (msg.sender == keeper) _;
    }

    function _check(address who) private view {
        if (who != _msgSender()) revert();
    }

    function _isStaff(address who) private view returns (bool) {
        if (who == keeper) return true;
        return who == owner();
    }

    function _account() private view returns (Account storage) {
        return accounts[msg.sender];
    }

    function _count(uint256 n) private {
        x++;
        if (n > 0) _count(n - 1);
    }

    function byOwnable() external onlyOwner {}

    function byRole() external onlyRole(DEFAULT_ADMIN_ROLE) {}

    function byArgument() external only(keeper) {}

    function byChosenArgument(address who) external only(who) {}

    function byWrapping() external ifKeeper {
        x = 1;
    }

    function byPredicate() external view {
        require(_isStaff(msg.sender));
    }

    function byList() external view {
        require(admins[msg.sender]);
    }

    function byBan() external view {
        require(!admins[msg.sender]);
    }

    function byOrigin() external view {
        require(tx.origin == keeper);
    }

    function byAssembly() external view {
        assembly {
            if iszero(eq(caller(), sload(keeper.slot))) { revert(0, 0) }
        }
    }

    function byEither(uint256 n) external view {
        require(n == 0 || msg.sender == keeper);
    }

    function byReassignment(address other) external view {
        address who = keeper;
        if (other != address(0)) who = other;
        require(msg.sender == who);
    }

    function byAnotherContract() external {
        bank.close(msg.sender);
    }

    function byAttempt() external {
        try bank.close(msg.sender) {} catch {}
    }

    function onABranch() external {
        if (msg.sender == keeper) x = 1;
        list.push(1);
    }

    function checkedLate() external {
        x = 1;
        _check(keeper);
    }

    function throughPointer(bool which) external {
        Account storage account = which ? first : second;
        account.debt = 1;
    }

    function throughArrayPointer() external {
        uint256[3] storage podium = podiums[0];
        podium[0] = 1;
    }

    function throughLibrary() external {
        _account().pay();
    }

    function throughBank() external {
        bank.credit();
    }

    function throughSlot() external {
        Hidden storage hidden;
        assembly {
            hidden.slot := 77
        }
        hidden.fee = 1;
    }

    function throughAssembly(uint256 slot) external {
        assembly {
            sstore(slot, 1)
        }
    }

    function throughRecursion() external {
        _count(3);
    }

    function byDeleting() external {
        delete accounts[msg.sender];
        list.pop();
    }

    function inMemory() external view returns (Account memory account) {
        account = first;
        account.debt = 1;
    }
}
