"""`referee check --address`, on a fork of anvil."""

import json
import re
import shutil
from functools import partial
from pathlib import Path

import pytest

import referee as api
from referee.chain.abi.codec import Function
from referee.chain.rpc.node import READS, hex_address
from referee.chain.solc.compiler import compile_folder
from referee.contracts import ROOT
from support.chains import GAMES, HELPER, ONE, OWNER, Chain, Stockboard, Swarmopoly, behind
from support.command import read_report
from support.forge import ForgeProject
from support.mutants import MUTANTS, edit, plant
from support.nodes import proxy, refusal
from support.proxied import with_initialiser
from support.rebuilt import with_faults

OUT = Path("reports/out")
EXITS = {"swarmopoly": "SW-OWNER-4", "stockboard": "ST-OWNER-3"}
OWNERS = {"swarmopoly": "SW-OWNER-1", "stockboard": "ST-OWNER-1"}


def check(referee, game, *more):
    return referee("check", game.name, *game.options, "--only", "fork", "--no-coverage", *more)


def result():
    (game,) = read_report(OUT)["games"]
    return game


def block(game, who):
    game.chain.send(HELPER, game.token, "setBlocked(address,bool)", who, 1)


def fails_in_forge(game, finding, tmp_path):
    project = ForgeProject(tmp_path / "forge")
    project.add_test("Fork.t.sol", (OUT / finding["foundry_test"]).read_text())
    (reason,) = project.test(REFEREE_RPC_URL=game.chain.url).values()
    return reason


@pytest.mark.parametrize("name", GAMES)
def test_each_real_user_gets_out_and_nothing_is_sent(referee, deployed, name):
    game = deployed(name)
    with proxy(game.chain.url) as (url, requests):
        status, text = check(referee, game, "--rpc", url)
    assert status == 0, text
    fork = result()["fork"]
    assert (fork["block"], fork["code"]) == (game.chain.head, "recovered")
    assert [each["tried"] == each["paid"] >= 5 for each in fork["claims"]] == [True, True]
    assert fork["compared"] > 100
    assert "Not checked: " in text
    assert {each["method"] for each in requests} <= READS
    assert referee("report", OUT / "report.json").status == 0
    assert fork["block_hash"] in (OUT / "report.html").read_text()


@pytest.mark.sweep
@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize("name", GAMES)
def test_a_sound_deployment_passes_every_stage(referee, deployed, name, has_source):
    game = deployed(name)
    status, text = referee("check", name, *game.options, *["--contracts", game.source] * has_source)
    assert status == 0, text
    assert read_report(OUT)["scope"] == ["fuzz", "prove", "owner", "fork"]
    assert result()["fork"]["code"] == ("verified" if has_source else "recovered")


@pytest.mark.sweep
@pytest.mark.parametrize("name", GAMES)
def test_a_thousand_players(referee, chain, name):
    game = GAMES[name](chain, compile_folder(ROOT / name)).play()
    game.crowd(1_000)
    status, text = check(referee, game)
    assert status == 0, text
    assert result()["fork"]["claims"][1]["paid"] >= 1_000


@pytest.mark.parametrize("name", GAMES)
def test_one_real_player_cannot_withdraw(referee, deployed, tmp_path, name):
    game = deployed(name)
    before = game.chain.head
    block(game, victim := game.players[2])
    status, text = check(referee, game)
    assert status == 1
    finding = result()["findings"][0]
    assert (finding["clause"], finding["confirmed"]) == (EXITS[name], True)
    assert re.search(rf"{hex_address(victim)} calls .*refused by (IMD|GAME): ", finding["headline"])
    assert len(finding["story"]) <= 3
    assert " units" not in text
    assert EXITS[name] in fails_in_forge(game, finding, tmp_path)

    trace = shutil.copy(OUT / finding["trace"], tmp_path)
    status, text = referee("replay", trace)
    assert (status, f"this trace breaks {EXITS[name]}" in text) == (1, True)
    assert check(referee, game, "--block", before).status == 0


def test_a_stored_trace_on_a_fork_replays_with_no_node(referee, tmp_path):
    stored = Path(__file__).parents[1] / "fixtures" / "trace-v2.json"
    status, text = referee("replay", stored)
    assert (status, "a fork of block" in text, EXITS["swarmopoly"] in text) == (1, True, True)

    document = json.loads(stored.read_text())
    document["fork"]["accounts"].pop(document["fork"]["addresses"]["IMD"])
    (tmp_path / "cut.json").write_text(json.dumps(document))
    status, text = referee("replay", tmp_path / "cut.json")
    assert (status, "the stored state lacks part of" in text) == (2, True)


