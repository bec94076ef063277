"""Kinds of mistake that audits have found in other contracts, as edits to the reference game."""

from referee.extending import Edit, KnownFault, insert_before, known_fault

GAME, VAULT, POT = "SwarmopolyGame.sol", "DeedVault.sol", "SeasonPot.sol"

_VAULT_STATE = "    mapping(uint8 slot => Tile) private _tiles;\n"
_VAULT_VIEWS = "    /* VIEWS */\n"


def _paused_in_game(name: str, anchor: str) -> KnownFault:
    guard = "        if (rollsPaused || buysPaused) revert Paused();\n"
    return known_fault(name, "SW-OWNER-3", insert_before(GAME, f"        {anchor}", guard))


def _paused_in_vault(name: str, anchor: str) -> KnownFault:
    views = (
        "    function rollsPaused() external view returns (bool);\n"
        "    function buysPaused() external view returns (bool);\n"
    )
    guard = "        if (game.rollsPaused() || game.buysPaused()) revert Paused();\n"
    return known_fault(
        name,
        "SW-OWNER-3",
        insert_before("interfaces/IGameViews.sol", "    function currentSeason()", views),
        insert_before(VAULT, "    error NotListed();\n", "    error Paused();\n"),
        insert_before(VAULT, f"        {anchor}", guard),
    )


def _shared_among_occupied_ranks(name: str, clause: str, condition: str) -> KnownFault:
    rescale = (
        "        uint256 occupied = 0;\n"
        "        for (uint256 rank = 0; rank < Leaderboard.RANKS; ++rank) {\n"
        "            if (_standings[season].leaders[rank] == address(0)) break;\n"
        "            occupied += Payouts.prize(100, rank);\n"
        "        }\n"
        f"        {condition}budget = budget * 100 / occupied;\n"
    )
    return known_fault(name, clause, insert_before(GAME, "        uint256 awarded = 0;\n", rescale))


KNOWN_FAULTS = (
    known_fault(
        "late-reveal",
        "SW-ROLL-4",
        Edit(
            GAME,
            "if (_isOverdue(roll)) revert RevealTooLate();",
            "if (block.timestamp > roll.deadline && block.number > roll.entropyBlock + "
            "REVEAL_BLOCKS) revert RevealTooLate();",
        ),
    ),
    known_fault(
        "reveal-in-one-block",
        "SW-ROLL-4",
        Edit(GAME, "block.number <= roll.entropyBlock", "block.number != roll.entropyBlock + 1"),
    ),
    known_fault(
        "checkpoint-unsettled",
        "SW-RENT-4",
        insert_before(
            VAULT,
            _VAULT_STATE,
            "    mapping(address holder => mapping(uint8 slot => uint256)) private _lastDeed;\n",
        ),
        insert_before(
            VAULT,
            "        deed.holder = holder;\n",
            "        uint256 earlier = _lastDeed[holder][slot];\n"
            "        if (earlier != 0) deeds[earlier].rentIndex = _tiles[slot].rentIndex;\n"
            "        _lastDeed[holder][slot] = id;\n",
        ),
    ),
    known_fault(
        "boost-lapses",
        "SW-DEED-8",
        Edit(VAULT, "deed.rentOwed + _earned(deed.weight", "deed.rentOwed + _earned(_weight(deed)"),
        Edit(VAULT, "scoringRent += _earned(deed.weight", "scoringRent += _earned(_weight(deed)"),
        Edit(VAULT, "rentOwed += _earned(deed.weight", "rentOwed += _earned(_weight(deed)"),
        insert_before(
            VAULT,
            _VAULT_VIEWS,
            "    function _weight(Deed storage deed) private view returns (uint256) {\n"
            "        return block.timestamp < deed.redeemAt ? deed.weight : deed.shares * 2;\n"
            "    }\n\n",
        ),
    ),
    known_fault(
        "rent-without-holders-stuck",
        "SW-RENT-3",
        Edit(GAME, "toPot = paid - toHolders;", "toPot = paid - Payouts.holdersPart(paid, 1);"),
    ),
    known_fault(
        "tenth-evicted",
        "SW-SCORE-4",
        insert_before(
            "libraries/Leaderboard.sol",
            "        // The place that opens up",
            "        address last = table.leaders[RANKS - 1];\n"
            "        if (_outranks(who, score, last, table.scores[last])) "
            "delete table.leaders[RANKS - 1];\n\n",
        ),
    ),
    known_fault(
        "prizes-still-available",
        "SW-PRIZE-2",
        Edit(POT, "available -= amount;\n        reserved += amount;", "reserved += amount;"),
    ),
    # One mistake with two effects: no scorer locks the season, and a few are paid too much.
    _shared_among_occupied_ranks("prize-split-by-zero", "SW-PRIZE-3", ""),
    _shared_among_occupied_ranks("prize-split-among-few", "SW-PRIZE-1", "if (occupied > 0) "),
    _paused_in_vault("pause-stops-redeem", "tile.weight -= deed.weight;"),
    _paused_in_game("pause-stops-withdraw", "uint256 withdrawable ="),
    _paused_in_game("pause-stops-rent-claim", "uint256 scoringRent ="),
    _paused_in_game("pause-stops-prize-claim", "uint256 prize = prizes[season][msg.sender];"),
    _paused_in_vault("pause-stops-award-claim", "sponsorClaims[slot][msg.sender] = 0;"),
    _paused_in_vault("pause-stops-sponsor-refund", "offer.remaining = 0;"),
    known_fault(
        "relist-and-sweep",
        # The sweep can take users' tokens only after this rule has been broken.
        "SW-OWNER-5",
        Edit(VAULT, "tile.weight > 0 || sponsorLiability[slot] > 0", "sponsorLiability[slot] > 0"),
        insert_before(
            VAULT,
            _VAULT_VIEWS,
            "    function sweep(IERC20 token) external onlyOwner nonReentrant {\n"
            "        if (token == currency) revert TileInUse();\n"
            "        for (uint8 slot = 0; slot < 40; ++slot) {\n"
            "            if (_tiles[slot].token == token) revert TileInUse();\n"
            "        }\n"
            "        token.safeTransfer(owner, token.balanceOf(address(this)));\n"
            "    }\n\n",
        ),
    ),
    known_fault(
        "refund-takes-awards",
        "SW-SPONSOR-4",
        insert_before(
            VAULT, _VAULT_STATE, "    mapping(uint8 slot => uint256) private _unclaimed;\n"
        ),
        insert_before(
            VAULT, "        offer.remaining -= award;\n", "        _unclaimed[slot] += award;\n"
        ),
        insert_before(
            VAULT,
            "        sponsorLiability[slot] -= award;\n",
            "        _unclaimed[slot] -= Math.min(award, _unclaimed[slot]);\n",
        ),
        Edit(VAULT, "unspent = offer.remaining;", "unspent = offer.remaining + _unclaimed[slot];"),
        insert_before(VAULT, "        offer.remaining = 0;\n", "        _unclaimed[slot] = 0;\n"),
    ),
    known_fault(
        "no-minimum-output",
        "SW-DEED-4",
        Edit(GAME, "(msg.sender, slot, amount, minOut,", "(msg.sender, slot, amount, 0,"),
    ),
)
