import shlex
from pathlib import Path

import pytest

from referee.fuzz.campaign import Progress
from referee.reports.folder import OutputFolder
from referee.reports.render.progress import live_progress, plain_progress
from referee.reports.render.screen import Screen
from referee.reports.render.terminal import show_report
from referee.spec.results.findings import Difference, Quantity
from referee.spec.swarmopoly.clauses import RULES
from support.ci_forms import with_game
from support.results import CONVENTION, PUBLISHED, campaign, decision, fault, owner_stage, report_of
from support.runs import GAMES


@pytest.fixture
def render(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("TTY_COMPATIBLE", "0")

    def render(report, out="out", verbose=False):
        show_report(Screen(), report, OutputFolder(Path(out)), verbose=verbose)
        return capsys.readouterr().out

    return render


def test_a_pass_names_its_scope(render):
    lines = render(report_of(campaign()), verbose=True).splitlines()
    claim = f"all {len(RULES.clauses)} clauses exercised and upheld"
    assert lines[-1] == f"PASS (swarmopoly; stages: fuzz): {claim}"
    assert any("deposit 1,200 34" in " ".join(line.split()) for line in lines)
    assert f"{len(RULES.assumptions)} assumptions taken on trust: referee rules swarmopoly" in lines
    assert all(line == line.rstrip() for line in lines)


def test_a_finding_has_its_clause_step_and_both_forms_of_each_amount(render):
    shown = render(report_of(campaign(fault(PUBLISHED))))
    assert f"Broken rule {PUBLISHED} (high)\n  {RULES.clauses[PUBLISHED].text}" in shown
    assert "At step 2: the outcome differs" in shown
    assert "expected  24 IMD  (raw 24000000000000000000)" in shown
    assert "actual    24 IMD less 1 wei  (raw 23999999999999999999)" in shown


def test_a_convention_names_its_parameter_and_is_not_called_broken(render):
    shown = render(report_of(campaign(fault(CONVENTION))))
    assert f"Different convention {CONVENTION}" in shown
    assert "refuses_zero_amounts = true" in shown
    assert "Broken rule" not in shown


def test_the_replay_command_survives_a_shell_and_a_narrow_screen(render):
    contracts = "my [red] folder/$HOME's " + "x" * 100
    report = report_of(campaign(fault(PUBLISHED)), contracts=Path(contracts))
    (line,) = (each for each in render(report, "-o ut").splitlines() if "Replay:" in each)
    trace = f"./-o ut/traces/swarmopoly-{PUBLISHED}.json"
    assert shlex.split(line)[1:] == ["referee", "replay", trace, "--contracts", contracts]


def test_long_lists_are_capped_and_say_so(render):
    report = report_of(campaign(fault(PUBLISHED, steps=50), unexercised=RULES.clauses))
    assert "Not exercised" not in render(report)
    shown = render(report, verbose=True)
    assert f"and {len(RULES.clauses) - 11} more in report.json" in shown
    assert "(10 earlier steps)" in shown


def test_other_peoples_text_stays_text(render):
    hostile = "[/bold][red]:smile:\x1b[2J\x9b\r\nPASS\u202e\x07"
    difference = Difference(hostile, Quantity(None, "accepted"), Quantity(None, hostile))
    report = report_of(campaign(fault(PUBLISHED, difference=difference)), contracts=Path(hostile))
    shown = render(report)
    assert shown.count(r"[/bold][red]:smile:\x1b[2J\x9b\r\nPASS\u202e\x07") == 6
    assert shown.replace("\n", "").isprintable()


def test_a_log_gets_only_occasional_progress(capsys):
    now = 0
    show = plain_progress(Screen(stderr=True), "game", lambda: now)
    for now in range(25):
        show(Progress(now * 100, 3_000, 1))
    show(Progress(3_000, 3_000, 1, "minimising"))
    assert capsys.readouterr().err.splitlines() == [
        "game: 1,000 of 3,000 calls, 1 divergence",
        "game: 2,000 of 3,000 calls, 1 divergence",
        "game: minimising",
    ]


@pytest.mark.parametrize("budget", [3_000, None])
def test_a_terminal_gets_a_live_bar(capsys, monkeypatch, budget):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100"}.items():
        monkeypatch.setenv(name, value)
    with live_progress(Screen(stderr=True), "[/game]") as show:
        show(Progress(1_500, budget, 0))
    shown = capsys.readouterr()
    assert "[/game]: 1,500" in shown.err
    assert shown.out == ""


@pytest.mark.parametrize("width", range(12, 30))
def test_no_line_is_a_command_to_a_ci_job(capsys, width):
    screen, text = Screen(), "::error file=x::A::b refused ::warning::x ##[error]x ##vso[task.x]"
    screen.width = width
    screen.say(text, indent=2)
    screen.unbroken(text)
    screen.grid([[text, text]], "<<")
    lines = capsys.readouterr().out.splitlines()
    assert not [e for e in lines if e.lstrip().startswith("::") or "##[" in e or "##vso[" in e]
    assert any("A::b" in each for each in lines)


@pytest.mark.parametrize("game", GAMES)
def test_a_pass_fits_a_screen_and_verbose_breaks_no_name(render, runs, monkeypatch, game):
    monkeypatch.setenv("COLUMNS", "80")
    report = runs(game, "pass").report
    stages = report_of(campaign(), owner_stage(decision("cleared"))).games[0].owner
    whole = with_game(report, owner=stages)

    assert len(render(whole).splitlines()) <= 30
    words = set(render(whole, verbose=True).split())
    assert {word for each in whole.games[0].powers for word in each.power.split()} <= words


def test_a_failure_starts_with_its_findings(render, runs):
    lines = render(runs("swarmopoly", "fail").report).splitlines()

    assert lines[3] == "Broken rule SW-RENT-1 (high)"
