"""What a fault's steps came to by the rules, and the lines of Solidity likeliest at fault."""

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log2

from referee.chain.evm.tracing import Mark
from referee.chain.solc.code_map import Place
from referee.fuzz.differential.faults import Fault
from referee.fuzz.differential.session import OUT_OF_GAS, Session
from referee.fuzz.search.coverage import Coverage
from referee.invariants.decisions.places import source_line
from referee.spec.results.routes import SourceLine

PLACES = 6
_ARITHMETIC = re.compile(r"[*/%]|mulDiv|\bmin\(|\bmax\(")
_GUARD = re.compile(r"if\b|require\b")
_STEM = 4
_FILLERS = {"that", "they", "with", "from", "when", "each", "this", "then", "than", "only", "have"}


@dataclass(frozen=True)
class Explanation:
    """`outcomes` has a remark, or nothing, for each step. `places` come likeliest first."""

    outcomes: Sequence[str] = ()
    places: Sequence[SourceLine] = ()


def explain(coverage: Coverage, fault: Fault) -> Explanation:
    game, tracer, steps = coverage.subject.game, coverage.tracer, fault.trace.steps
    deployment = coverage.deployment(fault.trace.setup)
    views = game.spec.views
    outcomes: list[str] = []
    ran: list[Counter[Mark]] = []
    # The story is of what the rules call for, so the model adopts nothing.
    with Session(game, deployment, adopting=False) as session:
        try:
            for number, step in enumerate(steps, 1):
                session.wait(step.seconds, step.blocks)
                remark = game.narrator.commentary(deployment, session.model, step)
                unrecorded = contextlib.nullcontext(ran)
                last = tracer.recording(deployment.engine, afresh=True, views=False)
                with last if number == len(steps) else unrecorded as ran:
                    took_effect = session.act(step.action, step.actor, step.args)
                outcomes.append(remark() if remark and took_effect else "")
            with tracer.recording(deployment.engine, afresh=True) as read:
                for name, key in fault.divergence.places:
                    session.comparison.views(views[name], [key])
            ran += read
        except Exception as error:
            if not session.excuses(error):
                raise
    return Explanation(outcomes, _suspect_lines(coverage, fault, ran))


def _suspect_lines(
    coverage: Coverage, fault: Fault, ran: Sequence[Counter[Mark]]
) -> list[SourceLine]:
    """A line is suspect if calls that agreed seldom ran it, and if it uses the clause's words."""
    code_map, divergence = coverage.code_map, fault.divergence
    rarity: dict[Place, float] = {}
    for marks in ran:
        for mark in marks:
            for place in mark.program.statements.get(mark.position, ()) * (mark.jumped is None):
                seldom = 1 / (1 + log2(1 + coverage.innocent[mark]))
                rarity[place] = max(rarity.get(place, 0), seldom)

    clause = coverage.subject.game.rules.clauses[fault.clause]
    reasons = [each.detail for each in divergence.suspects if each.clause == fault.clause]
    words = _stems(" ".join([clause.text, *reasons]))
    telltale = _GUARD.match if divergence.symptom in ("accepted", "refused") else _ARITHMETIC.search

    def suspicion(place: Place) -> float:
        text = code_map.text_of(place).partition("{")[0]
        if text.startswith("emit "):
            return 0
        shared = words & _stems(f"{text} {code_map.function_around(place).partition('.')[2]}")
        return 2 * rarity[place] + min(len(shared), 3) / 2 + bool(telltale(text))

    # A function that runs seldom would otherwise fill the list.
    scores, taken = {}, Counter[str]()
    for place in sorted(rarity, key=suspicion, reverse=True):
        function = code_map.function_around(place)
        scores[place] = suspicion(place) / (1 + taken[function])
        taken[function] += 1
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if divergence.symptom == "refused" and ran:
        # No guess is needed for the line that reverted, or that ran most often.
        last = sorted(ran[0], key=ran[0].__getitem__) if OUT_OF_GAS in divergence.traits else ran[0]
        blocks = [m.program.statements.get(m.position) for m in last if m.jumped is None]
        ranked[:0] = [places[-1] for places in blocks if places][-1:]
    return list(dict.fromkeys(source_line(code_map, place) for place in ranked))[:PLACES]


def _stems(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)
    return {word.lower()[:_STEM] for word in words} - _FILLERS - {"the", "and", "for", "not"}
