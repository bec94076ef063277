import os
from functools import partial
from itertools import product

import pytest

from referee.chain.evm.engines import fastest_engine
from support.runs import GAMES, real_run


def require_revm():
    if fastest_engine() != "revm":
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the revm engine was not built: install Rust, and then Referee again")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("revm"):
        require_revm()


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Call it with a game and a verdict. The workers of pytest-xdist share the runs."""
    require_revm()
    base = tmp_path_factory.getbasetemp()
    return partial(real_run, base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)


@pytest.fixture(params=product(GAMES, ("pass", "fail")), ids="-".join)
def run(request, runs):
    return runs(*request.param)
