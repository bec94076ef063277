import json
from pathlib import Path

import pytest

from support.mutants import insider_setup, plant, plant_insider
from support.nodes import Anvil, proxy, refusal

FIXTURES = Path(__file__).parents[1] / "fixtures"
SWARMOPOLY, STOCKBOARD = FIXTURES / "trace-v1.json", FIXTURES / "trace-v1-stockboard.json"


@pytest.fixture
def anvil(tmp_path):
    with Anvil(tmp_path) as started:
        yield started


def condition(anvil):
    """The node's chain and settings, and what its next block would be like."""
    head = anvil.ask("eth_getBlockByNumber", "latest", False)
    base_fee = anvil.ask("anvil_nodeInfo")["environment"]["baseFee"]
    snapshot = anvil.ask("evm_snapshot")
    anvil.ask("evm_mine")
    following = anvil.ask("eth_getBlockByNumber", "latest", False)
    anvil.ask("evm_revert", snapshot)
    anvil.ask("anvil_setNextBlockBaseFeePerGas", base_fee)
    same_day = int(following["timestamp"], 16) - int(head["timestamp"], 16) in range(86_400)
    settings = [anvil.ask(each) for each in ("anvil_getAutomine", "eth_accounts", "txpool_status")]
    return head["hash"], following["gasLimit"], following["baseFeePerGas"], same_day, settings


def test_a_planted_fault_shows_and_the_node_is_left_as_found(referee, anvil, tmp_path):
    contracts = plant(tmp_path, "rent split")
    before = condition(anvil)
    status, text = referee("replay", SWARMOPOLY, "--rpc", anvil.url, "--contracts", contracts)
    assert status == 1, text
    assert "this trace breaks SW-RENT-1" in text
    assert f"on {anvil.url}" in text
    assert condition(anvil) == before


def test_sound_contracts_do_not_diverge(referee, anvil, tmp_path):
    trace = json.loads(STOCKBOARD.read_text())
    trace["steps"][7:] = [{"actor": "player 7", "action": "join", "seconds": 60}]
    (tmp_path / "trace.json").write_text(json.dumps(trace))
    status, text = referee("replay", "trace.json", "--rpc", anvil.url)
    assert status == 0, text
    assert "Adding a block" in text
    assert "8.  refused" in text


def test_a_trace_brings_its_own_chain_and_actor(referee, tmp_path):
    contracts, trace = plant_insider(tmp_path), json.loads(SWARMOPOLY.read_text())
    trace["setup"] |= insider_setup(trace["steps"][-1]["actor"])
    (tmp_path / "trace.json").write_text(json.dumps(trace))
    with Anvil(tmp_path, "--chain-id=7") as anvil:
        status, text = referee("replay", "trace.json", "--rpc", anvil.url, "--contracts", contracts)
        assert anvil.ask("eth_chainId") == "0x7"
    assert status == 1, text
    assert "this trace breaks SW-RENT-1" in text
    assert referee("replay", "trace.json", "--contracts", contracts)[0] == 1
    assert referee("replay", SWARMOPOLY, "--contracts", contracts)[0] == 0


def test_a_far_start_block_says_how_to_start_the_node(referee, tmp_path):
    trace = json.loads(SWARMOPOLY.read_text())
    trace["setup"]["start block"] = "5000000"
    (tmp_path / "trace.json").write_text(json.dumps(trace))
    with Anvil(tmp_path) as anvil:
        assert "`anvil --number 4999000`" in referee("replay", "trace.json", "--rpc", anvil.url)[1]
    with Anvil(tmp_path, "--number=4999000") as anvil:
        status, text = referee("replay", "trace.json", "--rpc", anvil.url)
    assert status == 0, text


def test_one_block_cannot_be_made_to_give_three_rolls(referee, anvil, tmp_path):
    trace = json.loads(SWARMOPOLY.read_text())
    actions = [("join", {}), ("deposit", {"amount": 10**15}), ("commit", {"dice": [2, 3]})]
    players = ("player 1", "player 2", "player 3")
    trace["steps"][1:] = [
        *({"actor": who, "action": do, "args": args} for do, args in actions for who in players),
        *({"actor": who, "action": "reveal", "blocks": 2} for who in players),
    ]
    (tmp_path / "trace.json").write_text(json.dumps(trace))
    status, text = referee("replay", "trace.json", "--rpc", anvil.url)
    assert status == 3
    assert "decides 3 rolls" in text


def test_a_node_that_fails_midway_is_still_put_back(referee, anvil):
    def no_tracing(request, forward):
        return refusal("no") if request["method"] == "debug_traceTransaction" else forward()

    before = condition(anvil)
    with proxy(anvil.url, no_tracing) as (url, _):
        status, text = referee("replay", SWARMOPOLY, "--rpc", url)
    assert status == 3
    assert "refused debug_traceTransaction" in text
    assert condition(anvil) == before


def test_an_ordinary_node_is_refused_before_anything_is_sent(referee):
    with proxy(None, lambda *_: refusal("Method not found", -32601)) as (url, requests):
        status, text = referee("replay", SWARMOPOLY, "--rpc", f"{url}/path-key")
    assert status == 2
    assert "needs a development node" in text
    assert "path-key" not in text
    assert [each["method"] for each in requests] == ["anvil_nodeInfo"]
