import logging
import re
from types import SimpleNamespace

import pytest

from referee.chain.abi.codec import Function, decode_words, encode_dynamic, encode_words
from referee.chain.rpc.endpoint import Endpoint
from referee.chain.rpc.node import READS, Node, hex_address
from referee.commands import watching
from referee.fuzz.game.world import TRANSFER
from referee.fuzz.swarmopoly.world import TOKENS
from referee.spec.swarmopoly.state import GAME, POT, VAULT
from support.nodes import Anvil, proxy, refusal

STRANGER = 0xBEEF
NOBODY = hex_address(STRANGER)


def command(game, url=None):
    addresses = game.deployment.binding.addresses
    named = {"game": addresses[GAME]} if game.name == "swarmopoly" else addresses
    options = [f"--address={name}={hex_address(at)}" for name, at in named.items()]
    return "watch", game.name, "--rpc", url or game.url, *options


def drain(game, token, contract):
    """Even one wei is too much, but rent dust and waiting tax are a surplus."""
    call = Function("balanceOf(address)").encode(contract)
    request = {"to": hex_address(token), "data": f"0x{call.hex()}"}
    held = int(game.anvil.ask("eth_call", request, "latest"), 16)
    game.send(contract, token, TRANSFER.encode(STRANGER, held // 100))


def lock(game):
    target = game.deployment.binding.addresses["game"]
    game.send(game.deployment.actors["player 1"], target, Function("lock(uint256)").encode(5))


@pytest.fixture
def between_polls(monkeypatch):
    """Runs one action in place of each pause, and then presses Ctrl-C."""

    def arrange(*actions):
        waiting, pauses = list(actions), []

        def sleep(seconds):
            pauses.append(seconds)
            if not waiting:
                raise KeyboardInterrupt
            waiting.pop(0)()

        monkeypatch.setattr(watching, "time", SimpleNamespace(sleep=sleep))
        return pauses

    return arrange


@pytest.mark.parametrize(("name", "held"), [("swarmopoly", 4), ("stockboard", 8)])
def test_a_solvent_game_passes_on_pinned_reads_alone(request, referee, name, held):
    game = request.getfixturevalue(name)
    with proxy(game.url) as (url, requests):
        status, text = referee(*command(game, url), "--once", "--transactions", 0)
    assert status == 0, text
    assert len(re.findall(r"  holds  ", text)) == held
    assert "not evaluated" in text
    assert {each["method"] for each in requests} <= READS
    (pin,) = {each["params"][1]["blockHash"] for each in requests if each["method"] == "eth_call"}
    assert pin in text


@pytest.mark.parametrize(
    ("token", "account", "name"),
    [("IMD", GAME, "game"), ("IMD", POT, "pot"), ("IMD", VAULT, "vault"), ("HIVE", VAULT, "vault")],
)
def test_an_insolvent_swarmopoly_fails(referee, swarmopoly, token, account, name):
    drain(swarmopoly, TOKENS[token], swarmopoly.deployment.custodians[account])
    status, text = referee(*command(swarmopoly), "--once")
    assert status == 1
    assert f"what the {name} holds: expected at least" in text
    assert text.rstrip().endswith("the state breaks SW-FUND-8")


@pytest.mark.parametrize(("token", "clause"), [("quote", "ST-RESERVE-5"), ("token", "ST-LOCK-6")])
def test_an_insolvent_stockboard_fails_but_not_a_block_earlier(referee, stockboard, token, clause):
    before = int(stockboard.anvil.ask("eth_blockNumber"), 16)
    deployment = stockboard.deployment
    drain(stockboard, getattr(deployment.world, token), deployment.binding.addresses["vault"])
    status, text = referee(*command(stockboard), "--once")
    assert status == 1
    assert text.rstrip().endswith(f"the state breaks {clause}")
    assert referee(*command(stockboard), "--block", before).status == 0


@pytest.mark.parametrize(
    ("name", "view", "word", "clause"),
    [
        ("swarmopoly", "rolls(address)", 3, "SW-RESERVE-6"),
        ("swarmopoly", "prizes(uint256,address)", 0, "SW-FUND-9"),
        ("swarmopoly", "scores(uint256,address)", 0, "SW-SCORE-4"),
        ("stockboard", "boardSnapshot()", 9, "ST-TICKET-4"),
        ("stockboard", "agentSnapshot(uint256)", 5, "ST-SEASON-2"),
        ("stockboard", "agentSnapshot(uint256)", 28, "ST-OWNER-4"),
        ("stockboard", "seasonTop(uint256)", 2, "ST-SYNC-2"),
    ],
)
def test_an_inflated_view_breaks_its_invariant(request, referee, name, view, word, clause):
    game, selector = request.getfixturevalue(name), f"0x{Function(view).selector.hex()}"

    def inflate(request, forward):
        answer = forward()
        if request["method"] == "eth_call" and request["params"][0]["data"].startswith(selector):
            words = list(decode_words(bytes.fromhex(answer["result"][2:])))
            words[word] += 10**30
            answer["result"] = f"0x{encode_words(*words).hex()}"
        return answer

    with proxy(game.url, inflate) as (url, _):
        status, text = referee(*command(game, url), "--once")
    assert status == 1
    assert clause in text.splitlines()[-1]


def test_a_missing_player_is_neither_a_pass_nor_an_alarm(referee, swarmopoly):
    actors = swarmopoly.deployment.actors
    players = [f"--player={hex_address(actors[f'player {n}'])}" for n in (1, 9, 2)]
    status, text = referee(*command(swarmopoly), "--once", *players[:2])
    assert status == 3
    assert "players are missing" in text
    assert referee(*command(swarmopoly), "--once", *players).status == 0


def test_an_empty_game_is_no_pass(referee, swarmopoly):
    status, text = referee(*command(swarmopoly), "--block", 999)
    assert status == 3
    assert "the game is empty" in text


def test_events_without_their_start_are_incomplete(referee, stockboard):
    status, text = referee(*command(stockboard), "--once", "--from-block", 1_001)
    assert status == 3
    assert "the logs lack seq 1" in text


def test_pages_shrink_to_what_the_node_allows(referee, stockboard):
    served = []

    def narrow(request, forward):
        if request["method"] == "eth_getLogs":
            first, last = (int(request["params"][0][end], 16) for end in ("fromBlock", "toBlock"))
            if last - first >= 200:
                return refusal("block range is too wide")
            served.extend(range(first, last + 1))
        return forward()

    with proxy(stockboard.url, narrow) as (url, _):
        options = ("--once", "--from-block", 0, "--transactions", 0)
        assert referee(*command(stockboard, url), *options).status == 0
    assert served == list(range(int(stockboard.anvil.ask("eth_blockNumber"), 16) + 1))


def test_a_log_that_the_node_loses_once_causes_a_reload(referee, stockboard, between_polls):
    losing = []

    def lose(request, forward):
        answer = forward()
        if request["method"] == "eth_getLogs" and losing:
            answer["result"] = losing.pop()
        return answer

    pauses = between_polls(lambda: (lock(stockboard), losing.append([])))
    with proxy(stockboard.url, lose) as (url, _):
        status, text = referee(*command(stockboard, url))
    assert (status, pauses) == (130, [5, 5])
    assert "gap in seq" in text
    assert text.count("PASS") == 2


@pytest.mark.parametrize(
    ("in_receipts", "status", "message"),
    [(True, 3, "the node's logs lack seq 9"), (False, 1, "the state breaks ST-SYNC-1")],
)
def test_receipts_decide_whose_a_lasting_gap_is(referee, stockboard, in_receipts, status, message):
    def without_ninth(logs):
        logs[:] = [each for each in logs if each["topics"][1:] != [f"{9:#066x}"]]

    def lose(request, forward):
        answer = forward()
        if request["method"] == "eth_getLogs":
            without_ninth(answer["result"])
        elif request["method"] == "eth_getTransactionReceipt" and not in_receipts:
            without_ninth(answer["result"]["logs"])
        return answer

    with proxy(stockboard.url, lose) as (url, _):
        run = referee(*command(stockboard, url), "--once")
    assert run.status == status
    assert message in run.text


def test_a_reorganisation_between_polls_causes_a_reload(referee, stockboard, between_polls):
    ask = stockboard.anvil.ask
    fork = ask("evm_snapshot")
    lock(stockboard)
    between_polls(lambda: (ask("evm_revert", fork), ask("anvil_mine", 2)))
    status, text = referee(*command(stockboard))
    assert status == 130
    assert "was reorganised away; reloading" in text
    assert text.count("PASS") == 2


def test_a_violation_in_a_block_dropped_during_the_reads_is_void(referee, swarmopoly):
    ask = swarmopoly.anvil.ask
    forks = [ask("evm_snapshot")]
    drain(swarmopoly, TOKENS["IMD"], swarmopoly.deployment.custodians[GAME])
    last_view = Function("scores(uint256,address)").selector.hex()

    def reorganise(request, forward):
        if last_view in str(request) and forks:
            ask("evm_revert", forks.pop())
            ask("anvil_mine", 1)
        return forward()

    with proxy(swarmopoly.url, reorganise) as (url, _):
        status, text = referee(*command(swarmopoly, url), "--once")
    assert status == 0, text
    assert "reorganised away as it was read" in text


def test_the_state_is_read_again_at_every_sixth_poll(referee, stockboard, between_polls):
    vault, quote = (
        stockboard.deployment.binding.addresses["vault"],
        stockboard.deployment.world.quote,
    )
    pauses = between_polls(lambda: drain(stockboard, quote, vault), *[lambda: lock(stockboard)] * 9)
    status, text = referee(*command(stockboard), "--transactions", 0)
    assert (status, sum(pauses)) == (1, 30)
    assert "reloading" not in text


def test_a_node_that_dies(referee, swarmopoly, between_polls, tmp_path):
    with Anvil(tmp_path) as doomed:
        assert doomed.ask("anvil_loadState", swarmopoly.anvil.ask("anvil_dumpState"))
        between_polls(doomed.__exit__)
        status, text = referee(*command(swarmopoly, doomed.url), "--from-block", 0)
    assert status == 3
    assert text.count("PASS") == 1
    assert text.count("trying again") == 3
    assert "did not answer" in text.splitlines()[-1]


def test_a_busy_node_is_asked_again(referee, swarmopoly):
    failures = [503, 429, refusal("rate limit exceeded")]
    with proxy(swarmopoly.url, lambda _, go: failures.pop() if failures else go()) as (url, _):
        status, text = referee(*command(swarmopoly, url), "--once")
    assert (status, text.count("trying again")) == (0, 3)


KEYS = ("name-key", "password-key", "path-key", "query-key")


@pytest.mark.parametrize(
    "answer",
    [401, 500, 302, "garbage", refusal(f"bad key {' '.join(KEYS)} \x1b[2J"), {"result": KEYS[2]}],
)
def test_the_key_is_never_printed(referee, answer, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    with proxy(None, lambda *_: answer) as (url, requests):
        keyed = "http://{}:{}@HOST/v3/{}?key={}".format(*KEYS).replace("HOST", url[7:])
        monkeypatch.setenv("REFEREE_RPC_URL", keyed)
        status, text = referee("watch", "swarmopoly", "--address", NOBODY)
    assert status == 3
    assert requests
    assert url in text
    assert not [key for key in (*KEYS, "\x1b") if key in text + caplog.text]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"swarmopoly --address {NOBODY}", "name a node with --rpc"),
        (f"swarmopoly --rpc URL --address {NOBODY}", "there is no contract at"),
        (f"swarmopoly --rpc URL --address {hex_address(TOKENS['IMD'])}", "does not answer vault()"),
        (f"swarmopoly --rpc URL --address {NOBODY} --block 99999", "has no block 99999"),
        (f"swarmopoly --rpc URL --address {NOBODY} --interval nan", "--interval must be"),
        (f"swarmopoly --rpc ws://127.0.0.1/path-key --address {NOBODY}", "must look like"),
        (f"swarmopoly --rpc URL --address 0x{'aB' * 20}", "fails its checksum"),
        ("swarmopoly --rpc URL --address URL/path-key", "40 hex digits"),
        ("swarmopoly URL/path-key", "a URL goes after --rpc"),
        ("URL/path-key", "GAME must be one of"),
        (f"stockboard --rpc URL --address {NOBODY}", "--address vault=ADDRESS"),
    ],
)
def test_bad_usage(referee, swarmopoly, arguments, message):
    status, text = referee("watch", *arguments.replace("URL", swarmopoly.url).split())
    assert status == 2
    assert message in text
    assert "path-key" not in text


def test_an_offchain_lookup_is_not_followed(referee, swarmopoly):
    with proxy(None, lambda *_: 200) as (gateway, fetched):
        game = swarmopoly.deployment.custodians[GAME]
        signature = "OffchainLookup(address,string[],bytes,bytes4,bytes)"
        lookup = refusal("execution reverted", code=3)
        lookup["error"]["data"] = (
            f"0x{encode_dynamic(signature, game, [gateway], b'', 0, b'').hex()}"
        )

        def ask_for_lookup(request, forward):
            return lookup if request["method"] == "eth_call" else forward()

        with proxy(swarmopoly.url, ask_for_lookup) as (url, _):
            assert referee(*command(swarmopoly, url), "--once").status == 2
    assert not fetched


def test_a_read_only_connection_sends_nothing_else():
    with proxy(None) as (url, requests), pytest.raises(PermissionError):
        Node(Endpoint(url)).ask("eth_sendTransaction", {})
    assert not requests
