"""Builds the binding to revm if that is possible. Without it, Referee runs on py-evm."""

import os
import shutil
import sys

from setuptools import setup
from setuptools_rust import RustExtension, build_rust


class BuildRust(build_rust):
    def run(self) -> None:
        if not shutil.which("cargo"):
            try:
                from puccinialin import setup_rust

                os.environ.update(setup_rust())
            except (Exception, SystemExit) as error:
                print(f"Rust could not be fetched: {error}", file=sys.stderr)
        super().run()


setup(
    cmdclass={"build_rust": BuildRust},
    rust_extensions=[
        RustExtension(
            "referee.chain._revm",
            path="chain/revm_binding/Cargo.toml",
            debug=False,
            # A published wheel must have it.
            optional=not os.environ.get("CIBUILDWHEEL"),
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
