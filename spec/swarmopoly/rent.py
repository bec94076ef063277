"""Rent: who pays it, how it is split, and how holders collect it."""

from referee.extending import Call, Id, Refusal
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.guards import require_exit
from referee.spec.swarmopoly.parameters import COARSEST_RENT_SCALE, HOLDERS_PERCENT
from referee.spec.swarmopoly.scores import add_score
from referee.spec.swarmopoly.state import GAME, POT, VAULT, Deed, Swarmopoly

NOT_THE_HOLDER = Refusal(clauses.RENT_CLAIM, "the caller does not hold the deed")
NO_RENT = Refusal(clauses.RENT_ROUNDING, "there is no rent to claim")


def charge_rent(game: Swarmopoly, call: Call, slot: int) -> None:
    """The lander pays the tier's rent, or all that they have."""
    player, tile = game.players[call.sender], game.tiles[slot]
    rent = game.rents[tile.tier - 1]
    if not game.conventions.holders_pay_rent and holds_deed(game, call.sender, slot):
        call.effect(clauses.RENT_CHARGE, rent)
        return

    if player.balance < rent:
        paid, player.bankrupt = player.balance, True
        call.effect(clauses.BANKRUPTCY, paid)
    else:
        paid = rent
        call.effect(clauses.RENT_CHARGE, paid)

    to_holders, to_pot = split_rent(paid, tile.weight)
    player.balance -= paid
    game.pot += to_pot
    game.ledger.move(game.currency, GAME, POT, to_pot)
    if tile.weight == 0:
        call.effect(clauses.RENT_UNHELD, paid)
        return

    tile.rent_index += to_holders * game.conventions.rent_scale // tile.weight
    game.ledger.move(game.currency, GAME, VAULT, to_holders)
    call.effect(clauses.RENT_SPLIT, to_holders)
    call.effect(clauses.RENT_BY_WEIGHT, to_holders)
    _round(game, call, to_holders, tile.weight)


def holds_deed(game: Swarmopoly, who: int, slot: int) -> bool:
    return sum(deed.weight * (deed.holder == who) for deed in game.deeds_on(slot)) > 0


def split_rent(paid: int, total_weight: int) -> tuple[int, int]:
    """The holders' part and the pot's."""
    to_holders = paid * HOLDERS_PERCENT // 100 if total_weight > 0 else 0
    return to_holders, paid - to_holders


def _round(game: Swarmopoly, call: Call, amount: int, weight: int) -> None:
    dust = 2 + weight // COARSEST_RENT_SCALE
    call.rounds(clauses.RENT_ROUNDING, amount, dust, free=game.conventions.free_rounding)


def pending_rent(game: Swarmopoly, deed: Deed) -> int:
    return deed.rent + _accrued(game, deed, deed.settled_index)


def settle(game: Swarmopoly, deed: Deed) -> None:
    """Bank what a deed has earned. This season's part is rounded down on its own."""
    tile = game.tiles[deed.slot]
    deed.rent = pending_rent(game, deed)
    deed.season_rent += _accrued(game, deed, max(deed.settled_index, tile.season_start_index))
    deed.settled_index = tile.rent_index


def _accrued(game: Swarmopoly, deed: Deed, since_index: int) -> int:
    growth = game.tile(deed.slot).rent_index - since_index
    return deed.weight * growth // game.conventions.rent_scale


@SPEC.action("claimRent(uint256 id)", "claims the rent of deed {deed}", at=GAME)
def claim_rent(game: Swarmopoly, call: Call, deed: Id) -> None:
    """Pay a deed's rent to its holder's wallet, and score this season's part of it."""
    held = game.deed(deed)
    amount = pending_rent(game, held)
    call.require(held.holder == call.sender, NOT_THE_HOLDER)
    if game.conventions.refuses_empty_rent_claim:
        call.require(amount > 0, NO_RENT)
    require_exit(game, call, game.currency, amount)
    call.admit(clauses.RENT_CLAIM)

    settle(game, held)
    call.effect(clauses.RENT_CLAIM, amount)
    _round(game, call, amount, held.weight)
    fresh = held.season_rent
    held.rent = held.season_rent = 0
    game.ledger.move(game.currency, VAULT, call.sender, amount)

    joined = game.has_joined(call.sender)
    if not game.active:
        call.effect(clauses.RENT_SCORE, 0)
        return
    call.effect(clauses.SCORING_CLAIM, fresh, when=not joined)
    if joined or not game.conventions.scoring_needs_joining:
        call.effect(clauses.RENT_SCORE, fresh)
        add_score(game, call, call.sender, fresh)
