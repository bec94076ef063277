import os
from functools import partial
from itertools import product

import pytest

from support.runs import GAMES, real_run


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Call it with a game and a verdict. The workers of pytest-xdist share the runs."""
    pytest.importorskip("pyrevm", reason="a passing run takes minutes on py-evm")
    base = tmp_path_factory.getbasetemp()
    return partial(real_run, base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)


@pytest.fixture(params=product(GAMES, ("pass", "fail")), ids="-".join)
def run(request, runs):
    return runs(*request.param)
