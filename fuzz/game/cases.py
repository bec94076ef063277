"""Cases that a run must reach, stated apart from the model, whose effects set their tests off."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from referee.spec.call import Call, Note
from referee.spec.clauses import Clause


class Moment:
    """What a test sees: the model as it is at the effect, and the call's arguments as attributes.

    `size` is the effect's amount. `sizes` and `times` are of the call's effects so far, and
    `memory` lasts for a game. A subclass adds the records that its tests need.
    """

    size = 0

    def __init__(
        self, game: Any, sender: int, arguments: Mapping[str, Any], memory: set[Any]
    ) -> None:
        self.game, self.sender, self.memory = game, sender, memory
        self.sizes: dict[Clause, int] = {}
        self.times: defaultdict[Clause, int] = defaultdict(int)
        vars(self).update(arguments)

    if TYPE_CHECKING:

        def __getattr__(self, argument: str) -> Any: ...


Test = Callable[[Any], object]


class _Case(NamedTuple):
    """With no `name`, the test gives it."""

    clause: Clause
    name: str | None
    test: Test
    during: frozenset[str]
    even_of_zero: bool
    first: bool


class _Permit(NamedTuple):
    clause: Clause
    name: str
    test: Test
    applies: Test


class Cases:
    def __init__(self, moment: type[Moment] = Moment) -> None:
        self.moment = moment
        # By the clause whose effect sets them off, and by action.
        self.tests: defaultdict[Clause, list[_Case]] = defaultdict(list)
        self.permitted: defaultdict[str, list[_Permit]] = defaultdict(list)
        self.names: defaultdict[Clause, list[str]] = defaultdict(list)

    def add(
        self,
        clause: Clause,
        tests: Mapping[str, Test],
        *,
        at: Clause | None = None,
        during: str = "",
        even_of_zero: bool = False,
        first: bool = False,
    ) -> None:
        """They are tried at each effect of `clause`, or of `at`, `during` these actions or any.

        A case of an effect of zero is no evidence, unless `even_of_zero`. It is blamed after that
        effect, unless `first`. One with an empty name is the clause's own effect.
        """
        self.expect(clause, tests)
        for name, test in tests.items():
            case = _Case(clause, name, test, frozenset(during.split()), even_of_zero, first)
            self.tests[at or clause].append(case)

    def sorts(
        self, clause: Clause, names: Iterable[str], name_of: Test, at: Clause | None = None
    ) -> None:
        """Cases of which each effect is one."""
        self.expect(clause, names)
        self.tests[at or clause].append(_Case(clause, None, name_of, frozenset(), False, False))

    def expect(self, clause: Clause, names: Iterable[str]) -> None:
        """On its own, for cases that the deployment reports in `Sent.also_case`."""
        self.names[clause] += names

    def permits(
        self,
        clause: Clause,
        actions: str,
        tests: Mapping[str, Test],
        applies: Test = lambda conventions: True,
    ) -> None:
        """Circumstances in which `clause` says that these actions must still be accepted."""
        for action in actions.split():
            self.permitted[action] += (_Permit(clause, *each, applies) for each in tests.items())

    def permits_of(self, action: str, conventions: Any) -> Iterator[_Permit]:
        return (each for each in self.permitted.get(action, ()) if each.applies(conventions))


class CoveredCall(Call):
    __slots__ = ("_cases", "_conventions", "_moment")

    def __init__(
        self,
        action: str,
        cases: Cases,
        conventions: Any,
        moment: Moment,
        *,
        dry: bool = False,
    ) -> None:
        super().__init__(action, moment.sender, dry=dry)
        self._cases, self._conventions, self._moment = cases, conventions, moment

    def admit(self, clause: Clause | None) -> None:
        if not self.failed:
            permits = self._cases.permits_of(self.action, self._conventions)
            self.permits += (Note(e.clause, e.name, True) for e in permits if e.test(self._moment))
        super().admit(clause)

    def effect(self, clause: Clause, amount: int = 1, *, when: bool = True, **about: Any) -> None:
        if not when:
            return
        moment, place = self._moment, len(self.effects)
        moment.size = moment.sizes[clause] = amount
        moment.times[clause] += 1
        vars(moment).update(about)
        self.effects.append(Note(clause, "", amount != 0))
        for case in self._cases.tests.get(clause, ()):
            if (not case.during or self.action in case.during) and (result := case.test(moment)):
                name = str(result) if case.name is None else case.name
                note = Note(case.clause, name, case.even_of_zero or amount != 0)
                self.effects.insert(place if case.first else len(self.effects), note)
