"""How a game is deployed and played if it has no deployment of its own."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from referee.chain.engine import Engine
from referee.chain.hashing import keccak
from referee.chain.rpc.node import NodeError
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.bindings.binding import Binding
from referee.fuzz.game.bindings.declared import Declared
from referee.fuzz.game.deployment import Deployment, Sent
from referee.fuzz.game.setting import Setting
from referee.fuzz.game.setups import Setup
from referee.fuzz.game.trace import Intent
from referee.fuzz.game.world import Request, World
from referee.spec.actions import BLOCK, block_wallet
from referee.spec.call import Call
from referee.spec.declaration import Spec
from referee.spec.kinds import FLAG, TOKEN, Kind, one_of
from referee.spec.model import Model
from referee.spec.state import OWNER

PLAYERS = tuple(f"player {number}" for number in range(1, 7))
ACTORS = (OWNER, *PLAYERS)
CONTRACT_WALLETS = PLAYERS[-2:]
GIFT, REENTRY = "send_gift", "reentry"
_REENTERED = (int.from_bytes(keccak(b"Reentered()")),)


class StandardBinding(Binding):
    any_chain = True


def _world(spec: Spec, engine: Engine, fixtures: Build, setup: Setup) -> World:
    world = World(engine, fixtures, ACTORS, setup)
    world.deployer = world.actors[OWNER]
    for symbol, token in spec.tokens.items():
        world.add_token(token.address, symbol, token.decimals, setup.get(symbol, "standard"))
    world.make_wallet(CONTRACT_WALLETS[0])
    # The owner's key drives one player's wallet, which shows any trust in tx.origin.
    world.make_wallet(CONTRACT_WALLETS[1], world.deployer)
    return world


class StandardDeployment(Deployment):
    implies_payments = True

    def deploy(self, build: Build, binding: type[Binding]) -> None:
        spec, world, self.owner = self.spec, self.world, self.world.deployer
        self._declared = declared = Declared(spec, world, build, binding.renames, self.conventions)
        self.custodians, self.contracts = declared.addresses, declared.contracts
        self.names = world.names | {self.custodians[a]: e.called for a, e in spec.contracts.items()}
        self.readers = {name: declared.reader(view) for name, view in spec.views.items()}
        for address in self.tokens:
            for place, spender in enumerate(self.custodians.values()):
                for actor, holder in self.actors.items():
                    world.endow(
                        address, holder, 0 if place else world.funds_of(actor, address), spender
                    )

    def call(self, model: Model, intent: Intent, arguments: Mapping[str, Any]) -> Sent:
        sender = self.actors[intent.actor]
        if intent.action == GIFT:
            return self.give(intent, self.spec.addresses[f"the {arguments['to']}"], arguments)
        if self.engine.name == "node" and self.spec.actions[intent.action].inputs:
            raise NodeError(f"the inputs of {intent.action} cannot be had on a node")

        request = self._request(intent.action, arguments)
        if (inner := intent.args.get(REENTRY)) is None:
            return Sent.of(self.world.send(sender, *request), arguments)
        again = self.predict(model, self._callback(inner, intent))
        outcome = self.world.send(sender, *request, self._request(inner, again))
        accepted = any(log[:2] == (sender, _REENTERED) for log in outcome.logs)
        return Sent.of(outcome, arguments)._replace(nested=[(inner, sender, again)] * accepted)

    def _request(self, action: str, arguments: Mapping[str, Any]) -> Request:
        declared = self.spec.actions[action]
        return Request(
            *self._declared.call(action, declared.words(arguments)), declared.value(arguments)
        )

    def _callback(self, action: str, outer: Intent) -> Intent:
        """With the outer call's arguments, where it has the same."""
        own, args = self.spec.actions[outer.action].arguments, {}
        for name, kind in self.spec.actions[action].arguments.items():
            least = {"address": outer.actor, "flag": False}.get(kind.unit, kind.least)
            blank = (least,) * kind.length if kind.length else least
            args[name] = outer.args[name] if own.get(name) == kind else blank
        return Intent(action, outer.actor, args)


def standard_setting(spec: Spec) -> Setting:
    """It adds to the game that anyone can send its contracts a gift, or have a payment fail."""
    calls = [name for name, each in spec.actions.items() if each.signatures]
    if outside := spec.actions.keys() - {*calls, GIFT, BLOCK}:
        raise ValueError(f"{min(outside)} has no signature, so the game needs its own `setting`")

    def send_gift(game: Model, call: Call, token: int, to: str, amount: int) -> None:
        call.admit(None)

        game.ledger.move(token, call.sender, spec.addresses[f"the {to}"], amount)
        call.effect(spec.safety.conservation, amount)

    if spec.tokens and GIFT not in spec.actions:
        roles = one_of(each.role for each in spec.contracts.values())
        steps = {"token": TOKEN, "to": roles, "amount": Kind("amount", most=2**128)}
        spec.outside("sends {amount} straight to the {to}", steps=steps)(send_gift)
    if spec.tokens and BLOCK not in spec.actions:
        story = "has a block on their {token} transfers turned {blocked}"
        spec.outside(story, steps={"token": TOKEN, "blocked": FLAG}, lasting=True)(block_wallet)
    callback = one_of(calls).optional("calling {reentry} when the wallet is paid")
    return Setting(
        world=partial(_world, spec),
        deployment=StandardDeployment,
        stock_binding=StandardBinding,
        actors=ACTORS,
        probers=(OWNER, PLAYERS[0]),
        setups={symbol: each.styles for symbol, each in spec.tokens.items() if each.styles},
        choices={"token": tuple(spec.tokens)},
        further_arguments={REENTRY: callback} if "ETH" in spec.tokens else {},
    )
