// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Handler} from "./Handler.sol";
import {vm} from "./Interfaces.sol";

contract SwarmopolyInvariants {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    Handler private handler;
    bytes4[] private actions;

    function setUp() external {
        handler = new Handler();
        _weigh(handler.turn.selector, 36);
        _weigh(handler.claimRent.selector, 5);
        _weigh(handler.commitRoll.selector, 4);
        _weigh(handler.withdraw.selector, 3);
        _weigh(handler.deposit.selector, 2);
        _weigh(handler.redeem.selector, 2);
        _weigh(handler.sponsorTile.selector, 2);
        _weigh(handler.claimPrize.selector, 2);
        actions.push(handler.fundPot.selector);
        actions.push(handler.donate.selector);
        actions.push(handler.joinSeason.selector);
        actions.push(handler.revealRoll.selector);
        actions.push(handler.expireRoll.selector);
        actions.push(handler.leaveJail.selector);
        actions.push(handler.buyDeed.selector);
        actions.push(handler.claimSponsor.selector);
        actions.push(handler.withdrawSponsor.selector);
        actions.push(handler.finalizeSeason.selector);
        actions.push(handler.startSeason.selector);
        actions.push(handler.setParams.selector);
        actions.push(handler.setPaused.selector);
        actions.push(handler.listTile.selector);
        actions.push(handler.wait.selector);
        actions.push(handler.waitForEnd.selector);
    }

    /// @dev The only invariant function, because forge runs a separate campaign for each.
    function invariant_books() external view {
        handler.checkBooks();
    }

    function afterInvariant() external {
        handler.exit();
        vm.writeLine("writes.log", string.concat(vm.toString(handler.writes()), " ", vm.toString(handler.accepted())));
    }

    function targetContracts() external view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function targetSelectors() external view returns (FuzzSelector[] memory targets) {
        targets = new FuzzSelector[](1);
        targets[0] = FuzzSelector(address(handler), actions);
    }

    /// @dev forge draws evenly from the list, so repeating a selector weights it.
    function _weigh(bytes4 action, uint256 weight) private {
        for (uint256 i; i < weight; ++i) {
            actions.push(action);
        }
    }
}
