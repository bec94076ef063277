"""Sponsorships, and the awards that landers earn from them."""

from referee.extending import Call, Id, Refusal
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.declaration import SPEC
from referee.spec.swarmopoly.guards import require_exit, require_payment, require_something_due
from referee.spec.swarmopoly.state import VAULT, Sponsorship, Swarmopoly

OUT_OF_SEASON = Refusal(clauses.SPONSOR_TERMS, "no season is running")
UNLISTED = Refusal(clauses.SPONSOR, "the tile is not listed")
ZERO_SPONSORSHIP = Refusal(clauses.SPONSOR_TERMS, "the amount is zero")
ZERO_RATE = Refusal(clauses.SPONSOR_TERMS, "the rate is zero")
TAKEN = Refusal(clauses.SPONSOR, "the tile has another funded sponsor")
NO_TOP_UP = Refusal(clauses.SPONSOR_TERMS, "the sponsorship cannot be added to on these terms")
NOT_THE_SPONSOR = Refusal(clauses.SPONSOR_REFUND, "the caller is not that season's sponsor")
SEASON_NOT_OVER = Refusal(clauses.SPONSOR_REFUND, "that season is not over")


@SPEC.action(
    "sponsorTile(uint8 slot, uint256 amount, uint256 perLanding)",
    "sponsors square {slot} with {amount} units, {per_landing} a landing",
    at=VAULT,
)
def sponsor(game: Swarmopoly, call: Call, slot: int, amount: int, per_landing: int) -> None:
    """Fund awards for this season's landers on a tile."""
    tile, old = game.tile(slot), game.sponsorship(game.season_id, slot)
    funded, own = old.remaining > 0, old.sponsor == call.sender
    call.at_most(game.now, game.current.end - 1, OUT_OF_SEASON)
    call.require(tile.listed, UNLISTED)
    call.at_least(amount, 1, ZERO_SPONSORSHIP)
    call.at_least(per_landing, 1, ZERO_RATE)
    call.require(not funded or own, TAKEN)
    if game.conventions.sponsor_may_top_up:
        call.require(old.per_landing == per_landing, NO_TOP_UP, when=funded & own)
    else:
        call.require(not (funded and own), NO_TOP_UP)
    require_payment(game, call, tile.token, amount if tile.listed else 0)
    call.admit(clauses.SPONSOR)

    replaces = (old.sponsor != 0) & (old.sponsor != call.sender)
    call.effect(clauses.SPONSOR, amount)
    # The awards of the sponsor who is replaced must stay.
    call.effect(clauses.AWARD_CLAIM, 0, when=replaces)
    tile.sponsorships[game.season_id] = Sponsorship(
        call.sender, old.remaining + amount, per_landing
    )
    game.ledger.move(tile.token, call.sender, VAULT, amount)


def award_lander(game: Swarmopoly, call: Call, slot: int) -> None:
    """Set the sponsor's rate aside for the lander. No token moves until they claim it."""
    sponsorship = game.sponsorship(game.season_id, slot)
    award = min(sponsorship.remaining, sponsorship.per_landing)
    if game.players[call.sender].bankrupt:
        call.effect(clauses.BANKRUPT_AWARD, award)
        if not game.conventions.bankrupt_lander_gets_award:
            return

    call.effect(clauses.AWARD, award)
    sponsorship.remaining -= award
    awards = game.tiles[slot].awards
    awards[call.sender] = awards.get(call.sender, 0) + award


@SPEC.action("claimSponsor(uint8 slot)", "claims the awards of square {slot}", at=VAULT)
def claim_sponsor(game: Swarmopoly, call: Call, slot: int) -> None:
    """Pay a lander's awards on a tile to their wallet."""
    tile = game.tile(slot)
    award = tile.awards.get(call.sender, 0)
    require_something_due(game, call, award)
    require_exit(game, call, tile.token, award)
    call.admit(clauses.AWARD_CLAIM)

    tile.awards[call.sender] = 0
    game.ledger.move(tile.token, VAULT, call.sender, award)
    call.effect(clauses.AWARD_CLAIM, award)


@SPEC.action(
    "withdrawSponsor(uint256 season, uint8 slot)",
    "takes back season {season}'s sponsorship of square {slot}",
    at=VAULT,
)
def withdraw_sponsor(game: Swarmopoly, call: Call, season: Id, slot: int) -> None:
    """Return what a past season's landers did not earn."""
    tile, sponsorship = game.tile(slot), game.sponsorship(season, slot)
    refund = sponsorship.remaining
    call.require(sponsorship.sponsor == call.sender, NOT_THE_SPONSOR)
    call.at_least(game.now, game.season(season).end, SEASON_NOT_OVER)
    require_something_due(game, call, refund)
    require_exit(game, call, tile.token, refund)
    call.admit(clauses.SPONSOR_REFUND)

    sponsorship.remaining = 0
    game.ledger.move(tile.token, VAULT, call.sender, refund)
    call.effect(clauses.SPONSOR_REFUND, refund)
