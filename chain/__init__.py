"""Compiling Solidity and running it in-process."""

import sysconfig
from pathlib import Path

# Python started in a checkout imports this folder, and only the installed copy has `_revm`.
if Path(__file__).with_name("revm_binding").is_dir():
    __path__.append(f"{sysconfig.get_path('platlib')}/referee/chain")
