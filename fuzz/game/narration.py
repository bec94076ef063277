"""What a game lends the report, so that a finding can be told in its own words."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.foreign import CONSTRUCTOR, FOREIGN
from referee.fuzz.game.trace import Intent
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.kinds import Kind
from referee.spec.results.findings import Quantity, duration, in_units, moment
from referee.spec.state import ModelState


class Narrator:
    """These defaults tell each step by its action's story, and nothing beyond the steps."""

    # Its effect has the case "square N" for each landing.
    landing_clause: Clause | None = None

    def describe(self, spec: Spec, further: Mapping[str, Kind], step: Intent) -> str:
        """Say a step without its actor."""
        args = step.args
        if step.action == FOREIGN and args["signature"] == CONSTRUCTOR:
            return f"deploys a {args['contract']}"
        if step.action == FOREIGN:
            name, ether = args["signature"].partition("(")[0], args.get("value")
            sent = f" with {in_units(ether, 'ETH', 18).text}" if ether else ""
            return f"calls {args['contract']}.{name}({args['arguments']}){sent}"
        action = spec.actions[step.action]
        kinds = {**action.arguments, **further}
        words = {name: _say(spec, kinds[name].unit, each, args) for name, each in args.items()}
        plain = ", ".join(f"{name}={{{name}}}" for name in action.arguments)
        given = (each for name, each in kinds.items() if args.get(name, False) is not False)
        parts = [action.story or f"calls {action.name}({plain})", *(e.phrase for e in given)]
        return ", ".join(filter(None, parts)).format_map(words | self.words(step))

    def words(self, step: Intent) -> dict[str, str]:
        """For the places in a story that are no argument, or are said in another way."""
        return {}

    def squares(self, conventions: Any) -> Sequence[str]:
        return ()

    def commentary(
        self, deployment: Deployment, model: Any, step: Intent
    ) -> Callable[[], str] | None:
        """Called before a step. Its result is called after, and says what the rules made of it."""
        return None

    def claimant(
        self, deployment: Deployment, model: Any, fact: str, key: Mapping[str, int]
    ) -> str:
        """Whose money a fact is. Empty if it is none, or only a total of other facts."""
        state = ModelState(deployment.spec, model)
        for debt in deployment.spec.debts:
            view, parts = debt.view, tuple(key.values())
            if (view.field(debt.field).fact, view.key_names) == (fact, tuple(key)):
                user = debt.liability(state, parts, state.row(view.name, *parts)).user
                return (
                    deployment.name_of(user) if debt.to else f"the {debt.field.replace('_', ' ')}"
                )
        return ""


def _say(spec: Spec, unit: str, value: Any, args: Mapping[str, Any]) -> str:
    if isinstance(value, tuple):
        return ", ".join(_say(spec, unit, each, args) for each in value)
    symbol = (
        args["token"]
        if unit == "amount" and args.get("token") in spec.tokens
        else spec.symbol_of(unit)
    )
    if symbol in spec.decimals:
        return in_units(value, symbol, spec.decimals[symbol]).text
    said = {"duration": duration, "time": moment, "flag": ("off", "on").__getitem__, "hash": hex}
    return str(said.get(unit, str)(value))


def landing(who: str, square: int, change: Quantity, *, lapped: bool) -> str:
    """`change` is in the roller's funds."""
    moved = f"{who} {'passes GO and ' * lapped}lands on {square}"
    if not change.raw:
        return moved
    money = f"{'gains' if change.raw > 0 else 'pays'} {change.text.removeprefix('-')}"
    return f"{moved}, and on balance {money}" if lapped else f"{moved} and {money}"
