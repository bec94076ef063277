"""The hand that plays one game of a search: it keeps the budget and aims at what is unseen."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from referee.fuzz.differential.faults import Failure
from referee.fuzz.differential.session import Reach, Session
from referee.fuzz.game.evidence import (
    ACCEPTED,
    ALONE,
    EFFECT,
    GoalKey,
    exercise_by_clause,
    guard_evidence,
)
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.setups import crowd_of
from referee.fuzz.game.trace import Intent
from referee.fuzz.search.fitting import Fitter
from referee.invariants.proving.boundaries import CLOCKS
from referee.spec.actions import BLOCK
from referee.spec.clauses import Clause, Refusal
from referee.spec.liabilities import Liability, liabilities
from referee.spec.state import State
from referee.spec.views import Row

if TYPE_CHECKING:
    from referee.fuzz.search.shard import Shard

# Accepted calls between two comparisons of every view in use.
SWEEP_INTERVAL = 100
TARGET_ATTEMPTS = 4
_MOST_VARIANTS = 64

Move = tuple[str, str, Mapping[str, Any]]
Scenario = TypeVar("Scenario", bound=Callable[..., object])


class Targeted(NamedTuple):
    """A scenario that leads to situations which chance alone would hardly reach."""

    play: Callable[[Any], object]
    targets: tuple[Clause, ...]


class TargetedScenarios(list[Targeted]):
    def aimed_at(self, *clauses: Clause) -> Callable[[Scenario], Scenario]:
        """A decorator that adds a scenario."""

        def register(scenario: Scenario) -> Scenario:
            self.append(Targeted(scenario, clauses))
            return scenario

        return register


class Dimension(NamedTuple):
    """Something that a long game has ever more of. `grow(handler, count, actor)` adds some.

    `most` is the largest count that can be played in a minute or so. `pace` gives the fewest
    seconds that the conventions allow for each. A `crowd` takes a new actor for each. Days that
    pass while the game `is_waiting` cost so little that they are played up to the lifetime. One
    that counts calls to an `action` is only tried, as the rules may not allow so many.
    """

    name: str
    grow: Callable[[Any, int, str], object]
    most: int
    pace: Callable[[Any], int] = lambda conventions: 0
    crowd: bool = False
    is_waiting: bool = False
    action: str = ""


class LongGames(NamedTuple):
    """What a game lends the directed search.

    `tour(handler, actor, unit)` plays each action once or so, with that actor in every part that
    it can have. With a `unit` other than 0, its amounts add up to less than a thousand of them.
    `wind_up(handler)` leaves a game where the steps of a new one mostly play as they did there.
    """

    tour: Callable[[Any, str, int], object]
    wind_up: Callable[[Any], object] = lambda handler: None
    dimensions: Sequence[Dimension] = ()


class DidNotWork(Exception):
    """The contracts or the conventions do not allow an abuse of the rules."""


class GameOver(Exception):
    """This game cannot go on: the budget is spent, or the two sides have derailed."""


class Handler:
    """Games subclass it with their own moves. All chance comes from `random`."""

    # For a game whose figures all feed each other. Once the model has lost track of one, the
    # differences that follow would come of it. So the game ends, and later ones undo such steps.
    stops_when_lost = False

    def __init__(self, shard: "Shard", setup: Mapping[str, str]) -> None:
        self.shard, self.setup = shard, setup
        deployment = shard.subject.deploy(shard.engine, setup)
        self.session = Session(shard.game, deployment, shard.tally, recorders=shard.recorders)
        self.session.undoing = shard.troubled_actions
        if shard.recorders:
            shard.recorders.game = setup, self.session.steps
        # The model, and what surrounds the contracts.
        self.game: Any = self.session.model
        self.world: Any = deployment.world
        self.spec, self.wait, self.random = shard.game.spec, self.session.wait, Random(0)
        self.fitter = Fitter(self.session, self.random, shard.subject.limits.supply)
        self.sweep_interval: float = SWEEP_INTERVAL
        self._supply_left = shard.subject.limits.supply
        self.is_exiting = self.over = False
        self._unswept = self._clean_until = self._reported = 0
        self._calls_before = shard.calls
        # A new setup may allow what the last did not, so each scenario gets one more attempt.
        for scenario, attempts in shard.target_attempts.items():
            shard.target_attempts[scenario] = min(attempts, TARGET_ATTEMPTS - 1)

    def address(self, who: str) -> int:
        return self.session.deployment.actors[who]

    def name(self, address: int) -> str:
        return self.session.deployment.names[address]

    @property
    def games_played(self) -> int:
        """Those before this one, in this shard."""
        return self.shard.games

    @property
    def crowd(self) -> list[str]:
        """The further actors of a long game."""
        return crowd_of(self.setup)

    def state(self) -> State:
        """What the contracts have shown."""
        return self.session.monitor.state()

    def read(self, view: str, *key: int) -> Row:
        """What the contracts show as of the last step."""
        if (answer := self.session.comparison.readers[view](*key)) is None:
            raise DidNotWork(f"{view} does not answer")
        return self.spec.views[view].row(answer)

    def anyone(self) -> str:
        return self.random.choice(self.shard.game.setting.actors)

    def within_supply(self, amount: int) -> int:
        """A large amount, cut down so that all those of a game can be paid many times over."""
        amount = min(amount, self._supply_left // 64 + 1)
        self._supply_left -= 16 * amount
        return amount

    def do(self, action: str, actor: str, **args: Any) -> bool:
        """Send a call, and tell whether it took effect."""
        out_of_budget = self.shard.stopped() if self.is_exiting else self.shard.spent()
        if out_of_budget or self.session.derailed:
            raise GameOver
        if action in self.shard.game.binding.missing_actions:
            return False
        took_effect = self.session.act(action, actor, args)
        self.shard.count(action)
        self._unswept += took_effect and action != FOREIGN
        self._report()
        if self._unswept >= self.sweep_interval:
            self.sweep("in use")
        return took_effect

    def follow(self, steps: Iterable[Intent]) -> None:
        for step in steps:
            self.wait(step.seconds, step.blocks)
            self.do(step.action, step.actor, **step.args)

    def allowed(self, action: str, actor: str, **args: Any) -> bool:
        return not self.session.refusals(action, actor, args)

    def do_if_allowed(self, action: str, actor: str, **args: Any) -> bool:
        return self.allowed(action, actor, **args) and self.do(action, actor, **args)

    def must(self, action: str, actor: str, **args: Any) -> None:
        if not self.do(action, actor, **args):
            raise DidNotWork(f"{action} by {actor} did not go through")

    def do_if_refused(self, action: str, actor: str, **args: Any) -> None:
        if not self.allowed(action, actor, **args):
            self.do(action, actor, **args)

    def unseen(self, clause: Clause, case: str = "") -> bool:
        """Whether this shard has yet to see a case of a clause's effect."""
        return (clause.id, EFFECT, "", case) not in self.shard.tally.seen

    def first_chance(self, clause: Clause, case: str = "", action: str = "") -> bool:
        """True once a shard, for an unseen case of an effect, or of accepting an `action`."""
        return self._is_news((clause.id, ACCEPTED if action else EFFECT, action, case))

    def wants(self, action: str) -> bool:
        """Tell whether this shard has yet to try something of an action's guards."""
        untried, seen = self.shard.untried[action], self.shard.tally.seen
        untried -= {goal for goal in untried if goal in seen}
        return bool(untried)

    def _is_news(self, goal: GoalKey) -> bool:
        """True once a shard, if the goal has not been reached by then."""
        untried = self.shard.untried[goal[2]]
        news = goal in untried and goal not in self.shard.tally.seen
        untried.discard(goal)
        return news

    def hunt(self, moves: Iterable[Move], *, accepted: bool = False) -> None:
        """Send those moves whose guards would show something that this shard has not tried.

        Only moves that will be refused, and so leave the game as it is, unless `accepted`.
        """
        for action, actor, args in moves:
            call = self.session.foresee(action, actor, args)
            if (accepted or call.failed) and sum(map(self._is_news, guard_evidence(call))):
                self.do(action, actor, **args)

    def wait_until(self, time: int) -> None:
        """Block numbers may keep pace, stand still or jump."""
        if (seconds := time - self.game.now) > 0:
            self.wait(seconds, self.random.choice((0, 1, 5, seconds // 12, seconds // 12)))

    def reach(self, time: int, who: Iterable[str], *actions: str) -> None:
        """Wait for a deadline, and try what is refused one second before it."""
        if self.game.now < time:
            self.wait_until(time - 1)
            self.look(who, *actions)
            self.wait_until(time)

    def options(self, who: Iterable[str], actions: Iterable[str]) -> Iterator[Move]:
        actors = list(who)
        for action in actions:
            for actor in actors:
                for args in self.variants(action, actor):
                    yield action, actor, args

    def look(self, who: Iterable[str], *actions: str, accepted: bool = False) -> None:
        """Try whatever is new among these actors' options, by default in any action."""
        wanted = [each for each in actions or self.spec.actions if self.wants(each)]
        actors = list(who)
        self.hunt(self.options(actors, wanted))
        if accepted:
            self.hunt(self.options(actors, wanted), accepted=True)

    def variants(self, action: str, who: str) -> Iterable[Mapping[str, Any]]:
        """Arguments for an action, on and around the limits that its guards have now."""
        return self.fitter.variants(action, who)

    def while_blocked(
        self, move: Move, holder: str, token: int, refusal: Refusal, *, always: bool = False
    ) -> None:
        """Try a legal move while a token fails `holder`'s transfers, if that is still untried."""
        action, who, args = move
        goal = (refusal.clause.id, ALONE, action, refusal.reason)
        if always or goal in self.shard.untried[action]:
            self.do(BLOCK, holder, token=self.name(token), blocked=True)
            # A call that moves nothing goes through, and leaves the goal for another.
            if not self.allowed(action, who, **args):
                self._is_news(goal)
                self.do(action, who, **args)
            self.do(BLOCK, holder, token=self.name(token), blocked=False)

    def unblock_wallets(self) -> None:
        for token, holder in sorted(self.game.ledger.blocked):
            self.do(BLOCK, self.name(holder), token=self.name(token), blocked=False)

    def pursue(self, targeted: Sequence[Targeted]) -> None:
        """Play the least played scenario that aims at a clause which this shard has not exercised.

        Those come first that aim at one which the corpus has not exercised either.
        """
        attempts = self.shard.target_attempts
        pending = [scenario for scenario in targeted if attempts[scenario] < TARGET_ATTEMPTS]
        if not pending:
            return
        exercise = exercise_by_clause(self.shard.goals, self.shard.tally)
        for scenario in pending:
            if not any(exercise[clause.id].missing for clause in scenario.targets):
                attempts[scenario] = TARGET_ATTEMPTS
        self.random.shuffle(pending)
        unseen = self.shard.guidance.unseen

        def turn(scenario: Targeted) -> tuple[bool, bool, int]:
            known = unseen.isdisjoint(clause.id for clause in scenario.targets)
            return attempts[scenario] >= TARGET_ATTEMPTS, known, attempts[scenario]

        scenario = min(pending, key=turn)
        if attempts[scenario] < TARGET_ATTEMPTS:
            attempts[scenario] += 1
            scenario.play(self)

    def play_drawn(self, action: str, who: str, args: Mapping[str, Any]) -> None:
        """Send a call with the arguments that Hypothesis drew, by the actor or else by a role.

        Then try whatever is new of that action's guards.
        """
        callers = (who, *self.shard.game.setting.probers)
        if self.fitter.is_within_supply(args):
            self._send_nearest((action, each, args) for each in callers)
        self.look(callers, action, accepted=True)

    def claims(self) -> list[Liability]:
        """What the contracts themselves say that users can take out, now or by waiting."""
        owed = liabilities(self.state())
        return [each for each in owed if each.action and each.amount > 0]

    def near_miss(self, action: str, who: str) -> None:
        """Send a variant of an action that is legal, or nearly so."""
        options = list(self.options((who,), (action,)))
        self._send_nearest(self.random.sample(options, min(len(options), 4)))

    def _send_nearest(self, moves: Iterable[Move]) -> None:
        """Send the first move that fails at most one guard: others would tell little."""
        for action, actor, args in moves:
            if len(self.session.refusals(action, actor, args)) <= 1:
                self.do(action, actor, **args)
                return

    def exhaust(self, who: str, action: str) -> None:
        """Send every variant that one guard refuses. A guard can hold for some values only."""
        # Once a shard: refusals are cheap, but take the game no deeper.
        if action in self.shard.exhausted:
            return
        self.shard.exhausted.add(action)
        for args in list(self.variants(action, who))[:_MOST_VARIANTS]:
            if len(self.session.refusals(action, who, args)) == 1:
                self.do(action, who, **args)

    def at_limits(self, action: str, actor: str, args: Mapping[str, Any]) -> None:
        """Have Z3 solve a move's guards for one argument or clock, and send what it finds."""
        session = self.session
        given = session.deployment.predict(session.model, Intent(action, actor, args))
        numbers = [name for name, value in args.items() if type(value) is int]
        unknown = self.random.choice(
            [*CLOCKS, *(n for n in numbers * 2 if given.get(n) == args[n])]
        )
        values = self.fitter.limits(action, actor, args, unknown)
        if unknown in CLOCKS:
            # Only the nearest limit, as time cannot be turned back.
            for value in values[:2]:
                wait = value - getattr(session.model, unknown)
                session.wait(*((wait, 0) if unknown == "now" else (0, wait)))
                self._send_solved(action, actor, args)
            return
        moves = [{**args, unknown: value} for value in values]
        # A call that is accepted moves the limits, so those go last.
        for each in sorted(moves, key=lambda each: self.allowed(action, actor, **each))[:6]:
            self._send_solved(action, actor, each)

    def _send_solved(self, action: str, actor: str, args: Mapping[str, Any]) -> None:
        self.do(action, actor, **args)
        self.shard.tally.solved[action] += 1

    def sweep(self, reach: Reach = "in use") -> None:
        if self.session.derailed:
            return
        self.session.sweep(reach)
        self._report()
        self._unswept, self._clean_until = 0, len(self.session.steps)

    def finish(self) -> bool:
        """End the game with the final withdrawals, and tell whether it paid everyone in full."""
        session = self.session
        if session.derailed or self.shard.stopped():
            return False
        self.is_exiting = True
        self.sweep("in use")
        earlier = len(session.divergences)
        paid_out = self.withdraw_all()
        self.sweep("every")
        if complete := paid_out and len(session.divergences) == earlier:
            self.shard.tally.held(self.spec.safety.exit)
        return complete

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Leave a scenario quietly if the game cannot go on."""
        try:
            yield
        except GameOver:
            self.over = True
        except Exception as error:
            if not self.session.excuses(error):
                raise
            self.over = self.session.derailed = True

    def funded_states(self) -> Iterator[None]:
        """Lead a new game through states in which there is every kind of money to take."""
        raise NotImplementedError

    def withdraw_all(self) -> bool:
        """Have everyone take out what is theirs, and tell whether anyone had anything."""
        raise NotImplementedError

    def _report(self) -> None:
        session = self.session
        self.shard.note_firsts(session)
        if self.shard.recorders:
            self.shard.recorders.note_witnesses()
        for index in range(self._reported, len(session.divergences)):
            lasting = any(each.lasts for each in session.divergences[:index])
            divergence = session.divergences[index]
            beyond = self.shard.subject.outlives(self.setup, session.steps)
            met = (self.setup, session.steps, divergence, self._clean_until)
            self.shard.record(Failure(*met, lasting, beyond, not session.monitored))
            if self.stops_when_lost and session.comparison.lost_track and not divergence.late:
                self.shard.troubled_actions.add(divergence.action)
        if session.undone:
            session.divergences.pop()
            session.forget_last_step()
            session.undone = False
        self._reported = len(session.divergences)
        # A game that ended before its first call would leave the budget unspent for ever.
        if self.stops_when_lost and self.shard.calls > self._calls_before:
            session.derailed |= session.comparison.lost_track
