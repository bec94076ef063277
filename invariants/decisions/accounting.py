"""Follows the transactions that showed something new, and rules on what they left untried."""

import contextlib
import gc
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from referee.chain.bytecode import COMPARISONS, Op
from referee.chain.solc.code_map import CodeMap
from referee.invariants.decisions.clearing import rulings
from referee.invariants.decisions.clearing.copies import Copies
from referee.invariants.decisions.clearing.effects import Effects
from referee.invariants.decisions.clearing.outcomes import Outcomes
from referee.invariants.decisions.clearing.rulings import Ruling
from referee.invariants.decisions.dataflow.evidence import Evidence, Site, World
from referee.invariants.decisions.dataflow.flow import Follower
from referee.invariants.decisions.dataflow.run import Run, Sample, Trail, Write
from referee.invariants.decisions.leads import Guide, Lead, is_narrow
from referee.invariants.decisions.places import Places
from referee.invariants.decisions.routes import Routes
from referee.invariants.decisions.solving.storage import Storage
from referee.spec.results.decisions import LATER, Accounting, Decision, Kind

_DEEPEST = 10_000
# Cleared for want of a way there, which a directed search may yet find.
_WORTH_A_TRY = (rulings.DEFENSIVE, rulings.UNPROVOKED, rulings.COPY, rulings.DONE_ONCE)
_ASSUMPTIONS = (
    "Calls are well formed, and tokens and pools answer as those in the run do.",
    "A decision is judged on the paths that led to it, and apart from other decisions.",
)


class _Case(NamedTuple):
    trail: Trail
    ruling: Ruling
    run: Run | None = None


