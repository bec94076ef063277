import pytest

import referee
from referee.chain.cache import cache_folder
from referee.commands import checking
from referee.contracts import ROOT
from referee.fuzz.game.definition import load_game
from referee.reports.assembly import fingerprints
from support.results import CONVENTION, PUBLISHED, SOLVENCY, campaign, fault

CLAUSES = len(load_game("swarmopoly").rules.clauses)
OPTIONS = ("--referee-game", "swarmopoly", "--referee-only", "fuzz")


@pytest.fixture(scope="module")
def real_cache():
    """pytester moves HOME, and unloads whatever a run imports first, such as the engines."""
    referee.check("swarmopoly", only="fuzz", calls=1, no_config=True)
    return cache_folder("packages").parent


@pytest.fixture
def run_on(real_cache, pytester, monkeypatch):
    monkeypatch.setenv("REFEREE_CACHE", str(real_cache))
    monkeypatch.setattr(checking, "demonstrate_all", lambda *_: ())

    def run(seen, *options):
        # One campaign only: a second check would find none left.
        campaigns = [seen]
        monkeypatch.setattr(checking, "run_campaign", lambda *_: campaigns.pop())
        return pytester.runpytest_inprocess(*OPTIONS, *options)

    return run


def test_it_is_inert_unless_asked_for(pytester):
    pytester.makepyfile("def test_own(): assert True")
    pytester.makefile(".toml", referee="not toml")
    pytester.runpytest_inprocess().assert_outcomes(passed=1)


def test_a_pass_is_all_green(run_on):
    run_on(campaign()).assert_outcomes(passed=CLAUSES + 1)


def test_a_finding_fails_with_its_story_and_so_does_what_it_affects(run_on):
    result = run_on(campaign(fault(PUBLISHED, consequences={SOLVENCY})))
    result.assert_outcomes(passed=CLAUSES - 2, failed=3)
    result.stdout.fnmatch_lines(
        [f"*swarmopoly {PUBLISHED}*", "*1. *deposits*", "*expected 24 IMD*"]
    )


def test_an_unexercised_clause_is_red_even_on_its_own(run_on):
    seen = campaign(unexercised=[CONVENTION])
    run_on(seen).assert_outcomes(passed=CLAUSES - 1, failed=2)
    run_on(seen, "-k", CONVENTION).assert_outcomes(failed=1, deselected=CLAUSES)


def test_an_accepted_finding_and_its_waivers_are_expected_failures(run_on, pytester):
    known = fault(PUBLISHED, consequences={SOLVENCY})
    (name,) = fingerprints.of_fault("swarmopoly", known)
    entry = f"fingerprint = '{name}'\nreason = 'known'\nwaives = ['{SOLVENCY}']"
    run_on(campaign(known), "--referee-out=then")
    entry += "\nreport = 'then/report.json'"
    pytester.makefile(".toml", audit=f"version = 1\n[[accepted]]\n{entry}")
    result = run_on(
        campaign(known), "--referee-config=audit.toml", f"--referee-contracts={ROOT / 'swarmopoly'}"
    )
    result.assert_outcomes(passed=CLAUSES - 1, xfailed=2)
    result.stdout.fnmatch_lines([f"accepted: {name} (known)"])


def test_a_check_that_cannot_run_fails_every_test(run_on):
    run_on(campaign(), "--referee-contracts=absent").assert_outcomes(failed=CLAUSES + 1)


def test_a_projects_own_file_is_not_loaded(run_on, pytester):
    pytester.makefile(".toml", referee="version = 1", foundry="")
    result = run_on(campaign())
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*referee.toml was not loaded*"])


def test_a_mistyped_option_does_not_cost_the_baseline(run_on, pytester):
    run_on(campaign(), "--referee-out=then")
    again = ("--referee-out=then", "--referee-baseline=then/report.json", "--referee-calls=-1")
    assert run_on(campaign(), *again).ret == pytest.ExitCode.USAGE_ERROR
    assert (pytester.path / "then/report.json").exists()
