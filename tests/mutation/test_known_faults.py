import pytest

from referee.chain.solc.sources import read_sources
from referee.fuzz.campaign import SHARD_CALLS
from referee.fuzz.game.definition import load_game
from referee.reports.mutation.results import Mutation, results_path
from support.command import referee

GAMES = ["swarmopoly", "stockboard"]


@pytest.mark.parametrize("name", GAMES)
def test_each_fits_the_reference_contracts_and_names_a_clause(name):
    game = load_game(name)
    sources, faults = read_sources(game.contracts).texts, game.known_faults()
    assert len({fault.name for fault in faults}) == len(faults)
    for fault in faults:
        assert fault.clause in game.rules.clauses
        assert fault.applied_to(sources) != sources


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.sweep
def test_each_is_found_and_blamed_on_its_clause(name, tmp_path):
    # The first shard of the default budget, so that the unmutated contracts' run is short.
    options = ["--known", "--fail-fast", "--calls", SHARD_CALLS, "--workers", 1, "--out", tmp_path]
    done = referee("mutate", name, *options, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    known = Mutation.model_validate_json(results_path(tmp_path, name).read_bytes()).known
    assert len(known) == len(load_game(name).known_faults())
    assert {each.id: each.trials for each in known if not each.blamed_rightly} == {}