class _Accountant:
    def __init__(self, world: World, evidence: Evidence, code_map: CodeMap) -> None:
        self.world, self.evidence = world, evidence
        self.follower, self.places = Follower(world, evidence), Places(code_map, world)
        self.samples = self.follower.samples
        self.storage = Storage(self.follower.families, world.limits)
        self.effects = Effects(self.follower, self.storage)
        self.routes, self.copies = Routes(world, self.places), Copies(world.known)
        self.guide = Guide(self.follower, self.storage)
        self.cases: defaultdict[tuple[Site, Kind], list[_Case]] = defaultdict(list)
        # Code that never ran, and that an open decision leads to.
        self.behind_open: set[Site] = set()

    def follow(self) -> None:
        compared = [(each, None) for each in self.evidence.compared.witnesses]
        for witness, shown in (*compared, *self.evidence.probes.values()):
            run = Run(witness, "compared" if shown is None else "probed", shown or Counter())
            self.guide.add_reader(self.follower.follow(run, self.samples.note))
            for each in (self.storage, self.effects, self.routes, self.copies):
                each.add(run)
        self.storage.settle()

    def rule(self) -> None:
        outcomes = Outcomes(self.follower, self.storage, self.effects, self.copies)
        for shapes in self.samples.one_sided.values():
            samples = [each for kept in shapes.values() for each in kept]
            for sample in sorted(samples, key=lambda each: not each.run.ok):
                self._add(sample, outcomes.rule(sample))
        for sample in self.samples.in_context():
            if (ruling := outcomes.rule(sample)).status != "cleared":
                self._add(sample, ruling)
        zeros = ((each, False) for each in self.samples.zeros.values())
        for sample, may_be_open in (*self.samples.divisions(), *zeros):
            if not may_be_open:
                self.guide.add(Lead(sample, blocks=False))
            elif (ruling := outcomes.rule(sample)).status != "cleared" or ruling.ground == LATER:
                self._add(sample, ruling)
        for effect in self.effects.rule():
            run, step, ruling, _ = effect
            kind: Kind = "write" if isinstance(step, Write) else "call"
            self.cases[step.trail[-1], kind].append(_Case(step.trail, ruling, run))
            self.routes.add_effect(effect)
            if ruling.status == "open" and isinstance(step, Write):
                self.guide.open_writes.append((run, step))
        for site, kind, ruling in list(self._unsampled()):
            self.cases[site, kind].append(_Case((site,), ruling))

    def _add(self, sample: Sample, ruling: Ruling) -> None:
        is_open = ruling.status == "open"
        if is_open or (ruling in _WORTH_A_TRY and is_narrow(sample)):
            self.guide.add(Lead(sample, is_open))
        if is_open and sample.other:
            program = self.follower.program(sample.program)
            hidden = program.reach.region(sample.other).positions - program.ran
            self.behind_open.update((program.number, at) for at in hidden)
        # In a shared function, the line to read is the one that called it.
        trail = (sample.in_context and sample.trail[:-1]) or sample.trail
        kind: Kind = "cast" if sample.cut else _kind(sample.opcode)
        self.cases[sample.site, kind].append(_Case(trail, ruling, sample.run))

    def _tests(self) -> Iterator[tuple[Site, Kind]]:
        """Every branch and comparison that the code can reach at all."""
        for number, code in enumerate(self.world.codes):
            # Two contracts can have the same code.
            if self.world.codes.identify(code.built) == number:
                program = self.follower.program(number)
                reached = program.reach.whole.positions | program.ran
                for at in sorted(program.reach.deciding & reached):
                    if code.built[at] in (Op.JUMPI, *COMPARISONS):
                        yield (number, at), _kind(code.built[at])

    def _unsampled(self) -> Iterator[tuple[Site, Kind, Ruling]]:
        for site, kind in self._tests():
            missing = set(self.evidence.compared.missing(site))
            if (site, kind) in self.cases or site in self.behind_open or not missing:
                continue
            ran = self.follower.program(site[0]).ran
            if not ran:
                yield site, kind, Ruling("open", "never ran", "None of this code ever ran.")
                self.behind_open.update(each for each, _ in self._tests() if each[0] == site[0])
            elif site[1] not in ran:
                yield site, kind, rulings.UNREACHED
            elif missing.isdisjoint(self.evidence.probed.missing(site)):
                yield site, kind, rulings.PROBED
            else:
                yield site, kind, rulings.CONSTANT

    def accounting(self) -> Accounting:
        decisions = [self._decision(*key, cases) for key, cases in sorted(self.cases.items())]
        compared = sum(
            not self.evidence.compared.missing(site) and (site, kind) not in self.cases
            for site, kind in self._tests()
        )
        assumptions = (*self.world.limits.assumptions, *_ASSUMPTIONS)
        return Accounting(compared, tuple(decisions), assumptions, self.routes.by_entry_point())

    def _decision(self, site: Site, kind: Kind, cases: list[_Case]) -> Decision:
        ruling = rulings.worst(each.ruling for each in cases)
        cases = [each for each in cases if each.ruling.status == ruling.status]
        trail, _, run = next(each for each in cases if each.ruling == ruling)
        entry_points = sorted({each.run.entry for each in cases if each.run})
        status, program = ruling.status, self.follower.program(site[0])
        if status == "open" and entry_points and set(entry_points) <= set(self.world.guilty):
            status = "broken"
        return Decision(
            program.contract,
            program.code.creation,
            site[1],
            kind,
            status,
            ruling.ground,
            ruling.reason,
            self.places.of(trail) if status == "cleared" else self.places.own(trail, run),
            tuple(entry_points),
            site,
        )


def _kind(opcode: int) -> Kind:
    return "branch" if opcode == Op.JUMPI else "comparison"


@contextlib.contextmanager
def account(
    world: World, evidence: Evidence, code_map: CodeMap
) -> Iterator[tuple[Accounting, Guide]]:
    """The guide is good until the block ends."""
    accountant, usual_depth = _Accountant(world, evidence, code_map), sys.getrecursionlimit()
    # Loops nest terms deeply. Collecting millions of them as they grow would triple the time.
    sys.setrecursionlimit(max(usual_depth, _DEEPEST))
    gc.disable()
    try:
        accountant.follow()
        accountant.rule()
        gc.freeze()
        gc.enable()
        yield accountant.accounting(), accountant.guide
    finally:
        gc.unfreeze()
        gc.enable()
        sys.setrecursionlimit(usual_depth)
