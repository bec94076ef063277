"""What holds between calls. Each step assumes all of it before, and must prove it after."""

from collections.abc import Iterator

from referee.extending import (
    Obligation,
    all_of,
    any_of,
    between,
    debts_at,
    for_theorem,
    implies,
    negate,
    obligations,
    owed,
)
from referee.invariants.swarmopoly.proofs.any_state import (
    ACCOUNTS,
    CONTRACTS,
    CURRENCY,
    OUTSIDER,
    PLAYERS,
    TOKENS,
    state_of,
)
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.parameters import (
    DEFAULT_COOLDOWN,
    DEFAULT_SALARY_BPS,
    REVEAL_SECONDS,
    SQUARES,
    TIERS,
    Conventions,
)
from referee.spec.swarmopoly.state import POOL, VAULT, Swarmopoly

BALANCES = "play_balances_are_solvent"
RENT = "rent_is_solvent"
PRIZES = "pot_and_prizes_are_solvent"
DEED_TOKENS = "deed_tokens_are_solvent"
SPONSORSHIPS = "sponsorships_are_solvent"
RESERVES = "reserve_never_exceeds_balance"
RECORDS = "records_stay_consistent"
INVARIANTS = (BALANCES, RENT, PRIZES, DEED_TOKENS, SPONSORSHIPS, RESERVES, RECORDS)

# The declared invariants of a state, with the theorems that they are part of.
DECLARED = {
    "game_holds_what_it_owes": BALANCES,
    "total_balance_adds_up": BALANCES,
    "pot_holds_what_it_owes": PRIZES,
    "reserved_adds_up": PRIZES,
    "sponsors_totals_add_up": SPONSORSHIPS,
    "reserve_never_exceeds_balance": RESERVES,
}

Facts = Iterator[tuple[str, bool]]


def invariants(game: Swarmopoly) -> Iterator[Obligation]:
    """The declared ones, and the lemmas that make them inductive."""
    state = state_of(game)
    for each in SPEC.invariants:
        if each.name in DECLARED:
            yield from obligations(each, DECLARED[each.name], state)
    # Deeds and sponsors draw on the same balances.
    spare = _surplus_of_debts(game, VAULT)
    held = all_of(spare[token] >= 0 for token in TOKENS)
    for theorem in (DEED_TOKENS, SPONSORSHIPS):
        yield Obligation("the vault holds the tiles' tokens", held, theorem)
    for theorem, facts in (
        (BALANCES, _balances),
        (RENT, _rent),
        (PRIZES, _prizes),
        (DEED_TOKENS, _deed_tokens),
        (SPONSORSHIPS, _sponsorships),
        (RESERVES, _reserves),
        (RECORDS, _settings),
        (RECORDS, _players),
        (RECORDS, _tiles_and_deeds),
    ):
        yield from for_theorem(theorem, facts(game))


def surplus(game: Swarmopoly) -> dict[tuple[int, int], int]:
    """What each contract holds beyond what it owes. The vault's IMD counts at the rent scale."""
    spare = {(token, at): n for at in CONTRACTS for token, n in _surplus_of_debts(game, at).items()}
    return spare | {(CURRENCY, VAULT): _surplus_of_rent(game)}


def _surplus_of_debts(game: Swarmopoly, contract: int) -> dict[int, int]:
    state = state_of(game)
    due = owed(state, [each for each in debts_at(state, contract) if each.by != "claim_rent"])
    return {e: game.ledger.balances[e, contract] - due.get(e, 0) for e in (CURRENCY, *TOKENS)}


def _surplus_of_rent(game: Swarmopoly) -> int:
    """Rounded down deed by deed, the sum would not be inductive."""
    scale = game.conventions.rent_scale
    return game.ledger.balances[CURRENCY, VAULT] * scale - sum(
        deed.rent * scale + deed.weight * (game.tiles[deed.slot].rent_index - deed.settled_index)
        for deed in game.deeds.values()
    )


def highest_salary(conventions: Conventions) -> int:
    """A cap binds the owner, and not the value that the game starts with."""
    return max(conventions.max_salary_bps, DEFAULT_SALARY_BPS)


def highest_rent(conventions: Conventions) -> int:
    return max(conventions.max_rent, *conventions.tier_rents)


def longest_cooldown(conventions: Conventions) -> int:
    return max(conventions.max_cooldown, DEFAULT_COOLDOWN)


def _tokens_owed(game: Swarmopoly, slot: int) -> int:
    tile = game.tiles[slot]
    in_deeds = sum(deed.tokens for deed in game.deeds.values() if deed.slot == slot)
    return in_deeds + tile.unspent + tile.unclaimed


def _balances(game: Swarmopoly) -> Facts:
    for who, player in game.players.items():
        yield f"player {who}'s balance is not negative", player.balance >= 0


