"""Builds the binding to revm if that is possible. Without it, Referee runs on py-evm."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

from setuptools import setup
from setuptools_rust import RustExtension, build_rust

MANIFEST = "chain/revm_binding/Cargo.toml"


def release(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]


def has_recent_rust() -> bool:
    oldest = tomllib.loads(Path(MANIFEST).read_text())["package"]["rust-version"]
    try:
        found = [subprocess.check_output([each, "-V"], text=True) for each in ("cargo", "rustc")]
    except (OSError, subprocess.CalledProcessError):
        return False
    return min(map(release, found)) >= release(oldest)


class BuildRust(build_rust):
    def run(self) -> None:
        if not has_recent_rust():
            try:
                from puccinialin import setup_rust

                os.environ.update(setup_rust())
                # They would choose the toolchain that was found wanting.
                for name in ("CARGO", "RUSTC", "RUSTUP_TOOLCHAIN"):
                    os.environ.pop(name, None)
            except (Exception, SystemExit) as error:
                print(f"Rust could not be fetched: {error}", file=sys.stderr)
        super().run()


setup(
    cmdclass={"build_rust": BuildRust},
    rust_extensions=[
        RustExtension(
            "referee.chain._revm",
            path=MANIFEST,
            debug=False,
            # A published wheel must have it.
            optional=not os.environ.get("CIBUILDWHEEL"),
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
