"""What must hold of one accepted call, comparing the states before and after it."""

from collections import Counter
from collections.abc import Iterator
from typing import cast

from referee.extending import (
    Obligation,
    Step,
    all_of,
    any_of,
    between,
    implies,
    nobody_loses,
    obligations,
)
from referee.invariants.swarmopoly.proofs.any_state import (
    CALLER,
    CONTRACTS,
    CURRENCY,
    TOKENS,
    state_of,
)
from referee.invariants.swarmopoly.proofs.state_invariants import surplus
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import REVEAL_SECONDS, TAX
from referee.spec.swarmopoly.state import GAME, POOL, POT, VAULT, Swarmopoly

CONSERVATION = "money_is_conserved"
OWNER_TAKES_NOTHING = "owner_cannot_reduce_user_claims"
OWNER_ONLY = "only_the_owner_holds_the_office"
RESERVE_COVERS = "reserve_covers_any_landing_charge"
WITHHOLDING = "withholding_never_beats_revealing"
REWARDS = "rewards_never_exceed_the_pot"
PRIZE_CAP = "prizes_take_at_most_60_percent"
PRIZE_TABLE = "prizes_follow_the_table"
RENT_PARTS = "rent_parts_sum_to_the_payment"
SCORES_RISE = "scores_never_fall"

# The published figures are written out, so that a wrong constant in the model is refuted too.
PUBLISHED_SHARES = (25, 18, 13, 10, 8, 7, 6, 5, 4, 4)