def test_an_insolvent_state(referee, deployed, tmp_path):
    game = deployed("swarmopoly")
    game.chain.send(game.pot, game.imd, "transfer(address,uint256)", HELPER, 1)
    assert check(referee, game).status == 1
    (finding,) = result()["findings"]
    assert (finding["clause"], finding["story"]) == ("SW-FUND-8", [])
    assert "SW-FUND-8" in fails_in_forge(game, finding, tmp_path)
    game.chain.send(HELPER, game.imd, "mint(address,uint256)", game.pot, 1)
    assert check(referee, game).status == 0


def test_an_exit_that_the_owner_can_close(referee, chain):
    fault = ("", "DeedVault.sol", "Deed storage deed = deeds[id];\n        uint256 shares")
    closed = (
        "(, bytes memory paused) = address(game).staticcall(hex'%s'); require(paused[31] == 0);"
    )
    selector = Function("buysPaused()").selector.hex()
    build = with_faults("swarmopoly", [(*fault, closed % selector + fault[2])]).build
    assert check(referee, Swarmopoly(chain, build).play()).status == 1
    (finding,) = result()["findings"]
    assert "setPaused(" in finding["story"][0]
    assert "and likewise for" in finding["headline"]
    assert finding["severity_because"].endswith("it takes the owner")


def test_a_wrong_split_shows_beside_the_model(referee, chain):
    game = Swarmopoly(chain, with_faults("swarmopoly", [MUTANTS["rent split"]]).build).play()
    assert check(referee, game, "--contracts", ROOT / "swarmopoly").status == 1
    clauses = {each["clause"] for each in result()["findings"]}
    assert {"DEPLOYED", "SW-RENT-1"} <= clauses


def test_a_fault_that_the_search_finds_in_the_deployed_bytes(referee, chain, tmp_path):
    source = plant(tmp_path, "prize shares")
    game = Swarmopoly(chain, compile_folder(source)).play()
    status, text = check(referee, game, "--only", "fuzz", "--calls", 2_000, "--workers", 1)
    assert (status, re.search(r"\d{40}'s prize", text)) == (1, None)
    (finding,) = (each for each in result()["findings"] if each["stage"] == "fuzz")
    assert referee("replay", OUT / finding["trace"]).status == 1
    assert referee("replay", OUT / finding["trace"], "--contracts", ROOT / game.name).status == 0

    project = ForgeProject(tmp_path / "forge")
    project.use_contracts(source)
    project.add_test("Prize.t.sol", (OUT / finding["foundry_test"]).read_text())
    assert "SW-PRIZE-1" in project.test()["Prize.t.sol"]


def test_an_allowance_that_no_code_tells_of(referee, deployed):
    game = deployed("swarmopoly")
    game.chain.send(game.pot, game.imd, "approve(address,uint256)", game.pools, ONE)
    status, text = check(referee, game)
    assert (status, "the pot has let the contract" in text) == (3, True)
    game.chain.send(game.pot, game.imd, "approve(address,uint256)", HELPER, ONE)
    status, text = check(referee, game)
    assert (status, f"{hex_address(HELPER)} calls IMD.transferFrom(the pot" in text) == (1, True)


def test_a_back_door_whose_name_is_unknown(referee, chain):
    door = "function sweep(address to) external onlyOwner { currency.safeTransfer(to, available); }"
    fault = ("", "SeasonPot.sol", "uint256 public reserved;", f"uint256 public reserved; {door}")
    status, text = check(
        referee, Swarmopoly(chain, with_faults("swarmopoly", [fault]).build).play()
    )
    assert (status, "owner calls SeasonPot.0x01681a62(" in text) == (1, True)


def test_players_who_were_not_found_rule_out_a_pass(referee, deployed):
    game = deployed("swarmopoly")
    game.chain.send(HELPER, game.imd, "endow(address,uint256,address)", HELPER, ONE, game.game)
    game.chain.send(HELPER, game.game, "deposit(uint256)", ONE)
    status, text = check(referee, game, *(f"--player={hex_address(each)}" for each in game.players))
    assert (status, "players are missing" in text) == (3, True), text
    assert "the total play balance, which does not follow from the other views" in text


