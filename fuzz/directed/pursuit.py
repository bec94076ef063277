"""Follows each lead of the analysis with games that are to take its decision the other way."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from referee.chain.engine import DeploymentError
from referee.chain.environment import VIEW_SENDER
from referee.chain.recording import Witness
from referee.fuzz.directed.lives import reach_of
from referee.fuzz.directed.player import Growth, Player
from referee.fuzz.directed.scripts import Editor, Lever, Script
from referee.fuzz.directed.switches import scripts_for
from referee.fuzz.director import Director
from referee.fuzz.faults import Fault
from referee.fuzz.recorders import Recorders, recording
from referee.fuzz.replay import LONG, replay
from referee.fuzz.trace import Intent, TraceError
from referee.invariants.decisions.evidence import Evidence, Site
from referee.invariants.decisions.leads import Change, Guide, Lead
from referee.invariants.decisions.terms import Source
from referee.spec.limits import COUNT

_PATHS, _SWITCH_GAMES, _DEEPEST, _ROUNDS = 6, 24, 3, 3
# Two, so that what any growth adds can be told from what each unit does.
_TRIAL_SIZES = (2, 6)


class _Played(NamedTuple):
    """`witnesses` are of the step that was aimed, and if it `hit`, of those after it."""

    hit: bool = False
    witnesses: Sequence[Witness] = ()


class _Found(Exception):
    """The lead has led to a fault, or the budget is spent."""


class Pursuit:
    def __init__(self, player: Player, guide: Guide, budget: int) -> None:
        """`budget` is in steps. The one game that drives a counter far up comes on top."""
        self._player, self._guide, self._editor = player, guide, Editor(player.subject.game)
        self._budget, self._stop_at = budget, 0
        self._played: dict[str, _Played] = {}
        self.broken: dict[Site, Fault] = {}
        # Games in which a decision went the other way, and nothing differed.
        self.harmless: Counter[Site] = Counter()
        # Those that only a count can turn which lies beyond the lifetime, or beyond play.
        self.late: dict[Site, Growth] = {}
        self.too_far: dict[Site, Growth] = {}

    def run(self) -> None:
        for fault in self._player.faults:
            self._note_broken(fault)
        player, sites = self._player, self._guide.leads.values()
        end = player.calls + self._budget
        groups = [[each for each in leads if each.blocks] or leads for leads in sites]
        for leads in groups:
            leads.sort(key=lambda each: (not each.sample.run.ok, len(Script.of(each.origin).steps)))
        blocking, others = ([e for e in groups if e[0].blocks == way] for way in (True, False))
        self._stop_at = end
        self._set_switches()
        # What is quick is tried for all, before anything slow is for any.
        for thorough in (False, True):
            for leads in blocking:
                self._pursue_site(leads, thorough)
        self._stop_at = min(end, player.calls + self._budget // 4)
        for thorough in (False, True):
            for leads in others:
                self._pursue_site(leads[:1], thorough)

    def _is_over(self, site: Site) -> bool:
        player = self._player
        return site in self.broken or player.calls >= self._stop_at or player.interrupted()

    def _set_switches(self) -> None:
        actors = self._player.subject.table(self._player.engine, {}).actors
        names, games = {address: name for name, address in actors.items()}, Counter[Site]()
        waiting = [(e.site, scripts_for(e, self._editor, names)) for e in self._guide.switches()]
        # Each reader gets a game before any gets a second.
        while waiting:
            site, scripts = waiting.pop(0)
            if not self._is_over(site) and games[site] < _SWITCH_GAMES:
                if script := next(scripts, None):
                    games[site] += 1
                    waiting.append((site, scripts))
                    try:
                        self._play(script, site, None)
                    except _Found:
                        continue

    def _pursue_site(self, leads: Sequence[Lead], thorough: bool) -> None:
        site = leads[0].site
        try:
            if not thorough:
                for lead in leads[:_PATHS]:
                    self._copy_values(lead, site, depth=0)
            elif not self.harmless[site]:
                # Shared code can hold one counter that is late and another that is not.
                shapes = {hash(e.sample.goal[0].shape): e for e in reversed(leads) if e.origin}  # type: ignore[union-attr]
                late = [self._drive(each, site) for each in list(shapes.values())[:_PATHS]]
                if late and all(late) and len(shapes) <= _PATHS and all(e.origin for e in leads):
                    self.late[site] = next(filter(None, late))
        except _Found:
            return

    def _copy_values(self, lead: Lead, site: Site, depth: int) -> None:
        """Put each value where the one that it replaces came from."""
        self._go_on(site)
        for changes in self._guide.changes(lead):
            for script in self._editor.edits(Script.of(lead.origin), changes):
                if (played := self._play(script, site, lead)).hit:
                    self._go_further(lead, played, site, depth)
                    break

    def _go_further(self, lead: Lead, played: _Played, site: Site, depth: int) -> None:
        if depth < _DEEPEST and lead.blocks and self.harmless[site] <= 2 * _PATHS:
            for each in list(self._guide.further(lead, played.witnesses))[:_PATHS]:
                before = self.harmless[site]
                self._copy_values(each, site, depth + 1)
                if self.harmless[site] == before and each.site not in self._guide.leads:
                    self._drive(each, site, depth + 1)

    def _drive(self, lead: Lead, site: Site, depth: int = 0) -> Growth | None:
        """Move a value that no step gives outright. Give the growth, if it can only come late."""
        self._go_on(site)
        script, late = Script.of(lead.origin), list[Growth | None]()
        for change, *others in self._guide.changes(lead) if script.steps else ():
            if others or change.source & (Source.CALLER | Source.CHAIN):
                late.append(None)
                continue
            is_count = change.old < COUNT or change.source & Source.CLOCK
            growths = list(self._growths(lead, script, change)) if is_count else []
            late += [None if self._is_timely(e.growth) else e.growth for e in growths] or [None]
            tries = (self._grown(lead, each, site) for each in growths)
            if not (growths or change.source & Source.CLOCK or change.new < COUNT > change.old):
                levers = self._editor.levers(script)
                tries = (self._levered(lead, each, change, site) for each in levers)
            if played := next((each for each in tries if each.hit), None):
                self._go_further(lead, played, site, depth)
                return None
        return late[0] if late and all(late) else None

    def _growths(self, lead: Lead, script: Script, change: Change) -> Iterator[Script]:
        """For each counter that moves the value, the growth that takes it all the way."""
        for dimension in self._player.long_games.dimensions if change.new > change.old else ():
            for late in (False, True):
                trials = [
                    replace(script, growth=Growth(dimension, n), late=late) for n in _TRIAL_SIZES
                ]
                near = self._still_needed(lead, trials[0], change)
                if near and near.old != change.old:
                    far = self._still_needed(lead, trials[1], change)
                    if far and far.new > far.old > near.old:
                        slope = (far.old - near.old) / (_TRIAL_SIZES[1] - _TRIAL_SIZES[0])
                        size = _TRIAL_SIZES[1] + math.ceil((far.new - far.old) / slope)
                        yield replace(script, growth=Growth(dimension, size), late=late)
                        break
                    # It is so near that the trials may have passed it.
                    for size in range(1, _TRIAL_SIZES[1]) if change.new - change.old < 9 else ():
                        self._play(
                            replace(trials[0], growth=Growth(dimension, size)), lead.site, lead
                        )

    def _is_timely(self, growth: Growth | None) -> bool:
        return growth is None or growth.size <= reach_of(growth.dimension, self._player)

    def _grown(self, lead: Lead, script: Script, site: Site) -> _Played:
        growth = script.growth
        assert growth
        if not self._is_timely(growth) or (growth.size > LONG // 4 and not lead.blocks):
            return _Played()
        if growth.size > growth.dimension.most:
            self.too_far[site] = growth
            return _Played()
        before = self._player.calls
        try:
            return self._play(script, site, lead, play_on=True)
        finally:
            # One such game for each decision would otherwise spend the budget of all.
            if site in self.broken:
                self._stop_at += self._player.calls - before

    def _levered(self, lead: Lead, lever: Lever, change: Change, site: Site) -> _Played:
        """By the secant method, which is exact at once if the amount is only added or taken."""
        moved, gap = 0, change.new - change.old
        step = (
            gap
            if lever.amount + gap > 0
            else max(min(-gap, lever.amount), lever.amount // 2) or min(-gap, change.old)
        )
        for _ in range(_ROUNDS):
            limit = self._player.subject.limits.supply
            if not (
                lever.amount + moved + step <= limit and (script := lever.moved_by(moved + step))
            ):
                break
            if (played := self._play(script, site, lead)).hit:
                return played
            needed = self._needed_in(played, lead, change)
            if needed is None or (closer := gap - (needed.new - needed.old)) == 0:
                break
            moved, gap = moved + step, needed.new - needed.old
            step = -(-gap * step // closer) or 1
        return _Played()

    def _still_needed(self, lead: Lead, script: Script, change: Change) -> Change | None:
        return self._needed_in(self._play(script, lead.site, lead), lead, change)

    def _needed_in(self, played: _Played, lead: Lead, change: Change) -> Change | None:
        like = lead.sample.run.witness.call
        calls = [
            each
            for each in played.witnesses
            if (each.call[0] == VIEW_SENDER) == (like[0] == VIEW_SENDER)
        ]
        calls.sort(key=lambda each: each.call[2][:4] != like[2][:4])
        needed = (self._guide.change_after(lead, change.name, each) for each in calls[:3])
        return next(filter(None, needed), None)

    def _go_on(self, site: Site) -> None:
        if self._is_over(site):
            raise _Found

    def _play(
        self, script: Script, site: Site, lead: Lead | None, *, play_on: bool = False
    ) -> _Played:
        """Raises `_Found` if there is no more to do for the site."""
        self._go_on(site)
        key = repr((script.setup, script.steps, script.growth, script.late, lead and lead.site))
        if key not in self._played:
            try:
                self._played[key] = self._play_new(script, site, lead, play_on)
            except (TraceError, DeploymentError):
                # An address that is taken, or a chain that the contracts refuse to be deployed on.
                self._played[key] = _Played()
        return self._played[key]

    def _play_new(self, script: Script, site: Site, lead: Lead | None, play_on: bool) -> _Played:
        player, growth, hit = self._player, script.growth, False
        actor = script.steps[-1].actor if script.steps else player.subject.game.actors[-1]
        with player.game(
            growth.added_to(script.setup) if growth else script.setup, record=True
        ) as d:
            recorders = d.shard.recorders
            assert recorders
            with recording(d.session.table.engine, None):
                steps, rest = _lead_up(player, d, script, actor)
            recorders.restart(d.session.table.engine)
            d.follow(steps[-1:])
            if lead is None or lead.sample.run.is_view:
                d.sweep("every" if lead else "in use")
            hit = lead is None or not script.steps or _was_taken(lead, recorders.evidence())
            if hit or play_on:
                d.follow(rest * hit)
                player.tour(d, actor)
                player.end(d, growth)
        for fault in player.triage(d):
            if fault.is_shown:
                self._note_broken(fault)
                self.broken.setdefault(site, fault)
        self._go_on(site) if site in self.broken else None
        self.harmless[site] += hit
        evidence = recorders.evidence()
        return _Played(
            hit, [*evidence.compared.witnesses, *(e.witness for e in evidence.probes.values())]
        )

    def _note_broken(self, fault: Fault) -> None:
        """All the open decisions that its trace takes the other way are put down to it."""
        subject, engine, trace = self._player.subject, self._player.engine, fault.trace
        if not fault.is_shown or len(trace.steps) > LONG:
            return
        recorders = Recorders(engine, subject.codes)
        replay(subject, engine, trace.setup, trace.steps, recorders=recorders)
        evidence = recorders.evidence()
        for site, leads in self._guide.leads.items():
            if any(e.blocks and not e.sample.in_context and _was_taken(e, evidence) for e in leads):
                self.broken.setdefault(site, fault)


def _was_taken(lead: Lead, evidence: Evidence) -> bool:
    probed = lead.sample.run.role == "probed"
    return lead.was_taken((evidence.probed if probed else evidence.compared).comparisons)


def _lead_up(
    player: Player, director: Director, script: Script, actor: str
) -> tuple[Sequence[Intent], list[Intent]]:
    """Play all that comes before the last step. Give the steps, and those after them."""
    steps, rest, growth = list(script.steps), list(script.rest), script.growth
    if growth and not script.late:
        growth.play(director, actor)
        player.long_games.wind_up(director)
        steps, rest = (_renumbered(director, each) for each in (steps, rest))
    director.follow(steps[:-1])
    if growth and script.late:
        growth.play(director, actor)
    return steps, rest


def _renumbered(director: Director, steps: Sequence[Intent]) -> list[Intent]:
    """So that they name the deeds and seasons that they make, and not those made before them."""
    session = director.session
    made = Counter(
        e.action for e, kept in zip(session.steps, session.took_effect, strict=True) if kept
    )
    shifts = {name: made[action] for action, name in session.game.serials.items()}
    return [
        step._replace(
            args={n: v + shifts[n] if n in shifts and v else v for n, v in step.args.items()}
        )
        for step in steps
    ]