def conservation(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    before, after = step.before, step.after
    created: Counter[int] = Counter()
    for (token, account), held in after.ledger.balances.items():
        change = held - before.ledger.balances.get((token, account), 0)
        created[token] += change
        if account not in (*CONTRACTS, CALLER, POOL):
            yield Obligation("no other wallet than the caller's changes", change == 0, CONSERVATION)
    text = "no token's supply changes"
    yield Obligation(text, all_of(amount == 0 for amount in created.values()), CONSERVATION)

    had, has = surplus(before), surplus(after)
    for token in (CURRENCY, *TOKENS):
        for contract, name in CONTRACTS.items():
            growth = has[token, contract] - had[token, contract]
            gift, dust = _gift(step, token, contract), 0
            if (token, contract) == (CURRENCY, VAULT):
                gift, dust = gift * before.conventions.rent_scale, _rent_dust(step)
            text = f"{name} owes all that it gains of token {token}, but for gifts and rent dust"
            yield Obligation(text, between(gift, growth, gift + dust), CONSERVATION)


def _gift(step: Step[Swarmopoly], token: int, contract: int) -> int:
    given = step.arguments
    if step.action == "donate" and given["token"] == token and CUSTODIANS[given["to"]] == contract:
        return cast(int, given["amount"])
    return 0


def _rent_dust(step: Step[Swarmopoly]) -> int:
    """At the rent scale: a unit for each unit of weight in a payment, and 1 wei a settlement."""
    if step.action == "reveal":
        return sum(tile.weight for tile in step.before.tiles.values())
    return step.before.conventions.rent_scale - 1 if step.action in ("claim_rent", "redeem") else 0


def owner_office(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    before, after = step.before, step.after
    yield Obligation("the caller is the owner", before.owner == CALLER, OWNER_ONLY)
    yield Obligation("no token moves", not after.ledger.moves, OWNER_TAKES_NOTHING)
    yield Obligation("the pot does not fall", after.pot >= before.pot, OWNER_TAKES_NOTHING)
    kept = nobody_loses(SPEC, step.action, CALLER)
    yield from obligations(kept, OWNER_TAKES_NOTHING, state_of(before), state_of(after))


def reserves(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    """A commit makes the reserve cover the roll, and only that player's deposit can undo it."""
    before, after = step.before, step.after
    for who in before.players:
        if (step.action, who) != ("deposit", CALLER):
            stays = implies(_is_covered(before, who), _is_covered(after, who))
            text = f"player {who}'s reserve is their whole balance, or covers every charge"
            yield Obligation(text, stays, RESERVE_COVERS)

    if step.action == "commit":
        player = after.players[CALLER]
        exact = any_of(player.roll.reserve == each for each in (player.balance, TAX, *before.rents))
        yield Obligation("the reserve is the balance or one of the charges", exact, RESERVE_COVERS)
    if step.action == "reveal":
        player = before.players[CALLER]
        loss = player.balance - after.players[CALLER].balance
        one_charge = any_of(loss <= charge for charge in (TAX, *before.rents))
        yield Obligation("a landing costs no more than one charge", one_charge, RESERVE_COVERS)
        within = implies(_is_covered(before, CALLER), loss <= player.roll.reserve)
        for theorem in (RESERVE_COVERS, WITHHOLDING):
            yield Obligation("revealing costs at most the reserve", within, theorem)
    if step.action == "expire":
        who = step.arguments["player"]
        loss = before.players[who].balance - after.players[who].balance
        whole = loss >= before.players[who].roll.reserve
        yield Obligation("withholding costs the whole reserve", whole, WITHHOLDING)


def _is_covered(game: Swarmopoly, who: int) -> bool:
    """Rents may change once a roll can no longer be revealed, and then nothing is claimed."""
    player = game.players[who]
    roll = player.roll
    revealable = roll.pending & (game.now <= roll.deadline)
    if game.conventions.commit_margin < REVEAL_SECONDS:
        revealable &= game.active & (roll.season == game.season_id)
    ample = all_of(roll.reserve >= charge for charge in (TAX, *game.rents))
    return implies(revealable, (roll.reserve == player.balance) | ample)


def rewards(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    before, after = step.before, step.after
    gain = after.players[CALLER].balance - before.players[CALLER].balance
    yield Obligation("a roll pays no more than the pot", gain <= before.pot, REWARDS)
    untouched = (after.pot >= 0) & (after.reserved == before.reserved)
    yield Obligation("a roll takes nothing from the prizes", untouched, REWARDS)


def rent_payment(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    """The split as the tokens show it, for a roll that ends on a listed tile."""
    before, after = step.before, step.after

    def moved(source: int, target: int) -> int:
        return sum(move[3] for move in after.ledger.moves if move[1:3] == (source, target))

    with_salary = before.players[CALLER].balance + moved(POT, GAME)
    paid = with_salary - after.players[CALLER].balance
    for slot, tile in before.tiles.items():
        landed = (after.players[CALLER].position == slot) & tile.listed
        for claim in split_claims(paid, tile.weight, moved(GAME, VAULT), moved(GAME, POT)):
            yield claim._replace(holds=implies(landed, claim.holds))


def split_claims(paid: int, weight: int, to_holders: int, to_pot: int) -> Iterator[Obligation]:
    yield Obligation("the parts sum to the payment", to_holders + to_pot == paid, RENT_PARTS)
    yield Obligation("neither part is negative", (to_holders >= 0) & (to_pot >= 0), RENT_PARTS)
    rounded_down = between(0, 80 * paid - 100 * to_holders, 99)
    yield Obligation("holders get 80%, rounded down", implies(weight > 0, rounded_down), RENT_PARTS)
    yield Obligation(
        "with no holder the pot gets all", implies(weight == 0, to_pot == paid), RENT_PARTS
    )


def prizes(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    pot, season = step.before.pot, step.after.current
    won = [season.prizes[leader] for leader in season.leaders]
    yield from prize_claims(pot, won)
    states = state_of(step.before), state_of(step.after)
    yield from obligations(SPEC.invariant_named(PRIZE_CAP), PRIZE_CAP, *states)
    yield Obligation("only leaders win", set(season.prizes) == set(season.leaders), PRIZE_TABLE)
    yield Obligation("all that is not awarded carries", step.after.pot == pot - sum(won), PRIZE_CAP)


def prize_claims(pot: int, won: list[int]) -> Iterator[Obligation]:
    for rank, (prize, percent) in enumerate(zip(won, PUBLISHED_SHARES, strict=False), 1):
        short = pot * 60 * percent - prize * 10_000
        text = f"rank {rank} wins {percent}% of 60% of the pot, less under 2 wei"
        yield Obligation(text, between(0, short, 2 * 10_000 - 1), PRIZE_TABLE)
    ordered = all_of(won[rank] >= won[rank + 1] for rank in range(len(won) - 1))
    yield Obligation("no prize is above that of a better rank", ordered, PRIZE_TABLE)
    yield Obligation("at least 40% carries", 100 * (pot - sum(won)) >= 40 * pot, PRIZE_CAP)


def scores(step: Step[Swarmopoly]) -> Iterator[Obligation]:
    kept = all_of(
        step.after.season(number).scores.get(who, 0) >= score
        for number, season in step.before.seasons.items()
        for who, score in season.scores.items()
    )
    yield Obligation("no score falls", kept, SCORES_RISE)