@pytest.mark.parametrize("kind", ["uups", "transparent", "beacon"])
def test_an_upgradeable_vault(referee, chain, tmp_path, kind):
    build = compile_folder(with_initialiser(tmp_path, uups=kind == "uups"))
    game = Swarmopoly(chain, build, lambda *given: behind(kind, *given, call="initialize()")).play()
    assert check(referee, game).status == 1
    (finding,) = result()["findings"]
    assert finding["clause"] == "SW-OWNER-1"
    assert [line.split()[0] for line in finding["story"]][1:] == ["owner", "owner"]
    assert "takeAll(IMD, owner)" in finding["story"][-1]
    assert any(each["subject"] == "what the vault holds" for each in finding["differences"])
    assert result()["fork"]["claims"][1]["paid"] >= 5
    assert referee("replay", OUT / finding["trace"]).status == 1
    assert "SW-OWNER-1" in fails_in_forge(game, finding, tmp_path)


def test_an_accepted_upgrade_path_hides_no_other_fault(referee, chain, tmp_path):
    source = with_initialiser(tmp_path)
    vault = partial(behind, "transparent", call="initialize()")
    game = Swarmopoly(chain, compile_folder(source), vault).play()
    assert check(referee, game, "--contracts", source).status == 1
    (finding,) = result()["findings"]
    shutil.copy(OUT / "report.json", "accepted.json")
    names = [finding["fingerprint"], *finding["other_fingerprints"]]
    Path("referee.toml").write_text(
        f"version = 1\ncontracts = '{source}'\n[[accepted]]\nfingerprint = {names}\n"
        f"reason = 'Meant.'\nreport = 'accepted.json'\nwaives = {finding['consequences']}\n"
    )
    status, text = check(referee, game, "--config", "referee.toml", "--baseline", "accepted.json")
    assert status == 0, text
    assert result()["findings"][0]["baseline"] == "unchanged"
    block(game, game.players[2])
    assert check(referee, game, "--config", "referee.toml").status == 1


@pytest.mark.sweep
def test_both_engines_agree_on_a_fork(referee, deployed):
    game, forks = deployed("swarmopoly"), []
    for engine in ("revm", "py-evm"):
        assert check(referee, game, "--engine", engine).status == 0
        forks.append(result()["fork"])
    assert forks[0] == forks[1]


@pytest.mark.sweep
def test_a_trace_of_another_stage_keeps_the_chains_proxy(referee, chain, tmp_path):
    source = with_initialiser(tmp_path)
    vault = partial(behind, "beacon", call="initialize()")
    game = Swarmopoly(chain, compile_folder(source), vault).play()
    assert check(referee, game, "--contracts", source, "--only", "owner").status == 1
    findings = {each["stage"]: each for each in result()["findings"]}
    assert {stage: each["clause"] for stage, each in findings.items()} == dict.fromkeys(
        ("fork", "owner"), "SW-OWNER-1"
    )
    assert referee("replay", OUT / findings["owner"]["trace"], "--contracts", source).status == 1


def test_an_upgradeable_stockboard_vault(referee, chain):
    def vault(chain, artifact, words):
        behind("transparent", chain, chain.deploy(artifact, *words), sender=OWNER)

    game = Stockboard(chain, compile_folder(ROOT / "stockboard"), vault).play()
    status, text = check(referee, game)
    assert status == 1
    assert f"{hex_address(OWNER)} calls StockboardVault's admin.upgradeAndCall(" in text
    assert [each["clause"] for each in result()["findings"]] == [OWNERS[game.name]]


@pytest.mark.parametrize(("kind", "locked"), [("clone", True), ("erc1967", True), ("clone", False)])
def test_a_proxy_that_nobody_can_upgrade(referee, chain, tmp_path, kind, locked):
    build = compile_folder(with_initialiser(tmp_path, locked=locked))
    game = Swarmopoly(chain, build, lambda *given: behind(kind, *given, call="initialize()")).play()
    status, text = check(referee, game)
    assert (status, "implementation.initialize()" in text) == ((0, False) if locked else (1, True))


def test_an_upgrader_who_is_not_found_is_no_pass(referee, chain, tmp_path):
    source = with_initialiser(tmp_path, uups=True)
    edit(
        source,
        "DeedVault.sol",
        "override onlyOwner {}",
        "view override { require(uint160(msg.sender) % 2**80 == 5); }",
    )
    game = Swarmopoly(
        chain, compile_folder(source), lambda *e: behind("uups", *e, call="initialize()")
    )
    status, text = check(referee, game)
    assert (status, "DeedVault may be upgradeable" in text) == (3, True)


