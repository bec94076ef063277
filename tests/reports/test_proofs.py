import pytest

from referee.fuzz.game.definition import load_game
from referee.reports.assembly.results import Stages, assemble_game
from referee.spec.results.proofs import Proof

GAME = load_game("swarmopoly")


def result_of(*statuses):
    proofs = [
        Proof(f"theorem_{n}", "a claim", ("SW-RENT-1",), status, counterexample=(("paid", "3"),))
        for n, status in enumerate(statuses)
    ]
    return assemble_game(
        GAME,
        GAME.spec.conventions(),
        Stages(proofs=proofs),
        lambda path, text: path,
        contracts=None,
        build=None,
        interrupted=False,
    )


@pytest.mark.parametrize(
    ("statuses", "verdict", "proved"),
    [
        (("proved", "proved"), "pass", ["SW-RENT-1"]),
        (("proved", "unknown"), "incomplete", []),
        (("refuted", "unknown"), "fail", []),
        ((), "incomplete", []),
    ],
)
def test_only_proofs_that_all_succeed_pass(statuses, verdict, proved):
    result = result_of(*statuses)

    assert result.verdict == verdict
    assert [clause.id for clause in result.clauses if clause.proved] == proved


def test_a_refutation_is_a_finding_with_its_counterexample():
    (finding,) = result_of("refuted").findings

    assert (finding.clause, finding.stage, finding.trace) == ("SW-RENT-1", "prove", None)
    assert finding.story == ["paid = 3"]
