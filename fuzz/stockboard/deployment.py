"""Turns Stockboard's intents into calls, and into arguments for the model."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import count
from typing import Any

from referee.extending import DAY, LARGEST, Build, Deployment, Draw, Intent, Sent
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.world import (
    START_RATES,
    TOKENS_PER_QUOTE,
    StockboardWorld,
)
from referee.spec.stockboard.money.outside import RECIPIENTS
from referee.spec.stockboard.money.revenue import split_trade_tax
from referee.spec.stockboard.money.tickets import launch
from referee.spec.stockboard.parameters import SQUARES, TARGET_BLOCKS
from referee.spec.stockboard.state import DEAD, FLAP, PAIR, VAULT, Price, Stockboard

_DEFAULTS: dict[str, dict[str, Any]] = {
    "buy_shares": {"max_cost": LARGEST, "limit_order": False, "otc_desk": False},
    "sell_shares": {"min_proceeds": 0, "exchange_pass": False},
}


class StockboardDeployment(Deployment):
    world: StockboardWorld

    def deploy(self, build: Build, binding: type[StockboardBinding]) -> None:
        world = self.world
        self.binding, self.owner = binding(world, build, self.conventions), world.platform
        self.custodians = {
            VAULT: self.binding.addresses["vault"],
            PAIR: world.pair,
            FLAP: world.flap,
        }
        self.names = world.names | {DEAD: "the dead address"}
        self.names |= {address: f"the {name}" for name, address in self.binding.addresses.items()}
        self.readers, self.contracts = self.binding.readers, self.binding.contracts
        # The minimiser asks for the same rolls again and again.
        self._wait_for = lru_cache(4_096)(self._find_wait)

    def new_model(self, **fields: Any) -> Any:
        world, self.binding.block = self.world, self.world.start_block
        model = super().new_model(
            genesis=world.start_time // DAY * DAY,
            token=world.token,
            quote=world.quote,
            platform=world.platform,
            token_supply=sum(n for (token, _), n in world.funds.items() if token == world.token),
            prices={feed: Price(rate, world.start_time) for feed, rate in START_RATES.items()},
            agent_owners={id: self.actors[who] for who, id in world.agent_ids.items()},
        )
        model.ledger.balances.update(world.funds)
        launch(model)
        return model

    def set_clock(self, block: int, now: int) -> None:
        super().set_clock(block, now)
        self.binding.block = block

    def blocks_to_skip(self, model: Stockboard, intent: Intent) -> int:
        """A commit waits for the first block that gives it the roll that it asks for."""
        if intent.action != "commit" or not intent.args:
            return 0
        pawn = model.pawn_id(self.actors[intent.actor])
        wanted = map(intent.args.get, ("steps", "card", "luck"))
        return self._wait_for(pawn, model.pawn(pawn).nonce + 1, model.block, *wanted)

    def _find_wait(
        self,
        pawn: int,
        nonce: int,
        block: int,
        steps: int | None,
        card: int | None,
        luck: int | None,
    ) -> int:
        roll_at = self.binding.rolls(pawn, nonce)

        def suits(skipped: int) -> bool:
            roll = roll_at(block + skipped + TARGET_BLOCKS)
            return (
                (card is None or card == roll.card)
                and (luck is None or luck == roll.luck)
                and (steps is None or steps == sum(roll.dice))
            )

        return next(filter(suits, count()))

    def predict(self, model: Stockboard, intent: Intent) -> Mapping[str, Any]:
        args = intent.args
        match intent.action:
            case "register":
                return {"agent_id": args.get("agent_id", self.world.agent_ids[intent.actor])}
            case "commit":
                return {}
            case "resolve":
                wallet = self.actors.get(args.get("player", intent.actor), 0)
                return self._outcome(model, args.get("pawn", model.pawn_id(wallet)))
            case "trade":
                tax = sum(split_trade_tax(args["volume"])) * args["buying"]
                return {**args, "tokens": (args["volume"] - tax) * TOKENS_PER_QUOTE}
            case "set_price":
                dated = {"updated_at": max(model.now - args.get("age", 0), 0)}
                price = {"feed": args["feed"], "price": args["price"], **dated}
                return {**price, "fails": args.get("fails", False)}
        return {**_DEFAULTS.get(intent.action, {}), **super().predict(model, intent)}

    def call(self, model: Stockboard, intent: Intent, arguments: Mapping[str, Any]) -> Sent:
        world, sender = self.world, self.actors[intent.actor]
        match intent.action:
            case "set_price":
                world.set_price(**arguments)
            case "give_agent_id":
                world.give_agent_id(arguments["agent_id"], sender)
            case "donate":
                return self.give(intent, RECIPIENTS[arguments["to"]], arguments)
            case "trade":
                return Sent.of(world.trade(sender, **arguments), arguments)
            case action:
                return Sent.of(world.send(sender, *self.binding.call(action, arguments)), arguments)
        return Sent(True, arguments)

    def draw(self, model: Stockboard, intent: Intent) -> Draw | None:
        if intent.action != "resolve":
            return None
        pawn = self.predict(model, intent)["pawn"]
        if not (target := model.pawn(pawn).target):
            return None
        nonce, position = model.pawn(pawn).nonce, model.player(pawn).position

        def outcome(target_hash: bytes) -> tuple[int, ...]:
            roll = self.binding.roll(pawn, nonce, target_hash)
            steps = sum(roll.dice)
            if (square := (position + steps) % SQUARES) in self.conventions.chance_squares:
                return steps, roll.card
            return (steps, roll.luck) if square in self.conventions.earnings_squares else (steps,)

        return Draw(target, outcome)

    def _outcome(self, model: Stockboard, pawn_id: int) -> dict[str, int]:
        pawn = model.pawn(pawn_id)
        roll = self.binding.rolls(pawn_id, pawn.nonce)(pawn.target)
        dice = dict(zip(("first_die", "second_die"), roll.dice, strict=True))
        return {"pawn": pawn_id, **dice, "card": roll.card, "luck": roll.luck}
