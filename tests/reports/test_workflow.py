"""The workflows for GitHub Actions: the example, and our own."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

from support.ci_forms import program
from support.command import referee

ROOT = Path(__file__).parents[2]
WORKFLOW = ROOT / "examples" / "github-actions" / "referee.yml"
TEXT = WORKFLOW.read_text()
(JOB,) = yaml.safe_load(TEXT)["jobs"].values()
(CHECK,) = [step for step in JOB["steps"] if step.get("id") == "check"]


def actionlint(text):
    command = [program("actionlint"), "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "workflow", [WORKFLOW, ROOT / ".github" / "workflows" / "wheels.yml"], ids=lambda it: it.name
)
def test_actionlint_accepts_it(workflow):
    done = actionlint(workflow.read_text())
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("security-events:", "security-event:"),
        ("steps.toolchain.", "steps.tools."),
        ("persist-credentials:", "keep-credentials:"),
    ],
)
def test_actionlint_rejects_a_broken_copy(right, wrong):
    done = actionlint(TEXT.replace(right, wrong))
    assert done.returncode == 1
    assert wrong.strip(":.").rpartition(".")[2] in done.stdout


@pytest.mark.parametrize("command", ["check", "init"])
def test_its_options_exist(command, tmp_path):
    (line,) = re.findall(rf"referee {command} [^`\n]*", TEXT)
    usage = referee(command, "--help", cwd=tmp_path).stdout
    used = set(re.findall(r"--[\w-]+", line))
    assert used and used <= set(re.findall(r"--[\w-]+", usage))


def test_the_exit_status_decides_the_job_and_the_results_outlast_it():
    assert re.fullmatch(r"referee check [\w .-]+", CHECK["run"])
    assert "if" not in CHECK
    assert "continue-on-error" not in TEXT
    later = JOB["steps"][JOB["steps"].index(CHECK) + 1 :]
    assert later and all("!cancelled()" in step["if"] for step in later)


def test_referee_is_installed_from_its_source():
    (line,) = re.findall(r"pip install .*", TEXT)
    assert line.endswith(" ./referee-source")
    assert "evm-referee" not in line


def test_a_real_run_writes_the_files_that_it_reads(runs):
    out = re.search(r"--out (\S+)", CHECK["run"])[1]
    names = set(re.findall(rf"{out}/([\w.]+)", TEXT))
    assert names and all((runs("swarmopoly", "fail").out / name).is_file() for name in names)
