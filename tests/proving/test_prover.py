"""The prover on toy theorems. Above all, what it must never call proved."""

import os
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import pytest
import z3

from referee.fuzz.game.extensions import theorems_of
from referee.invariants.proving import solver
from referee.invariants.proving.prover import prove
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.spec.clauses import Clause, Refusal
from referee.spec.model import Model
from referee.spec.swarmopoly.parameters import Conventions

RULE = Clause("TOY-1", "published", "toys", "A purse is never overdrawn.")
OVERDRAWN = Refusal(RULE, "the purse holds less")


@dataclass(kw_only=True)
class Purse(Model):
    coins: int


def theorem(run, name="toy", **more):
    return Theorem(name, "A toy.", (RULE,), (Case(name, run),), **more)


def proof_of(run, **options):
    [proof] = prove(lambda _: [theorem(run)], None, **options)
    return proof


def never_overdrawn_by(spend):
    def run(inputs):
        purse = Purse(coins=inputs.integer("coins"))
        inputs.perform(spend, purse, 1, amount=inputs.integer("amount"))
        yield Obligation("the purse is not overdrawn", purse.coins >= 0)

    return run


def spend(purse, call, amount):
    call.at_most(amount, purse.coins, OVERDRAWN)
    call.admit(RULE)
    purse.coins -= amount


def spend_with_a_magic_amount(purse, call, amount):
    call.at_most(amount, purse.coins, OVERDRAWN, when=amount != 2**200 + 7)
    call.admit(RULE)
    purse.coins -= amount


def spend_with_a_late_guard(purse, call, amount):
    call.admit(RULE)
    call.at_most(amount, purse.coins, OVERDRAWN)
    purse.coins -= amount


def spend_without_admit(purse, call, amount):
    call.at_most(amount, purse.coins, OVERDRAWN)
    purse.coins -= amount


def spend_nothing_ever(purse, call, amount):
    call.at_most(amount, -1, OVERDRAWN)
    call.admit(RULE)


def spend_and_divide(purse, call, amount):
    spend(purse, call, amount)
    purse.coins += 1 // (amount - 77) ** 2


def test_a_true_theorem_is_proved():
    proof = proof_of(never_overdrawn_by(spend))
    assert (proof.status, proof.clauses, proof.counterexample) == ("proved", ("TOY-1",), ())
    assert proof.queries > 0


def test_one_bad_value_is_found():
    proof = proof_of(never_overdrawn_by(spend_with_a_magic_amount))
    assert proof.status == "refuted"
    assert proof.detail == "toy: it is false that the purse is not overdrawn"
    assert dict(proof.counterexample)["amount"] == str(2**200 + 7)


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (spend_with_a_late_guard, "a guard after admit"),
        (spend_without_admit, "without calling admit"),
        (spend_nothing_ever, "no input was found"),
        (spend_and_divide, "ZeroDivisionError"),
    ],
)
def test_a_faulty_action_is_not_a_proof(action, reason):
    proof = proof_of(never_overdrawn_by(action))
    assert proof.status == "unknown"
    assert reason in proof.detail


def test_an_error_comes_with_its_line_and_its_inputs():
    proof = proof_of(never_overdrawn_by(spend_and_divide))
    line = spend_and_divide.__code__.co_firstlineno + 2
    assert f"test_prover.py:{line} raised ZeroDivisionError" in proof.detail
    assert dict(proof.counterexample)["amount"] == "77"


def test_too_many_paths_are_put_down_to_where_they_fork():
    def run(inputs):
        inputs.choice("the size", range(3))
        yield Obligation("few", len([n for n in range(9) if inputs.flag(f"{n}")]) < 10)

    case = Case("toy", run, most_paths=50)
    [proof] = prove(lambda _: [Theorem("toy", "", (RULE,), (case,))], None)
    line = run.__code__.co_firstlineno + 2
    assert proof.detail.endswith(f"50 paths, which fork most at test_prover.py:{line}, the size")


def contradictory_only_as_products(inputs):
    x = inputs.integer("x", 0, 9)
    inputs.assume(x * x == 2)
    yield Obligation("anything", x < 0)


def silent(inputs):
    inputs.integer("x")
    return []


def false_only_on_symbols(inputs):
    yield Obligation("it is an int", isinstance(inputs.integer("x"), int))


def unbounded_key(inputs):
    yield Obligation("it is missing", {-1: True}.get(inputs.integer("x")) is None)


