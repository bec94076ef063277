"""The results of one game's mutants as they come in, with those that an earlier run left."""

from collections.abc import Collection, Mapping, Sequence

from referee.fuzz.game.definition import Game
from referee.fuzz.game.mutants import KnownFault, Mutant
from referee.fuzz.mutation.runner import Attempt
from referee.reports.mutation.phrases import unified_diff
from referee.reports.mutation.results import (
    SAME_BYTECODE,
    Conditions,
    KnownResult,
    MutantResult,
    Mutation,
    Status,
    TrialResult,
)


class Ledger:
    def __init__(
        self,
        game: Game,
        conditions: Conditions,
        sources: Mapping[str, str],
        mutants: Sequence[Mutant | KnownFault],
        equivalents: Mapping[str, str],
    ) -> None:
        self._game, self._conditions, self._sources = game, conditions, sources
        self._mutants, self._equivalents = {each.id: each for each in mutants}, equivalents
        self.baseline: dict[int, TrialResult] = {}
        self.results: dict[str, KnownResult | MutantResult] = {}

    def resume(self, earlier: Mutation) -> None:
        """What crashed or diverged unmutated is tried again, as is a fault that was rewritten."""
        self.baseline = {e.seed: e for e in earlier.baseline if not (e.crash or e.found_by)}
        for known in earlier.known:
            fault = self._mutants.get(known.id)
            if isinstance(fault, KnownFault) and known.diff == self._diff(fault):
                self.results[known.id] = known.model_copy(update={"expected": fault.clause})
        for each in earlier.mutants:
            if each.id in self._mutants:
                reason = self._reason(each.id, each.status)
                self.results[each.id] = each.model_copy(update={"equivalent": reason})

    def record(self, attempt: Attempt, fail_fast: bool) -> KnownResult | MutantResult | None:
        mutant, status = attempt.mutant, _status(attempt)
        trials = [TrialResult.of(each) for each in attempt.trials]
        if mutant is None:
            self.baseline |= {each.seed: each for each in trials}
            return None
        problem = trials[-1].crash if trials else attempt.unbuildable
        diff = self._diff(mutant)
        outcome = {"status": status, "diff": diff, "trials": trials, "problem": problem}
        self.results[mutant.id] = (
            KnownResult.of(mutant, **outcome, expected=mutant.clause, fail_fast=fail_fast)
            if isinstance(mutant, KnownFault)
            else MutantResult.of(mutant, **outcome, equivalent=self._reason(mutant.id, status))
        )
        return self.results[mutant.id]

    def mutation(self, only: Collection[str] | None = None) -> Mutation:
        ids = [id for id in self._mutants if id in self.results and (only is None or id in only)]
        results = [self.results[id] for id in ids]
        generated = {id for id, each in self._mutants.items() if isinstance(each, Mutant)}
        return Mutation(
            format="referee-mutation",
            version=1,
            game=self._game.name,
            conditions=self._conditions,
            generated=len(generated),
            checks_events=self._game.checks_events,
            baseline=[self.baseline[seed] for seed in sorted(self.baseline)],
            known=[each for each in results if isinstance(each, KnownResult)],
            mutants=[each for each in results if isinstance(each, MutantResult)],
            unknown_equivalents=[id for id in self._equivalents if id not in generated],
        )

    def _diff(self, mutant: Mutant | KnownFault) -> str:
        return unified_diff(self._sources, mutant.applied_to(self._sources))

    def _reason(self, id: str, status: Status) -> str | None:
        return SAME_BYTECODE if status == "same-bytecode" else self._equivalents.get(id)


def _status(attempt: Attempt) -> Status:
    if attempt.unbuildable:
        return "left-out"
    if attempt.same_bytecode:
        return "same-bytecode"
    if any(each.crash for each in attempt.trials):
        return "crashed"
    return "killed" if all(each.found_by for each in attempt.trials) else "survived"
