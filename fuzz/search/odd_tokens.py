"""What breaks if a game's token has habits that the rules do not allow for. It fails no run."""

from collections.abc import Iterator, Mapping

from referee.fuzz.game.subject import Subject
from referee.fuzz.game.world import ODD_TOKENS, SIX_DECIMALS
from referee.fuzz.search.handler import Handler
from referee.fuzz.search.shard import Shard
from referee.fuzz.search.weaknesses import Demonstration, Described, Outcome
from referee.spec.results.findings import Quantity

_HABITS = dict(
    zip(
        ODD_TOKENS,
        (
            "burns 1% of each transfer",
            "shrinks balances by 1% a day",
            "refuses to pay one player",
            "lets a player send the same call again in the midst of a transfer",
            "has 6 decimals, and a wallet holds a billion",
        ),
        strict=True,
    )
)


def try_odd_tokens(subject: Subject, engine: str) -> list[Demonstration]:
    game = subject.game
    worked = set(_tour(subject, engine, {}).shard.tally.accepted) - game.uncounted_actions
    found = []
    for part in game.setting.token_parts:
        for style, habit in _HABITS.items():
            handler = _tour(subject, engine, {part: style})
            found.append(_demonstration(handler, part, style, habit, worked))
    return found


def _tour(subject: Subject, engine: str, setup: Mapping[str, str]) -> Handler:
    search, shard = subject.game.search, Shard(subject, engine, seed=0, budget=10**9)
    shard.untried.clear()
    handler: Handler = search.handler(shard, subject.game.setting.whole_setup(setup))
    # The model is not expected to follow, and what happens at the exits matters most.
    handler.stops_when_lost, deployment = False, handler.session.deployment
    wallets = (
        name for name, address in deployment.actors.items() if deployment.engine.code(address)
    )
    with handler.session, handler.guarded():
        handler.sweep("in use")
        unit = 10**6 if SIX_DECIMALS in setup.values() else 0
        search.long_games.tour(handler, next(wallets, subject.game.setting.actors[-1]), unit)
        handler.finish()
    return handler


def _demonstration(
    handler: Handler, part: str, style: str, habit: str, worked: set[str]
) -> Demonstration:
    session, game = handler.session, handler.session.game
    invariants = sorted({clause for each in session.divergences for clause in each.invariants})
    clauses = [game.rules.clauses[each] for each in invariants] or [game.spec.safety.solvency]
    name = f"{part}-{style}".replace(" ", "-")
    weakness = Described(name, tuple(clauses), f"The {part} {habit}.")
    if not (harms := list(_harms(handler, invariants, worked))):
        return Demonstration(weakness, None, None, f"nothing broke in {len(session.steps)} steps")
    stake = (
        "solvency" if game.spec.safety.solvency.id in invariants else "what is paid, and to whom"
    )
    last = session.divergences[0].step if session.divergences else len(session.steps)
    trace = handler.shard.subject.trace(handler.setup, session.steps[: last + 1])
    return Demonstration(weakness, Outcome(Quantity(None, stake), " ".join(harms)), trace)


def _harms(handler: Handler, invariants: list[str], worked: set[str]) -> Iterator[str]:
    session = handler.session
    for first in session.divergences[:1]:
        for each in first.differences[:1]:
            said = f"{each.subject} should be {each.expected.text} and is {each.actual.text}"
            yield f"First, in {first.action}: {said}."
    if invariants:
        yield f"These invariants break: {', '.join(invariants)}."
    if refusals := [each for each in session.divergences if each.symptom == "refused"]:
        actions = sorted({each.action for each in refusals})
        actors = sorted({session.steps[each.step].actor for each in refusals})
        yield f"Lawful calls are refused: {', '.join(actions)}, to {', '.join(actors)}."
    if not session.derailed and (never := sorted(worked - set(handler.shard.tally.accepted))):
        yield f"These never went through: {', '.join(never)}."
