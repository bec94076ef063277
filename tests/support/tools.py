"""Real builds by forge and Hardhat, with npm's compilers in place of those that they download."""

import os
import re
import subprocess

import pytest

from referee.chain.solc.toolchain import (
    Package,
    foundry_executable,
    library_folder,
    solc_executable,
)
from support.projects import write

HARDHAT = {2: Package("hardhat", "2.29.1"), 3: Package("hardhat", "3.18.0")}
COMPILERS = ("0.8.19", "0.8.26", "0.8.30", "0.8.35")
# Hardhat 2 has no setting for a compiler's path.
_OFFLINE = """const { subtask } = require("hardhat/config");
subtask("compile:solidity:solc:get-build", async (given) => ({
  compilerPath: `${__dirname}/solc/${given.solcVersion}.js`, isSolcJs: true,
  version: given.solcVersion, longVersion: given.solcVersion,
}));
"""


def _run(command, project, **variables):
    done = subprocess.run(
        command,
        cwd=project,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def forge_build(project, *options):
    """Into out/. To forge, each of `COMPILERS` is installed."""
    home = project.parent / "home"
    for version in COMPILERS:
        (folder := home / ".svm" / version).mkdir(parents=True, exist_ok=True)
        if not (folder / f"solc-{version}").exists():
            (folder / f"solc-{version}").symlink_to(solc_executable(version))
    command = [foundry_executable("forge"), "build", "--offline", *options]
    _run(command, project, HOME=str(home), FOUNDRY_LINT_LINT_ON_BUILD="false")
    return project / "out"


def install_hardhat(project, major):
    """A configuration reaches the compilers as solc/VERSION.js, or through offline.js."""
    node = subprocess.check_output(["node", "--version"], text=True)
    if major == 3 and int(re.findall(r"\d+", node)[0]) < 22:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Hardhat 3 needs Node.js 22")
    manifest = {"name": "client", "version": "1.0.0"} | ({"type": "module"} if major == 3 else {})
    write(project, {"package.json": manifest, "offline.js": _OFFLINE})
    for folder in ("node_modules", "solc"):
        (project / folder).mkdir(exist_ok=True)
    (project / "node_modules" / "hardhat").symlink_to(library_folder(HARDHAT[major]))
    for version in COMPILERS:
        compiler = solc_executable(version).parent / "node_modules" / "solc" / "soljson.js"
        (project / "solc" / f"{version}.js").symlink_to(compiler)
    return project


def hardhat_build(project, major, *options):
    """Into artifacts/."""
    script = {2: "internal/cli/bootstrap.js", 3: "dist/src/cli.js"}[major]
    home = str(project.parent / "home")
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), home)
    command = ["node", library_folder(HARDHAT[major]) / script, "compile", *options]
    _run(command, project, CI="true", HARDHAT_DISABLE_TELEMETRY_PROMPT="true", **folders)
    return project / "artifacts"
