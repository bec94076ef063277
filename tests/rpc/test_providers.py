"""The habits of real providers, each against a mock in front of anvil."""

import logging
import time

import pytest

from referee.chain.rpc import node as rpc
from referee.chain.rpc.endpoint import Endpoint
from referee.chain.rpc.node import Node, NodeError, hex_address
from referee.chain.rpc.pinned import Pinned
from support.chains import Swarmopoly
from support.nodes import proxy, refusal
from support.rebuilt import with_faults


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(rpc, "BACK_OFF_SECONDS", (0, 0, 0))


def logs_through(game, meddle):
    with proxy(game.chain.url, meddle) as (url, requests):
        logs = list(Pinned(Node(Endpoint(url))).logs(0, [game.game]))
    return logs, [each for each in requests if each["method"] == "eth_getLogs"]


def width(request):
    query = request["params"][0] if request["method"] == "eth_getLogs" else {}
    return int(query.get("toBlock", "0"), 16) - int(query.get("fromBlock", "0"), 16) + 1


@pytest.mark.parametrize(
    "failure",
    [
        (500, refusal("backend response too large", -32020)),
        503,
        (413, "too much"),
        refusal("query returned more than 10000 results", -32005),
        "timeout",
    ],
)
def test_a_log_query_that_fails_is_narrowed(deployed, monkeypatch, failure):
    game = deployed("swarmopoly")
    monkeypatch.setattr(rpc, "_TIMEOUT_SECONDS", 1)

    def limit(request, forward):
        if width(request) <= game.chain.head // 2 + 1:
            return forward()
        return time.sleep(1.2) if failure == "timeout" else failure

    logs, asked = logs_through(game, limit)
    assert logs == logs_through(game, lambda _, forward: forward())[0] != []
    assert sum(width(each) > game.chain.head for each in asked) == 1


@pytest.mark.parametrize("code", [-32005, -32007])
def test_a_rate_limit_under_http_200_is_waited_out(deployed, code):
    game, limits = deployed("swarmopoly"), [refusal("daily quota exceeded", code)] * 2
    logs, asked = logs_through(
        game, lambda e, go: limits.pop() if limits and width(e) > 1 else go()
    )
    assert logs
    assert [width(each) for each in asked] == [game.chain.head + 1] * 3


@pytest.mark.parametrize("status", [400, 413])
@pytest.mark.parametrize(
    "body", [refusal("upgrade your plan, path-key"), "upgrade your plan, path-key"]
)
def test_the_providers_explanation_is_kept(status, body):
    with proxy(None, lambda *_: (status, body)) as (url, _), pytest.raises(NodeError) as raised:
        Node(Endpoint(f"{url}/path-key")).ask("eth_chainId")
    assert f"HTTP status {status}: " in str(raised.value)
    assert "upgrade your plan, ***" in str(raised.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://host-key.base.provider.pro/", "https://***.pro"),
        ("http://rpc.HOST-KEY.localhost:8545", "http://***.localhost:8545"),
        ("http://localhost:8545", "http://localhost:8545"),
        ("http://[::1]:8545/host-key", "http://[::1]:8545"),
    ],
)
def test_a_key_in_the_host_name_is_hidden(url, shown):
    assert str(endpoint := Endpoint(url)) == shown
    assert "host-key" not in endpoint.redact(f"no route to {url}").lower()


def balances(url, count=250):
    asked = [("eth_getBalance", (f"{n:#042x}", "latest")) for n in range(count)]
    return Node(Endpoint(url)).ask_all(asked)


@pytest.mark.parametrize("most", [100, 10, 0])
@pytest.mark.parametrize(
    "answer", [413, refusal("batch too large", -32600), [refusal("batch too large")]]
)
def test_batches_shrink_to_what_the_node_takes(most, answer):
    sizes = []

    def limit(batch):
        sizes.append(len(batch))
        return answer if len(batch) > most else None

    with proxy(None, lambda request, _: {"result": request["params"][0]}, limit) as (url, _):
        assert balances(url) == [f"{n:#042x}" for n in range(250)]
    assert len(sizes) <= {100: 3, 10: 50, 0: 7}[most]


