"""Finds or installs the pinned compiler and Solidity libraries."""

import hashlib
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from referee.chain.cache import cache_folder, unusable_cache, write_atomically
from referee.chain.errors import BuildError

log = logging.getLogger("referee")


class Package(NamedTuple):
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"


SOLC_VERSION = "0.8.26"
OPENZEPPELIN = Package("@openzeppelin/contracts", "5.1.0")
UNISWAP_V4 = Package("@uniswap/v4-core", "1.0.2")
FOUNDRY_VERSION = "1.7.1"
LIBRARIES = (OPENZEPPELIN, UNISWAP_V4)

_SHIM = Path(__file__).with_name("solc_shim.js")
_NPM_FLAGS = ("--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--global=false")
_INSTALL_SECONDS = 600
_PROBE_SECONDS = 20


def library_folder(package: Package) -> Path:
    """The folder that holds a package's files, installed first if this is its first use."""
    return _installed(package) / "node_modules" / package.name


def foundry_executable(tool: str) -> Path:
    """Its own program, and not the launcher `@foundry-rs/TOOL`."""
    processor = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "amd64"
    package = Package(f"@foundry-rs/{tool}-{sys.platform}-{processor}", FOUNDRY_VERSION)
    executable = library_folder(package) / "bin" / (tool + ".exe" * (sys.platform == "win32"))
    if not os.access(executable, os.X_OK):
        executable.chmod(0o755)
    return executable


def solc_executable(version: str = SOLC_VERSION) -> Path:
    """A program that takes solc's `--standard-json`: a native solc, or else npm's."""
    if not re.fullmatch(r"\d+\.\d+\.\d+", version):
        raise BuildError(f"{version!r} is not a solc version; give one such as {SOLC_VERSION}.")
    return _native_solc(version) or _npm_solc(version)


def _native_solc(version: str) -> Path | None:
    for candidate in _solcs_on_path(version):
        try:
            answer = run([str(candidate), "--version"], timeout=_PROBE_SECONDS)
        except CommandFailed as failure:
            log.debug("Not using %s: %s", candidate, failure)
            continue
        # The plus sign rules out nightly builds, whose output may differ.
        if f"Version: {version}+" in answer:
            return candidate
    return None


def _solcs_on_path(version: str) -> Iterator[Path]:
    for folder in os.get_exec_path():
        if found := shutil.which("solc", path=folder):
            solc = Path(found).absolute()
            yield _solc_select_binary(version) if _is_solc_select(solc) else solc


def _is_solc_select(solc: Path) -> bool:
    """crytic-compile installs this wrapper, and running it can start a download of its own."""
    return (
        os.access(solc, os.R_OK)
        and solc.stat().st_size < 1 << 20
        and b"solc_select" in solc.read_bytes()
    )


def _solc_select_binary(version: str) -> Path:
    home = Path(os.environ.get("VIRTUAL_ENV") or Path.home())
    return home / ".solc-select" / "artifacts" / f"solc-{version}" / f"solc-{version}"


def _npm_solc(version: str) -> Path:
    node = _program("node", f"to run solc {version}, as there is no native one on PATH")

    def record_version(folder: Path) -> None:
        answer = run([node, "--print", "require('solc').version()"], cwd=folder)
        (folder / "version.txt").write_text(answer, encoding="utf-8")

    folder = _installed(Package("solc", version), finish=record_version)
    script = _SHIM.read_bytes()
    # Named by content, so that two releases of Referee can share a cache.
    shim = folder / f"solc-{hashlib.sha256(script).hexdigest()[:12]}.cjs"
    if not shim.exists():
        write_atomically(shim, script, executable=True)
    return shim


def _installed(package: Package, finish: Callable[[Path], None] | None = None) -> Path:
    """The package's own npm project. It gets its final name only once it is complete."""
    packages = cache_folder("packages")
    name = f"{package.name.lstrip('@').replace('/', '-')}-{package.version}"
    home = packages / name
    if _holds(home, package):
        return home

    from filelock import FileLock  # Slow to import, and needed once.

    try:
        with FileLock(packages / f"{name}.lock"):
            if _holds(home, package):
                return home
            for leftover in (home, *packages.glob(f".{name}-draft-*")):
                # The npm of a killed run may still be writing there. It is only wasted space.
                shutil.rmtree(leftover, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=f".{name}-draft-", dir=packages) as scratch:
                draft = Path(scratch, "project")
                _install(package, draft, finish)
                draft.rename(home)
    except OSError as error:
        raise unusable_cache(home, error) from error
    return home


def _holds(project: Path, package: Package) -> bool:
    return (project / "node_modules" / package.name / "package.json").is_file()


def _install(package: Package, project: Path, finish: Callable[[Path], None] | None) -> None:
    npm = _program("npm", f"to install {package}")
    log.info("Installing %s into %s (first use only)", package, cache_folder("packages"))
    project.mkdir()
    (project / "package.json").write_text('{"private": true}\n', encoding="utf-8")
    try:
        run([npm, "install", "--prefix", str(project), *_NPM_FLAGS, str(package)], cwd=project)
        if not _holds(project, package):
            raise CommandFailed("npm reported success but installed nothing")
        if finish:
            finish(project)
    except CommandFailed as failure:
        raise BuildError(
            f"Could not install {package}:\n{failure}\n"
            f"Check that `npm view {package} version` works here, then run again."
        ) from failure


def _program(name: str, purpose: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise BuildError(
            f"`{name}` is not on PATH, and is needed {purpose}. "
            "Install Node.js 18 or later with npm, then run again."
        )
    return str(Path(found).absolute())


class CommandFailed(Exception):
    pass


def run(
    command: list[str],
    cwd: Path | None = None,
    timeout: int = _INSTALL_SECONDS,
    variables: Mapping[str, str] | None = None,
) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **variables} if variables else None,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise CommandFailed(f"{command[0]} did not finish in {timeout} seconds") from error
    except OSError as error:
        raise CommandFailed(str(error)) from error
    if done.returncode != 0:
        first_lines = "\n".join(done.stderr.strip().splitlines()[:6])
        raise CommandFailed(first_lines or f"{command[0]} exited with status {done.returncode}")
    return done.stdout
