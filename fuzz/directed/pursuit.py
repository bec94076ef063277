"""Follows each lead of the analysis with games that are to take its decision the other way."""

import contextlib
import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.fuzz.directed.player import Growth, Player
from referee.fuzz.directed.scripts import Editor, Lever, Script
from referee.fuzz.directed.switches import script_for_all, scripts_for
from referee.fuzz.directed.trials import Over, Played, Trials
from referee.invariants.decisions.dataflow.evidence import Site
from referee.invariants.decisions.dataflow.terms import Source, shape_of
from referee.invariants.decisions.leads import Change, Guide, Lead
from referee.spec.limits import COUNT

_PATHS, _SWITCH_GAMES, _DEEPEST, _ROUNDS = 6, 12, 3, 3
_SHORT = 100
# For a decision that is not open.
_MOST_GROWTH = 2_000
# Two, so that what any growth adds can be told from what each unit does.
_TRIAL_SIZES = (2, 6)


class Pursuit:
    def __init__(self, player: Player, guide: Guide) -> None:
        self._player, self._guide, self._editor = player, guide, Editor(player.subject.game)
        self.trials = Trials(player, guide)
        # By the id of the first of each pair.
        self._shortened: dict[int, tuple[Lead, Lead]] = {}
        # The latest script that hit, for each decision.
        self._hits: dict[Site, tuple[Script, Lead]] = {}
        # Those that only a count can turn which lies beyond the lifetime, or beyond play.
        self.late: dict[Site, Growth] = {}
        self.too_far: dict[Site, Growth] = {}

    def run(self, budget: int) -> None:
        """`budget` is in steps. Games that find a fault come on top."""
        player, trials = self._player, self.trials
        groups = [[e for e in each if e.blocks] or each[:1] for each in self._guide.leads.values()]
        groups = [sorted(each, key=_promise) for each in groups]
        groups.sort(key=lambda leads: not leads[0].is_narrow)
        trials.stop_at = player.calls + budget
        self._set_switches()
        for blocks in (True, False):
            # What is quick is tried for all, before anything slow is for any.
            for pursue in (self._copy_all, self._drive_all, self._play_targeted):
                for leads in (each for each in groups if each[0].blocks == blocks):
                    with contextlib.suppress(Over):
                        pursue(leads, leads[0].site)
            trials.stop_at = player.calls + budget // 4
        trials.conclude()

    def _set_switches(self) -> None:
        actors = self._player.subject.deploy(self._player.engine, {}).actors
        names, games = {address: name for name, address in actors.items()}, Counter[Site]()
        switches = list(self._guide.switches())
        waiting = deque((e.site, scripts_for(e, self._editor, names)) for e in switches)
        # Each reader gets a game before any gets a second.
        while waiting:
            site, scripts = waiting.popleft()
            if games[site] < _SWITCH_GAMES and (script := next(scripts, None)):
                games[site] += 1
                with contextlib.suppress(Over):
                    self.trials.play(script, site, None)
                    waiting.append((site, scripts))
            if not any(each == site for each, _ in waiting):
                switch = next(each for each in switches if each.site == site)
                if switch.writer.role == "probed":
                    with contextlib.suppress(Over):
                        script = script_for_all(switch, names)
                        self.trials.play(script, site, None, "targeted")

    def _copy_all(self, leads: Sequence[Lead], site: Site) -> None:
        for lead in leads[:_PATHS]:
            self._copy(lead, site, depth=0)

    def _drive_all(self, leads: Sequence[Lead], site: Site) -> None:
        # Shared code can hold one counter that is late and another that is not.
        shapes = {shape_of(each.sample.goal[0]): each for each in reversed(leads)}
        if site not in self._hits:
            late = [self._drive(each, site, 0) for each in list(shapes.values())[:_PATHS]]
            is_plain = len(shapes) <= _PATHS and all(map(self._guide.is_of_one_count, leads))
            if is_plain and all(late) and late[0]:
                self.late[site] = late[0]

    def _play_targeted(self, leads: Sequence[Lead], site: Site) -> None:
        """What a decision sets up may only show in a rare case."""
        if leads[0].blocks and site in self._hits:
            script, lead = self._hits[site]
            self.trials.play(script, site, lead, "targeted")

    def _copy(self, lead: Lead, site: Site, depth: int) -> None:
        """Put each value where the one that it replaces came from."""
        self.trials.go_on(site)
        if next(self._copies(lead), None):
            lead = self._shortest(lead, site)
            for script in self._copies(lead):
                if self._try(script, site, lead, depth).hit:
                    return

    def _copies(self, lead: Lead) -> Iterator[Script]:
        for changes in self._guide.changes(lead):
            yield from self._editor.edits(Script.of(lead.origin), changes)

    def _try(self, script: Script, site: Site, lead: Lead, depth: int) -> Played:
        """Play it, and if it hits, pursue the decisions that come with that."""
        is_grown = script.growth is not None
        played = self.trials.play(script, site, lead, "tour" if is_grown else "if hit")
        if played.hit and not (script.growth and script.growth.is_large):
            self._hits[site] = script, lead
            if depth < _DEEPEST and lead.blocks and self.trials.harmless[site] <= 2 * _PATHS:
                for each in list(self._guide.further(lead, played.witnesses))[:_PATHS]:
                    before = self.trials.harmless[site]
                    self._copy(each, site, depth + 1)
                    if self.trials.harmless[site] == before and each.site not in self._guide.leads:
                        self._drive(each, site, depth + 1)
        return played

    def _shortest(self, lead: Lead, site: Site) -> Lead:
        """The same lead from a much shorter game, if one comes to it in the same way."""
        script = Script.of(lead.origin)
        if len(script.steps) <= _SHORT:
            return lead
        if id(lead) not in self._shortened:
            again = (self._again(each, site, lead) for each in self._editor.shorter(script))
            alike = (each for each in again if each and each.is_like(lead))
            self._shortened[id(lead)] = lead, next(alike, lead)
        return self._shortened[id(lead)][1]

    def _again(self, script: Script, site: Site, lead: Lead) -> Lead | None:
        played = self.trials.play(script, site, lead)
        return None if played.hit else self._guide.again(lead, played.witnesses)

    def _drive(self, lead: Lead, site: Site, depth: int) -> Growth | None:
        """Move a value that no step gives outright. Give the growth, if it can only come late."""
        self.trials.go_on(site)
        if not (Script.of(lead.origin).steps and any(self._guide.changes(lead))):
            return None
        lead, late = self._shortest(lead, site), list[Growth | None]()
        script = Script.of(lead.origin)
        for change, *others in self._guide.changes(lead):
            if change.gave_old:
                continue
            grown: list[Script] = []
            if others or change.source & (Source.CALLER | Source.CHAIN | Source.BLOCK):
                tries: Iterator[bool] = iter(())
            elif max(change.old, change.new) <= COUNT or change.source == Source.TIME:
                grown = self._growths(script, site, lead, change)
                tries = (self._grown(each, site, lead, depth) for each in grown)
            else:
                levers = self._editor.levers(script)
                tries = (self._levered(each, site, lead, change, depth) for each in levers)
            if any(tries) or site in self._hits:
                return None
            late += [None if self._is_timely(e.growth) else e.growth for e in grown] or [None]
        return late[0] if late and all(late) else None

    def _growths(self, script: Script, site: Site, lead: Lead, change: Change) -> list[Script]:
        """For each counter that moves the value, the growth that takes it there. Shortest first."""
        (least, most), found = _TRIAL_SIZES, list[tuple[int, Script]]()

        def grown(growth: Growth, late: bool) -> Script:
            return replace(script, growth=growth, late=late)

        def needed(growth: Growth, late: bool) -> Change | None:
            again = self._again(grown(growth, late), site, lead)
            return again and self._guide.change_of(again, change.name)

        for dimension in self._player.long_games.dimensions if change.new > change.old else ():
            for late in (False, True):
                start = self._player.calls
                near, middle = needed(Growth(dimension, least), late), self._player.calls
                if near is None or near.old == change.old:
                    continue
                far = needed(Growth(dimension, most), late)
                if far and far.new > far.old > near.old:
                    slope = (far.old - near.old) / (most - least)
                    size = most + math.ceil((far.new - far.old) / slope)
                    steps = (self._player.calls - middle) - (middle - start)
                    found.append((size * max(steps, 1), grown(Growth(dimension, size), late)))
                    break
                if near.new - near.old in range(1, most - least):
                    found.append((0, grown(Growth(dimension, least + near.new - near.old), late)))
        return [each for _, each in sorted(found, key=lambda each: each[0])]

    def _is_timely(self, growth: Growth | None) -> bool:
        return growth is None or growth.size <= self._player.reach_of(growth.dimension)

    def _grown(self, script: Script, site: Site, lead: Lead, depth: int) -> bool:
        growth = script.growth
        assert growth
        if not self._is_timely(growth) or (growth.size > _MOST_GROWTH and not lead.blocks):
            return False
        if growth.size > growth.dimension.most:
            self.too_far[site] = growth
            return False
        return self._try(script, site, lead, depth).hit

    def _levered(self, lever: Lever, site: Site, lead: Lead, change: Change, depth: int) -> bool:
        """By the secant method, which is exact at once if the amount is only added or taken."""
        moved, gap = 0, change.new - change.old
        step = gap if lever.amount + gap > 0 else -gap
        for _ in range(_ROUNDS):
            script = lever.moved_by(moved + step)
            if script is None or lever.amount + moved + step > self._player.subject.limits.supply:
                break
            if (played := self._try(script, site, lead, depth)).hit:
                return True
            again = self._guide.again(lead, played.witnesses)
            needed = again and self._guide.change_of(again, change.name)
            if needed is None or (closer := gap - (needed.new - needed.old)) == 0:
                break
            moved, gap = moved + step, needed.new - needed.old
            step = -(-gap * step // closer) or 1
        return False


def _promise(lead: Lead) -> tuple[bool, int]:
    return not lead.sample.run.ok, lead.origin.earlier if lead.origin else 0
