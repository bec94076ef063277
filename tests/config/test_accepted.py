"""An accepted finding lets a run pass, and hides nothing else."""

import dataclasses
import json
import shlex

import pytest

import referee
from referee.commands import checking
from referee.contracts import ROOT
from referee.fuzz.owner_stage import BackDoor
from referee.reports.assembly import fingerprints
from referee.reports.folder import OutputFolder
from referee.reports.render.screen import Screen
from referee.reports.render.terminal import show_report
from referee.reports.schema import Acceptance, dump_report
from referee.reports.verdict import reasons_against_a_pass
from referee.spec.results.decisions import Target
from support import command
from support.ci_forms import old_report
from support.results import (
    CONVENTION,
    PUBLISHED,
    SOLVENCY,
    SWEEP,
    WITHDRAW,
    campaign,
    decision,
    fault,
    owner_stage,
    ran,
    report_of,
)

SWEEP_BY_A_ROLE = "SW-OWNER-1/851819b1c860"
INVARIANT = """
from referee.extending import invariant

@invariant("MINE-1", "Time does not run backwards.")
def RULE(state):
    state.at_least("the time", state.now, 1)
"""


def fingerprint(of):
    return fingerprints.of_fault("swarmopoly", of)[0]


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "demonstrate_all", lambda *_: ())

    def run(seen, *accepted, waives=(), **options):
        entries = "".join(
            f"[[accepted]]\nfingerprint = '{each}'\nreason = 'known'\n"
            f"report = 'then.json'\nwaives = {json.dumps(waives)}\n"
            for each in map(fingerprint, accepted)
        )
        (tmp_path / "a.toml").write_text(f"version = 1\n{entries}")
        monkeypatch.setattr(checking, "run_campaign", lambda *_: campaign(*accepted))
        then = referee.check("swarmopoly", no_config=True, only="fuzz")
        (tmp_path / "then.json").write_text(dump_report(then))
        monkeypatch.setattr(
            checking, "run_campaign", lambda _, plan, *__: run.plans.append(plan) or seen
        )
        options |= {"config": tmp_path / "a.toml", "contracts": ROOT / "swarmopoly"}
        return referee.check("swarmopoly", only="fuzz", **options)

    run.plans = []
    return run


@pytest.mark.parametrize(("clause", "status"), [(PUBLISHED, "broken"), (CONVENTION, "differs")])
def test_it_is_shown_and_left_out_of_the_verdict(check, capsys, tmp_path, clause, status):
    report = check(campaign(fault(clause, steps=5)), fault(clause))
    (game,) = report.games
    assert (report.verdict, game.excepted, report.unmatched_acceptances) == ("pass", [clause], [])
    assert [(each.accepted, each.accepted_because) for each in game.findings] == [(True, "known")]
    assert next(each.status for each in game.clauses if each.id == clause) == status
    show_report(Screen(), report, OutputFolder(tmp_path))
    shown = capsys.readouterr().out
    assert "Accepted: known" in shown
    assert f"the verdict does not cover {clause}" in shown
    assert "PASS (swarmopoly; stages: fuzz): no new finding; 1 finding accepted" in shown


def test_another_fault_is_new_even_on_the_same_clause(check):
    known = fault(PUBLISHED)
    refusal = dataclasses.replace(known.divergence, symptom="refused")
    for faults in (
        [known, fault(SOLVENCY)],
        [dataclasses.replace(known, divergence=refusal)],
        [fault(PUBLISHED, signs={("withdraw", "state")})],
    ):
        assert check(campaign(*faults), known).verdict == "fail"


def test_what_it_affects_or_blocks_must_be_waived(check):
    known = fault(PUBLISHED, consequences={SOLVENCY})
    seen = campaign(known, unexercised=[CONVENTION])
    for waives in ([], [SOLVENCY], [CONVENTION]):
        assert check(seen, known, waives=waives).verdict == "incomplete"
    (game,) = check(seen, known, waives=[SOLVENCY, CONVENTION, "SW-RENT-2"]).games
    assert (game.verdict, set(game.excepted)) == ("pass", {PUBLISHED, SOLVENCY, CONVENTION})


def test_an_acceptance_that_matches_nothing_is_reported_and_waives_nothing(check, capsys, tmp_path):
    report = check(campaign(unexercised=[CONVENTION]), fault(PUBLISHED), waives=[CONVENTION])
    assert report.verdict == "incomplete"
    show_report(Screen(), report, OutputFolder(tmp_path))
    assert f"not found in this run: {fingerprint(fault(PUBLISHED))}" in capsys.readouterr().out


def test_waiving_the_exit_excuses_unpaid_exits_and_not_open_decisions():
    owner = report_of(campaign(), owner_stage(decision("open"), full_exits=1)).games[0].owner
    strict, waived = (
        [
            e.text
            for e in reasons_against_a_pass([], [], None, owner, interrupted=False, exit_waived=w)
        ]
        for w in (False, True)
    )
    assert (len(strict), waived) == (2, ["1 decision in the bytecode left open"])


