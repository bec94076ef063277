"""Which lines and branches of the contracts a run reached, from replaying its kept traces."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from referee.chain.evm.engines import fastest_engine
from referee.chain.evm.tracing import Mark, Tracer
from referee.chain.solc.code_map import CodeMap, Place, Program
from referee.fuzz.differential.session import Session
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.subject import Subject
from referee.fuzz.search.discoveries import Discovery


@dataclass
class Reached:
    """Calls by what they ran. Every place with code in the game's contracts has an entry."""

    statements: dict[Place, int] = field(default_factory=dict)
    functions: dict[Place, int] = field(default_factory=dict)
    forks: dict[Place, list[int]] = field(default_factory=dict)
    traces: int = 0
    calls: int = 0


class Coverage:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.code_map = subject, CodeMap(subject.build)
        self.tracer = Tracer(self.code_map)
        # Of the steps on which the contracts and the model agreed.
        self.innocent: Counter[Mark] = Counter()
        self._reached = Reached()
        self._deployments: dict[frozenset[tuple[str, str]], Deployment] = {}

    def deployment(self, setup: Mapping[str, str]) -> Deployment:
        if (key := frozenset(setup.items())) not in self._deployments:
            engine = self.tracer.new_engine()
            with self.tracer.recording(engine, afresh=False) as calls:
                self._deployments[key] = self.subject.deploy(engine, setup)
            self._count(calls, innocent=True)
        return self._deployments[key]

    def measure(self, kept: Iterable[Discovery], should_stop: Callable[[], bool]) -> Reached:
        for contract in self.subject.deploy(fastest_engine(), {}).contracts.values():
            for creation in (True, False):
                self._declare(self.code_map.program(contract.artifact, creation))
        if self._reached.statements:
            for discovery in itertools.takewhile(lambda _: not should_stop(), kept):
                self._replay(discovery, should_stop)
                self._reached.traces += 1
        return self._reached

    def _replay(self, discovery: Discovery, should_stop: Callable[[], bool]) -> None:
        firsts = {each.step for each in discovery.firsts}
        with Session(self.subject.game, self.deployment(discovery.setup)) as session:
            try:
                for index, step in enumerate(discovery.steps):
                    if session.derailed or should_stop():
                        return
                    with self._counting(session, afresh=index in firsts):
                        session.play(step)
                with self._counting(session, afresh=False):
                    session.sweep("every")
            except Exception as error:
                if not session.excuses(error):
                    raise

    @contextlib.contextmanager
    def _counting(self, session: Session, *, afresh: bool) -> Iterator[None]:
        before = len(session.divergences)
        with self.tracer.recording(session.deployment.engine, afresh=afresh) as calls:
            yield
        self._count(calls, innocent=len(session.divergences) == before)

    def _declare(self, program: Program) -> None:
        reached = self._reached
        for counts, blocks in (
            (reached.statements, program.statements),
            (reached.functions, program.functions),
        ):
            for places in blocks.values():
                counts.update({place: counts.get(place, 0) for place in places})
        for place in program.forks.values():
            reached.forks.setdefault(place, [0, 0])

    def _count(self, calls: Sequence[Counter[Mark]], *, innocent: bool) -> None:
        reached = self._reached
        for marks in calls:
            reached.calls += 1
            if innocent:
                self.innocent.update(marks.keys())
            blocks = [(program, at) for program, at, jumped in marks if jumped is None]
            _add(reached.statements, [program.statements.get(at, ()) for program, at in blocks])
            _add(reached.functions, [program.functions.get(at, ()) for program, at in blocks])
            ways = {(p.forks[at], j) for p, at, j in marks if j is not None and at in p.forks}
            for place, jumped in ways:
                reached.forks.setdefault(place, [0, 0])[jumped] += 1


def _add(counts: dict[Place, int], groups: Sequence[Iterable[Place]]) -> None:
    for place in set().union(*groups):
        counts[place] = counts.get(place, 0) + 1
