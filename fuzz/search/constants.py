"""Keeps a seed's run the same wherever Referee is installed, and whatever else is imported.

Hypothesis now and then draws a constant from a module outside site-packages. It leaves out those
below 100. The search draws none above 254, which Hypothesis's own choice of rules goes up to. With
all the rest in one such module, no other module can add any.
"""

import contextlib
import importlib.util
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir

from referee.chain.cache import cache_folder

_MODULE = "referee_search_constants"


@contextlib.contextmanager
def fixed_constants() -> Iterator[None]:
    # Hypothesis keeps what it has read there, and would otherwise do so in the working directory.
    set_hypothesis_home_dir(cache_folder("hypothesis"))
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / f"{_MODULE}.py"
            file.write_text(f"NUMBERS = {list(range(100, 255))}\n", "ascii")
            spec = importlib.util.spec_from_file_location(_MODULE, file)
            assert spec
            # Hypothesis reads a module once, so it stays.
            sys.modules.setdefault(_MODULE, importlib.util.module_from_spec(spec))
            yield
    finally:
        set_hypothesis_home_dir(None)