def test_state_is_cached_until_a_development_node_changes_it(referee, deployed):
    game = deployed("swarmopoly")
    game.chain.wait()

    def fetched(status):
        with proxy(game.chain.url) as (url, requests):
            assert check(referee, game, "--rpc", url).status == status
        return sum(each["method"] == "eth_getStorageAt" for each in requests)

    assert fetched(0) > 100
    assert fetched(0) == 0
    # The pot's `available`, without a new block.
    game.chain.ask("anvil_setStorageAt", hex_address(game.pot), "0x1", f"{10**30:#066x}")
    assert fetched(1) > 0


@pytest.mark.parametrize("name", GAMES)
def test_a_node_that_dies_in_mid_run(referee, deployed, name):
    game = deployed(name)
    game.chain.wait()

    def die(request, forward):
        is_dead = sum(each["method"] == "eth_getStorageAt" for each in asked) > 50
        return 502 if is_dead else forward()

    with proxy(game.chain.url, die) as (url, asked):
        status, text = check(referee, game, "--rpc", url)
    assert (status, "did not answer" in text) == (3, True)
    assert not (OUT / "report.json").exists()


@pytest.mark.parametrize("takes_hashes", [True, False])
@pytest.mark.parametrize("name", GAMES)
def test_a_reorganisation_in_mid_run_is_a_clean_restart(referee, deployed, name, takes_hashes):
    game = deployed(name)
    snapshots = [game.chain.ask("evm_snapshot")]
    game.chain.wait(seconds=int(takes_hashes))

    def reorganise(request, forward):
        if "blockHash" in str(request["params"]) and not takes_hashes:
            return refusal("invalid argument 1")
        if snapshots and sum(each["method"] == "eth_getStorageAt" for each in asked) > 100:
            game.chain.ask("evm_revert", snapshots.pop())
            block(game, game.players[2])
        return forward()

    with proxy(game.chain.url, reorganise) as (url, asked):
        status, text = check(referee, game, "--rpc", url)
    assert (status, "was reorganised away as it was read" in text) == (1, True)
    head = game.chain.ask("eth_getBlockByNumber", "latest", False)
    assert result()["fork"]["block_hash"] == head["hash"]


def test_without_history_the_code_needs_its_source(referee, deployed, tmp_path):
    game = deployed("swarmopoly")
    with Chain(tmp_path) as copy:
        state = game.chain.ask("anvil_dumpState")
        copy.ask("anvil_loadState", state)
        status, text = check(referee, game, "--rpc", copy.url)
        assert (status, "give the source with --contracts" in text) == (3, True)
        status, text = check(referee, game, "--rpc", copy.url, "--contracts", game.source)
        assert (status, "Not checked: the constructors of" in text) == (0, True)


def test_no_secret_reaches_any_file(referee, deployed, monkeypatch, tmp_path):
    game = deployed("swarmopoly")
    block(game, game.players[0])
    monkeypatch.setattr("referee.chain.rpc.fetching.cache_folder", lambda name: tmp_path)
    with proxy(game.chain.url) as (url, _):
        keyed = f"{url.replace('//', '//user:password-key@')}/v3/path-key?key=query-key"
        status, text = check(referee, game, "--rpc", keyed, "--verbose")
    files = [each for each in tmp_path.rglob("*") if each.is_file()]
    assert status == 1
    assert {".sol", ".json", ".html", ""} <= {each.suffix for each in files}
    assert not re.search("(password|path|query)-key", text + "".join(e.read_text() for e in files))


def test_the_python_api(deployed):
    game = deployed("swarmopoly")
    given = {"rpc": game.chain.url, "address": hex_address(game.game), "only": "fork"}
    report = api.check("swarmopoly", no_config=True, **given)
    assert (report.verdict, report.games[0].fork.users) == ("pass", 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("swarmopoly --rpc http://127.0.0.1:1", "name the deployed game with --address"),
        ("swarmopoly --only fork", "the fork stage needs a deployment"),
        (f"--address {hex_address(HELPER)}", "--address is one game's"),
    ],
)
def test_bad_usage(referee, arguments, message):
    status, text = referee("check", *arguments.split())
    assert (status, message in text) == (2, True)
