"""Restates a monitor's claim of solvency as a sum of the views' words.

A word is a debt if the monitor's figure for what is owed rises with it, one for one.
"""

import copy
from collections.abc import Mapping
from functools import partial

from referee.chain.abi.codec import Function
from referee.fuzz.differential.session import Session
from referee.fuzz.scripting.checks import Covers, Place, Probe
from referee.fuzz.scripting.recorder import Recorder
from referee.invariants.monitor import Key, Values

_BALANCE_OF = Function("balanceOf(address)")
# Unlike any index or flag, and different, so that only an amount follows both.
_NUDGES = (1_000_003, 7_000_003)

_Readings = Mapping[tuple[str, Key], Values]


def shortfalls(session: Session, clause: str) -> list[Covers]:
    """A check for each contract that holds less than its own views say that it owes."""
    deployment, recorder = session.deployment, session.deployment.engine
    assert isinstance(recorder, Recorder)
    probes = {
        (view.name, key): Probe(recorder, partial(session.comparison.readers[view.name], *key))
        for view in session.game.views
        for key in view.in_use(session.model)
    }
    readings = {at: probe.actual for at, probe in probes.items() if probe.actual is not None}
    owed = _owed(session, clause, readings)
    debts: dict[tuple[str, int], dict[Place, int]] = {claim: {} for claim in owed}
    for at, probe in probes.items() if owed else ():
        for place, word in probe.words():
            claims = list(owed) if word else []
            for nudge in _NUDGES:
                if not claims or (values := probe.with_word(place, word + nudge)) is None:
                    claims = []
                    break
                nudged = _owed(session, clause, {**readings, at: values})
                claims = [each for each in claims if nudged.get(each) == owed[each] + nudge]
            for claim in claims:
                debts[claim][place] = word

    checks = []
    for (subject, token), words in debts.items():
        for account in dict.fromkeys(deployment.custodians.values()):
            held = int.from_bytes(recorder.view(token, _BALANCE_OF.encode(account)) or b"")
            total, is_meant = sum(words.values()), f" {deployment.name_of(account)} " in subject
            if is_meant and held < total == owed[subject, token]:
                checks.append(Covers(subject, token, account, list(words)))
    return checks


def _owed(session: Session, clause: str, readings: _Readings) -> dict[tuple[str, int], int]:
    """What is owed by each account that is short, by the claim's subject and token."""
    monitor = session.deployment.new_monitor(type(session.monitor.shown)())
    monitor.held = copy.copy(session.monitor.held)
    monitor.shown.start_sweep(session.model.now, session.model.block)
    for (view, key), values in readings.items():
        monitor.shown.record(view, key, values)
    try:
        monitor.at_rest()
    except (LookupError, ArithmeticError, ValueError):
        return {}  # A nudged index or flag can make a state that no contract could be in.
    return {
        (each.subject, each.token): each.expected
        for each in monitor.violations
        if (each.clause.id, each.relation) == (clause, "at least")
        and each.token is not None
        and each.subject.endswith(" holds")
    }
