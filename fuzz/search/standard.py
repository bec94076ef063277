"""How a game is searched if it has no steering of its own: from its guards and its debts."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import compress
from typing import Any

from hypothesis import strategies as st

from referee.chain.ether import ETHER
from referee.fuzz.game.standard import ACTORS, CONTRACT_WALLETS, GIFT, REENTRY
from referee.fuzz.game.trace import Intent
from referee.fuzz.search.fitting import Arguments
from referee.fuzz.search.handler import Dimension, Handler, LongGames, Targeted
from referee.fuzz.search.machine import Scenario, Search
from referee.fuzz.search.strategies import DURATIONS
from referee.invariants.proving.boundaries import CLOCKS
from referee.spec.actions import BLOCK
from referee.spec.declaration import Spec
from referee.spec.liabilities import Liability
from referee.spec.model import DAY
from referee.spec.state import OWNER

# Other moves that are made to bring one about.
_PATIENCE, _LONG_PATIENCE = 6, 200
_LONGEST_WAIT = 400 * DAY


class StandardHandler(Handler):
    stops_when_lost = True
    # In a game that makes payments fail: those tried, by action and place among its payments.
    failed_payments: set[tuple[str, int]] | None = None

    @property
    def actions(self) -> list[str]:
        return [name for name, each in self.spec.actions.items() if each.signatures]

    @property
    def exits(self) -> set[str]:
        return {each.by for each in self.spec.debts}

    @property
    def wallets_that_call_back(self) -> Collection[str]:
        return CONTRACT_WALLETS if ETHER in self.session.deployment.tokens else ()

    def send(self, action: str, who: str, args: Arguments) -> bool:
        """A contract wallet mostly calls back, if the call pays it ether."""
        if self.fail_payments(action, who, args):
            return True
        if who in self.wallets_that_call_back:
            inner = self.random.choice((action, action, self.random.choice(self.actions), None))
            args = {**args, REENTRY: inner} if inner else args
        return self.do(action, who, **args)

    def fail_payments(self, action: str, who: str, args: Arguments) -> bool:
        """Send it with each of its payments failing in turn, and tell whether it took effect."""
        if (tried := self.failed_payments) is None:
            return False
        session = self.session
        arguments = session.deployment.predict(session.model, Intent(action, who, args))
        moves = session.ledger_after(action, self.address(who), arguments).moves
        for place, (token, source, target, amount) in enumerate(moves):
            able = CONTRACT_WALLETS if token == ETHER else ACTORS
            ends = (target,) if token == ETHER else (target, source)
            holder = next((each for each in able if self.address(each) in ends), None)
            if amount and holder and (action, place) not in tried:
                tried.add((action, place))
                self.do(BLOCK, holder, token=self.name(token), blocked=True)
                took_effect = self.do(action, who, **args)
                self.do(BLOCK, holder, token=self.name(token), blocked=False)
                if took_effect:
                    return True
        return False

    def play_drawn(self, action: str, who: str, args: Arguments) -> None:
        """As it was drawn, unless several guards refuse that. Then as near to it as is accepted."""
        args = {name: self._made_present(action, name, each) for name, each in args.items()}
        if not self.fitter.is_within_supply(args):
            args = self.fitter.any_arguments(action)
        if len(self.session.refusals(action, who, args)) > 1 or not self.send(action, who, args):
            self.try_out(action, who, args)

    def try_out(self, action: str, who: str, args: Arguments) -> None:
        """Bring it about, and try what is new of its guards before and after."""
        if move := self.bring_about(action, who, args):
            self.exhaust(move[0], action)
            self.look((move[0], self.anyone(), OWNER), action, accepted=True)
            if self.allowed(action, move[0], **move[1]):
                self.send(action, *move)
            self.look((move[0],))

    def _made_present(self, action: str, name: str, drawn: Any) -> Any:
        """Hypothesis draws without seeing the game."""
        if type(drawn) is not int:
            return drawn
        kind = self.fitter.kinds(action)[name]
        if name in self.spec.id_ranges:
            ids = list(self.spec.ids_of(name, self.state()))
            return ids[-1 - drawn] if 0 <= drawn < len(ids) else drawn
        return min(drawn + self.game.now, kind.most) if kind.unit == "time" else drawn

    def best_move(
        self, action: str, who: str, args: Arguments, *, anyone: bool = True
    ) -> tuple[str, Arguments]:
        """The actor and the arguments that the fewest guards refuse."""
        args = self.fitter.fit(action, who, args)
        if anyone and self.session.refusals(action, who, args):
            others = [who, *self.random.sample(ACTORS, len(ACTORS))]
            other = min(others, key=lambda each: len(self.session.refusals(action, each, args)))
            # The right arguments may depend on the actor, so a tie goes to another.
            other = others[1] if other == who else other
            fitted = self.fitter.fit(action, other, args)
            if len(self.session.refusals(action, other, fitted)) < len(
                self.session.refusals(action, who, args)
            ):
                return other, fitted
        return who, args

    def bring_about(
        self,
        action: str,
        who: str,
        args: Arguments,
        *,
        anyone: bool = True,
        patience: int = _PATIENCE,
    ) -> tuple[str, Arguments] | None:
        """Wait and make other moves, until this one is legal."""
        for _ in range(patience):
            actor, args = self.best_move(action, who, args, anyone=anyone)
            failed = self.session.refusals(action, actor, args)
            if not failed:
                return actor, args
            if not (len(failed) == 1 and self.pass_deadline(action, actor, args)):
                self.turn([each for each in self.actions if each != action], who)
        return None

    def pass_deadline(self, action: str, who: str, args: Arguments) -> bool:
        """Go to the next limit that its guards put on a clock, trying what is new on both sides."""
        session = self.session
        for clock in CLOCKS:
            now = getattr(session.model, clock)
            ahead = [
                each for each in self.fitter.limits(action, who, args, clock)[:3] if each >= now
            ]
            if ahead and ahead[-1] - now > 0 and ahead[0] - now <= _LONGEST_WAIT:
                for value in (each for each in ahead if each <= ahead[0] + 1):
                    wait = value - getattr(session.model, clock)
                    if wait > 0 and self._is_timely(wait):
                        session.wait(*((wait, wait // 12) if clock == "now" else (wait, wait)))
                    self.look(dict.fromkeys((who, OWNER, self.anyone())), accepted=True)
                return bool(getattr(session.model, clock) > now)
        return False

    def _is_timely(self, seconds: int) -> bool:
        return bool(self.game.now + seconds <= self.shard.subject.limits.end)

    def turn(self, actions: Collection[str], who: str = "") -> None:
        """Make a legal move, likeliest one that this game has seldom had. Failing that, wait."""
        session = self.session
        made = Counter(e.action for e in compress(session.steps[-40:], session.took_effect[-40:]))
        order = sorted(actions, key=lambda each: self.random.random() * (1 + made[each]))
        moves = []
        for action in order:
            actor = self.random.choice((who, "")) or self.anyone()
            moves.append(
                move := (action, *self.best_move(action, actor, self.fitter.any_arguments(action)))
            )
            if not self.session.refusals(*move):
                if self.random.random() < 0.25:
                    break
                self.send(*move)
                return
        if (
            not any(self.pass_deadline(*each) for each in moves)
            and moves
            and not self.session.refusals(*moves[-1])
        ):
            self.send(*moves[-1])

    def play_again(self, steps: Iterable[Intent], who: str) -> None:
        """As far as they can be made legal. A step without an actor is for `who` to make."""
        for step in steps:
            if self._is_timely(step.seconds):
                self.wait(step.seconds, step.blocks)
            actor = step.actor or who
            self.do_if_allowed(step.action, actor, **self.fitter.fit(step.action, actor, step.args))

    def give(self) -> None:
        """Send a contract what it has not asked for."""
        if GIFT in self.spec.actions:
            args = self.fitter.any_arguments(GIFT)
            self.do(
                GIFT, self.random.choice(CONTRACT_WALLETS), **args | {"amount": args["amount"] + 1}
            )

    def funded_states(self) -> Iterator[None]:
        staying, unfunded = [e for e in self.actions if e not in self.exits], list(self.spec.debts)
        for _ in range(200):
            state, before = self.state(), len(unfunded)
            unfunded = [e for e in unfunded if not any(amount for _, amount in e.amounts(state))]
            if len(unfunded) < before:
                yield
            if not unfunded:
                break
            self.turn(staying)
        for _ in range(10):
            self.turn(staying)
        self.give()
        yield
        self.wait(_LONGEST_WAIT, 10**6)
        self.give()
        yield

    def withdraw_all(self) -> bool:
        """The owner tries each way out on what is another's. Then everyone takes their own."""
        owner, names = self.address(OWNER), self.session.deployment.names
        self.unblock_wallets()
        others = {each.action: each for each in self.claims() if each.user != owner}
        for claim in others.values():
            self.do(claim.action, OWNER, **self._asking_for(claim, OWNER))
        tried: set[object] = set()
        while due := [each for each in self.claims() if each[:4] not in tried]:
            claim = min(due, key=lambda each: each.due)
            tried.add(claim[:4])
            if names.get(claim.user) in self.session.deployment.actors and self._is_timely(
                claim.due - self.game.now
            ):
                self.wait_until(claim.due)
                self.send(
                    claim.action, names[claim.user], self._asking_for(claim, names[claim.user])
                )
        return bool(tried) and not self.claims()

    def _asking_for(self, claim: Liability, who: str) -> dict[str, Any]:
        args, named = self.fitter.any_arguments(claim.action), dict(claim.arguments)
        for name, kind in self.fitter.kinds(claim.action).items():
            if kind.unit == "address" and not kind.length:
                args[name] = self.name(named[name]) if name in named else who
            elif name in named:
                args[name] = named[name]
            elif name == self.spec.amount_of(claim.action):
                args[name] = min(claim.amount, kind.most)
            elif kind.unit == "value":
                args[name] = 0
        return args


