"""Restates that a contract is solvent as a sum of the words of its views."""

from collections.abc import Iterator
from functools import partial

from referee.fuzz.differential.session import Session
from referee.fuzz.scripting.checks import Covers, Place, Probe
from referee.fuzz.scripting.recorder import Recorder
from referee.spec.liabilities import Debt, debts_at, owed
from referee.spec.state import State


def shortfalls(session: Session, clause: str) -> list[Covers]:
    """A check for each contract that holds less than its own views say that it owes."""
    deployment, state = session.deployment, session.monitor.state()
    holders = {deployment.custodians[each.holder]: each.holder for each in state.spec.debts}
    checks = []
    for address, holder in holders.items():
        debts = [each for each in debts_at(state, holder) if each.clause.id == clause]
        for token, amount in owed(state, debts).items():
            if state.held(address, token) < amount:
                words = dict(each for debt in debts for each in _words(session, state, debt, token))
                # A binding may work a debt out, so that no word of an answer is that amount.
                if sum(words.values()) == amount:
                    subject = f"what {deployment.name_of(address)} holds"
                    checks.append(Covers(subject, token, address, list(words)))
    return checks


def _words(session: Session, state: State, debt: Debt, token: int) -> Iterator[tuple[Place, int]]:
    rows = state.rows(debt.view.name).items()
    parts = [
        (debt.view.name, debt.field, key, amount)
        for key, row in rows
        if (amount := getattr(row, debt.field)) and debt.liability(state, key, row).token == token
    ]
    if debt.total and (total := owed(state, [debt]).get(token, 0)) > sum(e[-1] for e in parts):
        parts = [(*debt.total, (), total)]
    recorder = session.deployment.engine
    assert isinstance(recorder, Recorder)
    for view, field, key, amount in parts:
        probe = Probe(recorder, partial(session.comparison.readers[view], *key))
        index = state.spec.views[view].word_names.index(field)
        found = probe.actual and probe.locate(index, amount + 1, ())
        if found and found[1] == amount + 1:
            yield found[0], amount
