"""examples/raffle. Its whole default check is among the sweeps."""

import pytest

from support.games import RAFFLE, Project

MODEL, CONTRACT = "raffle/__init__.py", "raffle/contracts/Raffle.sol"
SWEEP = "    function sweep(uint256 amount) external onlyOwner { _pay(amount); }\n"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, "raffle", package=RAFFLE)


def test_it_is_short_and_a_short_search_exercises_it(project):
    assert len((RAFFLE / "__init__.py").read_text().splitlines()) < 250
    run = project.check("--only", "fuzz", calls=1_500)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("old", "new", "stage", "clause", "most_steps"),
    [
        ("FEE_PERCENT = 5", "FEE_PERCENT = 6", "fuzz", "RAFFLE-fee", 6),
        # A round with too few tickets is refunded in four steps, and one never drawn in five.
        ("rounds[id].paid[msg.sender] = 0;", "", "fuzz", "RAFFLE-refund", 5),
        ("    function claim()", f"{SWEEP}    function claim()", "owner", "RAFFLE-OWNER", 6),
    ],
    ids=["fee", "refund", "back door"],
)
def test_a_planted_fault_fails_it(project, old, new, stage, clause, most_steps):
    project.edit(CONTRACT, old, new)
    assert project.check("--only", stage, "--fail-fast").returncode == 1
    finding = project.result()["findings"][0]
    assert (finding["clause"], finding["confirmed"], finding["minimal"]) == (clause, True, True)
    assert len(finding["story"]) <= most_steps


def test_an_input_gets_the_arguments_that_it_names(project):
    project.edit(MODEL, 'round {id}")\ndef buy', 'round {id}", inputs=DUE)\ndef buy')
    project.edit(MODEL, "count: int, paid: Value", "count: int, paid: Value, due: int")
    project.edit(MODEL, "call.effect(BUY, paid)", "assert due == paid\n    call.effect(BUY, paid)")
    due = 'DUE = {"due": lambda raffle, sender, count, id: count * raffle.round(id).price}'
    project.edit(MODEL, "ETH = SPEC", f"{due}\nETH = SPEC")
    project.check("--only", "fuzz", calls=300)
    actions = {each["name"]: each["accepted"] for each in project.result()["fuzz"]["actions"]}
    assert (project.result()["findings"], actions["buy"] > 0) == ([], True)

    project.edit(MODEL, "sender, count, id:", "sender, count, round:")
    run = project.check("--only", "fuzz")
    assert (run.returncode, "any of the call's arguments by name" in run.stderr) == (2, True)
