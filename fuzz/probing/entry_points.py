"""Trying every entry point that the binding does not know, in games with money at stake."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.chain.abi.codec import signatures
from referee.chain.abi.types import parse_signature
from referee.fuzz.differential.confirmation import JUDGE
from referee.fuzz.differential.faults import Fault
from referee.fuzz.differential.recorders import recording
from referee.fuzz.game.definition import Game
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.table import Table
from referee.fuzz.probing.arguments import ArgumentPool
from referee.fuzz.search.director import Director
from referee.fuzz.search.discoveries import Discovery
from referee.fuzz.search.shard import Shard
from referee.fuzz.triage.grouping import Triage
from referee.invariants.decisions.dataflow.evidence import Evidence
from referee.invariants.monitor import Monitor
from referee.spec.decisions import Target

# Sets of arguments for each entry point, caller and state. Simple functions need fewer.
DRAWS = 48
_UNLIMITED = 10**9


@dataclass(frozen=True)
class Probing:
    """`tally` counts each target's calls under its name. `drills` are the exit drills that paid."""

    targets: list[Target]
    tally: Tally
    games: int
    drills: int
    faults: list[Fault]
    # The game with all targets, with the first call to each.
    kept: Sequence[Discovery] = ()
    evidence: Evidence = field(default_factory=Evidence)


class _Played(NamedTuple):
    shard: Shard
    drilled: bool
    kept: Sequence[Discovery]


def unknown_entry_points(table: Table) -> list[Target]:
    targets = []
    for name, contract in table.contracts.items():
        abi = contract.artifact.abi
        unknown = [each for each in signatures(abi) if each not in contract.known]
        unknown += [each["type"] for each in abi if each["type"] in ("fallback", "receive")]
        targets += [Target(name, signature) for signature in sorted(unknown)]
    return targets


def run_probing(
    subject: Subject,
    engine: str,
    seed: int,
    interrupted: Callable[[], bool] = lambda: False,
    announce: Callable[[str], None] = lambda activity: None,
) -> Probing:
    """Play one game with all targets, and one more with each that accepted a call.

    The first finds what takes two functions. The others keep one back door from hiding another.
    """
    table = subject.table(engine, {})
    targets = unknown_entry_points(table)
    if not _can_be_probed(subject.game):
        return Probing(targets, Tally(), games=0, drills=0, faults=[])

    def play(group: Sequence[Target], name: object) -> _Played:
        announce(f"calling {name}")
        shard = Shard(
            subject, engine, seed, _UNLIMITED, check_in=lambda *_: interrupted(), record=True
        )
        played = _play(shard, group)
        evidence.add(shard.result().evidence)
        return played

    faults: list[Fault] = []
    evidence = Evidence()

    def investigate(shard: Shard) -> None:
        """Stop at the first back door: what follows it in the same game is its doing."""
        for sighting in sorted(shard.sightings, key=lambda each: len(each.steps)):
            ordinary = {each.clause for each in faults if not targets_in(each)}
            if sighting.steps[-1:] and sighting.steps[-1].action == FOREIGN:
                ordinary.clear()
            if ordinary.isdisjoint(sighting.divergence.clauses):
                triage = Triage(subject, engine, shard.tally, interrupted, announce)
                found = [each for each in triage.run([sighting]) if each.clause not in ordinary]
                faults.extend(found)
                if any(map(targets_in, found)):
                    return

    together = play(targets, "every unknown entry point")
    open_doors = [each for each in targets if together.shard.tally.accepted[str(each)]]
    games = [play([each], each) for each in open_doors if not _is_view(table, each)]
    for each in games:
        investigate(each.shard)
    if guilty := {target for fault in faults for target in targets_in(fault)}:
        together = play([each for each in targets if each not in guilty], "the others again")
    investigate(together.shard)

    total = Tally()
    for each in (*games, together):
        total.add(each.shard.tally)
    drills = sum(each.drilled for each in (*games, together))
    return Probing(targets, total, len(games) + 1, drills, faults, together.kept, evidence)


def _can_be_probed(game: Game) -> bool:
    """It takes callers, money to take, and a judge of what was taken."""
    director = game.machine().director_type
    return (
        bool(game.probers)
        and getattr(director, "funded_states", None) is not Director.funded_states
        and game.monitor.after_foreign_call is not Monitor.after_foreign_call
    )


def _is_view(table: Table, target: Target) -> bool:
    entry = signatures(table.contracts[target.contract].artifact.abi).get(target.signature, {})
    return entry.get("stateMutability") in ("view", "pure")


def targets_in(fault: Fault) -> list[Target]:
    calls = [step.args for step in fault.trace.steps if step.action == FOREIGN]
    return sorted({Target(each["contract"], each["signature"]) for each in calls})


def _play(shard: Shard, targets: Sequence[Target]) -> _Played:
    director: Director = shard.game.machine().director_type(shard, {})
    director.random.seed(f"probing/{shard.seed}")
    drilled = False
    with director.session, director.guarded():
        director.sweep("in use")
        for state, _ in enumerate(director.funded_states()):
            pool = ArgumentPool(director)
            callers = dict.fromkeys([*shard.game.probers, pool.most_involved()])
            # Twice over if there are several, so that each also comes after each of the others.
            for target in [*targets, *targets] if len(targets) > 1 else targets:
                draws = DRAWS // 2 if len(targets) > 1 else DRAWS
                if _is_view(director.session.table, target):
                    draws = int(state == 0)
                for caller in callers:
                    _probe(director, pool, target, caller, draws)
        drilled = director.finish()
    return _Played(shard, drilled, [Discovery(director.setup, director.session.steps, ())])


def _probe(director: Director, pool: ArgumentPool, target: Target, caller: str, draws: int) -> None:
    plain = target.signature in ("fallback", "receive")
    kinds = () if plain else parse_signature(target.signature).parts
    calls = dict(pool.draw(target, kinds, caller) for _ in range(draws))
    if draws > 1 and director.shard.engine != JUDGE:
        with recording(director.session.table.engine, None):
            calls |= pool.dig(target, kinds, caller)
    known = len(director.session.divergences)
    for data, arguments in calls.items():
        kept = director.do(FOREIGN, caller, **target._asdict(), arguments=arguments, data=data)
        if len(director.session.divergences) > known:
            return
        tally = director.shard.tally
        first_try = tally.refused[str(target)] + tally.accepted[str(target)] == 1
        if not (kept or first_try):
            director.session.forget_last_step()
