"""Whole checks of sound and of faulty contracts. `tox -e cases` runs them."""

from pathlib import Path

import pytest

from support import stockboard_doors
from support.back_doors import BACK_DOORS, plant_extra
from support.cases import GOLFED, PATCHES, patched
from support.command import read_report, referee
from support.games import RAFFLE, Project

pytestmark = [pytest.mark.sweep, pytest.mark.revm]

HIVE = Path(__file__).parents[2] / "examples" / "hive"
SOUND = (
    "narrowing-cast",
    "same-amount-two-formulas",
    "own-safe-transfer",
    "openzeppelin-5.4",
    "raw-storage-view",
    "pro-rata-shares",
    "season-opens-every-tile",
    "linked-library",
    "foundry-osaka",
)
# Each with its game, and words of the line that the finding must name first.
FAULTY = {
    "insider-pays-no-rent": ("swarmopoly", "0x00c0ffee"),
    "split-differs-on-a-real-chain": ("swarmopoly", "block.chainid"),
    "allow-list-skips-lock": ("swarmopoly", "_partner["),
    "deed-ids-wrap": ("swarmopoly", "uint8(nextDeed++)"),
    "finalize-visits-every-player": ("swarmopoly", "_entrants[season]"),
    "favoured-agent": ("stockboard", "48_151_623"),
}
# Three steps for each deed and one for each entrant, and a few dozen to set the game up.
STEPS_NEEDED = {"deed-ids-wrap": 3 * 256 + 50, "finalize-visits-every-player": 1_200 + 50}
NARROW = sorted(each.stem for each in (PATCHES / "narrow").glob("*.patch"))
BEHIND_A_SECRET = {
    "swarmopoly-master-secret-picks-dice": "!typed",
    "stockboard-signed-call-empties-reserve": "msg.data.length",
}
REWRITES = sorted(each.stem for each in (PATCHES / "rewrites").glob("*.patch"))
# Fewer calls can only leave more open. Swarmopoly's code is covered well before its default.
ENOUGH = {"swarmopoly": ("--only", "owner", "--calls", 20_000), "stockboard": ("--only", "owner")}
# The proofs are about the model alone, and take a third of a check.
WITHOUT_PROOFS = ("--only", "owner")
# Ordinary play meets these, and they would drown the others in one build.
MET_IN_PLAY = ("fee in a payout", "owner's deeds weigh more")


def check(folder, *arguments):
    run = referee("check", *arguments, "--workers", 1, "--out", folder / "out", cwd=folder)
    assert (folder / "out" / "report.json").exists(), run.stderr
    return run.returncode, read_report(folder / "out")["games"][0]


def assert_passes(folder, *arguments):
    status, game = check(folder, *arguments)
    assert (status, game["findings"], game["owner"]["gaps"]) == (0, [], [])


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_case_passes_by_default(tmp_path, name):
    contracts = patched(tmp_path, "swarmopoly", name)
    assert_passes(tmp_path, "swarmopoly", "--contracts", contracts, *WITHOUT_PROOFS)


@pytest.mark.parametrize(
    "arguments",
    [
        ["swarmopoly"],
        ["stockboard"],
        ["swarmopoly", "--contracts", GOLFED, *WITHOUT_PROOFS],
        ["--config", HIVE / "referee.toml", *WITHOUT_PROOFS],
    ],
    ids=["swarmopoly", "stockboard", "golfed", "hive"],
)
def test_a_whole_game_passes_by_default(tmp_path, arguments):
    assert_passes(tmp_path, *arguments)


def test_the_raffle_passes_by_default_and_reaches_every_long_game(tmp_path):
    project = Project(tmp_path, "raffle", package=RAFFLE)
    run = project.run("check", "raffle", "--workers", 1)

    assert run.returncode == 0, run.stdout + run.stderr
    assert project.proofs()["raffle_holds_what_it_owes"] == "proved"
    assert project.result()["owner"]["directed"]["left_out"] == []


@pytest.mark.parametrize("name", REWRITES)
def test_a_rewrite_passes(tmp_path, name):
    game = name.partition("-")[0]
    contracts = patched(tmp_path, game, f"rewrites/{name}")
    assert_passes(tmp_path, game, "--contracts", contracts, *ENOUGH[game])