def turns(handler: StandardHandler, count: int) -> None:
    for _ in range(count):
        handler.turn(handler.actions)


def hoard(handler: StandardHandler, count: int = 12) -> None:
    """Nobody takes anything out, so that claims pile up."""
    for _ in range(count):
        handler.turn([each for each in handler.actions if each not in handler.exits])


def pause(handler: StandardHandler, seconds: int, blocks: int) -> None:
    handler.wait(seconds, blocks)
    handler.look((handler.anyone(), OWNER))


def deadline(handler: StandardHandler, action: str) -> None:
    move = handler.best_move(action, handler.anyone(), handler.fitter.any_arguments(action))
    handler.pass_deadline(action, *move)


def opening(handler: StandardHandler) -> None:
    """Every other game has what no clause asks for: failed payments, callbacks and a gift."""
    if handler.shard.games % 2:
        return
    handler.failed_payments = set()
    for action in sorted(handler.exits.intersection(handler.actions)):
        for who in handler.wallets_that_call_back:
            hoard(handler)
            args = handler.fitter.any_arguments(action)
            if move := handler.bring_about(action, who, args, anyone=False, patience=20):
                handler.fail_payments(action, who, move[1])
                handler.do(action, who, **move[1], **{REENTRY: action})
    handler.give()


def unmet_goals(handler: StandardHandler) -> None:
    """Hypothesis may play whole games without the rule of an action."""
    for action in filter(handler.wants, handler.actions):
        handler.look(ACTORS, action)
        for who in handler.random.sample(ACTORS, len(ACTORS)):
            args = handler.fitter.fit(action, who, handler.fitter.any_arguments(action))
            if len(handler.session.refusals(action, who, args)) == 1 and handler.pass_deadline(
                action, who, args
            ):
                break
        handler.try_out(action, handler.anyone(), handler.fitter.any_arguments(action))


