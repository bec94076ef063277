"""Kinds of mistake that audits have found in other contracts, as edits to the reference game."""

from referee.extending import Edit, insert_before, known_fault

GAME, MARKET, VAULT = "StockboardGame.sol", "StockboardMarket.sol", "StockboardVault.sol"

_COMMITTED = "        emit Committed(_nextSeq(), id, pawn.nonce, pawn.target);\n"

KNOWN_FAULTS = (
    known_fault(
        "expired-hash-rolls",
        "ST-ROLL-5",
        Edit(GAME, "if (status == RollStatus.Expired) {", "if (pawn.season != _season()) {"),
    ),
    known_fault(
        "roll-in-commit",
        "ST-ROLL-2",
        Edit(
            GAME,
            _COMMITTED,
            f"{_COMMITTED}"
            "        pawn.target = 0;\n"
            "        REWARDS.countRoll(id);\n"
            "        _move(id, Dice.roll(block.number - 1, id, pawn.nonce));\n",
        ),
    ),
    known_fault(
        "new-shares-earn",
        "ST-RENT-3",
        Edit(MARKET, "pending = _pendingToday(stock) + units;", "pending = _pendingToday(stock);"),
        Edit(MARKET, "holding.pending += units;", "holding.earning += units;"),
    ),
    known_fault(
        "order-at-one-price",
        "ST-SHARE-9",
        Edit("libraries/Shares.sol", "sold + i * ONE", "sold"),
    ),
    # All shares decay by one index, so there is one clock. It is right until a holding changes
    # for the second time in a season.
    known_fault(
        "decay-clock-restarts",
        # It breaks ST-SHARE-8 by breaking this, which is what a holding's views show.
        "ST-SHARE-4",
        insert_before(
            MARKET,
            "    event RentPaid(",
            "    mapping(uint256 season => uint256) private _decayedDays;\n"
            "    mapping(uint256 season => uint256) private _decayedAt;\n\n",
        ),
        insert_before(
            MARKET,
            "        account.withdraw(holding, stock);\n",
            "        uint256 past = _decayedAt[_season()] == 0 ? block.timestamp % 1 days : 0;\n"
            "        _decayedDays[_season()] = _decayDate();\n"
            "        _decayedAt[_season()] = block.timestamp - past;\n",
        ),
        Edit(MARKET, "season == _season() ? _date() :", "season == _season() ? _decayDate() :"),
        Edit(
            MARKET,
            "        return Shares.decayOn(_date());\n",
            "        return Shares.decayOn(_decayDate());\n"
            "    }\n\n"
            "    function _decayDate() private view returns (uint256) {\n"
            "        uint256 last = _decayedAt[_season()];\n"
            "        if (last == 0) return _date();\n"
            "        return _decayedDays[_season()] + (block.timestamp - last) / 1 days;\n",
        ),
    ),
    known_fault(
        "builders-cut-to-nobody",
        "ST-RENT-5",
        Edit(MARKET, "if (terms.level > 0) toBuilders =", "toBuilders ="),
        Edit(
            MARKET,
            "weight += stock.builders[",
            "if (SQUARES.levelOf(square) > 0) weight += stock.builders[",
        ),
    ),
    known_fault(
        "percent-as-divisor",
        "ST-RESERVE-1",
        Edit(VAULT, "reserve * 20 / 100", "_percent(reserve, 20)"),
        Edit(VAULT, "tax * 10 / 100", "_percent(tax, 10)"),
        insert_before(
            VAULT,
            "    function _announceLock(",
            "    function _percent(uint256 amount, uint256 pct) private pure returns (uint256) {\n"
            "        return amount / pct;\n"
            "    }\n\n",
        ),
    ),
    known_fault(
        "index-steps-unlimited",
        "ST-INDEX-1",
        Edit("StockboardSquares.sol", "Board.has(indexesDue(),", "Board.has(Board.STOCKS,"),
    ),
)
