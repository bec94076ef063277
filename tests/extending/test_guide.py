"""The files of the tutorial and of docs/invariants.md, as they stand."""

import re
import tomllib

import pytest

from referee.fuzz.game.definition import game_names, load_game
from support.games import ROOT, Project, files_of

GUIDE = (ROOT / "docs" / "invariants.md").read_text()
FILES = files_of("new-game.md") | files_of("invariants.md")
RACE = ("check", "race", "--only", "fuzz", "--calls", 600)
SWARMOPOLY = ("check", "swarmopoly", "--only", "fuzz", "--calls", 150)
MODEL, CONTRACT = "race/__init__.py", "race/contracts/Race.sol"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, "race", files=FILES)


def test_the_guide_uses_only_public_names():
    code = "".join(text for name, text in FILES.items() if name.endswith(".py"))
    assert set(re.findall(r"(?:from|import) (referee\S*)", code)) == {"referee.extending"}


@pytest.mark.parametrize("game", game_names())
def test_the_guide_lists_every_view(game):
    assert [view for view in load_game(game).spec.views if f"`{view}`" not in GUIDE] == []


def test_the_race_passes_alike_on_one_worker_and_on_two(project):
    digests = set()
    for workers in (1, 2):
        # The least budget that makes two shards.
        run = project.run(*RACE[:-1], 7_500, "--workers", workers)
        assert run.returncode == 0, run.stdout + run.stderr
        assert list(project.statuses().values()) == ["exercised"] * 9
        digests.add(project.result()["fuzz"]["digest"])
    assert len(digests) == 1


def test_a_planted_fault_is_found_and_replays(project):
    old, new, clause = "winnings += pot", "winnings = pot", "RACE-win"
    project.edit("race/contracts/Race.sol", old, new)
    assert project.run(*RACE).returncode == 1
    [finding] = project.result()["findings"]
    assert (finding["clause"], finding["confirmed"]) == (clause, True)
    assert len(finding["story"]) <= 4

    trace = f"reports/out/{finding['trace']}"
    replay = project.run("replay", trace)
    assert replay.returncode == 1
    assert f"this trace breaks {clause}" in replay.stdout
    project.edit("race/contracts/Race.sol", new, old)
    assert project.run("replay", trace).returncode == 0


@pytest.mark.parametrize(
    "transfer", ["transfer(msg.sender, amount)", "transferFrom(msg.sender, address(this), stake)"]
)
def test_a_failed_transfer_that_is_ignored_is_found(project, transfer):
    project.edit(CONTRACT, f"require(coin.{transfer});", f"try coin.{transfer} {{}} catch {{}}")
    assert project.run(*RACE, "--fail-fast").returncode == 1
    finding = project.result()["findings"][0]
    assert (finding["clause"], finding["confirmed"]) == ("RACE-CONSERVATION", True)


def pay_out_for_another(project, option=""):
    """Make it `claim(who)`, which pays `who`."""
    for name, start, sender in (
        (MODEL, '@SPEC.action("claim', "call.sender"),
        (CONTRACT, "function claim", "msg.sender"),
    ):
        old = re.search(rf"{re.escape(start)}.*?(\n\n\n|\n    }})", FILES[name], re.DOTALL)[0]
        new = old.replace("claim()", "claim(address who)").replace(sender, "who")
        new = new.replace("call: Call", "call: Call, who: Address")
        project.edit(name, old, new.replace('"claims"', f'"claims"{option}'))


@pytest.mark.parametrize("option", ["", ", by_owner=True"])
def test_paying_another_what_is_theirs_is_no_finding(project, option):
    pay_out_for_another(project, option)
    run = project.check("--only", "fuzz,prove")
    assert run.returncode == 0, run.stdout + run.stderr


def test_rules_that_let_the_owner_pay_half_a_claim_fail_in_play_and_in_proof(project):
    pay_out_for_another(project, ", by_owner=True")
    project.edit(MODEL, "RACE, who, amount)", "RACE, who, amount // 2)")
    project.edit(CONTRACT, "transfer(who, amount)", "transfer(who, amount / 2)")

    assert project.check("--only", "fuzz,prove").returncode == 1
    assert project.statuses()["RACE-OWNER"] == "broken"
    assert project.proofs()["owner_cannot_reduce_user_claims"] != "proved"


def test_the_race_is_short_and_passes_every_stage(project):
    assert len(FILES[MODEL].splitlines()) < 80
    entry_points = tomllib.loads(FILES["pyproject.toml"])["project"]["entry-points"]
    assert entry_points == {"referee.games": {"race": project.entry_point}}
    run = project.check()
    assert run.returncode == 0, run.stdout + run.stderr
    assert project.proofs()["race_holds_what_it_owes"] == "proved"


def test_the_tutorials_back_door_fails_the_race(project):
    tutorial = (ROOT / "docs" / "new-game.md").read_text()
    door = re.findall(r"```solidity\n(.*?)```", tutorial, re.DOTALL)[-1]
    project.edit(CONTRACT, "    function claim()", f"{door}    function claim()")
    assert project.check().returncode == 1
    [finding] = project.result()["findings"]
    assert (finding["clause"], finding["confirmed"]) == ("RACE-OWNER", True)


