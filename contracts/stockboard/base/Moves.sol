// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";

import {StockboardMarket} from "../StockboardMarket.sol";
import {Board} from "../libraries/Board.sol";
import {Dice} from "../libraries/Dice.sol";
import {Items} from "../libraries/Items.sol";
import {SavedRolls} from "../libraries/SavedRolls.sol";
import {Reason} from "./CoinBank.sol";
import {Pawns} from "./Pawns.sol";

/// @title Moves
/// @notice Moves a pawn, and applies the square on which it lands. No landing can revert.
abstract contract Moves is Pawns {
    uint256 private constant SALARY = 200e18;
    uint256 private constant MAX_TAX = 300e18;
    uint256 private constant EARNINGS = 150e18;
    uint256 private constant LUCKY_DRAWS = 3;

    StockboardMarket internal immutable MARKET;

    event Moved(uint256 indexed seq, uint256 pawn, uint256 firstDie, uint256 secondDie, uint256 square);

    constructor(address market) {
        MARKET = StockboardMarket(market);
    }

    /// @dev The pawn must be settled.
    function _move(uint256 id, Dice.Roll memory roll) internal {
        Pawn storage pawn = _pawns[id];
        uint256 reach = pawn.position + roll.firstDie + roll.secondDie;
        uint256 square = reach % Board.SQUARES;
        pawn.position = uint8(square);
        pawn.landed = true;
        emit Moved(_nextSeq(), id, roll.firstDie, roll.secondDie, square);
        if (reach >= Board.SQUARES) MARKET.mint(id, SALARY, Reason.Salary);

        if (Board.isStock(square)) _payRent(id, square);
        else if (Board.has(Board.CHANCE, square)) _drawCard(id, roll.card);
        else if (Board.has(Board.TAX, square)) _payTax(id);
        else if (Board.has(Board.HALT, square)) _halt(id);
        else if (Board.has(Board.EARNINGS, square)) _earn(id, roll.luck);
        else if (Board.has(Board.DIVIDEND, square)) _takeDividend(id);
    }

    function _payRent(uint256 id, uint256 square) private {
        bool armed = _pawns[id].rebateArmed;
        bool due = MARKET.chargeRent(id, square, armed);
        if (due && armed) _setRebate(id, false);
    }

    function _drawCard(uint256 id, uint256 card) private {
        if (card >= Dice.COIN_CARDS) {
            _tryGiveItem(id, card - Dice.COIN_CARDS);
            return;
        }
        int256 coins = Dice.coinsOn(card);
        if (coins > 0) MARKET.mint(id, uint256(coins), Reason.Chance);
        else MARKET.burn(id, Math.min(uint256(-coins), _standingOf(id).coins), Reason.Chance);
    }

    function _payTax(uint256 id) private {
        uint256 tax = Math.min(_standingOf(id).coins / 10, MAX_TAX);
        if (tax > 0 && !_trySpendItem(id, Items.GAS_REBATE)) MARKET.burn(id, tax, Reason.Tax);
    }

    function _halt(uint256 id) private {
        if (_trySpendItem(id, Items.UNJAIL)) return;
        SavedRolls.Bucket memory rolls = _rollsOf(id);
        SavedRolls.halt(rolls);
        _setRolls(id, rolls);
    }

    function _earn(uint256 id, uint256 luck) private {
        MARKET.mint(id, EARNINGS, Reason.Earnings);
        if (luck < LUCKY_DRAWS) _tryGiveItem(id, Items.OTC_DESK + luck);
    }

    function _takeDividend(uint256 id) private {
        StockboardMarket.Standing memory standing = _standingOf(id);
        uint256 bps = 300 + 100 * Math.min(Board.completeGroups(standing.owned), 3);
        MARKET.mint(id, standing.book * bps / 10_000, Reason.Dividend);
    }

    function _standingOf(uint256 id) private view returns (StockboardMarket.Standing memory) {
        return MARKET.standingOf(_season(), id);
    }
}
