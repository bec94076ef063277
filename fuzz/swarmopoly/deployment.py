"""Turns Swarmopoly's intents into calls, and into arguments for the model."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from referee.extending import (
    OWNER,
    Build,
    BuildError,
    Deployment,
    Draw,
    Intent,
    Log,
    Quantity,
    Sent,
    block_hash,
)
from referee.fuzz.swarmopoly.cases import BEHIND_A_CONTRACT
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.world import (
    CONTRACT_WALLETS,
    POOLS,
    SwarmopolyWorld,
    describe_pool,
)
from referee.spec.swarmopoly import clauses
from referee.spec.swarmopoly.board import CARDS
from referee.spec.swarmopoly.funds import CUSTODIANS
from referee.spec.swarmopoly.parameters import IMD, SQUARES
from referee.spec.swarmopoly.state import POOL, Swarmopoly

# Secrets use all 32 bytes. Fair dice give any outcome within a few thousand of them.
_SECRETS = range(0x5EC2E7 << 232, (0x5EC2E7 << 232) + 10**6)


class SwarmopolyDeployment(Deployment):
    world: SwarmopolyWorld

    def deploy(self, build: Build, binding: type[SwarmopolyBinding]) -> None:
        world = self.world
        self.binding, self.owner = binding(world, build), world.owner
        self.custodians = {**self.binding.addresses, POOL: world.pool_manager}
        # A contract that is all three is called the game.
        roles = reversed(CUSTODIANS.items())
        self.names = world.names | {self.custodians[account]: f"the {n}" for n, account in roles}
        self.readers, self.contracts = self.binding.readers, self.binding.contracts
        # By commitment, so that a commit that is undone leaves the earlier secret in force.
        self._secrets: dict[int, int] = {}
        # The minimiser asks for the same rolls again and again.
        self._secret_for = lru_cache(4_096)(self._find_secret)

    def new_model(self, **fields: Any) -> Any:
        self._secrets.clear()
        return super().new_model(currency=self.world.currency)

    def predict(self, model: Swarmopoly, intent: Intent) -> Mapping[str, Any]:
        args = intent.args
        match intent.action:
            case "commit":
                return {"commitment": 0 if args.get("empty") else 1}
            case "reveal":
                matches = not args.get("wrong_secret")
                return {"secret_matches": matches, "first_die": 1, "second_die": 1, "card": 0}
            case "list_tile":
                return {**args, "pool": describe_pool(args["pool"])}
            case "quote":
                return {**args, **self._swap(model, args)}
            case "buy_deed":
                swap = self._swap(model, args)
                minimum = args.get("min_out", max(swap["output"] + args.get("over_quote", 0), 0))
                terms = {"min_out": minimum, "lock_days": args.get("lock_days", 0)}
                return {"slot": args["slot"], "amount": args["amount"], **terms, **swap}
        return super().predict(model, intent)

    def call(self, model: Swarmopoly, intent: Intent, arguments: Mapping[str, Any]) -> Sent:
        sender = self.actors[intent.actor]
        match intent.action:
            case "commit" if arguments["commitment"]:
                arguments = {"commitment": self._commit(model, sender, intent.args)}
            case "reveal":
                return self._reveal(model, sender, arguments["secret_matches"])
            case "buy_deed" if "reentry" in intent.args:
                return self._buy_with_reentry(model, intent, arguments)
            case "rehearse_deployment":
                return Sent(self.binding.rehearse(arguments["mistake"]), arguments)
            case "donate":
                return self.give(intent, CUSTODIANS[arguments["to"]], arguments)
        sent = Sent.of(self.world.send(sender, *self._request(intent, arguments)), arguments)
        if sender == self.world.owners_puppet and intent.action in BEHIND_A_CONTRACT:
            case = BEHIND_A_CONTRACT[intent.action]
            return sent._replace(also_tests=clauses.OWNER_ONLY, also_case=case)
        return sent

    def draw(self, model: Swarmopoly, intent: Intent) -> Draw | None:
        if intent.action != "reveal":
            return None
        sender = self.actors[intent.actor]
        player = model.players[sender]
        if not player.roll.commitment:
            return None
        secret = self._secrets.get(player.roll.commitment, 0) + bool(
            intent.args.get("wrong_secret")
        )
        nonce, position = player.nonce, player.position

        def outcome(entropy: bytes) -> tuple[int, ...]:
            roll = self.binding.dice(entropy, sender, nonce)(secret)
            square = (position + roll[0] + roll[1]) % SQUARES
            return roll if square in self.conventions.card_squares else roll[:2]

        return Draw(player.roll.entropy_block, outcome)

    def transfers(self, logs: Sequence[Log]) -> list[tuple[int, int, int, int]]:
        # The rationing hook mints its liquidity into the pool, which is not the game's doing.
        minted = (0, self.world.pool_manager)
        return super().transfers([log for log in logs if log.topics[1:] != minted])

    def quantity(self, model: Swarmopoly, unit: str, key: Mapping[str, int], raw: int) -> Quantity:
        if unit == "tile token":
            slot = key["slot"] if "slot" in key else model.deed(key["deed"]).slot
            return self.amount(model.tile(slot).token, raw)
        return super().quantity(model, unit, key, raw)

    def _request(self, intent: Intent, arguments: Mapping[str, Any]) -> tuple[int, bytes]:
        action, args = intent.action, intent.args
        words = self.spec.actions[action].words(arguments)
        if action == "buy_deed" and "lock_days" not in args:
            action, words = "buy_unlocked_deed", words[:-1]
        elif action == "list_tile":
            words = [args["slot"], *POOLS[args["pool"]], args["tier"]]
        return self.binding.call(action, *words)

    def _swap(self, model: Swarmopoly, args: Mapping[str, Any]) -> dict[str, int]:
        tile = model.tile(args["slot"])
        taken, output = self.world.try_swap(tile.pool, args["amount"]) if tile.listed else (0, 0)
        return {"taken": taken, "output": output}

    def _commit(self, model: Swarmopoly, sender: int, args: Mapping[str, Any]) -> int:
        nonce = model.players[sender].nonce + 1
        wanted = (*args["dice"], CARDS.index(args["card"])) if "card" in args else (*args["dice"],)
        secret = self._secret_for(model.block + 1, sender, nonce, wanted)
        commitment = self.binding.commitment(sender, nonce, secret)
        self._secrets[commitment] = secret
        return commitment

    def _find_secret(self, block: int, sender: int, nonce: int, wanted: tuple[int, ...]) -> int:
        roll, size = self.binding.dice(block_hash(block), sender, nonce), len(wanted)
        for secret in _SECRETS:
            if roll(secret)[:size] == wanted:
                return secret
        raise BuildError(f"The binding's dice never give {wanted}.")

    def _reveal(self, model: Swarmopoly, sender: int, honest: bool) -> Sent:
        player = model.players[sender]
        # With no roll pending, try the last one's secret again.
        known = self._secrets.get(player.roll.commitment or sender, 0)
        secret = self._secrets[sender] = known
        secret += not honest
        roll = self.binding.dice(block_hash(player.roll.entropy_block), sender, player.nonce)
        arguments = dict(zip(("first_die", "second_die", "card"), roll(secret), strict=True))
        commitment = self.binding.commitment(sender, player.nonce, secret)
        arguments["secret_matches"] = commitment == player.roll.commitment
        return Sent.of(self.world.send(sender, *self.binding.call("reveal", secret)), arguments)

    def _buy_with_reentry(
        self, model: Swarmopoly, intent: Intent, arguments: Mapping[str, Any]
    ) -> Sent:
        inner = self._reentry(model, intent)
        wallet, inner_arguments = self.actors[inner.actor], self.predict(model, inner)
        tile, case = model.tile(intent.args["slot"]), ""
        if inner.actor == OWNER and not (tile.weight or tile.unspent or tile.unclaimed):
            case = "the owner relists the tile" if inner.action == "list_tile" else ""
        elif inner.actor == intent.actor:
            case = "the buyer calls again"
        after_swap = intent.args.get("after_swap", False)
        self.world.arm_hook(wallet, *self._request(inner, inner_arguments), after_swap=after_swap)
        outcome = self.world.send(self.actors[intent.actor], *self._request(intent, arguments))
        accepted = self.world.disarm_hook(outcome)
        return Sent.of(outcome, arguments)._replace(
            nested=[(inner.action, wallet, inner_arguments)] if accepted else (),
            place=int(bool(accepted)),
            also_tests=None if accepted is None else clauses.REENTRY,
            also_case=case,
        )

    def _reentry(self, model: Swarmopoly, purchase: Intent) -> Intent:
        """The hook's call. It has the same effect before the purchase as after, if it is legal."""
        action, slot = purchase.args["reentry"], purchase.args["slot"]
        actor = OWNER if action == "list_tile" else purchase.actor
        if not self.world.is_wallet(self.actors[actor]):
            actor = CONTRACT_WALLETS[0]
        own = [id_ for id_, deed in model.deeds.items() if deed.holder == self.actors[actor]]
        args: Mapping[str, Any] = {
            "claim_rent": {"deed": min(own, default=0)},
            "redeem": {"deed": min((id_ for id_ in own if model.deeds[id_].tokens), default=0)},
            "sponsor": {"slot": slot, "amount": IMD, "per_landing": IMD},
            "claim_sponsor": {"slot": slot},
            "buy_deed": {"slot": slot, "amount": purchase.args["amount"], "min_out": 1},
            "list_tile": {"slot": slot, "pool": "WAX", "tier": 1},
            "claim_prize": {"season": max(model.season_id - 1, 0)},
            "withdraw_sponsor": {"season": max(model.season_id - 1, 0), "slot": slot},
            **{bare: {} for bare in ("join", "pay_bail", "finalize")},
        }.get(action, {"amount": IMD})
        return Intent(action, actor, args)
