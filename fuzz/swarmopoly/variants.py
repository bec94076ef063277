"""For each action, the arguments worth trying in the current state: ordinary ones and limits."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from referee.extending import DAY, Arguments
from referee.fuzz.swarmopoly.world import ACTORS, POOL_NAMES, RATION
from referee.spec.swarmopoly.deployment import MISTAKES, NO_MISTAKE
from referee.spec.swarmopoly.parameters import IMD, SQUARES, TIERS

if TYPE_CHECKING:
    from referee.fuzz.swarmopoly.moves import Moves


def variants(
    moves: "Moves", action: str, who: str, fitted: Iterable[Arguments]
) -> Iterator[Arguments]:
    game, random, player = moves.game, moves.random, moves.player(who)
    match action:
        case "deposit" | "fund_pot":
            wallet = game.ledger.balances[game.currency, moves.address(who)]
            yield from _each("amount", 0, 1, moves.some_amount(), wallet + 1)
        case "withdraw":
            free = player.balance - player.roll.reserve
            limits = (0, 1, free // 2, free, free + 1, player.balance, player.balance + 1)
            yield from _each("amount", *(max(limit, 0) for limit in limits), 2**256 - 1)
        case "commit":
            throw = moves.throw(who, random.randint(2, 12))
            yield from (throw, {**throw, "empty": True})
        case "reveal":
            yield from ({}, {"wrong_secret": True})
        case "expire":
            yield from _each("player", *ACTORS)
        case "buy_deed":
            yield from _purchases(moves, player.position)
        case "quote":
            for slot in (0, *random.sample(sorted(game.tiles), min(len(game.tiles), 2))):
                yield from _each("amount", 0, 1, IMD, 3 * RATION, slot=slot)
        case "redeem" | "claim_rent":
            yield from _each("deed", *range(len(game.deeds) + 2))
        case "claim_prize":
            yield from _each("season", *range(game.season_id + 2))
        case "claim_sponsor":
            yield from _each("slot", 0, *game.tiles)
        case "withdraw_sponsor":
            for slot, tile in game.tiles.items():
                yield from _each("season", *tile.sponsorships, slot=slot)
        case "sponsor":
            yield from _sponsorships(moves)
        case "start_season":
            yield from _terms(moves)
        case "set_params":
            yield from _parameters(moves)
        case "set_paused":
            yield {"rolls": random.random() < 0.5, "buys": random.random() < 0.5}
        case "list_tile":
            yield from _listings(moves)
        case "rehearse_deployment":
            yield from _each("mistake", NO_MISTAKE, *MISTAKES)
        case _:
            yield from fitted


def _each(name: str, *values: object, **others: object) -> Iterator[Arguments]:
    return ({**others, name: value} for value in values)


def _purchases(moves: "Moves", slot: int) -> Iterator[Arguments]:
    limit = moves.game.current.max_buy
    usual = {"slot": slot, "amount": min(IMD, limit), "min_out": 1}
    yield from _each("amount", 0, 1, 3 * RATION, limit + 1, min(limit, 2**100), **usual)
    yield from _each("min_out", 0, 2**256 - 1, **usual)
    yield from _each("over_quote", 1, 0, -1, slot=slot, amount=usual["amount"])
    yield from _each("lock_days", moves.random.choice((1, 29, 31, 60, 89, 91, 255)), **usual)
    yield from _each("slot", *[other for other in moves.game.tiles if other != slot][:2], **usual)


def _sponsorships(moves: "Moves") -> Iterator[Arguments]:
    game = moves.game
    funded = [slot for slot in game.tiles if game.sponsorship(game.season_id, slot).remaining]
    vacant = [slot for slot in range(SQUARES) if slot not in game.tiles]
    free = [slot for slot in game.tiles if slot not in funded]
    for slot in (*funded[-2:], *free[-1:], moves.random.choice(vacant)):
        rate = game.sponsorship(game.season_id, slot).per_landing or 1_000
        yield from _each("amount", 0, 1, 3 * rate, slot=slot, per_landing=rate)
        yield from _each("per_landing", 0, 1, rate + 1, slot=slot, amount=3 * rate)


def _terms(moves: "Moves") -> Iterator[Arguments]:
    limits = moves.game.conventions
    usual = {"buy_in": IMD, "duration": 200 * DAY, "roll_bond": IMD, "max_buy": 1_000 * IMD}
    shortest, longest = limits.min_season, limits.max_season
    yield from _each("duration", shortest - 1, shortest, longest, longest + 1, 2**256 - 1, **usual)
    yield from _each("roll_bond", 0, 1, **usual)
    yield from _each("max_buy", 0, 1, limits.max_buy_cap, limits.max_buy_cap + 1, **usual)
    yield from _each("buy_in", 0, **usual)


def _parameters(moves: "Moves") -> Iterator[Arguments]:
    game, caps = moves.game, moves.game.conventions
    usual = {"salary_bps": game.salary_bps, "cooldown": game.cooldown, "rents": caps.tier_rents}
    yield from _each("salary_bps", 0, caps.max_salary_bps, caps.max_salary_bps + 1, **usual)
    shortest, longest = caps.min_cooldown, caps.max_cooldown
    yield from _each("cooldown", shortest - 1, shortest, longest, longest + 1, **usual)
    yield {**usual, "rents": (caps.max_rent,) * TIERS}
    for tier in range(TIERS):
        rents = (*caps.tier_rents[:tier], caps.max_rent + 1, *caps.tier_rents[tier + 1 :])
        yield {**usual, "rents": rents}


def _listings(moves: "Moves") -> Iterator[Arguments]:
    game, random = moves.game, moves.random
    usual = {"slot": moves.spare_lot(), "pool": "HIVE", "tier": random.randint(1, TIERS)}
    others = [slot for slot in (*range(SQUARES + 1), 255) if not game.conventions.is_property(slot)]
    yield from _each("slot", *random.sample(others, len(others)), *game.tiles, **usual)
    yield from _each("tier", 0, 1, TIERS, TIERS + 1, **usual)
    yield from _each("pool", *POOL_NAMES, **usual)
