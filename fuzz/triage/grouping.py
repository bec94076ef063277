"""From the many divergences of a run to one finding for each distinct fault."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter

from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.confirmation import JUDGE, is_confirmed
from referee.fuzz.differential.faults import Failure, Fault
from referee.fuzz.differential.replay import Replay, replay
from referee.fuzz.differential.screening import first_sign
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.setups import CROWD, crowd_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.fuzz.triage.minimiser import Minimiser, Run
from referee.fuzz.triage.variations import is_dust, is_plainer, magnified, without_the_owner

_suspects, _invariants = attrgetter("clauses"), attrgetter("invariants")
# What shows alike in so many actions is one fault, in code that they share.
_WIDESPREAD = 4


def _suspects_if_as_plain(first: Divergence, later: Divergence) -> Sequence[str]:
    """So that minimising does not shrink a wrong share until it looks like rounding."""
    has_faded = later.may_be_rounding or later.is_faint > first.is_faint
    return () if has_faded and not first.may_be_rounding else later.clauses


class Triage:
    def __init__(
        self,
        subject: Subject,
        engine: str,
        tally: Tally,
        should_stop: Callable[[], bool],
        announce: Callable[[str], None],
        known: Sequence[Fault] = (),
        *,
        directed: bool = False,
    ) -> None:
        """`directed` games come after ordinary play, which would have shown another convention."""
        self._directed = directed
        self.subject, self.engine, self.tally = subject, engine, tally
        self.should_stop, self.announce = should_stop, announce
        self._replay = partial(replay, subject, engine)
        self.faults = list(known)
        self._seen: list[Divergence] = []
        # Whether the trace in hand outlives the game. If not, no note can explain it.
        self._beyond = False
        # Kinds of divergence that were shown to be the consequence of an earlier fault.
        self._consequences: set[tuple[object, ...]] = set()
        self._refusals: set[tuple[str, frozenset[str]]] = set()

    def run(self, failures: Sequence[Failure]) -> list[Fault]:
        """Give the faults that are new."""
        known = len(self.faults)
        self._seen += [each.divergence for each in failures]
        for failure in sorted(failures, key=lambda each: each.cost):
            self._beyond = failure.beyond
            if self._explained(failure.divergence) or self._is_known_consequence(failure):
                continue
            if self.should_stop() or failure.is_too_long:
                self._keep_as_seen(failure, confirmed=self._confirm_as_seen(failure))
                continue
            located = self._locate(failure)
            if not located and not failure.after_another:
                self._keep_as_seen(failure, confirmed=False)
            for divergence in located:
                met = dataclasses.replace(failure, divergence=divergence)
                if not (self._explained(divergence) or self._is_known_consequence(met)):
                    self._investigate(failure, divergence)
        # Whatever became of them above, failures must never add up to a clean run.
        timely = [each for each in failures if not each.beyond]
        if timely and all(each.beyond for each in self.faults):
            self._keep_as_seen(timely[0], confirmed=False)
        order = list(self.subject.game.rules.clauses)
        return sorted(self.faults[known:], key=lambda each: order.index(each.clause))

    @property
    def _known(self) -> list[Fault]:
        return [each for each in self.faults if self._beyond or not each.beyond]

    def _against(self, clauses: Sequence[str]) -> list[Fault]:
        return [fault for clause in clauses for fault in self._known if fault.clause == clause]

    def _add(self, fault: Fault) -> None:
        fault.actions.add(fault.divergence.action)
        if self.subject.outlives(fault.trace.setup, fault.trace.steps):
            fault.beyond = self.subject.last_moment(fault.trace.setup, fault.trace.steps)
        self.faults.append(fault)

    def _explained(self, divergence: Divergence, *, by_any: bool = False) -> bool:
        """Put a divergence down to a known fault, if one of them could have caused it."""
        for fault in self._against(divergence.clauses):
            if by_any or self._is_same(fault, divergence):
                fault.actions.add(divergence.action)
                # Otherwise the action is only the one after which the damage was noticed.
                if not divergence.late and divergence.symptom != "invariant":
                    fault.signs.add((divergence.action, divergence.symptom))
                fault.consequences.update(set(divergence.invariants) - {fault.clause})
                # A published invariant must not be filed under a difference of convention.
                return self._is_published(fault.clause) or self._all_known(divergence.invariants)
        return divergence.symptom == "invariant" and self._all_known(divergence.invariants)

    def _is_same(self, fault: Fault, divergence: Divergence) -> bool:
        known = fault.divergence
        if any(each.late or each.symptom == "invariant" for each in (known, divergence)):
            return True
        alike = {e.action for e in self._seen if fault.clause in e.clauses and e.is_like(known)}
        shared = divergence.action == known.action or len(alike) >= _WIDESPREAD
        return shared and divergence.is_like(known)

    def _is_known_consequence(self, failure: Failure) -> bool:
        return failure.after_another and failure.divergence.signature in self._consequences

    def _all_known(self, clauses: Sequence[str]) -> bool:
        known = {each.clause for each in self._known}
        for fault in self._known:
            if self._is_published(fault.clause):
                known |= fault.consequences
        return known.issuperset(clauses)

    def _is_published(self, clause: str) -> bool:
        return self.subject.game.rules.clauses[clause].tier == "published"

    def _locate(self, failure: Failure) -> Sequence[Divergence]:
        """The search reads few views a step, so it may have seen the damage late."""
        run = partial(self._replay, failure.setup, failure.steps)
        watch = failure.divergence.places
        found = run(watch=watch).divergences
        if late := [each for each in found if each.late and each.places]:
            watch += tuple(place for each in late for place in each.places)
            found = run(watch=watch).divergences
        # After a broken rule, a broken invariant counts as its consequence wherever it began.
        consequences = failure.after_another and any(
            self._is_published(e.clause) for e in self.faults
        )
        unplaced = [failure.divergence] if failure.divergence.symptom == "invariant" else []
        unplaced += [each for each in found if each.late]
        if any(not consequences or each.symptom != "invariant" for each in unplaced):
            found = run(watch=watch, sweep_from=failure.clean_until, sweep="in use").divergences
        return found

    def _investigate(self, failure: Failure, located: Divergence) -> None:
        setup, steps = failure.setup, failure.steps[: located.step + 1]
        start = self._replay(setup, steps)
        clauses = self._likeliest(located)
        if not (start.last and set(clauses) & set(start.last.clauses)):
            self._add_broken_invariants(failure, located)
            return
        may_stand_alone, kind = self._is_unrelated(start), (start.last.action, start.last.traits)
        # A contract that is short of money may also refuse a call for a fault of its own.
        if start.last.symptom == "refused" and kind not in self._refusals:
            self._refusals.add(kind)
            may_stand_alone = True
        if not may_stand_alone and self._follows_from_earlier(setup, start, clauses):
            return

        setup, start = self._plainest(setup, start, clauses)
        assert start.last
        accused = partial(_suspects_if_as_plain, start.last if start.last.is_faint else located)
        minimiser, minimal = self._minimise(setup, start, located, clauses, accused)
        clause = minimiser.clauses[0]
        setup, best = self._plainest(setup, minimiser.best, [clause])
        assert best.last
        clearer, larger = None, magnified(self.subject, self.engine, setup, best)
        if located.may_be_rounding and best.last.may_be_rounding:
            clearer = next(larger, None)
        elif is_dust(self.subject, best.last):
            clearer = next((e for e in larger if is_plainer(self.subject, e.last, best.last)), None)
        if not clearer and clause == self.subject.game.spec.safety.owner.id:
            clearer = without_the_owner(self.subject, self.engine, setup, best)
        if clearer and clearer.last:
            if not self._explained(clearer.last):
                again = dataclasses.replace(failure, setup=setup, steps=clearer.steps)
                self._investigate(again, clearer.last)
            return
        self._beyond = self.subject.outlives(setup, best.steps)
        if self._follows_from_earlier(setup, best, [clause]):
            return
        # A second fault against a clause needs a trace that is free of the first.
        tainted = any(each.clause in best.last.clauses for each in self._causes(best))
        if self._explained(best.last, by_any=tainted):
            self._consequences.add(located.signature)
            return

        self.announce(f"confirming {clause} on {JUDGE}")
        confirmed = None
        if not self.should_stop():
            confirmed = self._shows(setup, best.steps, clause, _suspects)
        fault = Fault(
            clause,
            best.last,
            self.subject.trace(setup, best.steps, clause),
            self.subject.trace(failure.setup, steps, clause),
            minimal,
            confirmed,
            after=tuple(dict.fromkeys(each.clause for each in self._causes(best))),
            consequences=set(best.last.invariants) - {clause},
        )
        self._add(fault)
        self._add_broken_invariants(failure, best.last)
        self._add_broken_invariants(failure, located)

    def _likeliest(self, divergence: Divergence) -> Sequence[str]:
        clauses = divergence.likeliest(self.tally)
        if self._directed and all(self.tally.seen[each] for each in divergence.suspects):
            return sorted(clauses, key=lambda each: not self._is_published(each))
        return clauses

    def _plainest(
        self, setup: Mapping[str, str], outcome: Replay, clauses: Sequence[str]
    ) -> tuple[Mapping[str, str], Replay]:
        """Without the setup's numbers that the fault can do without."""
        actors = {each.actor for each in outcome.steps}
        for part in sorted(setup.keys() & self.subject.game.setting.numbers.keys()):
            plainer = {name: value for name, value in setup.items() if name != part}
            if part == CROWD and not actors.isdisjoint(crowd := crowd_of(setup)):
                plainer[part] = str(max(n for n, who in enumerate(crowd, 1) if who in actors))
            if plainer != setup:
                again = self._replay(plainer, outcome.steps)
                if again.last and set(clauses) & set(again.last.clauses):
                    setup, outcome = plainer, again
        return setup, outcome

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
        run = partial(self._replay, setup)
        screen = partial(first_sign, self.subject, self.engine, setup, watch=located.places)
        # Sweeps are most of a short replay's cost, so do without them for as long as possible.
        quick = Run(partial(run, sweep=None), partial(screen, sweep=None))
        thorough = Run(run, partial(screen, sweep="every"))
        minimiser.minimise(quick if minimiser.shows_under(quick) else thorough)
        return minimiser, minimiser.finish(thorough)

    def _add_broken_invariants(self, failure: Failure, divergence: Divergence) -> None:
        """A convention may differ, but not so that an invariant breaks: that is its own finding."""
        causes = self._against(divergence.clauses)
        cause = max(causes, key=lambda each: each.divergence is divergence, default=None)
        if cause is None or self._all_known(divergence.invariants):
            return
        if self._is_published(cause.clause):
            cause.consequences.update(set(divergence.invariants) - {cause.clause})
            return
        clause = next(each for each in divergence.invariants if not self._all_known([each]))
        setup, steps = cause.trace.setup, cause.trace.steps
        if divergence is not cause.divergence:
            setup, steps = failure.setup, tuple(failure.steps[: divergence.step + 1])
        best, minimal = self._replay(setup, steps), False
        if best.last and clause in best.last.invariants:
            minimiser, minimal = self._minimise(setup, best, divergence, [clause], _invariants)
            best = minimiser.best
            divergence = best.last or divergence
        fault = Fault(
            clause,
            divergence,
            self.subject.trace(setup, best.steps, clause),
            self.subject.trace(setup, steps, clause),
            minimal=minimal,
            confirmed=self._shows(setup, best.steps, clause, _invariants),
            after=(cause.clause,),
            consequences=set(divergence.invariants) - {clause},
        )
        self._add(fault)

    def _follows_from_earlier(
        self, setup: Mapping[str, str], outcome: Replay, clauses: Sequence[str]
    ) -> bool:
        """Tell whether a divergence is only the consequence of a known fault earlier in its trace.

        It is, if it goes away when the model keeps its own values instead of adopting the
        contracts'. After a broken rule, an invariant, a convention and a refusal by a contract
        that is short of money are all taken for consequences.
        """
        last, causes = outcome.last, self._causes(outcome)
        if last is None or not causes:
            return False
        solvency = self.subject.game.spec.safety.solvency.id
        was_short = any(solvency in each.invariants for each in outcome.earlier)
        doubtful = last.symptom == "invariant" or not self._is_published(clauses[0])
        after_broken_rule = any(self._is_published(each.clause) for each in causes)
        if after_broken_rule and (doubtful or (last.symptom == "refused" and was_short)):
            consequence = True
        else:
            unadopted = self._replay(setup, outcome.steps, adopting=False).last
            consequence = unadopted is None and last.symptom != "invariant"
        if consequence:
            self._consequences.add(last.signature)
            rules = self.subject.game.rules.clauses
            facts = rules[clauses[0]].changes
            cause = max(causes, key=lambda f: len(rules[f.clause].changes & facts))
            cause.consequences.add(clauses[0])
        return consequence

    def _is_unrelated(self, outcome: Replay) -> bool:
        """Whether it is about other facts than all before it, so a shorter trace may be clean."""
        last, earlier = outcome.last, [each for each in outcome.earlier if each.lasts]
        assert last
        is_plain = last.symptom == "state" and not (last.may_be_rounding or last.late)
        return is_plain and all(last.traits.isdisjoint(each.traits) for each in earlier)

    def _causes(self, outcome: Replay) -> list[Fault]:
        lasting = [each for each in outcome.earlier if each.lasts]
        return self._against([*dict.fromkeys(clause for e in lasting for clause in e.clauses)])

    def _shows(
        self,
        setup: Mapping[str, str],
        steps: Sequence[Intent],
        clause: str,
        accused: Callable[[Divergence], Sequence[str]],
    ) -> bool:
        def shows(outcome: Replay) -> bool:
            return outcome.last is not None and clause in accused(outcome.last)

        return is_confirmed(self.subject, setup, steps, shows)

    def _confirm_as_seen(self, failure: Failure) -> bool | None:
        def shows(outcome: Replay) -> bool:
            return any(each.is_like(failure.divergence) for each in outcome.divergences)

        if self.should_stop():
            return None
        self.announce(f"confirming a trace of {len(failure.steps):,} steps on {JUDGE}")
        return is_confirmed(self.subject, failure.setup, failure.steps, shows, hurry=True)

    def _keep_as_seen(self, failure: Failure, *, confirmed: bool | None) -> None:
        clause = self._likeliest(failure.divergence)[0]
        trace = self.subject.trace(failure.setup, failure.steps, clause)
        fault = Fault(clause, failure.divergence, trace, trace, False, confirmed)
        self._beyond = failure.beyond
        if confirmed or not self._against([clause]):
            self._add(fault)