@pytest.mark.parametrize(
    ("old", "new", "theorem"),
    [
        ("race.pot += stake", "race.pot += stake + 1", "race_holds_what_it_owes"),
        (
            "race.squares[call.sender] += 1",
            "race.squares[call.sender] -= 1",
            "records_stay_consistent",
        ),
    ],
)
def test_a_fault_in_the_model_leaves_its_theorem_unproved(project, old, new, theorem):
    project.edit(MODEL, old, new)
    assert project.run("check", "race", "--only", "prove", "--workers", 1).returncode == 3
    [proof] = (each for each in project.result()["proofs"] if each["name"] == theorem)
    assert (proof["status"], bool(proof["counterexample"])) == ("unknown", True)
    assert proof["detail"].startswith("advance: it is false that")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('Game("race"', 'Game("swarmopoly"', "is not a Game with that name"),
        ("from pathlib", "import rice\nfrom pathlib", "No module named 'rice'"),
        ('"advance(uint256 stake)"', '"advance()"', "takes (stake) after the model and the call"),
        ("advance(uint256 stake)", "advance(string stake)", "an argument cannot be a string"),
        ('"claim()"', '"claim"', "is no signature"),
        ('"player", "winnings"', '"player", "wins"', "one of these fields: ['square', 'winnings']"),
        ("return race.pot", "return race.pot, 0", "the view pot has 1 words, and gave 2"),
        ("race.pot += stake", "race.pot += steak", "__init__.py:34: NameError"),
        ('"claim()"', '"collect()"', "lacks collect()"),
    ],
)
def test_a_mistake_in_a_declaration_is_named(project, old, new, message):
    project.edit(MODEL, old, new)
    run = project.run(*RACE)
    assert run.returncode == 2
    assert message in " ".join(run.stderr.split())
    assert "Traceback" not in run.stderr


def test_the_guides_invariant_holds_on_swarmopoly(project):
    project.run(*SWARMOPOLY, "--invariants", "../house_rules.py:backed")
    assert project.statuses()["HOUSE-backed"] == "exercised"
    assert project.result()["findings"] == []


def test_a_false_invariant_fails_with_a_trace_that_replays(project):
    project.edit("house_rules.py", 'owed, "IMD")', '2 * owed, "IMD")')
    added = ("--invariants", "../house_rules.py:backed")
    assert project.run(*SWARMOPOLY, *added).returncode == 1
    [finding] = project.result()["findings"]
    assert (finding["clause"], finding["confirmed"]) == ("HOUSE-backed", True)
    replay = project.run("replay", f"reports/out/{finding['trace']}", *added)
    assert replay.returncode == 1
    assert "this trace breaks HOUSE-backed" in replay.stdout
    forgetful = project.run("replay", f"reports/out/{finding['trace']}")
    assert forgetful.returncode == 2
    assert "give its --invariants" in forgetful.stderr


def add_invariant(project, body, *options):
    (project.root / "race" / "extra.py").write_text(
        "from referee.extending import invariant\n"
        f"@invariant('EXTRA', 'A claim.')\ndef extra(state):\n    {body}\n"
    )
    return project.run(*RACE, "--invariants", "race.extra:extra", *options)


@pytest.mark.parametrize(
    ("body", "status", "exit_status"),
    [
        ("state.at_least('held', state.gained('the race', 'COIN'), 0)", "unexercised", 3),
        ("state.at_most('square', max(state.rows('player').values(), default=[0])[0], 1)",
         "exercised", 0),
    ],
)  # fmt: skip
def test_an_invariant_passes_only_if_it_had_something_to_judge(project, body, status, exit_status):
    assert add_invariant(project, body).returncode == exit_status
    statuses = project.statuses()
    assert statuses.pop("EXTRA") == status
    assert set(statuses.values()) == {"exercised"}


def test_an_added_invariant_is_judged_after_every_call(project):
    """It is false only between a player's first move and their second."""
    body = "state.at_most('the pot', state.row('pot').pot * (state.row('pot').pot == 100), 99)"
    assert add_invariant(project, body).returncode == 1
    [finding] = project.result()["findings"]
    assert (finding["clause"], len(finding["story"])) == ("EXTRA", 1)


@pytest.mark.parametrize(
    ("bound", "is_proved"), [("state.gained('the race', 'COIN')", True), ("10**9", False)]
)
def test_an_added_invariant_is_proved_or_else_noted(project, bound, is_proved):
    body = f"state.at_most('the pot', state.row('pot').pot, {bound})"
    assert add_invariant(project, body, "--only", "prove").returncode == 0
    assert project.proofs().get("EXTRA") == ("proved" if is_proved else None)
    notes = [each["text"] for each in project.result()["notes"]]
    assert any("EXTRA was checked in play, but not proved" in e for e in notes) != is_proved


def test_an_invariant_that_raises_is_no_pass(project):
    run = add_invariant(project, "state.rows('absent')")
    assert run.returncode == 2
    assert "no view 'absent' can be read in full; there are: ['pot', 'player']" in run.stderr


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("house_rules", "is not of the form module:Name"),
        ("absent.py:backed", "absent.py: FileNotFoundError"),
        ("../house_rules.py:absent", "has nothing named absent"),
        ("race:GAME", "is neither an @invariant nor a list of them"),
    ],
)
def test_a_bad_reference_is_a_usage_error(project, reference, message):
    run = project.run(*RACE, "--invariants", reference)
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr
