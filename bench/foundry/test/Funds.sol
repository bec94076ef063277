// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Ghosts} from "./Ghosts.sol";
import {IGame} from "./Interfaces.sol";

/// @notice Play balances and gifts.
abstract contract Funds is Ghosts {
    function deposit(uint256 actor, uint256 amount) external {
        _deposit(_actor(actor), _bound(amount, 0, 200e18));
    }

    function withdraw(uint256 actor, uint256 amount) external {
        address who = _actor(actor);
        if (ghostBalance[who] == 0) _deposit(who, 40e18);
        _withdraw(who, _bound(amount, 0, _free(who) + 1));
    }

    function fundPot(uint256 actor, uint256 amount) external {
        address who = _actor(actor);
        amount = _bound(amount, 0, 10_000e18);
        if (!_send(who, address(game), abi.encodeCall(IGame.fundPot, (amount)), amount > 0, "fundPot")) return;
        ghostPaidIn[who] += amount;
        ghostPot += amount;
    }

    function donate(uint256 to, uint256 amount) external {
        address target = [address(game), address(vault), address(pot)][to % 3];
        amount = _bound(amount, 1, 1_000e18);
        IMD.mint(target, amount);
        ghostDonated[target] += amount;
    }

    function _deposit(address who, uint256 amount) internal {
        if (!_send(who, address(game), abi.encodeCall(IGame.deposit, (amount)), amount > 0, "deposit")) return;
        ghostPaidIn[who] += amount;
        ghostBalance[who] += amount;
    }

    function _withdraw(address who, uint256 amount) internal {
        bool allowed = amount > 0 && amount <= _free(who);
        if (!_send(who, address(game), abi.encodeCall(IGame.withdraw, (amount)), allowed, "withdraw")) return;
        ghostPaidOut[who] += amount;
        ghostBalance[who] -= amount;
    }

    function _free(address who) internal view returns (uint256) {
        return ghostBalance[who] - pending[who].reserve;
    }

    function _chargeForPot(address who, uint256 amount) internal {
        ghostBalance[who] -= amount;
        ghostPot += amount;
    }
}