def _tour(handler: StandardHandler, who: str, unit: int) -> None:
    for anyone in (True, False, True):
        for action in handler.actions:
            args = handler.fitter.any_arguments(action, unit // 100)
            if move := handler.bring_about(action, who, args, anyone=anyone):
                handler.send(action, *move)
    handler.give()


def _repeat(action: str, handler: StandardHandler, count: int, who: str) -> None:
    """Each call is by another user, if the game has a crowd. The smallest amounts go furthest."""
    crowd, kinds = handler.crowd, handler.fitter.kinds(action)
    args: Arguments = handler.fitter.any_arguments(action, unit=1)
    args = {
        name: 1 if kinds[name].unit == "number" and type(e) is int else e
        for name, e in args.items()
    }
    # The fewest moves that have led from one call to the next, such as the rest of a round.
    session, between = handler.session, list[Intent]()
    for each in crowd[:count] or [who] * count:
        start = len(session.steps)
        if not handler.allowed(action, each, **args):
            handler.play_again(between, each)
        move = handler.bring_about(action, each, args, anyone=not crowd, patience=_LONG_PATIENCE)
        made = list(compress(session.steps[start:], session.took_effect[start:]))
        if not (move and handler.do(action, move[0], **move[1])):
            return
        args = move[1]
        if made and (not between or len(made) < len(between)):
            between = [e._replace(actor="") if e.actor == each else e for e in made]


def _idle(handler: StandardHandler, count: int, who: str) -> None:
    turns(handler, 10)
    handler.wait_until(handler.game.now + count * DAY)


def standard_search(spec: Spec) -> Search:
    actions = [name for name, each in spec.actions.items() if each.signatures]
    exits, dimensions = {each.by for each in spec.debts}, []
    for name in (each for each in actions if spec.actions[each].is_counted):
        grow = partial(_repeat, name)
        dimensions.append(Dimension(f"calls to {name}", grow, most=20_000, action=name))
        if not (name in exits or spec.actions[name].by_owner):
            dimensions.append(
                Dimension(f"users who call {name}", grow, 20_000, crowd=True, action=name)
            )
    dimensions.append(Dimension("idle days", _idle, 10**6, lambda _: DAY, is_waiting=True))
    return Search(
        handler=StandardHandler,
        opening=Scenario(opening),
        scenarios=[
            Scenario(turns, st.integers(1, 12)),
            Scenario(pause, DURATIONS, st.integers(0, 99)),
            Scenario(deadline, st.sampled_from(actions)),
            Scenario(hoard, st.integers(1, 24)),
        ],
        targeted=[
            Targeted(StandardHandler.give, (spec.safety.conservation,)),
            Targeted(hoard, (spec.safety.exit,)),
            Targeted(unmet_goals, tuple(spec.rules.clauses.values())),
        ],
        long_games=LongGames(_tour, dimensions=dimensions),
        default_calls={"revm": 10_000, "py-evm": 2_000},
    )
