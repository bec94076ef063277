"""`referee watch` follows each transaction with the model."""

import re
from types import SimpleNamespace

import pytest

from referee.chain.abi.codec import Function, encode_words
from referee.chain.rpc.node import hex_address
from referee.chain.solc.compiler import compile_folder
from referee.commands import watching
from referee.contracts import ROOT
from referee.fuzz.game.definition import Game, load_game
from support.chains import DAY, GAMES, HELPER, ONE, OWNER, Swarmopoly, fixture
from support.games import ROOT as CHECKOUT
from support.mutants import MUTANTS
from support.nodes import proxy
from support.rebuilt import with_faults

_PAYS = "stock.holders.pay(toHolders, "
SEVENTY_PERCENT = {
    "swarmopoly": MUTANTS["rent split"],
    "stockboard": ("", "StockboardMarket.sol", _PAYS, "stock.holders.pay(toHolders * 70 / 100, "),
}


def watch(referee, game, *more):
    return referee("watch", game.name, *game.options, "--once", *more)


def agreed(text):
    return int(re.search(r"(\d+) agreed with the model", text)[1])


@pytest.mark.parametrize("name", GAMES)
def test_a_sound_game_agrees_from_its_start_or_from_any_later_point(referee, deployed, name):
    game = deployed(name)
    status, text = watch(referee, game)
    assert (status, agreed(text) > 80, "earlier ones" in text) == (0, True, False), text
    for count in (12, 45, 70):
        status, text = watch(referee, game, "--transactions", count)
        assert (status, "earlier ones not followed" in text) == (0, True), text
        assert count // 2 <= agreed(text) <= count


@pytest.mark.parametrize("name", GAMES)
def test_a_wrong_split_is_flagged_at_its_first_transaction(referee, chain, name):
    game = GAMES[name](chain, with_faults(name, [SEVENTY_PERCENT[name]]).build).play()
    status, text = watch(referee, game)
    assert status == 1
    assert re.search(rf"the transaction {game.rents[0]} breaks S\w-RENT-", text.splitlines()[-1])

    # The model takes up a game in the midst of a season, and still sees it.
    last = int(chain.ask("eth_getTransactionReceipt", game.rents[-1])["blockNumber"], 16)
    status, text = watch(referee, game, "--block", last, "--transactions", 1)
    assert (status, f"the transaction {game.rents[-1]} breaks" in text) == (1, True)


def test_a_wrong_prize_ends_a_continuous_watch(referee, chain, monkeypatch):
    game, sent = Swarmopoly(chain, with_faults("swarmopoly", [MUTANTS["prize shares"]]).build), []
    for who in (OWNER, *game.players):
        chain.send(HELPER, game.imd, "endow(address,uint256,address)", who, 10**6 * ONE, game.game)
    chain.send(OWNER, game.game, "fundPot(uint256)", 10_000 * ONE)
    chain.send(OWNER, game.game, "startSeason(uint256,uint256,uint256,uint256)", 0, 99 * DAY, 1, 1)
    chain.send(who, game.game, "joinSeason()")
    chain.send(who, game.game, "deposit(uint256)", 900 * ONE)

    def sleep(_):
        assert not sent
        if chain.read(game.game, "scores(uint256,address)", 1, who)[0]:
            chain.wait(99 * DAY)
            sent.append(chain.send(HELPER, game.game, "finalizeSeason()")["transactionHash"])
        else:
            chain.wait(DAY)
            game.turn(who)

    monkeypatch.setattr(watching, "time", SimpleNamespace(sleep=sleep))
    status, text = referee("watch", game.name, *game.options)
    assert (status, f"the transaction {sent[0]} breaks SW-PRIZE-1" in text) == (1, True)


def test_calls_through_a_wallet_and_several_in_one_block(referee, deployed):
    game = deployed("swarmopoly")
    chain, before = game.chain, agreed(watch(referee, game).text)
    wallet = chain.deploy(fixture("fixtures", "Wallet"))
    chain.send(HELPER, game.imd, "endow(address,uint256,address)", wallet, ONE, game.game)
    chain.attempt(
        HELPER, wallet, encode_words(game.game) + Function("deposit(uint256)").encode(ONE)
    )
    endow = HELPER, game.imd, "endow(address,uint256,address)", HELPER, 9, game.game
    chain.in_one_block([endow, *[(HELPER, game.game, "deposit(uint256)", n) for n in (4, 5, 6)]])
    status, text = watch(referee, game)
    assert (status, agreed(text)) == (0, before + 3)


