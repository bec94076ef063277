"""Stockboard on a real chain."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from referee.extending import (
    DAY,
    LARGEST,
    Build,
    Fetching,
    ForkHandler,
    Heard,
    Live,
    Log,
    Real,
    State,
    Undetermined,
)
from referee.spec.stockboard import resuming
from referee.spec.stockboard.parameters import (
    ONE,
    REFILL,
    SEASON_DAYS,
    TARGET_BLOCKS,
    TOKEN_FEED,
    UNLOCK_WAIT,
)
from referee.spec.stockboard.state import VAULT, Price, Stockboard

_ROUNDS = 6
_ERC721 = 0x80AC58CD << 224
# How each outside contract, and the journal, can be told among those that the game's code names.
_SIGNS = {
    "the feed": ("read(uint256)", (TOKEN_FEED,), 2),
    "the registry": ("supportsInterface(bytes4)", (_ERC721,), 1),
    "the journal": ("seq()", (), 1),
}


class RealStockboard(Real):
    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        names = ("GAME", "QUOTE", "platform", "the feed", "the registry")
        self.token, self.quote, self.platform, self.feed, self.registry = map(self.address, names)

    def open_market(self, vault: int) -> None:
        """It is open."""


class StockboardLive(Live):
    world: RealStockboard
    world_type, roles, resumes = RealStockboard, ("platform", "deployer"), True

    def deploy(self, build: Build, binding: type[Any]) -> None:
        self.binding = binding(self.world, build, self.conventions)
        self.custodians = {VAULT: self.binding.addresses["vault"]}
        self.readers, self.contracts = self.binding.readers, self.binding.contracts

    def found(self) -> Mapping[str, int]:
        found = {f"the {name}": address for name, address in self.binding.addresses.items()}
        for name, (signature, key, words) in _SIGNS.items():
            if not self.world.address(name):
                found[name] = self.contract_that_answers(signature, *key, words=words)
        return found

    def request(self, action: str, words: Sequence[int]) -> tuple[int, bytes]:
        names = self.spec.actions[action].signatures[0].arguments
        request: tuple[int, bytes] = self.binding.call(action, dict(zip(names, words, strict=True)))
        return request

    def moved_on(self) -> None:
        self.binding.block = self.block
        # The binding holds the other views to this one's `seq`.
        self.readers["feedCursor"]()

    def resume(self, state: State) -> Stockboard:
        world = self.world
        fields = {"token": world.token, "quote": world.quote, "platform": world.platform}
        model = self.spec.new_model(self.conventions, now=self.now, block=self.block, **fields)
        return resuming.resume(model, state)

    def hidden(self, state: State) -> Iterable[str]:
        return resuming.hidden(state)

    def look_outside(self, model: Stockboard) -> None:
        def price(feed: int) -> Price:
            answer = self.ask("the feed", "read(uint256)", feed) or ()
            return Price(answer[0], answer[1]) if len(answer) >= 2 else Price(fails=True)

        def agent(agent_id: int) -> int:
            return (self.ask("the registry", "ownerOf(uint256)", agent_id) or (0,))[0]

        model.prices, model.agent_owners = Fetching(price), Fetching(agent)
        model.token_supply = (self.ask("GAME", "totalSupply()") or (0,))[0]

    def arguments(
        self, model: Stockboard, call: Heard, logs: Sequence[Log] | None
    ) -> Mapping[str, Any]:
        named = self.named(call)
        if call.action == "pay_platform" and not self.world.platform:
            raise Undetermined
        if call.action != "resolve":
            return named
        pawn = model.pawn(named["pawn"])
        roll = self.binding.rolls(named["pawn"], pawn.nonce)(pawn.target)
        dice = dict(zip(("first_die", "second_die"), roll.dice, strict=True))
        return {**named, **dice, "card": roll.card, "luck": roll.luck}

    def prepare(self, handler: ForkHandler) -> None:
        while (
            handler.do("advance", handler.stranger) and handler.state().row("todo", 0).days_to_close
        ):
            pass

    def wind_up(self, handler: ForkHandler) -> None:
        """Everyone asks for their lock, and the season is finalized."""
        self.prepare(handler)
        for agent in handler.state().rows("agentSnapshot").values():
            if agent.locked and not agent.unlock_at:
                handler.do("request_unlock", agent.wallet)
        days_left = SEASON_DAYS - handler.state().row("feedCursor").day % SEASON_DAYS
        handler.wait_until(max(handler.now + UNLOCK_WAIT, (handler.now // DAY + days_left) * DAY))
        self.prepare(handler)
        while handler.state().row("todo", 0).season_to_finalize:
            if not handler.do("finalize_season", handler.stranger):
                break

    def play(self, handler: ForkHandler, players: Sequence[int]) -> None:
        agents = handler.state().rows("agentSnapshot").items()
        pawns = {row.wallet: pawn for (pawn,), row in agents if row.wallet in players}
        self.prepare(handler)
        for who, pawn in pawns.items():
            handler.approve(who, self.world.token, self.custodians[VAULT])
            handler.do("resolve", who, pawn)
            handler.do("join", who)
            handler.do(
                "lock",
                who,
                min(self.conventions.lock_threshold, self.held(who, self.world.token) // 2),
            )
        for number in range(_ROUNDS):
            handler.wait(DAY if number % 2 else REFILL, 1)
            for who, pawn in pawns.items():
                self._take_turn(handler, who, pawn)

    def _take_turn(self, handler: ForkHandler, who: int, pawn: int) -> None:
        if not handler.do("commit", who):
            return
        handler.wait(6, TARGET_BLOCKS + 1)
        handler.do("resolve", who, pawn)
        square = handler.state().row("agentSnapshot", pawn).position
        if handler.do("buy_shares", who, square, 2, LARGEST, False, False):
            action = handler.random.choice(("build", "place_banner", "sell_shares", "update_index"))
            handler.do(action, who, square, *(ONE, 0, False) * (action == "sell_shares"))