def endless_loop(inputs):
    x = inputs.integer("x")
    while not x <= 0:
        x -= 1
    yield Obligation("it ends at 0", x == 0)


def misaddressed(inputs):
    yield Obligation("true", True)
    yield Obligation("false", False, "another")


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (contradictory_only_as_products, "no input was found"),
        (silent, "no input was found"),
        (false_only_on_symbols, "did not reproduce"),
        (unbounded_key, "too many values"),
        (endless_loop, "forks more than"),
        (misaddressed, "does not have this case"),
    ],
)
def test_a_faulty_case_is_not_a_proof(run, reason):
    proof = proof_of(run)
    assert (proof.status, proof.counterexample) == ("unknown", ())
    assert reason in proof.detail


def test_a_query_that_runs_out_of_steps_is_unknown(monkeypatch):
    monkeypatch.setattr(solver, "EXACT_STEPS", 5_000)

    def fermat(inputs):
        x, y, z = (inputs.integer(name, 1) for name in "xyz")
        yield Obligation("no cube is the sum of two", x**3 + y**3 != z**3)

    proof = proof_of(fermat)
    assert proof.status == "unknown"
    assert "could not decide" in proof.detail


def test_a_theorem_falls_with_what_it_rests_on():
    true, false = never_overdrawn_by(spend), never_overdrawn_by(spend_with_a_magic_amount)
    chain = [
        theorem(true, "top", rests_on=("middle",)),
        theorem(true, "middle", rests_on=("top", "base")),
        theorem(false, "base"),
        theorem(true, "apart"),
    ]
    proofs = prove(lambda _: chain, None)
    assert [proof.status for proof in proofs] == ["unknown", "unknown", "refuted", "proved"]
    assert proofs[0].detail == "it rests on base, which is refuted"


def test_theorems_that_share_a_case_are_judged_apart():
    def run(inputs):
        x = inputs.integer("x")
        yield Obligation("it is not negative", x >= 0, "true")
        yield Obligation("it is small", x < 10, "false")

    shared = (Case("shared", run),)
    proofs = prove(
        lambda _: [Theorem(name, "", (RULE,), shared) for name in ("true", "false")], None
    )
    assert [proof.status for proof in proofs] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("stated", "complaint"),
    [
        ([theorem(silent), theorem(silent)], "same name"),
        ([replace(theorem(silent), cases=())], "has no case"),
        ([replace(theorem(silent), clauses=())], "has no clause"),
        ([theorem(silent, rests_on=("air",))], "not stated"),
        ([theorem(silent), replace(theorem(silent), name="twin")], "two cases"),
    ],
)
def test_badly_stated_theorems_are_rejected(stated, complaint):
    with pytest.raises(ValueError, match=complaint):
        prove(lambda _: stated, None)


def test_saved_queries_give_the_recorded_answers(tmp_path):
    def run(inputs):
        x, y = inputs.integer("x", None), inputs.integer("y")
        yield Obligation("a square is not negative", x * x + min(y, 5) >= 0)

    assert proof_of(run, smt_folder=tmp_path / "smt").status == "proved"
    files = sorted((tmp_path / "smt").iterdir())
    assert {"toy.smt2", "toy.exact-1.smt2"} <= {file.name for file in files}
    for file in files:
        script, context = file.read_text(), z3.Context()
        recorded = [line[18:-1] for line in script.splitlines() if "set-info :status" in line]
        assert z3.Z3_eval_smtlib2_string(context.ref(), script).split() == recorded


def test_an_interruption_in_mid_case_leaves_it_unknown():
    asked = count()
    proof = proof_of(never_overdrawn_by(spend), interrupted=lambda: next(asked) > 1)
    assert (proof.status, proof.detail) == ("unknown", "toy: the run was interrupted")


def test_interrupted_workers_prove_nothing():
    swarmopoly = partial(theorems_of, "swarmopoly", ())
    proofs = prove(swarmopoly, Conventions(), workers=2, interrupted=lambda: True)
    assert {proof.status for proof in proofs} == {"unknown"}


def test_a_worker_that_dies_proves_nothing():
    class OnlyHere:
        """In a worker it unpickles as a function that exits."""

        def __call__(self, _):
            return [theorem(never_overdrawn_by(spend))]

        def __reduce__(self):
            return partial, (os._exit,)

    [proof] = prove(OnlyHere(), 1, workers=2)
    assert (proof.status, proof.detail) == ("unknown", "toy: a worker process died")