def test_an_unknown_call_that_takes_money(referee, chain):
    take = "available -= 1e18; currency.safeTransfer(owner, 1e18);"
    door = f"function sweep() external onlyOwner {{ {take} }}"
    fault = ("", "SeasonPot.sol", "uint256 public reserved;", f"uint256 public reserved; {door}")
    game = Swarmopoly(chain, with_faults("swarmopoly", [fault]).build).play()
    theft = chain.send(OWNER, game.pot, "sweep()")["transactionHash"]
    status, text = watch(referee, game, "--transactions", 3)
    assert (status, f"the transaction {theft} breaks SW-OWNER-1" in text) == (1, True)
    assert watch(referee, game, "--transactions", 0).status == 0


def test_a_change_that_no_transaction_made_is_not_blamed_on_the_next(referee, deployed):
    game = deployed("swarmopoly")
    chain, pot = game.chain, hex_address(game.pot)
    chain.wait()
    available = int(chain.ask("eth_getStorageAt", pot, "0x1", "latest"), 16)
    chain.ask("anvil_setStorageAt", pot, "0x1", f"{available - 1:#066x}")
    chain.send(OWNER, game.game, "fundPot(uint256)", ONE)
    assert watch(referee, game, "--transactions", 5).status == 0


def test_a_transaction_that_runs_otherwise_here_is_no_pass(referee, deployed):
    game = deployed("swarmopoly")
    last = game.chain.send(OWNER, game.game, "fundPot(uint256)", ONE)["transactionHash"]

    def lose_a_log(request, forward):
        answer = forward()
        if request["params"] == [last]:
            answer["result"]["logs"].pop()
        return answer

    with proxy(game.chain.url, lose_a_log) as (url, _):
        status, text = watch(referee, game, "--rpc", url, "--transactions", 5)
    assert (status, f"runs otherwise here: {last}" in text) == (3, True)


def test_through_an_abi_table(referee, chain, tmp_path):
    source = tmp_path / "contracts"
    for file in (ROOT / "swarmopoly").rglob("*.sol"):
        (copy := source / file.relative_to(ROOT / "swarmopoly")).parent.mkdir(exist_ok=True)
        copy.write_text(
            file.read_text().replace("totalPlayBalance", "float").replace("fundPot", "give")
        )
    game = Swarmopoly(chain, compile_folder(source))
    chain.send(HELPER, game.imd, "endow(address,uint256,address)", HELPER, ONE, game.game)
    chain.send(HELPER, game.game, "give(uint256)", 5)
    chain.send(HELPER, game.game, "deposit(uint256)", 7)
    table = tmp_path / "names.toml"
    table.write_text('[abi.SwarmopolyGame]\ntotalPlayBalance = "float"\nfundPot = "give"\n')
    assert watch(referee, game).status == 3
    status, text = watch(referee, game, "--binding", f"{table}:abi")
    assert (status, agreed(text)) == (0, 2)


def test_through_a_binding_in_python(referee, chain):
    folder, imd = CHECKOUT / "examples" / "hive", chain.token()
    build = compile_folder(folder / "contracts")
    hive = chain.deploy(
        build.artifact("Hive"), OWNER, imd, chain.deploy(build.artifact("PlainRouter"), imd)
    )
    chain.send(HELPER, imd, "endow(address,uint256,address)", HELPER, 99 * ONE, hive)
    chain.send(OWNER, hive, "openRound(uint256,uint256,uint256,uint256)", 9 * DAY, ONE, 1, ONE)
    chain.send(HELPER, hive, "enter()")
    chain.send(HELPER, hive, "topUp(uint256)", 9 * ONE)
    options = ["swarmopoly", "--rpc", chain.url, "--address", hex_address(hive)]
    options += ["--binding", f"{folder}/binding.py:HiveBinding"]
    assert "needs --contracts" in referee("watch", *options).text
    options += ["--contracts", folder / "contracts"]
    status, text = referee("verify", *options)
    assert status == 0, text

    options += ["--player", hex_address(HELPER)]
    status, text = referee("watch", *options, "--once")
    assert (status, agreed(text)) == (0, 3)
    assert referee("check", *options, "--only", "fork").status == 0
    chain.send(hive, imd, "transfer(address,uint256)", OWNER, 1)
    assert referee("watch", *options, "--once", "--transactions", 0).status == 1


def test_a_game_with_its_own_deployment_and_no_live(referee, deployed, monkeypatch):
    game = deployed("swarmopoly")
    monkeypatch.setitem(vars(load_game(game.name)), "live", Game.live)
    monkeypatch.setattr(watching, "extended_game", lambda name, *_: load_game(name))
    status, text = watch(referee, game)
    assert (status, "transactions are not followed" in text) == (0, True)
    status, text = referee("verify", game.name, *game.options)
    assert (status, "needs a `live`" in text) == (2, True)
