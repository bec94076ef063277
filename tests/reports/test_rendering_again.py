import json
import shutil
from pathlib import Path

import pytest

from referee.exits import UsageError
from referee.reports.render.forms import render_forms
from referee.reports.stored import load_report
from support.command import referee

SAMPLE = Path(__file__).parents[1] / "fixtures" / "report-v1.json"


def test_report_json_alone_gives_the_same_forms_and_status(run, tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copy(run.out / "report.json", tmp_path / "out")

    again = referee("report", "out/report.json", cwd=tmp_path)

    assert again.returncode == (run.report.verdict == "fail"), again.stderr
    assert again.stdout == run.stdout
    for form in render_forms(run.report, run.out):
        assert (tmp_path / "out" / form).read_bytes() == (run.out / form).read_bytes()


def test_another_folder_gets_the_traces_too_but_nothing_from_outside(tmp_path):
    report = json.loads(SAMPLE.read_text())
    finding = report["games"][0]["findings"][0]
    finding["original_trace"] = "../secret.json"
    (tmp_path / "in" / "traces").mkdir(parents=True)
    (tmp_path / "in" / "report.json").write_text(json.dumps(report))
    (tmp_path / "in" / finding["trace"]).write_text("the trace")
    (tmp_path / "secret.json").write_text("a secret")

    assert referee("report", "in/report.json", "--out", "a/site", cwd=tmp_path).returncode == 1

    site = tmp_path / "a" / "site"
    assert f'href="./{finding["trace"]}"' in (site / "report.html").read_text()
    assert (site / finding["trace"]).read_text() == "the trace"
    assert not list((tmp_path / "a").rglob("secret*"))


def changed(**fields):
    return json.dumps(json.loads(SAMPLE.read_text()) | fields)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{", "is not JSON"),
        ("[]", "is not a report"),
        (changed(schema_version=2), "upgrade Referee"),
        (changed(seed="seven"), "seed"),
        (changed(verdict="pass"), "the verdict does not follow"),
    ],
    ids=range(5),
)
def test_what_is_no_sound_report_is_refused_and_nothing_is_written(text, problem, tmp_path):
    (tmp_path / "report.json").write_text(text)

    done = referee("report", "report.json", cwd=tmp_path)

    assert done.returncode == 2
    assert problem in done.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["report.json"]


def emptied(game):
    game.update(findings=[], reasons=[])


def renamed(game):
    game.update(reasons=[], findings=[each | {"kind": "convention"} for each in game["findings"]])


def status(name):
    return lambda game: game["clauses"][0].update(status=name)


@pytest.mark.parametrize(
    ("verdict", "edit"),
    [
        ("fail", emptied),
        ("fail", renamed),
        *(
            ("pass", status(each))
            for each in ("unexercised", "unconfirmed", "untested", "affected")
        ),
        ("pass", lambda game: game.update(clauses=[])),
        ("pass", lambda game: game.update(fuzz=None)),
        ("pass", lambda game: game.update(excepted=["SW-RENT-1"])),
    ],
)
def test_a_pass_must_follow_from_every_result(runs, tmp_path, verdict, edit):
    report = runs("swarmopoly", verdict).report.model_dump() | {"verdict": "pass"}
    edit(game := report["games"][0])
    game["verdict"] = "pass"
    (tmp_path / "report.json").write_text(json.dumps(report))
    with pytest.raises(UsageError, match=r"SW-|swarmopoly passes, though"):
        load_report(tmp_path / "report.json", UsageError)
