"""Breaking a model on purpose, and proving just the case that should notice."""

import inspect
from dataclasses import replace

from referee.invariants.proving.prover import prove


def break_model(monkeypatch, function, old, new):
    source = inspect.getsource(function)
    assert old in source
    scope = dict(function.__globals__)
    # Its decorator would declare it a second time.
    exec(source[source.index(f"def {function.__name__}(") :].replace(old, new), scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)


def prove_case(theorems, conventions, case_name):
    """What one case says of each theorem that has it."""
    narrowed = [
        replace(theorem, cases=(case,), rests_on=())
        for theorem in theorems(conventions)
        for case in theorem.cases
        if case.name == case_name
    ]
    return prove(lambda _: narrowed, conventions)


def prove_alone(theorems, conventions, name, case_name):
    """With no other theorem left to prove, the search ends at the first counterexample."""
    [theorem] = (each for each in theorems(conventions) if each.name == name)
    [case] = (each for each in theorem.cases if each.name == case_name)

    def own_claims(inputs):
        return (claim for claim in case.run(inputs) if claim.theorem in ("", name))

    narrowed = replace(theorem, cases=(replace(case, run=own_claims),), rests_on=())
    [proof] = prove(lambda _: [narrowed], conventions)
    return proof