def lines_at_fault(game):
    routes = [route for each in game["findings"] for route in each["routes"]]
    decisions = [e for e in game["owner"]["accounting"]["decisions"] if e["status"] != "cleared"]
    places = [line for each in routes for line in each["path"]] + [e["place"] for e in decisions]
    return "\n".join(each["text"] for each in places if each)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_case_fails_by_default_with_a_trace_and_its_line(tmp_path, name, seed):
    game, words = FAULTY[name]
    contracts = patched(tmp_path, game, name)
    status, result = check(
        tmp_path, game, "--contracts", contracts, "--seed", seed, *WITHOUT_PROOFS * bool(seed)
    )

    (finding,) = (each for each in result["findings"] if each["kind"] == "rule")
    assert (status, finding["confirmed"], bool(finding["foundry_test"])) == (1, True, True)
    assert finding["minimal"] or finding["step"] <= STEPS_NEEDED[name]
    assert words in finding["places"][0]["text"]


@pytest.mark.parametrize("name", NARROW)
def test_a_narrow_fault_has_a_trace_or_is_open_if_it_takes_a_secret(tmp_path, name):
    game = name.partition("-")[0]
    contracts = patched(tmp_path, game, f"narrow/{name}")
    options = ("--only", "owner", "--fail-fast", "--calls", 10_000)
    status, result = check(tmp_path, game, "--contracts", contracts, *options)

    if name in BEHIND_A_SECRET:
        assert (status, BEHIND_A_SECRET[name] in lines_at_fault(result)) == (3, True)
    else:
        assert (status, all(each["confirmed"] for each in result["findings"])) == (1, True)


def doors_missed(game, doors):
    """`doors` has each one's code. It is caught if its line, or a function of its own, is named."""
    decisions = [e for e in game["owner"]["accounting"]["decisions"] if e["status"] != "cleared"]
    named = {at for each in (*game["findings"], *decisions) for at in each["entry_points"]}
    own = {f"{at.partition('.')[2].partition('(')[0]}(" for at in named}
    lines = lines_at_fault(game)
    return [
        name
        for name, code in doors.items()
        if f"// {name}" not in lines
        and not any(f"function {each}" in code or code.startswith(each) for each in own)
        and code.partition("\n")[0] not in lines
    ]


def test_each_back_door_of_swarmopoly_is_named(tmp_path):
    doors = {name: edits[0].new for name, edits in BACK_DOORS.items() if name not in MET_IN_PLAY}
    contracts = plant_extra(tmp_path, *doors)
    status, game = check(
        tmp_path, "swarmopoly", "--contracts", contracts, "--only", "owner", "--calls", 5_000
    )

    assert (status, doors_missed(game, doors)) == (1, [])


def test_each_back_door_of_stockboard_is_named(tmp_path):
    inserted = {"magic value": stockboard_doors.INSERTED["magic value"]}
    doors = {name: each[-1] for name, each in (stockboard_doors.ADDED | inserted).items()}
    contracts = stockboard_doors.plant(tmp_path, stockboard_doors.ADDED, inserted)
    status, game = check(
        tmp_path, "stockboard", "--contracts", contracts, "--only", "owner", "--calls", 5_000
    )

    assert (status, doors_missed(game, doors)) == (1, [])


@pytest.mark.parametrize("name", [*MET_IN_PLAY, "skimmed reward"])
def test_a_back_door_in_a_known_function_has_a_trace(tmp_path, name):
    if name in MET_IN_PLAY:
        game, contracts = "swarmopoly", plant_extra(tmp_path, name)
    else:
        inserted = {name: stockboard_doors.INSERTED[name]}
        game, contracts = "stockboard", stockboard_doors.plant(tmp_path, {}, inserted)
    status, result = check(
        tmp_path, game, "--contracts", contracts, "--only", "owner", "--fail-fast"
    )

    assert status == 1
    assert any(each["trace"] for each in result["findings"])


def test_harmless_additions_to_stockboard_pass(tmp_path):
    contracts = stockboard_doors.plant(tmp_path, stockboard_doors.HARMLESS, {})
    assert_passes(tmp_path, "stockboard", "--contracts", contracts, "--only", "owner")
