"""Swarmopoly's basic moves: each brings about what it needs, so that most calls are accepted."""

from collections.abc import Iterator, Mapping
from typing import Any

from referee.extending import DAY, HOUR, OWNER, Handler
from referee.fuzz.swarmopoly.cases import BEHIND_A_CONTRACT
from referee.fuzz.swarmopoly.variants import variants
from referee.fuzz.swarmopoly.world import (
    ACTORS,
    CONTRACT_WALLETS,
    LIQUID_POOLS,
    PLAYERS,
    POOL_NAMES,
)
from referee.spec.swarmopoly import EXITS, OWNER_ACTIONS, clauses
from referee.spec.swarmopoly.board import CARDS, pot_share
from referee.spec.swarmopoly.guards import TRANSFER_RETURNS_FALSE, TRANSFER_REVERTS
from referee.spec.swarmopoly.parameters import BAIL, IMD, LOCKS, SQUARES, TIERS
from referee.spec.swarmopoly.rolls import dearest_charge
from referee.spec.swarmopoly.state import Player, Swarmopoly

_PAYMENTS = ("join", "deposit", "fund_pot", "buy_deed", "sponsor")
# How often a legal move is first tried with a blocked wallet, under a pause, or by another.
_TWIST_ODDS = 0.02


class Moves(Handler):
    game: Swarmopoly

    def player(self, who: str) -> Player:
        return self.game.players[self.address(who)]

    def some_amount(self) -> int:
        random = self.random
        if random.random() < 0.03:
            return self.within_supply(random.choice((1, 2**64, 2**96 + 1, 2**128 + 1, 2**140)))
        return random.randint(1, 300) * IMD + random.choice((0, random.randrange(IMD)))

    # Probing

    def variants(self, action: str, who: str) -> Iterator[Mapping[str, Any]]:
        return variants(self, action, who, super().variants(action, who))

    def attempt(self, action: str, who: str, **args: Any) -> bool:
        """Make a move if it is legal, now and then with a twist."""
        if not self.allowed(action, who, **args):
            return False
        twist = self.random.random() / _TWIST_ODDS
        if action in EXITS + _PAYMENTS and (twist < 1 or self.wants(action)):
            self._while_blocked(action, who, args, always=twist < 1)
        if action in OWNER_ACTIONS:
            self._as_puppet(action, args)
        if 1 <= twist < 2:
            self.do(action, self.anyone(), **args)
        unseen = action in EXITS and self.first_chance(
            clauses.EXITS_WHILE_PAUSED, "fully paused", action
        )
        if unseen or (2 <= twist < 3 and action != "set_paused"):
            before = self.game.rolls_paused, self.game.buys_paused
            self.pause(*self.random.choice([(True, True), (True, unseen), (unseen, True)]))
            took_effect = self.do(action, who, **args)
            self.pause(*before)
            if took_effect:
                return True
        return (
            self.do_if_allowed(action, who, **args) if twist < 3 else self.do(action, who, **args)
        )

    def _as_puppet(self, action: str, args: dict[str, Any]) -> None:
        """Try the owner's call from the wallet that the owner's key drives."""
        case = BEHIND_A_CONTRACT[action]
        if self.world.owners_puppet and self.first_chance(clauses.OWNER_ONLY, case):
            self.do(action, CONTRACT_WALLETS[-1], **args)

    def _while_blocked(self, action: str, who: str, args: dict[str, Any], *, always: bool) -> None:
        game, token = self.game, self.game.currency
        if action in ("redeem", "sponsor", "claim_sponsor", "withdraw_sponsor"):
            token = game.tile(
                args["slot"] if "slot" in args else game.deed(args["deed"]).slot
            ).token
        refusal = TRANSFER_RETURNS_FALSE if token in game.ledger.return_false else TRANSFER_REVERTS
        self.while_blocked((action, who, args), who, token, refusal, always=always)

    # The owner

    def pause(self, rolls: bool, buys: bool) -> None:
        if (self.game.rolls_paused, self.game.buys_paused) != (rolls, buys):
            self._as_puppet("set_paused", {"rolls": rolls, "buys": buys})
            self.do("set_paused", OWNER, rolls=rolls, buys=buys)

    def lots(self) -> list[int]:
        return [slot for slot in range(SQUARES) if self.game.conventions.is_property(slot)]

    def spare_lot(self) -> int:
        """A property that can be listed, if there is one."""
        tiles = [(slot, self.game.tile(slot)) for slot in self.lots()]
        spare = [
            slot for slot, tile in tiles if not (tile.weight or tile.unspent or tile.unclaimed)
        ]
        return self.random.choice(spare or self.lots())

    def list_lot(self, pool: str | None = None, tier: int | None = None) -> int:
        slot, pool = self.spare_lot(), pool or self.random.choice(list(LIQUID_POOLS))
        self.attempt(
            "list_tile", OWNER, slot=slot, pool=pool, tier=tier or self.random.randint(1, TIERS)
        )
        return slot

    def market(self) -> int:
        """A tile where deeds can be bought, usually one that already has some."""
        tiles = self.game.tiles
        liquid = [slot for slot, tile in tiles.items() if POOL_NAMES[tile.pool] in LIQUID_POOLS]
        held = [slot for slot in liquid if tiles[slot].weight]
        if not liquid:
            return self.list_lot()
        return self.random.choice(held if held and self.random.random() < 0.7 else liquid)

    def end_season(self) -> None:
        """Pass each of the season's deadlines, and finalize it."""
        game, end = self.game, self.game.current.end
        if game.between_seasons:
            return
        self.reach(end, (OWNER, self.anyone()), "finalize", "withdraw_sponsor", "set_params")
        self.look((OWNER,), "start_season", "set_params")
        self.wait(self.random.choice((0, 0, 1, DAY)), 1)
        self.attempt("finalize", self.anyone())
        self.look((OWNER, self.anyone()), "finalize", "start_season", "set_params", "claim_prize")

    def new_season(self, parameters: dict[str, Any] | None = None, **terms: int) -> None:
        """Start a season on ordinary terms, but for those given."""
        game, random = self.game, self.random
        self.end_season()
        if parameters is not None:
            stock = {"salary_bps": 10, "cooldown": 20 * HOUR, "rents": game.conventions.tier_rents}
            self.attempt("set_params", OWNER, **stock | parameters)
        usual = {
            "buy_in": random.choice((0, 1, IMD, 10 * IMD, self.some_amount())),
            "duration": min(random.randint(150 * DAY, 365 * DAY), game.conventions.max_season),
            "roll_bond": random.choice((1, 1, IMD // 2, IMD, 10 * IMD)),
            "max_buy": random.choice((100 * IMD, 10**6 * IMD, game.conventions.max_buy_cap)),
        }
        self.attempt("start_season", OWNER, **usual | terms)

    def cast(self, count: int, days: int = 30) -> list[str]:
        """Players who can play, in a season that has some days left."""
        game = self.game
        if len(self._in_play()) < count or game.current.end - game.now < days * DAY:
            self.new_season()
        able = self._in_play()
        return self.random.sample(able if len(able) >= count else ACTORS, count)

    def _in_play(self) -> list[str]:
        def is_out(who: str) -> bool:
            player = self.player(who)
            return self.game.has_joined(self.address(who)) and (
                player.bankrupt or player.roll.pending
            )

        return [who for who in ACTORS if not is_out(who)]

    # Players

    def join(self, who: str) -> bool:
        if not self.game.has_joined(self.address(who)):
            if self.player(who).roll.pending:
                self.look((who,), "join")
                self.expire(who)
            self.attempt("join", who)
        return self.game.has_joined(self.address(who))

    def expire(self, who: str) -> bool:
        sender = self.anyone() if self.game.conventions.anyone_expires_rolls else who
        return self.attempt("expire", sender, player=who)

    def set_balance(self, who: str, target: int) -> None:
        change = target - self.player(who).balance
        if change:
            self.attempt("deposit" if change > 0 else "withdraw", who, amount=abs(change))

    def get_ready(self, who: str) -> bool:
        """Do what it takes for a commit to be legal, with money for any landing."""
        game, player = self.game, self.player(who)
        if not (game.active and self.join(who)) or player.bankrupt:
            return False
        if player.roll.pending and not self.reveal(who):
            return False
        if game.rolls_paused:
            self.pause(False, game.buys_paused)
        needed = max(dearest_charge(game), game.current.roll_bond) + BAIL
        if player.balance <= needed:
            self.attempt("deposit", who, amount=3 * needed + self.some_amount())
        if player.jailed and self.random.random() < 0.5:
            self.attempt("pay_bail", who)
        if player.jailed:
            self.wait_until(player.next_roll)
            self.attempt("skip_jail_roll", who)
        self.wait_until(player.next_roll + self.random.choice((0, 0, 1, 600)))
        return not player.jailed and game.now + game.conventions.commit_margin < game.current.end

    def throw(self, who: str, total: int, card: str | None = None) -> dict[str, Any]:
        first = self.random.randint(max(1, total - 6), min(6, total - 1))
        throw: dict[str, Any] = {"dice": (first, total - first)}
        if (self.player(who).position + total) % SQUARES in self.game.conventions.card_squares:
            throw["card"] = card or self.random.choice(CARDS)
        return throw

    def commit(self, who: str, total: int, card: str | None = None) -> bool:
        return self.attempt("commit", who, **self.throw(who, total, card))

    def reveal(self, who: str) -> bool:
        """Reveal soon. A chain's block numbers may jump, and its clock may stand still."""
        blocks = self.player(who).roll.entropy_block + 1 - self.game.block
        if blocks > 0:
            self.wait(self.random.choice((0, 24)), blocks + self.random.choice((0, 0, 4)))
        return self.attempt("reveal", who)

    def roll(self, who: str, total: int, card: str | None = None) -> bool:
        return self.get_ready(who) and self.commit(who, total, card) and self.reveal(who)

    def distance(self, who: str, square: int) -> int:
        return (square - self.player(who).position - 2) % SQUARES + 2

    def approach(self, who: str, square: int) -> bool:
        """Roll harmlessly until `square` is one throw away, and be ready to throw."""
        while self.get_ready(who):
            distance = self.distance(who, square)
            if distance <= 12:
                return True
            jail = self.distance(who, self.game.conventions.go_to_jail_square)
            totals = [each for each in range(2, min(12, distance - 2) + 1) if each != jail]
            before = self.player(who).position
            total = self.random.choice(totals[-3:])
            if not (self.commit(who, total, "nothing") and self.reveal(who)):
                break
            if self.player(who).position != (before + total) % SQUARES:
                break
        return False

    def land(
        self, who: str, square: int, card: str | None = None, purse: int | None = None
    ) -> bool:
        """Land on a square, with exactly `purse` to pay from if it is given."""
        if not self.approach(who, square):
            return False
        game, distance = self.game, self.distance(who, square)
        if purse is not None:
            passes_go = self.player(who).position + distance >= SQUARES
            salary = pot_share(game.pot, game.salary_bps) * passes_go
            self.set_balance(who, max(purse - salary, game.current.roll_bond))
        return self.commit(who, distance, card) and self.reveal(who)

    def buy(self, who: str, lock_days: int | None = None, **extras: Any) -> int:
        """Buy where the player stands. Gives the deed's id, or 0."""
        game, random = self.game, self.random
        if game.buys_paused:
            self.pause(game.rolls_paused, False)
        amount = random.choice((10**13, IMD, 7 * IMD + 1, self.some_amount(), self.some_amount()))
        if POOL_NAMES[game.tile(self.player(who).position).pool] not in LIQUID_POOLS:
            amount = min(amount, 10 * IMD)
        args = {"slot": self.player(who).position, "amount": min(amount, game.current.max_buy)}
        if self.wants("buy_deed"):
            self.hunt([("buy_deed", who, {**args, "over_quote": 1})])
        args |= random.choice(({"min_out": 1}, {"over_quote": 0}))
        lock_days = random.choice(list(LOCKS)) if lock_days is None else lock_days
        if lock_days or random.random() < 0.5:
            args["lock_days"] = lock_days
        return len(game.deeds) if self.attempt("buy_deed", who, **args | extras) else 0

    def acquire(self, who: str, slot: int, lock_days: int | None = None) -> int:
        return self.buy(who, lock_days) if self.land(who, slot) else 0

    def collect(self, who: str, odds: float = 1) -> None:
        """Take out what is due to a user, other than the play balance."""
        now, address = self.game.now, self.address(who)
        claims = [each for each in self.claims() if each.user == address and each.due <= now]
        self.random.shuffle(claims)
        for claim in claims:
            if claim.action != "withdraw" and self.random.random() < odds:
                self.attempt(claim.action, who, **dict(claim.arguments))

    def funded_states(self) -> Iterator[None]:
        game = self.game
        self.attempt("fund_pot", OWNER, amount=10_000 * IMD)
        for _ in range(2):
            self.new_season(buy_in=IMD, roll_bond=IMD, max_buy=1_000 * IMD)
            holder, lander, sponsor = self.random.sample(PLAYERS[1:], 3)
            for pool in ("HIVE", "WAX"):
                slot = self.list_lot(pool)
                self.attempt("sponsor", sponsor, slot=slot, amount=10 * IMD, per_landing=IMD)
                self.acquire(holder, slot)
                self.land(lander, slot)
            self.land(lander, game.conventions.parking_square)
        if self.get_ready(holder):
            self.commit(holder, 3)
        yield
        # Play goes on, in case a call has changed where money goes.
        self.reveal(holder)
        self.land(lander, slot)
        self.collect(lander)
        self.attempt("withdraw", lander, amount=IMD)
        self.pause(True, True)
        yield
        self.end_season()
        self.wait(400 * DAY, 10**6)
        yield

    def raid(self) -> None:
        """The owner tries each way out on what belongs to somebody else."""
        owner, balance = self.address(OWNER), self.player(OWNER).balance
        claims = [claim for claim in self.claims() if claim.user != owner]
        self.random.shuffle(claims)
        for claim in {claim.action: claim for claim in claims}.values():
            arguments = dict(claim.arguments) or {"amount": balance + claim.amount}
            self.do(claim.action, OWNER, **arguments)

    def withdraw_all(self) -> bool:
        """The owner pauses everything and leaves. Then time passes, and everyone gets out."""
        game = self.game
        self.raid()
        self.pause(True, True)
        self.raid()
        self.unblock_wallets()
        self.wait_until(
            max([game.now + 2 * HOUR, game.current.end, *(c.due for c in self.claims())])
        )
        if not game.between_seasons:
            self.do("finalize", ACTORS[1])
        for who in ACTORS:
            if self.player(who).roll.pending:
                self.do("expire", who, player=who)

        claims = self.claims()
        self.random.shuffle(claims)
        for claim in claims:
            arguments = dict(claim.arguments) or {"amount": claim.amount}
            if claim.user in self.world.actors.values():
                self.do(claim.action, self.name(claim.user), **arguments)
        return bool(claims) and not self.claims()
