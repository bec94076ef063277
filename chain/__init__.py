"""Compiling Solidity and running it in-process."""

import sysconfig

# Python started in a checkout imports this folder, and only the installed copy has `_revm`.
__path__.append(f"{sysconfig.get_path('platlib')}/referee/chain")
