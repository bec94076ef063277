"""Watching needs nothing but a game's declaration, and takes a user's invariants."""

import pytest

from referee.chain.rpc.node import hex_address
from referee.chain.solc.compiler import compile_folder
from referee.fuzz.game.definition import load_game
from support.chains import DAY, HELPER, ONE, OWNER, players
from support.games import RAFFLE, Project, files_of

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


def test_its_transactions_are_followed_and_its_fork_is_checked(referee, bank):
    assert "2 agreed with the model" in referee(*command(bank)).text
    _, *options, _ = command(bank)
    contracts = load_game("bank").contracts
    assert referee("verify", *options[:5], "--contracts", contracts).status == 0
    status, text = referee("check", *options, "--contracts", contracts, "--only", "fork")
    assert (status, "Claims paid today: " in text) == (0, True), text


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_game_for_a_real_token(chain, tmp_path, is_sound):
    project = Project(tmp_path, "race", files=files_of("new-game.md"))
    if not is_sound:
        project.edit("race/contracts/Race.sol", "pot += stake;", "pot += stake > 50 ? 50 : stake;")
    coin, sent = chain.token(decimals=0), []
    race = chain.deploy(compile_folder(tmp_path / "race" / "contracts").artifact("Race"), coin)
    options = ["--rpc", chain.url, "--address", hex_address(race)]
    options += ["--address", f"coin={hex_address(coin)}"]
    for who, stake in zip(players(2) * 2, (5, 60, 7, 70), strict=True):
        chain.send(HELPER, coin, "endow(address,uint256,address)", who, 500, race)
        sent.append(chain.send(who, race, "advance(uint256)", stake)["transactionHash"])
    chain.send(who, race, "claim()")
    options += [f"--player={hex_address(each)}" for each in players(2)]

    watched = project.run("watch", "race", *options, "--once")
    if is_sound:
        assert (watched.returncode, "5 agreed with the model" in watched.stdout) == (0, True)
        checked = project.check(*options)
        assert (checked.returncode, "Claims paid today: 1 of 1" in checked.stdout) == (0, True)
    else:
        assert (watched.returncode, f"{sent[1]} breaks RACE-stake" in watched.stdout) == (1, True)
        assert "65 COIN" in watched.stdout


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_game_for_ether_with_a_draw(chain, tmp_path, is_sound):
    project = Project(tmp_path, "raffle", package=RAFFLE)
    if not is_sound:
        project.edit("raffle/contracts/Raffle.sol", "% round.tickets.length]", "% 1]")
    build = compile_folder(tmp_path / "raffle" / "contracts")
    raffle, draws = chain.deploy(build.artifact("Raffle"), sender=OWNER), []
    for number in range(1, 6):
        chain.send(OWNER, raffle, "open(uint256,uint256)", 1_000, DAY)
        for who in players(4):
            chain.ask("anvil_setBalance", hex_address(who), hex(ONE))
            chain.send(who, raffle, "buy(uint256,uint256)", number, 2, value=2_000)
        if number < 5:
            chain.wait(DAY)
            chain.send(HELPER, raffle, "close()")
            chain.wait(blocks=2)
            draws.append(chain.send(HELPER, raffle, "draw()")["transactionHash"])
    options = ["--rpc", chain.url, "--address", hex_address(raffle)]
    options += [f"--player={hex_address(each)}" for each in players(4)]

    watched = project.run("watch", "raffle", *options, "--once")
    if is_sound:
        assert (watched.returncode, "33 agreed with the model" in watched.stdout) == (0, True)
        assert project.check(*options, "--only", "fork").returncode == 0
        assert all(each["paid"] == each["tried"] > 1 for each in project.result()["fork"]["claims"])
    else:
        assert watched.returncode == 1
        assert any(f"{each} breaks" in watched.stdout for each in draws)
