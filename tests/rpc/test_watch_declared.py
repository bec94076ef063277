"""Watching needs nothing but a game's declaration, and takes a user's invariants."""

import pytest

from referee.chain.rpc.node import hex_address

INVARIANT = """
from referee.extending import invariant

@invariant("HOUSE-fees", "The fees are small.")
def small(state):
    state.at_most("the fees", state.row("sums").fees, {most}, "ETH")
"""


def command(bank, players=(1, 2)):
    address = hex_address(bank.deployment.contracts["Bank"].address)
    named = [f"--player={hex_address(bank.deployment.actors[f'player {n}'])}" for n in players]
    return "watch", "bank", "--rpc", bank.url, "--address", address, *named, "--once"


def test_it_passes_until_a_wei_is_missing(referee, bank):
    assert referee(*command(bank)).status == 0

    address = hex_address(bank.deployment.contracts["Bank"].address)
    bank.anvil.ask("anvil_setBalance", address, hex(3 * 10**18 - 1))
    bank.anvil.ask("evm_mine")
    status, text = referee(*command(bank))
    assert (status, "BANK-SOLVENCY" in text.splitlines()[-1]) == (1, True)


def test_a_missing_player_is_no_pass(referee, bank):
    assert referee(*command(bank, players=[1])).status == 3


@pytest.mark.parametrize(("most", "expected"), [(3 * 10**16, 0), (3 * 10**16 - 1, 1)])
def test_an_added_invariant_is_watched(referee, bank, tmp_path, most, expected):
    (tmp_path / "house.py").write_text(INVARIANT.format(most=most))
    status, text = referee(*command(bank), "--invariants", f"{tmp_path}/house.py:small")
    assert (status, "HOUSE-fees" in text) == (expected, True)