def test_an_unconfirmed_divergence_cannot_be_accepted(check):
    doubtful = fault(PUBLISHED, confirmed=False)
    assert check(campaign(doubtful), doubtful, waives=[PUBLISHED]).verdict == "incomplete"


def test_an_accepted_fault_does_not_end_the_search(check):
    check(campaign(), fail_fast=True)
    check(campaign(), fault(PUBLISHED), fail_fast=True)
    assert [plan.fail_fast for plan in check.plans] == [True, False]


def test_a_waiver_of_an_unknown_clause(check):
    with pytest.raises(referee.ConfigurationError, match="did you mean 'SW-RENT-2'"):
        check(campaign(), fault(PUBLISHED), waives=["SW-RENT2"])


def test_fingerprints_outlast_releases():
    assert fingerprint(fault(PUBLISHED)) == "SW-RENT-1/c8f06f1c6cb0"


def with_door(*routes, at=SWEEP, accepted=()):
    entries = [Acceptance(fingerprints=[each], reason="known", report="then") for each in accepted]
    stage = owner_stage(routes={at: routes})
    earlier = {"then": report_of(campaign(), stage)}
    return report_of(campaign(), stage, accepted=entries, earlier=earlier)


def test_an_accepted_back_door_outlasts_its_lines_its_wording_and_its_source():
    for route in (ran(), ran(line=90), ran(line=None), ran(caller="the owner", amount="1 IMD")):
        assert with_door(route, accepted=[SWEEP_BY_A_ROLE]).verdict == "pass"


def test_an_acceptance_covers_no_other_back_door():
    accepted = [SWEEP_BY_A_ROLE]
    for report in (
        with_door(ran(), at=WITHDRAW, accepted=accepted),
        with_door(ran("approve"), accepted=accepted),
        with_door(ran(), ran("write any slot"), accepted=accepted),
        with_door(ran(), ran(caller="anyone"), accepted=accepted),
    ):
        assert report.verdict == "fail"


def test_back_doors_accepted_singly_are_not_accepted_together():
    def names(*targets, routes=()):
        return set(fingerprints.of_back_door("game", "OWNER-1", BackDoor(targets, routes, None)))

    for routes in ((), (ran(),)):
        singly = names(SWEEP, routes=routes) | names(WITHDRAW, routes=routes)
        assert len(singly) == 2
        assert not singly >= names(SWEEP, WITHDRAW, routes=routes)
    assert not names(SWEEP) <= names(SWEEP, routes=(ran(),))


def test_a_back_door_accepted_under_the_route_policy_is_reported_again():
    (old, *_) = old_report("report-v1-owner.json").games[0].findings
    target = Target(*old.entry_points[0].split("."))
    report = with_door(ran(), at=target, accepted=[old.fingerprint])
    assert report.verdict == "fail"
    assert [each.fingerprints for each in report.unmatched_acceptances] == [[old.fingerprint]]


def test_a_real_fault_keeps_its_fingerprint_and_replays_with_its_options(tmp_path):
    guard = "if (amount == 0) revert ZeroAmount();"
    command.copy_contracts(tmp_path / "my game", (guard, f"{guard} require(amount == 0);"))
    config = tmp_path / "audit.toml"
    config.write_text(
        "version = 1\ngame = 'swarmopoly'\ncontracts = 'my game'\nonly = 'fuzz'\ncalls = 200\n"
        "invariants = 'mine.py:RULE'\n[profiles.ci]\nseed = 3\n"
    )
    (tmp_path / "mine.py").write_text(INVARIANT)
    (finding,) = referee.check(config=config, out=tmp_path / "then").games[0].findings
    with config.open("a") as file:
        file.write(f"[[accepted]]\nfingerprint = '{finding.fingerprint}'\nreason = 'known'")
        file.write("\nreport = 'then/report.json'")

    options = ["--config", config.name, "--profile", "ci", "--param", "max_rent=900 IMD"]
    run = command.referee("check", *options, "--out", "out", cwd=tmp_path)
    report = command.read_report(tmp_path / "out")
    (game,) = report["games"]
    assert (run.returncode, report["seed"], report["configuration"]["profile"]) == (3, 3, "ci")
    assert [each["accepted"] for each in game["findings"] if each["kind"] == "rule"] == [True]
    assert (game["invariants"], game["clauses"][-1]["id"]) == (["mine.py:RULE"], "MINE-1")
    assert game["conventions"]["max_rent"] == str(900 * 10**18)

    (line,) = (each for each in run.stdout.splitlines() if "Replay: " in each and "FUND-1" in each)
    printed = shlex.split(line)[2:]
    assert printed[2:] == ["--contracts", "my game", "--invariants", "mine.py:RULE"]
    for arguments in (printed, [*printed[:2], "--config", config.name]):
        assert command.referee(*arguments, cwd=tmp_path).returncode == 1
