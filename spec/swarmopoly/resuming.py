"""The model in the state that a game's views show."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from referee.extending import Row, State, unknown
from referee.spec.swarmopoly.state import (
    Deed,
    Player,
    Roll,
    Season,
    Sponsorship,
    Swarmopoly,
    Tile,
)


def resume(game: Swarmopoly, state: State) -> Swarmopoly:
    """Fill in a new model."""
    game.salary_bps, game.cooldown = state.row("parameters")
    game.rents = tuple(row.rent for row in state.rows("tier_rent").values())
    game.rolls_paused, game.buys_paused = map(bool, state.row("paused"))
    game.pot, game.reserved = state.row("pot").pot, state.row("reserved").reserved
    game.season_id = state.row("current_season").season_id
    rolls = state.rows("roll")
    for key, row in state.rows("player").items():
        flags = {name: bool(getattr(row, name)) for name in ("jailed", "bankrupt", "can_buy")}
        game.players[key[0]] = Player(
            **_fields(state, "player", row) | flags, roll=Roll(*rolls[key])
        )
    _seasons(game, state)
    _tiles(game, state)
    return game


def hidden(state: State) -> Iterator[str]:
    if deeds := sum(row.weight > 0 for row in state.rows("deed").values()):
        yield f"how much of each live deed's rent would score, and its last wei ({deeds:,})"
    if rolls := sum(row.commitment != 0 for row in state.rows("roll").values()):
        yield f"the secret of each pending roll, which is forfeited here ({rolls:,})"
    if any(row.tier for row in state.rows("tile").values()):
        yield "each tile's pool: what a swap gives is taken from the token's logs"


def _fields(state: State, view: str, row: Row) -> dict[str, Any]:
    return dict(zip(state.spec.views[view].word_names, row, strict=True))


def _seasons(game: Swarmopoly, state: State) -> None:
    leaders = state.rows("leaders")
    for key, row in state.rows("season").items():
        season = game.seasons[key[0]] = Season(**_fields(state, "season", row))
        season.finalized = bool(row.finalized)
        season.leaders = [each for each in leaders[key].leaders if each]
    for (number, who), row in state.rows("score").items():
        if row.score or who in game.seasons[number].leaders:
            game.seasons[number].scores[who] = row.score
    for (number, who), row in state.rows("prize").items():
        if row.prize:
            game.seasons[number].prizes[who] = row.prize


def _tiles(game: Swarmopoly, state: State) -> None:
    for (slot,), row in state.rows("tile").items():
        if row.tier:
            game.tiles[slot] = Tile(token=row.token, tier=row.tier, weight=row.weight)
    pending = state.rows("pending_rent")
    for key, row in state.rows("deed").items():
        # A live deed has also earned a fraction of a wei, which later rent may make whole.
        most = pending[key].pending_rent + (row.weight > 0)
        rent = unknown(pending[key].pending_rent, most)
        deed = game.deeds[key[0]] = Deed(**_fields(state, "deed", row))
        deed.rent, deed.season_rent = rent, unknown(0, most)
        if deed.tokens:
            game.tiles.setdefault(deed.slot, Tile()).deeds.append(key[0])
    for (slot, who), row in state.rows("award").items():
        if row.award:
            game.tiles.setdefault(slot, Tile()).awards[who] = row.award
    # One that is spent still names its sponsor.
    for (season, slot), row in state.rows_at(
        "sponsorship", product(game.seasons, game.tiles)
    ).items():
        if any(row):
            game.tiles[slot].sponsorships[season] = Sponsorship(*row)
