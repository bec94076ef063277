"""`referee verify`, on roles that a mapping keeps."""

import shutil

import pytest

from referee.chain.hashing import keccak
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import Pinned
from referee.chain.solc.compiler import compile_folder
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.swarmopoly.world import PLAYERS
from support.cases import patched
from support.chains import HELPER, ONE, OWNER, Chain, Swarmopoly, players
from support.games import BANK
from support.mutants import edit, plant
from support.nodes import proxy

(STRANGER,) = players(1)
KEEPER = int.from_bytes(keccak(b"KEEPER"))
# Each is what `Owned` gains: bases, the constructor's line, the check of the owner, and functions.
ACCESS_CONTROL = (
    "is AccessControl",
    "_grantRole(0, owner_);",
    "_checkRole(0);",
    'function tidy() external onlyRole(keccak256("KEEPER")) {}',
)
FLAGS = (
    "",
    "admins[owner_] = true;",
    "require(admins[msg.sender]);",
    """mapping(address => bool) private admins;
    event Set(address who);
    function set(address who, bool is_) external onlyOwner { admins[who] = is_; emit Set(who); }""",
)
BITS = (
    "",
    "bits[owner_] = 6;",
    "require(msg.sender == owner || bits[msg.sender] & 4 != 0);",
    """mapping(address => uint256) private bits;
    event Set(address indexed who);
    function set(address who, uint256 to) external onlyOwner { bits[who] = to; emit Set(who); }""",
)
DEPLOYER_TOO = (FLAGS[0], FLAGS[1] + "admins[msg.sender] = true;", *FLAGS[2:])
EARNED = (
    *FLAGS[:3],
    FLAGS[3]
    + """mapping(address => bool) private members;
    function enrol() external { members[msg.sender] = true; emit Set(msg.sender); }
    function greet() external { require(members[msg.sender]); emit Set(msg.sender); }""",
)


def with_keepers(function, given=""):
    """Nothing but this function asks for the role."""
    more = """mapping(address => uint256) private keepers;
    function appoint(address who) external onlyOwner { keepers[who] = 1; emit Set(who); }"""
    return "", f"{FLAGS[1]} keepers[owner_] = 1; {given}", FLAGS[2], FLAGS[3] + more + function


class Roles:
    def __init__(self, referee, chain, folder, style):
        bases, given, check, more = style
        self.source = plant(folder)
        library = 'import "@openzeppelin/contracts/access/AccessControl.sol";\n' * bool(bases)
        for old, new in (
            ("/// @title", f"{library}/// @title"),
            ("contract Owned {", f"contract Owned {bases} {{ {more}"),
            ("owner = owner_;", f"owner = owner_; {given}"),
            ("if (msg.sender != owner) revert NotOwner();", check),
        ):
            edit(self.source, "base/Owned.sol", old, new)
        self.referee, self.chain = referee, chain
        self.game = Swarmopoly(chain, compile_folder(self.source))

    def send(self, *call, sender=OWNER):
        self.chain.send(sender, self.game.game, *call)

    def verify(self, *more, command="verify"):
        options = (*self.game.options, "--contracts", self.source, *more)
        return self.referee(command, "swarmopoly", *options)


@pytest.fixture
def roles(referee, chain, tmp_path):
    return lambda style: Roles(referee, chain, tmp_path, style)


@pytest.mark.parametrize(
    ("style", "grant", "revoke"),
    [
        (
            ACCESS_CONTROL,
            ("grantRole(bytes32,address)", 0, STRANGER),
            ("revokeRole(bytes32,address)", 0, STRANGER),
        ),
        (FLAGS, ("set(address,bool)", STRANGER, 1), ("set(address,bool)", STRANGER, 0)),
        (BITS, ("set(address,uint256)", STRANGER, 4), ("set(address,uint256)", STRANGER, 2)),
    ],
    ids=["AccessControl", "flags", "bits"],
)
def test_a_second_holder_of_the_owners_role(roles, style, grant, revoke):
    game = roles(style)
    assert game.verify().status == 0
    game.send(*grant)
    for status, text in (game.verify(), game.verify("--only", "fork", command="check")):
        assert (status, f"{hex_address(STRANGER)} may call SwarmopolyGame's" in text) == (1, True)
    game.send(*revoke)
    assert game.verify().status == 0


def test_an_owner_who_lacks_the_role(roles):
    game = roles(ACCESS_CONTROL)
    game.send("renounceRole(bytes32,address)", 0, OWNER)
    status, text = game.verify()
    assert (status, f"owner, {hex_address(OWNER)}, lacks the role that guards" in text) == (1, True)


def test_a_role_that_the_source_gives_to_nobody(roles):
    game = roles(ACCESS_CONTROL)
    game.send("grantRole(bytes32,address)", KEEPER, STRANGER)
    status, text = game.verify()
    assert (status, "SwarmopolyGame's tidy, where the source lets nobody" in text) == (1, True)


def test_the_deployer_may_keep_what_the_source_gives_it_or_give_it_up(roles):
    game = roles(DEPLOYER_TOO)
    status, text = game.verify()
    assert (status, hex_address(HELPER) in text) == (0, True)
    game.send("set(address,bool)", STRANGER, 1)
    assert game.verify().status == 1
    game.send("set(address,bool)", HELPER, 0)
    assert game.verify().status == 1
    game.send("set(address,bool)", STRANGER, 0)
    assert game.verify().status == 0


def test_a_flag_that_players_earn_is_no_role(roles):
    game = roles(EARNED)
    game.send("enrol()", sender=STRANGER)
    assert game.verify().status == 0


