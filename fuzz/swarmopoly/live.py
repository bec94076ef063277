"""Swarmopoly on a real chain."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from referee.extending import (
    DAY,
    HOUR,
    OWNER,
    Build,
    ForkHandler,
    Heard,
    Live,
    Log,
    Quantity,
    Real,
    State,
    Undetermined,
    block_hash,
    unknown,
)
from referee.spec.swarmopoly import resuming
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import IMD, REVEAL_BLOCKS, SQUARES, TIERS
from referee.spec.swarmopoly.state import GAME, POOL, VAULT, Swarmopoly

_ROUNDS, _SECRETS_TRIED = 6, 200


class RealSwarmopoly(Real):
    pool_manager = 0

    @property
    def owner(self) -> int:
        return self.address(OWNER)

    @property
    def currency(self) -> int:
        return self.address("IMD")

    def fund_wallets(self, currency_spender: int, token_spender: int) -> None:
        """They are the players' own."""


class SwarmopolyLive(Live):
    world: RealSwarmopoly
    world_type, resumes = RealSwarmopoly, True

    def deploy(self, build: Build, binding: type[Any]) -> None:
        self.binding = binding(self.world, build)
        self.custodians, self.contracts = dict(self.binding.addresses), self.binding.contracts
        self.readers = self.binding.readers
        self.names[POOL] = "the pool"

    def found(self) -> Mapping[str, int]:
        roles = {f"the {role}": self.custodians[account] for role, account in CUSTODIANS.items()}
        answers = {OWNER: self.readers["owners"](), "IMD": self.readers["currencies"]()}
        return roles | {name: answer[0] for name, answer in answers.items() if answer}

    def request(self, action: str, words: Sequence[int]) -> tuple[int, bytes]:
        is_short = action == "buy_deed" and len(words) == 3
        request: tuple[int, bytes] = self.binding.call(
            "buy_unlocked_deed" if is_short else action, *words
        )
        return request

    def resume(self, state: State) -> Swarmopoly:
        fields = {"owner": self.owner or unknown(), "currency": self.world.currency}
        game = resuming.resume(self.spec.new_model(self.conventions, **fields), state)
        for tile in game.tiles.values():
            self.add_token(tile.token)
        return game

    def hidden(self, state: State) -> Iterable[str]:
        return resuming.hidden(state)

    def quantity(self, model: Swarmopoly, unit: str, key: Mapping[str, int], raw: int) -> Quantity:
        if unit == "tile token":
            slot = key["slot"] if "slot" in key else model.deed(key["deed"]).slot
            return self.amount(model.tile(slot).token, raw)
        return super().quantity(model, unit, key, raw)

    def arguments(
        self, model: Swarmopoly, call: Heard, logs: Sequence[Log] | None
    ) -> Mapping[str, Any]:
        named = self.named(call)
        match call.action:
            case "reveal":
                return self._roll(model, call.sender, call.words[0])
            case "list_tile":
                return named | {"pool": self._pool(*named["pool"])}
            case "buy_deed" if logs is not None:
                bought = model.tile(named["slot"]).token, self.custodians[VAULT]
                swap = {"taken": named["amount"], "output": self.net_transfers(logs).get(bought, 0)}
                return {"lock_days": 0} | named | swap
            case "buy_deed" | "quote":
                raise Undetermined
        return named

    def gains(
        self, call: Heard, moved: Mapping[tuple[int, int], int]
    ) -> dict[tuple[int, int], int]:
        """A pool's hook may pass some of a swap on."""
        known, gains = (call.sender, self.owner, *self.accounts.contracts), dict(moved)
        for token, who in moved if call.action == "buy_deed" else ():
            if who not in known:
                gains[token, POOL] = gains.get((token, POOL), 0) + gains.pop((token, who))
        return {key: gain for key, gain in gains.items() if gain}

    def abuse_powers(self, handler: ForkHandler) -> None:
        """Pause all, relist what can be, and start the longest season on the dearest terms."""
        owner, caps = self.owner, self.conventions
        handler.do("set_paused", owner, True, True)
        tiles = {slot: row for (slot,), row in handler.state().rows("tile").items() if row.tier}
        for slot, tile in tiles.items():
            others = [each.token for each in tiles.values() if each.token != tile.token]
            pair = sorted((self.world.currency, next(iter(others), tile.token)))
            handler.do("list_tile", owner, slot, *pair, 3_000, 1, 0, TIERS)
        self._end_season(handler)
        rents = [caps.max_rent] * TIERS
        handler.do("set_params", owner, caps.max_salary_bps, caps.max_cooldown, *rents)
        handler.do("start_season", owner, 10**30, caps.max_season, 10**30, 1)

    def wind_up(self, handler: ForkHandler) -> None:
        pending = [who for (who,), row in handler.state().rows("roll").items() if row.commitment]
        handler.wait(2 * HOUR, REVEAL_BLOCKS + 2)
        for who in pending:
            handler.do("expire", who, who)
        self._end_season(handler)

    def play(self, handler: ForkHandler, players: Sequence[int]) -> None:
        state = handler.state()
        if state.row("season", state.row("current_season").season_id).end <= handler.now:
            self._end_season(handler)
            duration = min(30 * DAY, self.conventions.max_season)
            handler.do("start_season", self.owner, IMD, duration, IMD, 1_000 * IMD)
        if any(state.row("paused")):
            handler.do("set_paused", self.owner, False, False)
        for who in players:
            handler.approve(who, self.world.currency, self.custodians[GAME])
            handler.do("withdraw", who, handler.state().row("player", who).balance // 2)
            handler.do("join", who)
            handler.do("deposit", who, self.held(who, self.world.currency) // 2)
        for _ in range(_ROUNDS):
            handler.wait(state.row("parameters").cooldown, REVEAL_BLOCKS + 2)
            for who in players:
                self._take_turn(handler, who)

    def _take_turn(self, handler: ForkHandler, who: int) -> None:
        """Onto a tile if one is in reach, to pay its rent and to buy from its pool."""
        state = handler.state()
        player, tiles = state.row("player", who), state.rows("tile")
        if state.row("roll", who).commitment:
            handler.do("expire", who, who)
        if player.jailed:
            handler.do("pay_bail", who)
        dice = self.binding.dice(block_hash(handler.block + 1), who, player.nonce + 1)
        secrets = [handler.random.getrandbits(256) for _ in range(_SECRETS_TRIED)]
        secret = max(
            secrets, key=lambda e: tiles[(player.position + sum(dice(e)[:2])) % SQUARES,].tier > 0
        )
        if not handler.do("commit", who, self.binding.commitment(who, player.nonce + 1, secret)):
            return
        handler.wait(24, 2)
        handler.do("reveal", who, secret)
        state = handler.state()
        if (player := state.row("player", who)).can_buy:
            most = state.row("season", player.season).max_buy
            amount = min(self.held(who, self.world.currency) // 4, most, 10 * IMD)
            handler.do("buy_deed", who, player.position, amount, 1, 0)

    def _end_season(self, handler: ForkHandler) -> None:
        state = handler.state()
        season = state.row("season", state.row("current_season").season_id)
        if season.end and not season.finalized:
            handler.wait_until(season.end)
            handler.do("finalize", handler.stranger)

    def _roll(self, model: Swarmopoly, who: int, secret: int) -> dict[str, Any]:
        player = model.players[who]
        dice = self.binding.dice(block_hash(player.roll.entropy_block), who, player.nonce)(secret)
        matches = self.binding.commitment(who, player.nonce, secret) == player.roll.commitment
        return dict(
            zip(("first_die", "second_die", "card"), dice, strict=True), secret_matches=matches
        )

    def _pool(self, first: int, second: int, fee: int, spacing: int, hook: int) -> Pool:
        token = second if first == self.world.currency else first
        self.add_token(token)
        return Pool(
            token=token,
            fee=fee,
            tick_spacing=spacing - (spacing >> 255 << 256),
            in_order=first < second,
            trades_currency=self.world.currency in (first, second),
            token_deployed=bool(self.engine.code(token)),
            hook_deployed_or_absent=not hook or bool(self.engine.code(hook)),
        )
