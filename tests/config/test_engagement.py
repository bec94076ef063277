"""An audit over several builds: severities, acceptances and baselines."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import referee
from referee.commands import checking
from referee.contracts import ROOT
from referee.reports.phrases import repeat_command
from referee.reports.schema import dump_report
from referee.reports.stored import load_report
from support.mutants import GAME, MUTANTS, PAYOUTS, edit

pytestmark = pytest.mark.revm

LOCKS = "libraries/Locks.sol"


def shares(first):
    return PAYOUTS, "[25, 18, 13, 10,", f"[{first},"


def lock(days):
    return LOCKS, "(90 days, 4)", f"({days} days, 4)"


SLIGHT = shares("24, 19, 13, 10")
MOVED = (PAYOUTS, "/// @title", "// A new line.\n\n/// @title")
UNRELATED = (
    GAME,
    "function _requireBound(",
    "uint256 public constant V = 2;\nfunction _requireBound(",
)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """Call it with edits to the reference contracts."""

    def run(*edits, **options):
        contracts = tmp_path_factory.mktemp("client") / "src"
        shutil.copytree(ROOT / "swarmopoly", contracts)
        for each in edits:
            edit(contracts, *each)
        options = {"only": "fuzz", "calls": 4_000, "no_config": "config" not in options} | options
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(checking, "demonstrate_all", lambda *_: ())
            return referee.check("swarmopoly", contracts=contracts, **options)

    return run


def accepting(folder, report, *, key="report"):
    (folder / "then.json").write_text(dump_report(report))
    lines = ["version = 1"]
    for each in report.games[0].findings:
        names = json.dumps([each.fingerprint, *each.other_fingerprints])
        lines += ["[[accepted]]", f"fingerprint = {names}", "reason = 'known'"]
        lines += ["report = 'then.json'"] * bool(key)
    (folder / "a.toml").write_text("\n".join(lines))
    return {"config": folder / "a.toml", "baseline": folder / "then.json"}


def standing(report):
    (finding,) = report.games[0].findings
    return finding.clause, finding.accepted, finding.baseline


@pytest.fixture(scope="module")
def slight(check):
    return check(SLIGHT)


def test_a_wrong_share_of_a_few_wei_is_no_rounding(check, slight):
    for report in (slight, check(SLIGHT, fail_fast=True)):
        (finding,) = report.games[0].findings
        assert (report.verdict, finding.clause, finding.severity) == ("fail", "SW-PRIZE-1", "high")
        assert max(int(each.amount.raw) for each in finding.losses) > 100


def test_a_convention_does_not_end_a_search_that_fails_fast(check):
    shows_at_once = {"tier_rents": [n * 10**18 for n in range(1, 9)]}
    report = check(shares("26, 17, 13, 10"), fail_fast=True, parameters=shows_at_once)

    found = [(each.kind, each.severity) for each in report.games[0].findings]
    assert (report.verdict, found[0], found[-1]) == (
        "fail",
        ("rule", "high"),
        ("convention", "info"),
    )


@pytest.mark.parametrize("change", [MOVED, UNRELATED], ids=["moved line", "other code"])
def test_an_acceptance_outlasts_a_new_seed_and_other_changes(check, slight, tmp_path, change):
    report = check(SLIGHT, change, seed=1, **accepting(tmp_path, slight))

    assert standing(report) == ("SW-PRIZE-1", True, "unchanged")


@pytest.mark.parametrize("worse", ["1, 42, 13, 10", "24, 19, 22, 1"])
def test_an_acceptance_covers_no_worse_fault(check, slight, tmp_path, worse):
    report = check(shares(worse), **accepting(tmp_path, slight))

    assert (report.verdict, standing(report)) == ("fail", ("SW-PRIZE-1", False, "worse"))
    assert "then.json, in finalize" in report.games[0].findings[0].lapsed_because


def test_a_shorter_lock_is_worse_and_is_told_in_days(check, tmp_path):
    then = check(lock(89))
    report = check(lock(2), **accepting(tmp_path, then))

    assert standing(report)[1:] == (False, "worse")
    assert report.games[0].findings[0].headline.endswith(" UTC, 88 days sooner")


def test_an_acceptance_without_a_report_loads_and_says_how_to_renew_it(check, slight, tmp_path):
    options = accepting(tmp_path, slight, key=None)
    report = check(SLIGHT, out=tmp_path / "out", fail_fast=True, odd_tokens=False, **options)

    assert (report.verdict, standing(report)) == ("fail", ("SW-PRIZE-1", False, "unchanged"))
    assert "To renew it, copy this run" in (tmp_path / "out" / "report.md").read_text()
    words = shlex.split(repeat_command(report, report.games[0]))
    assert {"--fail-fast", "--no-odd-tokens", *map(str, options.values())} <= set(words)


def test_an_acceptance_may_not_name_the_report_that_a_run_replaces(check, slight, tmp_path):
    config = accepting(tmp_path, slight)["config"]
    config.write_text(config.read_text().replace("then.json", "report.json"))
    with pytest.raises(referee.ConfigurationError, match="each run replaces"):
        check(SLIGHT, config=config, out=tmp_path)


def test_a_baseline_shows_what_is_new_and_what_is_fixed(check, slight, tmp_path):
    baseline = accepting(tmp_path, slight)["baseline"]
    report = check(MUTANTS["rent split"][1:], baseline=baseline, calls=10_000, out=tmp_path / "out")

    assert standing(report) == ("SW-RENT-1", False, "new")
    assert [(each.clause, each.fixed) for each in report.games[0].gone] == [("SW-PRIZE-1", True)]
    for form in ("report.html", "report.md", "junit.xml", "report.sarif"):
        text = (tmp_path / "out" / form).read_text()
        assert "Fixed since the baseline" in text and "high, new" in text, form


def test_a_fault_that_a_short_run_misses_is_not_called_fixed(check, slight, tmp_path):
    report = check(SLIGHT, MOVED, calls=5, baseline=accepting(tmp_path, slight)["baseline"])

    assert [(each.clause, each.fixed) for each in report.games[0].gone] == [("SW-PRIZE-1", False)]


def test_severity_follows_the_harm_and_who_can_cause_it_and_the_worst_come_first(check):
    faults = ("pause stops withdrawals", "pausing drains the game", "cooldown a second too long")
    report = check(*(MUTANTS[each][1:] for each in faults))

    assert [(e.severity, e.severity_because) for e in report.games[0].findings] == [
        ("critical", "users' money can be locked, and anyone can cause it"),
        ("high", "users' money can be taken, and it takes the owner"),
        ("medium", "a lawful call is refused, and anyone can cause it"),
    ]


def test_a_stored_report_of_version_1_still_serves_an_acceptance(check, tmp_path):
    stored = Path(__file__).parents[1] / "fixtures" / "report-v1-accepted.json"
    options = accepting(tmp_path, load_report(stored, ValueError))

    assert standing(check(SLIGHT, UNRELATED, **options)) == ("SW-PRIZE-1", True, "unchanged")
