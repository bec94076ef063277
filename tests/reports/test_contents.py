"""What real runs put in a report beyond the verdict."""

import shlex

from referee.reports.phrases import repeat_command
from referee.reports.schema import Report
from support.command import read_report, referee


def test_a_wrong_rent_split_is_told_with_its_loser_and_its_line(runs):
    (finding,) = runs("swarmopoly", "fail").report.games[0].findings

    holder = next(step.split(" buys ")[0] for step in finding.story if " buys a deed" in step)
    lost, gained = finding.losses
    assert holder.endswith(lost.who)
    assert (lost.lost, gained.lost, gained.who) == (True, False, "the pot")
    assert abs(int(lost.amount.raw) - int(gained.amount.raw)) <= 1
    assert " lands on " in finding.headline
    assert f"{lost.who} should have" in finding.headline
    assert any("HOLDERS_PERCENT" in place.text for place in finding.places)


def test_a_findings_places_are_lines_of_the_checked_source(runs):
    run = runs("stockboard", "fail")
    (game,) = run.report.games
    (finding,) = game.findings

    for place in finding.places:
        lines = (run.folder / game.source_folder / place.file).read_text().split("\n")
        assert lines[place.line - 1].strip() == place.text
    assert any("paid * 35 / 100" in place.text for place in finding.places)
    assert {loss.lost for loss in finding.losses} == {True, False}
    # Where the only builder is the only holder, this fault comes to 1 wei.
    assert min(int(loss.amount.raw) for loss in finding.losses) > 10**9


def test_the_board_the_flows_and_the_timeline_agree_with_the_counts(run):
    (game,) = run.report.games
    fuzz = game.fuzz

    rolls = sum(each.accepted for each in fuzz.actions if each.name in ("reveal", "resolve"))
    assert len(fuzz.board) == 40
    assert 0.8 * rolls < sum(square.landings for square in fuzz.board) <= rolls
    assert any(flow.source == "the players" and int(flow.amount.raw) for flow in fuzz.flows)
    assert len({(e.token, e.source, e.target) for e in fuzz.flows}) == len(fuzz.flows)
    steps = [(each.calls, each.goals, each.clauses) for each in fuzz.timeline]
    assert all(list(column) == sorted(column) for column in zip(*steps, strict=True))
    exercised = sum(not clause.missing for clause in game.clauses)
    assert (steps[-1][0], steps[-1][2]) == (fuzz.calls, exercised)
    assert (steps[-1][1] == fuzz.goals) == (exercised == len(game.clauses))


def test_the_printed_command_repeats_a_run(tmp_path):
    options = ["--only", "fuzz", "--seed", 4, "--calls", 90, "--param", "tax_squares=[4,39]"]
    referee("check", "swarmopoly", *options, "--out", "first", cwd=tmp_path)
    first = Report.model_validate(read_report(tmp_path / "first"))
    command = shlex.split(repeat_command(first, first.games[0]))[1:]

    referee(*command, "--out", "second", cwd=tmp_path)

    (second,) = Report.model_validate(read_report(tmp_path / "second")).games
    assert second.coverage is None
    assert second.fuzz.digest == first.games[0].fuzz.digest
    assert second.conventions == first.games[0].conventions
    assert second.bytecode == first.games[0].bytecode != []