def test_only_the_limited_part_of_a_batch_is_asked_again():
    def every_tenth(request, _):
        is_limited = len(asked) <= 100 and len(asked) % 10 == 0
        return refusal("limit exceeded", -32005) if is_limited else {"result": request["params"][0]}

    with proxy(None, every_tenth) as (url, asked):
        assert balances(url) == [f"{n:#042x}" for n in range(250)]
    assert len(asked) == 260


def test_a_long_read_shows_its_progress(monkeypatch, caplog):
    monkeypatch.setattr(rpc, "_PROGRESS_SECONDS", 0)
    caplog.set_level(logging.INFO, "referee")
    with proxy(None, lambda *_: {"result": "0x0"}) as (url, _):
        balances(url)
    assert f"Reading from {url}: 200 requests so far" in caplog.text


def as_nitro(request, forward):
    """The node's heights are far from `block.number`, and its hashes are not `blockhash`."""

    def moved(value, by, key=""):
        if isinstance(value, dict):
            return {name: moved(each, by, name) for name, each in value.items()}
        if isinstance(value, list):
            return [moved(each, by) for each in value]
        if key in ("number", "blockNumber", "fromBlock", "toBlock"):
            return hex(max(int(value, 16) + by, 0))
        return f"{int(value, 16) ^ 1:#066x}" if key == "blockHash" else value

    method, given, height = request["method"], request["params"], 300_000_000
    at = 0 if method == "eth_getBlockByNumber" else -1
    if method in ("eth_getCode", "eth_getBlockByNumber") and str(given[at]).startswith("0x"):
        given[at] = moved(given[at], -height, "number")
    request["params"] = moved(given, -height)
    answer = moved(forward(), height)
    if method == "eth_getBlockByNumber" and answer["result"]:
        answer["result"]["hash"] = moved(answer["result"]["hash"], 0, "blockHash")
    return answer


@pytest.mark.parametrize("name", ["swarmopoly", "stockboard"])
def test_a_chain_whose_evm_has_other_numbers_and_hashes(referee, deployed, name):
    game = deployed(name)
    with proxy(game.chain.url, as_nitro) as (url, _):
        options = name, *game.options, "--rpc", url, "--from-block", 300_000_000
        status, text = referee("watch", *options, "--once", "--transactions", 20)
        assert (status, "agreed with the model" in text) == (0, True), text
        assert f"at block {300_000_000 + game.chain.head} " in text
        assert referee("check", *options, "--only", "fork").status == 0


def test_a_game_that_needs_one_of_nitros_precompiles(referee, chain):
    arb_sys, withdraw = (
        hex_address(0x64),
        "function withdraw(uint256 amount) external nonReentrant {",
    )
    asks = "(bool answered,) = address(0x64).staticcall(''); require(answered);"
    fault = ("", "SwarmopolyGame.sol", withdraw, withdraw + asks)
    game = Swarmopoly(chain, with_faults("swarmopoly", [fault]).build).play()
    last = chain.send(game.players[0], game.game, "withdraw(uint256)", 1)["transactionHash"]

    def with_stub(request, forward):
        is_asked = request["method"] == "eth_getCode" and request["params"][0] == arb_sys
        return {"result": "0xfe"} if is_asked else forward()

    with proxy(chain.url, with_stub) as (url, _):
        options = game.name, *game.options, "--rpc", url
        status, text = referee("check", *options, "--only", "fork")
        assert (status, "precompile at 0x64" in text) == (3, True)
        status, text = referee("watch", *options, "--once", "--transactions", 3)
        assert (status, f"runs otherwise here: {last}" in text) == (3, True)
