"""Faulty subjects for tests that need no source map, compiled in a fraction of the time."""

import atexit
from functools import cache

from referee.chain.solc.pool import SolcPool
from referee.chain.solc.rebuilding import Rebuilder
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.mutants import Edit, planted
from referee.fuzz.game.subject import Subject


@cache
def _rebuilder(game):
    stock = Subject.compile(load_game(game))
    solc = SolcPool(stock.build.compiler)
    atexit.register(solc.close)
    deployed = [each.artifact for each in stock.deploy("revm", {}).contracts.values()]
    return stock, Rebuilder(stock.build, deployed, solc)


def with_faults(game, mutants, **conventions):
    stock, rebuilder = _rebuilder(game)
    sources = planted(stock.build.sources, [Edit(*each[1:]) for each in mutants])
    return Subject(game, rebuilder.rebuild(sources), stock.fixtures, conventions)
