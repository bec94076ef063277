"""lcov.info, as lcov and genhtml read it."""

import re
import subprocess

import pytest

from referee.reports import schema
from referee.reports.render.lcov import render_lcov
from support.ci_forms import OUT, coverage, hostile_report, old_report, outcome, program, with_game


def genhtml(file, cwd, pages):
    command = [program("genhtml"), "--branch-coverage", "--output-directory", pages, file]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def totals(done):
    assert done.returncode == 0, done.stderr
    found = re.findall(r"\((\d+) of (\d+) (lines|functions|branches)\)", done.stdout)
    return {kind: (int(hit), int(of)) for hit, of, kind in found}


@pytest.fixture
def file(tmp_path):
    report = with_game(outcome("pass"), source_folder="my client", coverage=coverage())
    (tmp_path / "my client").mkdir()
    (tmp_path / "my client" / "Game.sol").write_text(coverage().files[0].text)
    (tmp_path / "lcov.info").write_text(render_lcov(report, OUT))
    return tmp_path / "lcov.info"


def test_genhtml_finds_the_source_and_agrees_with_the_totals(file, tmp_path):
    counted = totals(genhtml(file, tmp_path, "pages"))
    assert counted == {"lines": (4, 5), "functions": (1, 2), "branches": (5, 8)}
    declared = {"LH:4", "LF:5", "FNH:1", "FNF:2", "BRH:5", "BRF:8"}
    assert declared <= set(file.read_text().splitlines())


@pytest.mark.parametrize("damage", [("Game.sol", "Absent.sol"), ("SF:", "XX:")])
def test_genhtml_rejects_a_broken_file(file, tmp_path, damage):
    file.write_text(file.read_text().replace(*damage))
    assert genhtml(file, tmp_path, "pages").returncode != 0


def test_a_way_not_taken_differs_from_a_condition_not_reached(file):
    assert {"BRDA:2,0,1,0", "BRDA:2,1,1,4", "BRDA:6,0,0,-"} <= set(file.read_text().splitlines())


def test_without_coverage_there_is_no_record():
    unmeasured = schema.Coverage(files=[], traces=0, calls=0, not_measured="no source")
    for report in (old_report(), with_game(outcome("pass"), coverage=unmeasured)):
        assert render_lcov(report, OUT) == "TN:evm_referee\n"


def test_a_name_forges_no_record():
    def kinds(report):
        lines = render_lcov(report, OUT).encode().decode().splitlines()
        assert all(line.isprintable() for line in lines)
        return [(line.partition(":")[0], line.count(",")) for line in lines if line[:3] != "SF:"]

    harmless = kinds(hostile_report("harmless"))
    assert kinds(hostile_report()) == harmless
    assert kinds(hostile_report("9,f(a,b)")) == harmless
    assert render_lcov(hostile_report(), OUT).count("\nSF:") == 1


def test_a_real_run(run, tmp_path):
    counted = totals(genhtml(run.out / "lcov.info", run.folder, tmp_path))
    files = run.report.games[0].coverage.files
    functions = [each.hits for file in files for each in file.functions]
    ways = [hits for file in files for each in file.branches for hits in each.hits]
    assert counted["functions"] == (sum(map(bool, functions)), len(functions))
    assert counted["branches"] == (sum(map(bool, ways)), len(ways))
    assert counted["lines"][0] >= sum(each.hits > 0 for file in files for each in file.lines) > 0
