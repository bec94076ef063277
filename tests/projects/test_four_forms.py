import subprocess
import sys
from pathlib import Path
from shutil import copy, copytree, ignore_patterns

import pytest

from support.command import environment, read_report, referee
from support.projects import contents, swarmopoly_in_four_forms

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("referee", "chain", "contracts", "fuzz", "invariants", "reports", "spec")
RUN_THE_WHEEL = """
import os, sys
from referee.cli import main
try:
    main()
finally:
    ours = [each.__file__ for name, each in sys.modules.items() if name.split(".")[0] == "referee"]
    if strays := [each for each in ours if not each.startswith(os.environ["PYTHONPATH"])]:
        sys.exit(f"Not from the wheel: {strays}")
"""


def install_wheel(folder):
    """Built from a copy, as setuptools leaves files where it builds."""
    source, built = folder / "source", ignore_patterns("__pycache__", "out", "target", "*.so")
    for name in PACKAGES:
        copytree(CHECKOUT / name, source / name, ignore=built)
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        copy(CHECKOUT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
    (wheel,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", "--target", folder / "site", wheel], check=True)
    return folder / "site"


@pytest.fixture
def forms(tmp_path):
    return swarmopoly_in_four_forms(tmp_path / "client")


@pytest.mark.revm
def test_every_form_gets_the_same_verdict_from_an_installed_wheel(tmp_path, forms):
    site, before, results = install_wheel(tmp_path), contents(tmp_path / "client"), set()
    for form, path in forms.items():
        options = ["--contracts", path, "--only", "fuzz", "--calls", "1000", "--out", form]
        options += ["--coverage" if form == "a Foundry project" else "--no-coverage"]
        run = subprocess.run(
            [sys.executable, "-c", RUN_THE_WHEEL, "check", "swarmopoly", *options],
            cwd=tmp_path,
            env=environment(PYTHONPATH=str(site)),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert run.returncode in (0, 3), run.stderr
        assert form in run.stderr
        (game,) = read_report(tmp_path / form)["games"]
        assert game["findings"] == []
        assert (game["fuzz"]["calls"] >= 1000, game["fuzz"]["engine"]) == (True, "revm")
        if game["coverage"]:
            root = tmp_path / game["source_folder"]
            files = game["coverage"]["files"]
            assert files and all((root / each["file"]).is_file() for each in files)
        results.add((run.returncode, game["verdict"], game["fuzz"]["digest"]))
    assert len(results) == 1
    assert contents(tmp_path / "client") == before


@pytest.mark.revm
@pytest.mark.sweep
def test_without_source_the_owner_stage_gives_the_same_account(tmp_path, forms):
    owners = []
    for form in ("prebuilt contracts", "a plain folder"):
        options = ["--contracts", forms[form], "--only", "owner", "--calls", 10_000, "--out", "out"]
        run = referee("check", "swarmopoly", *options, cwd=tmp_path)
        assert run.returncode == 0, run.stdout
        owners.append(read_report(tmp_path / "out")["games"][0]["owner"])

    bare, whole = (
        {
            (each["contract"], each["offset"], each["ground"])
            for each in it["accounting"]["decisions"]
        }
        for it in owners
    )
    assert bare == whole
    assert {each["place"] for each in owners[0]["accounting"]["decisions"]} == {None}
    assert "no source for" in owners[0]["not_run"]
    assert any(each["routes"] for each in owners[0]["entry_points"])


def test_a_missing_submodule_is_bad_usage(tmp_path, forms):
    project = forms["a Foundry project"]
    (project / "lib" / "v4-core").rename(tmp_path / "elsewhere")
    run = referee("check", "swarmopoly", "--contracts", project, "--out", "out", cwd=tmp_path)
    assert run.returncode == 2
    assert "lib/v4-core is missing or empty: run `git submodule update" in run.stderr
