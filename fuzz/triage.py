"""From the many divergences of a run to one finding for each distinct fault."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

from referee.fuzz.blame import Divergence
from referee.fuzz.evidence import Tally
from referee.fuzz.minimiser import Minimiser, Run
from referee.fuzz.replay import Replay, replay
from referee.fuzz.screening import first_sign
from referee.fuzz.session import Reach
from referee.fuzz.subject import Subject
from referee.fuzz.trace import Intent, Trace

JUDGE = "py-evm"
# Most faults show without a sweep, which takes the judge seconds.
_SWEEPS: tuple[Reach | None, ...] = (None, "every")
_suspects, _invariants = attrgetter("clauses"), attrgetter("invariants")


@dataclass(frozen=True)
class Sighting:
    """A divergence as the search met it. Its cause lies at or after step `clean_until`."""

    setup: Mapping[str, str]
    steps: Sequence[Intent]
    divergence: Divergence
    clean_until: int
    after_another: bool

    @property
    def signature(self) -> tuple[object, ...]:
        return self.divergence.action, self.divergence.symptom, self.divergence.clauses

    @property
    def cost(self) -> tuple[bool, int, int]:
        """The clearest and cheapest sighting sorts first."""
        return self.after_another, len(self.divergence.clauses), len(self.steps)


@dataclass
class Fault:
    """A distinct fault.

    `after` names the faults that its trace cannot avoid, and `consequences` the other clauses
    that failed only because of it. `confirmed` is None if py-evm had no time to judge.
    """

    clause: str
    divergence: Divergence
    trace: Trace
    original: Trace
    minimal: bool
    confirmed: bool | None
    after: tuple[str, ...] = ()
    consequences: set[str] = field(default_factory=set)
    actions: set[str] = field(default_factory=set)
    # The action and symptom of each other divergence that was put down to it.
    signs: set[tuple[str, str]] = field(default_factory=set)


class Triage:
    def __init__(
        self,
        subject: Subject,
        engine: str,
        tally: Tally,
        should_stop: Callable[[], bool],
        announce: Callable[[str], None],
        witness: Callable[[], Tally] | None = None,
    ) -> None:
        """`witness` plays some more, if that is needed to tell suspects apart."""
        self._witness = witness
        self.subject, self.engine, self.tally = subject, engine, tally
        self.should_stop, self.announce = should_stop, announce
        self.faults: dict[str, Fault] = {}
        # Kinds of divergence that were shown to be the echo of an earlier fault.
        self._echoes: set[tuple[object, ...]] = set()

    def run(self, sightings: Sequence[Sighting]) -> list[Fault]:
        for sighting in sorted(sightings, key=lambda each: each.cost):
            if self._explained(sighting.divergence) or self._is_known_echo(sighting):
                continue
            if self.should_stop():
                self._keep_as_seen(sighting, confirmed=None)
                continue
            located = self._locate(sighting)
            if not located and not sighting.after_another:
                self._keep_as_seen(sighting, confirmed=False)
            for divergence in located:
                met = dataclasses.replace(sighting, divergence=divergence)
                if not (self._explained(divergence) or self._is_known_echo(met)):
                    self._investigate(sighting, divergence)
        # Whatever became of them above, sightings must never add up to a clean run.
        if sightings and not self.faults:
            self._keep_as_seen(sightings[0], confirmed=False)
        return [
            self.faults[each] for each in self.subject.game.rules.clauses if each in self.faults
        ]

    def _explained(self, divergence: Divergence) -> bool:
        """Put a divergence down to a known fault, if one of them could have caused it."""
        for fault in self.faults.values():
            if fault.clause in divergence.clauses:
                fault.actions.add(divergence.action)
                # Otherwise the action is only the one after which the damage was noticed.
                if not divergence.late and divergence.symptom != "invariant":
                    fault.signs.add((divergence.action, divergence.symptom))
                fault.consequences.update(set(divergence.invariants) - {fault.clause})
                # A published invariant must not be filed under a difference of convention.
                return self._is_published(fault.clause) or self._all_known(divergence.invariants)
        return divergence.symptom == "invariant" and self._all_known(divergence.invariants)

    def _is_known_echo(self, sighting: Sighting) -> bool:
        return sighting.after_another and sighting.signature in self._echoes

    def _all_known(self, clauses: Sequence[str]) -> bool:
        known = set(self.faults)
        for fault in self.faults.values():
            if self._is_published(fault.clause):
                known |= fault.consequences
        return known.issuperset(clauses)

    def _is_published(self, clause: str) -> bool:
        return self.subject.game.rules.clauses[clause].tier == "published"

    def _locate(self, sighting: Sighting) -> Sequence[Divergence]:
        """The search reads few views a step, so it may have seen the damage late."""
        run = partial(replay, self.subject, self.engine, sighting.setup, sighting.steps)
        watch = sighting.divergence.places
        found = run(watch=watch).divergences
        if late := [each for each in found if each.late and each.places]:
            watch += tuple(place for each in late for place in each.places)
            found = run(watch=watch).divergences
        # After a broken rule, a broken invariant counts as its echo wherever it began.
        echoes = sighting.after_another and any(map(self._is_published, self.faults))
        unplaced = [sighting.divergence] if sighting.divergence.symptom == "invariant" else []
        unplaced += [each for each in found if each.late]
        if any(not echoes or each.symptom != "invariant" for each in unplaced):
            found = run(watch=watch, sweep_from=sighting.clean_until, sweep="in use").divergences
        return found

    def _investigate(self, sighting: Sighting, located: Divergence) -> None:
        setup, steps = sighting.setup, sighting.steps[: located.step + 1]
        run = partial(replay, self.subject, self.engine, setup)
        start = run(steps)
        self._gather_evidence(located)
        clauses = [each for each in located.likeliest(self.tally) if each not in self.faults]
        if not (start.last and set(clauses) & set(start.last.clauses)):
            self._add_broken_invariants(sighting, located)
            return
        if self._follows_from_earlier(setup, start, clauses):
            return

        minimiser, minimal = self._minimise(setup, start, located, clauses, _suspects)
        best, clause = minimiser.best, minimiser.clauses[0]
        assert best.last
        if self._follows_from_earlier(setup, best, [clause]) or self._explained(best.last):
            return

        self.announce(f"confirming {clause} on {JUDGE}")
        confirmed = None
        if not self.should_stop():
            confirmed = self._shows(setup, best.steps, clause, _suspects)
        self.faults[clause] = Fault(
            clause,
            best.last,
            self.subject.trace(setup, best.steps, clause),
            self.subject.trace(setup, steps, clause),
            minimal,
            confirmed,
            after=tuple(fault.clause for fault in self._causes(best)),
            consequences=set(best.last.invariants) - {clause},
            actions={best.last.action},
        )
        self._add_broken_invariants(sighting, best.last)
        self._add_broken_invariants(sighting, located)

    def _gather_evidence(self, divergence: Divergence) -> None:
        """A search that was cut short has seen too little work to clear any of the suspects."""
        if self._witness is None or len(divergence.likeliest(self.tally)) < 2:
            return
        earlier, witness = self.tally, self._witness
        self.tally, self._witness = witness(), None
        self.tally.add(earlier)

    def _minimise(
        self,
        setup: Mapping[str, str],
        start: Replay,
        located: Divergence,
        clauses: Sequence[str],
        accused: Callable[[Divergence], Sequence[str]],
    ) -> tuple[Minimiser, bool]:
        """Give the minimiser when it is done, and whether no step can go."""
        self.announce(f"minimising a trace of {len(start.steps)} steps for {' or '.join(clauses)}")
        minimiser = Minimiser(self.subject, start, clauses, self.should_stop, accused)
        run = partial(replay, self.subject, self.engine, setup)
        screen = partial(first_sign, self.subject, self.engine, setup, watch=located.places)
        # Sweeps are most of a short replay's cost, so do without them for as long as possible.
        quick = Run(partial(run, sweep=None), partial(screen, sweep=None))
        thorough = Run(run, partial(screen, sweep="every"))
        minimiser.minimise(quick if minimiser.shows_under(quick) else thorough)
        return minimiser, minimiser.finish(thorough)

    def _add_broken_invariants(self, sighting: Sighting, divergence: Divergence) -> None:
        """A convention may differ, but not so that an invariant breaks: that is its own finding."""
        cause = next((self.faults[c] for c in divergence.clauses if c in self.faults), None)
        if cause is None or self._all_known(divergence.invariants):
            return
        if self._is_published(cause.clause):
            cause.consequences.update(set(divergence.invariants) - {cause.clause})
            return
        clause = next(each for each in divergence.invariants if not self._all_known([each]))
        setup, steps = cause.trace.setup, cause.trace.steps
        if divergence is not cause.divergence:
            setup, steps = sighting.setup, tuple(sighting.steps[: divergence.step + 1])
        best, minimal = replay(self.subject, self.engine, setup, steps), False
        if best.last and clause in best.last.invariants:
            minimiser, minimal = self._minimise(setup, best, divergence, [clause], _invariants)
            best = minimiser.best
            divergence = best.last or divergence
        self.faults[clause] = Fault(
            clause,
            divergence,
            self.subject.trace(setup, best.steps, clause),
            self.subject.trace(setup, steps, clause),
            minimal=minimal,
            confirmed=self._shows(setup, best.steps, clause, _invariants),
            after=(cause.clause,),
            consequences=set(divergence.invariants) - {clause},
            actions={divergence.action},
        )

    def _follows_from_earlier(
        self, setup: Mapping[str, str], outcome: Replay, clauses: Sequence[str]
    ) -> bool:
        """Tell whether a divergence is only the echo of a known fault earlier in its trace.

        It is, if it goes away when the model keeps its own values instead of adopting the
        contracts'. After a broken rule, an invariant, a convention and a refusal by a contract
        that is short of money are all taken for echoes.
        """
        causes = [fault for fault in self._causes(outcome) if self._is_published(fault.clause)]
        last = outcome.last
        if last is None or not self._causes(outcome):
            return False
        solvency = self.subject.game.solvency_clause.id
        was_short = any(solvency in each.invariants for each in outcome.earlier)
        doubtful = last.symptom == "invariant" or not self._is_published(clauses[0])
        if causes and (doubtful or (last.symptom == "refused" and was_short)):
            echo = True
        else:
            unadopted = replay(self.subject, self.engine, setup, outcome.steps, adopting=False).last
            echo = unadopted is None and last.symptom != "invariant"
        if echo:
            self._echoes.add((last.action, last.symptom, last.clauses))
            rules = self.subject.game.rules.clauses
            facts = rules[clauses[0]].changes
            cause = max(self._causes(outcome), key=lambda f: len(rules[f.clause].changes & facts))
            cause.consequences.add(clauses[0])
        return echo

    def _causes(self, outcome: Replay) -> list[Fault]:
        lasting = [each for each in outcome.earlier if each.symptom in ("state", "invariant")]
        suspects = dict.fromkeys(clause for each in lasting for clause in each.clauses)
        return [self.faults[clause] for clause in suspects if clause in self.faults]

    def _shows(
        self,
        setup: Mapping[str, str],
        steps: Sequence[Intent],
        clause: str,
        accused: Callable[[Divergence], Sequence[str]],
    ) -> bool:
        judged = (replay(self.subject, JUDGE, setup, steps, sweep=s).last for s in _SWEEPS)
        return any(last is not None and clause in accused(last) for last in judged)

    def _keep_as_seen(self, sighting: Sighting, *, confirmed: bool | None) -> None:
        clause = sighting.divergence.likeliest(self.tally)[0]
        trace = self.subject.trace(sighting.setup, sighting.steps, clause)
        actions = {sighting.divergence.action}
        fault = Fault(clause, sighting.divergence, trace, trace, False, confirmed, actions=actions)
        self.faults.setdefault(clause, fault)
