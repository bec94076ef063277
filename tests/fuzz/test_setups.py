"""A trace that names an address, a chain, a date and a crowd."""

import pytest

from referee.fuzz.game.definition import load_game
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent, Trace, TraceError

GAME = load_game("stockboard")


@pytest.mark.parametrize(
    ("setup", "problem"),
    [
        ({"chain id": "mainnet"}, "chain id must be a number from 1 to"),
        ({"chain id": "0"}, "chain id must be a number from 1 to"),
        ({"address of player 1": "0x01"}, "must be a number from 0x0000"),
        ({"address of nobody": "0xabcdef"}, "unknown part of the setup"),
        ({"crowd": "1000000"}, "from 0 to 100000"),
        ({"crowd": "1"}, "unknown actor in step 1: 'entrant 2'"),
    ],
)
def test_a_bad_number_is_named(setup, problem):
    with pytest.raises(TraceError, match=problem):
        GAME.fit(Trace(GAME.name, setup, (Intent("register", "entrant 2", {}),)))


@pytest.mark.parametrize(
    "setup",
    [
        {"address of player 1": hex(address_of("player 2"))},
        {"address of player 1": hex(0x60 << 152)},
        {"address of player 1": "0xdead"},
        {"Agent ID of player 1": "1000"},
    ],
)
def test_two_accounts_cannot_share_a_name(setup):
    with pytest.raises(TraceError, match="the setup gives"):
        Subject.compile(GAME).deploy("py-evm", setup)
