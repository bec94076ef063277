"""Plays scripts that are aimed at a decision, and keeps what became of each decision."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from referee.chain.engine import DeploymentError
from referee.chain.evm.recording import Witness
from referee.fuzz.differential.faults import MOST_STEPS_TO_CUT, Fault
from referee.fuzz.differential.recorders import Recorders, recording
from referee.fuzz.differential.replay import replay
from referee.fuzz.directed.player import Player
from referee.fuzz.directed.scripts import Script
from referee.fuzz.game.trace import Intent, TraceError
from referee.fuzz.search.handler import Handler
from referee.invariants.decisions.dataflow.evidence import Site
from referee.invariants.decisions.leads import Guide, Lead

# What follows the aimed step: a tour if it hit, a tour in any case, or all targeted.
Sequel = Literal["if hit", "tour", "targeted"]


class Played(NamedTuple):
    """`witnesses` are of the step that was aimed, and if it `hit`, of those after it."""

    hit: bool = False
    witnesses: Sequence[Witness] = ()


class Over(Exception):
    """The decision is broken, or the budget is spent."""


class Trials:
    def __init__(self, player: Player, guide: Guide) -> None:
        self._player, self._guide = player, guide
        self._played: dict[int, Played] = {}
        # The player's count of calls at which to give up.
        self.stop_at = 0
        self.broken: dict[Site, Fault] = {}
        # Games in which a decision went the other way, and nothing differed.
        self.harmless: Counter[Site] = Counter()
        self._conventions: defaultdict[Site, list[Fault]] = defaultdict(list)
        for fault in player.faults:
            self._note_broken(fault)

    def conclude(self) -> None:
        """A different convention stands for its decision, unless that also broke a rule."""
        by_rule = set(self.broken)
        for site, faults in self._conventions.items():
            for fault in faults:
                if site in by_rule:
                    self._player.faults.remove(fault)
                else:
                    self._note_broken(fault)
                    self.broken.setdefault(site, fault)

    def go_on(self, site: Site) -> None:
        player = self._player
        if site in self.broken or player.calls >= self.stop_at or player.interrupted():
            raise Over

    def play(
        self, script: Script, site: Site, lead: Lead | None, sequel: Sequel = "if hit"
    ) -> Played:
        """A `lead` may be one that lay behind the `site`. Without one, every script hits."""
        self.go_on(site)
        key = hash(repr((script, lead and lead.site, sequel)))
        if key not in self._played:
            try:
                self._played[key] = self._play(script, site, lead, sequel)
            except (TraceError, DeploymentError):
                # An address that is taken, or a chain that the contracts refuse to be deployed on.
                self._played[key] = Played()
        return self._played[key]

    def _play(self, script: Script, site: Site, lead: Lead | None, sequel: Sequel) -> Played:
        player, growth, hit = self._player, script.growth, False
        actor = script.steps[-1].actor if script.steps else player.someone
        setup = growth.added_to(script.setup) if growth else script.setup
        before = player.calls
        with player.game(setup, record=True) as handler:
            recorders, engine = handler.shard.recorders, handler.session.deployment.engine
            assert recorders
            with recording(engine, None):
                last, rest = self._lead_up(handler, script, actor)
            recorders.restart(engine)
            handler.follow(last)
            if lead is None or lead.sample.run.is_view:
                handler.sweep("every" if lead else "in use")
            hit = lead is None or not last or self._guide.was_taken(lead, recorders.evidence())
            if hit:
                player.try_refusals(handler, actor)
                handler.follow(rest)
            if sequel == "targeted":
                player.play_targeted(handler)
            if hit or sequel == "tour":
                player.tour(handler, actor)
                player.end(handler, growth)
        for fault in (each for each in player.triage(handler) if each.is_shown):
            if player.subject.game.rules.clauses[fault.clause].tier != "published":
                # The same decision may break a rule a few steps on.
                self._conventions[site].append(fault)
                player.pass_over(handler.shard.failures)
                return self._play(script, site, lead, sequel)
            self._note_broken(fault)
            self.broken.setdefault(site, fault)
            # One long game would otherwise spend the budget of all the other decisions.
            self.stop_at += player.calls - before
            raise Over
        self.harmless[site] += hit and not (handler.shard.failures or self._conventions[site])
        evidence = recorders.evidence()
        probes = (each.witness for each in evidence.probes.values())
        return Played(hit, [*evidence.compared.witnesses, *probes])

    def _lead_up(
        self, handler: Handler, script: Script, actor: str
    ) -> tuple[Sequence[Intent], Sequence[Intent]]:
        """Play all that comes before the last step. Give that step, and those after it."""
        steps, rest, growth = list(script.steps), list(script.rest), script.growth
        if growth and not script.late:
            growth.play(handler, actor)
            self._player.long_games.wind_up(handler)
            steps, rest = (_renumbered(handler, each) for each in (steps, rest))
        handler.follow(steps[:-1])
        if growth and script.late:
            growth.play(handler, actor)
        return steps[-1:], rest

    def _note_broken(self, fault: Fault) -> None:
        """All the open decisions that its trace takes the other way are put down to it."""
        subject, engine, trace = self._player.subject, self._player.engine, fault.trace
        if not fault.is_shown or len(trace.steps) > MOST_STEPS_TO_CUT:
            return
        recorders = Recorders(engine, subject.codes)
        replay(subject, engine, trace.setup, trace.steps, recorders=recorders)
        evidence = recorders.evidence()
        for site, leads in self._guide.leads.items():
            plain = (each for each in leads if each.blocks and not each.sample.in_context)
            if any(self._guide.was_taken(each, evidence) for each in plain):
                self.broken.setdefault(site, fault)


def _renumbered(handler: Handler, steps: Sequence[Intent]) -> list[Intent]:
    """So that they name the deeds and seasons that they make, and not those made before them."""
    session = handler.session
    played = zip(session.steps, session.took_effect, strict=True)
    made = Counter(step.action for step, took_effect in played if took_effect)
    shifts = {name: made[action] for action, name in session.game.serials.items()}

    def shifted(step: Intent) -> Intent:
        ids = {name: step.args[name] + shifts[name] for name in shifts if step.args.get(name)}
        return step._replace(args={**step.args, **ids})

    return list(map(shifted, steps))
