"""Running a trace on a development node, with the dice that it has on Referee's own engines.

A deployment takes its dice from Referee's block hashes. A rehearsal shows which blocks decide a
roll, and the node mines each of those until its real hash has the same outcome.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial

from referee.chain.evm.engines import resolve_engine
from referee.chain.hashing import block_hash, keccak
from referee.chain.rpc.development import borrowed, inspect
from referee.chain.rpc.engine import NodeEngine, Wish
from referee.chain.rpc.node import Node, NodeError
from referee.chain.rpc.pinned import Pinned
from referee.fuzz.differential.replay import Replay, replay
from referee.fuzz.differential.session import Session
from referee.fuzz.game.deployment import Draw
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent

log = logging.getLogger("referee")

_SAMPLES = 40_000
_LONGEST_ODDS = 2_000
# Times the expected number of tries: chance alone then fails less than once in a million.
_PATIENCE = 20

Draws = dict[int, Draw]


class DiceUnavailable(NodeError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"the trace's dice cannot be had on this node: {reason}")


def replay_on_node(
    subject: Subject,
    node: Node,
    setup: Mapping[str, str],
    steps: Sequence[Intent],
) -> Replay:
    """Each view is a request, so all of them are compared only around the last step."""
    found = inspect(node)
    run = partial(play_noting_draws, subject, setup)
    local = resolve_engine("auto")
    rehearsal = run(local, steps)
    # On a real chain no time passes within a block.
    spaced = [step._replace(blocks=step.blocks or int(step.seconds > 0)) for step in steps]
    if spaced != list(steps):
        as_written, rehearsal = rehearsal, run(local, spaced)
        if _course(*as_written) != _course(*rehearsal):
            raise DiceUnavailable("time passes within a block, and adding one changes the game")
        log.info("Adding a block wherever the trace lets time pass without one")

    wishes = wishes_for(rehearsal[1])
    with borrowed(node, found) as impersonated:
        engine = NodeEngine(node, found.head, impersonated, wishes)
        outcome, drawn = run(engine, spaced)
        _check_dice(Pinned(node), drawn)
    return outcome


def play_noting_draws(
    subject: Subject,
    setup: Mapping[str, str],
    engine: str | NodeEngine,
    steps: Sequence[Intent],
) -> tuple[Replay, Draws]:
    """The draws are by step, and leave out those of steps that both sides refused."""
    draws: list[Draw | None] = []

    def note_draw(session: Session, intent: Intent) -> None:
        draws.append(session.deployment.draw(session.model, intent))

    outcome = replay(subject, engine, setup, steps, before=note_draw)
    mattered = {each.step for each in outcome.divergences}
    mattered |= {step for step, kept in enumerate(outcome.took_effect) if kept}
    return outcome, {n: draw for n, draw in enumerate(draws) if draw and n in mattered}


def _course(outcome: Replay, draws: Draws) -> object:
    faults = [(each.step, each.clauses, each.invariants) for each in outcome.divergences]
    return outcome.took_effect, faults, {step: _intended(draw) for step, draw in draws.items()}


def _intended(draw: Draw) -> Hashable:
    return draw.outcome(block_hash(draw.block))


def wishes_for(draws: Draws) -> dict[int, Wish]:
    by_block: defaultdict[int, list[Draw]] = defaultdict(list)
    for draw in draws.values():
        by_block[draw.block].append(draw)
    wishes = {}
    for block, sharing in by_block.items():
        fits = _fitting(sharing)
        hits = sum(fits(keccak(sample.to_bytes(4))) for sample in range(_SAMPLES))
        if hits * _LONGEST_ODDS < _SAMPLES:
            raise DiceUnavailable(
                f"block {block} decides {len(sharing)} rolls, and fewer than 1 hash "
                f"in {_LONGEST_ODDS:,} gives them all"
            )
        wishes[block] = Wish(fits, _PATIENCE * _SAMPLES // hits)
    return wishes


def _fitting(draws: Sequence[Draw]) -> Callable[[bytes], bool]:
    wanted = [(draw.outcome, _intended(draw)) for draw in draws]
    return lambda hash_: all(outcome(hash_) == intended for outcome, intended in wanted)


def _check_dice(chain: Pinned, draws: Draws) -> None:
    """The node may have taken a roll that the rehearsal did not, and nothing steered that one."""
    for step, draw in draws.items():
        if draw.block < chain.block.number:
            real = chain.block_at(draw.block).hash.to_bytes(32)
            if draw.outcome(real) != _intended(draw):
                raise DiceUnavailable(f"step {step + 1} rolled others")