def _rent(game: Swarmopoly) -> Facts:
    yield "the vault holds all unclaimed rent, unrounded", _surplus_of_rent(game) >= 0
    for number, deed in game.deeds.items():
        index = game.tiles[deed.slot].rent_index
        yield f"deed {number}'s rent is not negative", deed.rent >= 0
        yield f"deed {number} is not settled in advance", between(0, deed.settled_index, index)
    for slot, tile in game.tiles.items():
        weight = sum(deed.weight for deed in game.deeds.values() if deed.slot == slot)
        yield f"tile {slot} weighs as much as its deeds", tile.weight == weight


def _prizes(game: Swarmopoly) -> Facts:
    prizes = [prize for season in game.seasons.values() for prize in season.prizes.values()]
    yield "the pot is not negative", game.pot >= 0
    yield "no prize is negative", all_of(prize >= 0 for prize in prizes)
    none_yet = all_of(prize == 0 for prize in game.current.prizes.values())
    yield "a season has no prizes until it is finalized", game.current.finalized | none_yet


def _deed_tokens(game: Swarmopoly) -> Facts:
    for number, deed in game.deeds.items():
        fair = (deed.tokens >= 0) & between(2 * deed.tokens, deed.weight, 4 * deed.tokens)
        yield f"deed {number} weighs 1 to 2 times its tokens", fair


def _sponsorships(game: Swarmopoly) -> Facts:
    for slot, tile in game.tiles.items():
        amounts = [*tile.awards.values()]
        for sponsorship in tile.sponsorships.values():
            amounts += sponsorship.remaining, sponsorship.per_landing
        text = f"no award, sponsorship or rate on tile {slot} is negative"
        yield text, all_of(amount >= 0 for amount in amounts)


def _reserves(game: Swarmopoly) -> Facts:
    for who, player in game.players.items():
        roll = player.roll
        yield f"player {who}'s reserve is not negative", roll.reserve >= 0
        yield f"player {who} has a reserve only for a roll", roll.pending | (roll.reserve == 0)


def _settings(game: Swarmopoly) -> Facts:
    conventions = game.conventions
    yield "the clocks are not negative", (game.now >= 0) & (game.block >= 0)
    yield "the owner is a player or an outsider", between(min(PLAYERS), game.owner, OUTSIDER)
    yield "the salary is within its cap", between(0, game.salary_bps, highest_salary(conventions))
    yield "the cooldown is within its cap", between(0, game.cooldown, longest_cooldown(conventions))
    highest = highest_rent(conventions)
    yield "the rents are within their cap", all_of(between(0, each, highest) for each in game.rents)
    for number, season in game.seasons.items():
        amounts = (season.buy_in, *season.scores.values())
        text = f"season {number} has no negative buy-in or score"
        yield text, all_of(amount >= 0 for amount in amounts)
    # What a pool can give is an input, so the model does not keep the pool's books.
    for (token, account), held in game.ledger.balances.items():
        if account != POOL:
            yield f"{ACCOUNTS[account]} is not overdrawn in token {int(token)}", held >= 0


def _players(game: Swarmopoly) -> Facts:
    for who, player in game.players.items():
        roll = player.roll
        yield f"player {who} is on the board", between(0, player.position, SQUARES - 1)
        on_tile = any_of((player.position == at) & tile.listed for at, tile in game.tiles.items())
        yield f"player {who} may buy only on a listed tile", implies(player.can_buy, on_tile)
        free = negate(player.jailed | player.bankrupt | player.can_buy)
        text = f"player {who}, while rolling, is not jailed, bankrupt or able to buy"
        yield text, implies(roll.pending, free)
        text = f"player {who}'s roll is from a season that has started"
        yield text, implies(roll.pending, between(1, roll.season, game.season_id))
        if game.conventions.commit_margin >= REVEAL_SECONDS:
            in_time = roll.pending & (game.now <= roll.deadline)
            text = f"player {who}'s deadline comes before the season's end"
            yield text, implies(in_time, roll.deadline < game.current.end)


def _tiles_and_deeds(game: Swarmopoly) -> Facts:
    for slot, tile in game.tiles.items():
        valid = between(1, tile.tier, TIERS) & between(min(TOKENS), tile.token, max(TOKENS))
        blank = (tile.tier == 0) & (tile.token == 0) & (_tokens_owed(game, slot) == 0)
        yield f"tile {slot} has a tier and a token, or is empty", valid | blank
        text = f"tile {slot}'s rent index has not fallen this season"
        yield text, between(0, tile.season_start_index, tile.rent_index)
    for number, deed in game.deeds.items():
        yield f"a player holds deed {number}", between(min(PLAYERS), deed.holder, max(PLAYERS))
        text = f"deed {number}'s rent of this season is part of its rent"
        yield text, between(0, deed.season_rent, deed.rent)