@pytest.mark.parametrize(
    ("takes", "first"),
    [
        ("address to, uint16 bps", "require(to != address(0) && bps > 0 && bps <= 10_000);"),
        ("uint256 amount", "require(amount >= 1e15);"),
        (
            "string calldata name, bytes4[2] calldata, function() external",
            "require(bytes(name).length > 0);",
        ),
        ("address[] calldata all", "if (all.length == 0) return;"),
    ],
)
def test_a_function_that_looks_at_its_arguments_first(roles, takes, first):
    body = f"{first} require(keepers[msg.sender] > 0);"
    game = roles(with_keepers(f"function tidy({takes}) external {{ {body} }}"))
    assert game.verify().status == 0
    game.send("appoint(address)", STRANGER)
    status, text = game.verify()
    assert (status, "may call SwarmopolyGame's tidy, where" in text) == (1, True)


@pytest.mark.parametrize(
    "body",
    [
        "require(to == address(this)); require(keepers[msg.sender] > 0);",
        "require(to != address(0)); keepers[msg.sender] -= amount;",
    ],
    ids=["always refused", "a balance"],
)
def test_a_function_whose_callers_cannot_be_told_is_named(roles, body):
    game = roles(with_keepers(f"function tidy(address to, uint256 amount) external {{ {body} }}"))
    game.send("appoint(address)", STRANGER)
    status, text = game.verify()
    assert (status, "Not checked: who may call SwarmopolyGame's tidy" in text) == (0, True)


def test_a_function_that_now_refuses_everyone_is_named(roles):
    tidy = "function tidy() external { require(!admins[address(1)] && keepers[msg.sender] > 0); }"
    game = roles(with_keepers(tidy))
    assert "who may call" not in game.verify().text
    game.send("set(address,bool)", 1, 1)
    assert "Not checked: who may call SwarmopolyGame's tidy" in game.verify().text


def test_a_role_that_one_of_our_players_has_is_named(roles):
    given = f"keepers[address({address_of(PLAYERS[0])})] = 1;"
    tidy = "function tidy() external { require(keepers[msg.sender] > 0); }"
    status, text = roles(with_keepers(tidy, given)).verify()
    assert (status, "Not checked: who may call SwarmopolyGame's tidy" in text) == (0, True)


def test_a_holder_whom_the_source_spells_out(roles):
    given = f"_grantRole(0, address({STRANGER}));"
    game = roles((ACCESS_CONTROL[0], ACCESS_CONTROL[1] + given, *ACCESS_CONTROL[2:]))
    status, text = game.verify()
    assert (status, hex_address(STRANGER) in text) == (0, True)
    game.send("grantRole(bytes32,address)", KEEPER, STRANGER)
    assert game.verify().status == 1


def test_a_holder_to_whom_nothing_leads_is_named(roles):
    ours = Subject.compile(load_game("swarmopoly")).deploy("revm", {})
    given = f"keepers[address({ours.addresses['HIVE']})] = 1;"
    tidy = "function tidy() external { require(keepers[msg.sender] > 0); }"
    assert "which account is HIVE" in roles(with_keepers(tidy, given)).verify().text


def test_without_old_state_nobody_is_taken_for_the_deployer(roles, monkeypatch):
    game = roles(DEPLOYER_TOO)
    game.send("set(address,bool)", STRANGER, 1)
    game.send("set(address,bool)", HELPER, 0)
    monkeypatch.setattr(Pinned, "birth", lambda *_, **__: 0)
    status, text = game.verify()
    assert (status, "nothing leads to the deployer" in text) == (3, True)
    assert game.verify(f"--address=deployer={hex_address(HELPER)}").status == 1
    assert game.verify(f"--address=deployer={hex_address(STRANGER)}").status == 0


def test_logs_start_where_the_user_says(roles):
    game = roles(FLAGS)
    with proxy(game.chain.url) as (url, requests):
        assert game.verify("--rpc", url, "--from-block", 3).status == 0
    assert {e["params"][0]["fromBlock"] for e in requests if e["method"] == "eth_getLogs"} == {
        "0x3"
    }


def test_a_game_that_gives_its_contracts_roles(referee, chain, tmp_path):
    source = patched(tmp_path, "swarmopoly", "rewrites/swarmopoly-roles-strings")
    game = Swarmopoly(chain, compile_folder(source)).play()
    status, text = referee("verify", game.name, *game.options, "--contracts", source)
    assert status == 0, text
    assert f" more = {hex_address(game.game)}" in text
    assert "Not checked: holders of DeedVault's roles whom no log names" in text


def test_an_owner_who_is_known_by_a_flag_alone(referee, chain, bank, tmp_path):
    source = shutil.copytree(BANK / "contracts", tmp_path / "flagged")
    flag = "mapping(address => bool) private admins; constructor() { admins[msg.sender] = true; }"
    edit(source, "Bank.sol", "address private immutable owner = msg.sender;", flag)
    edit(source, "Bank.sol", "msg.sender == owner", "admins[msg.sender]")
    edit(source, "Bank.sol", "payable(owner)", "payable(msg.sender)")
    address = chain.deploy(compile_folder(source).artifact("Bank"), sender=STRANGER)
    chain.send(OWNER, address, "deposit()", value=ONE // 2)

    def verify(node, *owner):
        named = (f"--address=owner={hex_address(each)}" for each in owner)
        options = "--contracts", source, "--rpc", node.url, "--address", hex_address(address)
        return referee("verify", "bank", *options, *named)

    status, text = verify(chain)
    assert (status, f"callers of takeFees = {hex_address(STRANGER)}" in text) == (0, True)
    assert verify(chain, OWNER).status == 1
    with Chain(tmp_path / "flagged") as without_history:
        without_history.ask("anvil_loadState", chain.ask("anvil_dumpState"))
        status, text = verify(without_history)
        assert (status, "nothing leads to owner" in text) == (3, True)
        assert verify(without_history, STRANGER).status == 0
