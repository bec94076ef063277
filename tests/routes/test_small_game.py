"""A game without an owner, under a policy of its own: gaps, libraries, bytecode and the cache."""

import subprocess
import sys
from dataclasses import replace

import pytest

from referee.chain import slither_loader
from referee.chain.compiler import compile_folder
from referee.chain.toolchain import OPENZEPPELIN, library_folder
from referee.invariants.routes import bytecode, cache
from referee.invariants.routes.analysis import map_routes
from referee.invariants.routes.policy import (
    CALLER,
    WALLET,
    Account,
    Contract,
    Flow,
    Ledger,
    Policy,
    Record,
    View,
)

SOURCE = """
pragma solidity 0.8.26;
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

contract Locker {
    using SafeERC20 for IERC20;
    IERC20 immutable coin;
    address immutable platform;
    mapping(address => uint256) public locked;

    constructor(IERC20 coin_, address platform_) { coin = coin_; platform = platform_; }

    function lock(uint256 amount) external {
        uint256 cut = amount / 20;
        locked[msg.sender] += amount - cut;
        coin.safeTransferFrom(msg.sender, address(this), amount);
        coin.safeTransfer(platform, cut);
    }

    function claim() external {
        uint256 amount = locked[msg.sender];
        delete locked[msg.sender];
        coin.safeTransfer(msg.sender, amount);
    }

    // EXTRA
}
"""
WALLET_OF_CALLER, LOCK = Account(WALLET, (CALLER,)), Account("lock", (CALLER,))
POLICY = Policy(
    contracts=(Contract("locker", "Locker", ("coin", "platform")),),
    ledgers=(Ledger(Record("lock", View("locker", "locked(address)"), 0), "coin", "locker"),),
    flows=(
        Flow("locking", "coin", WALLET_OF_CALLER, LOCK),
        Flow("platform's cut", "coin", WALLET_OF_CALLER, Account(WALLET, ("platform",))),
        Flow("claim", "coin", LOCK, WALLET_OF_CALLER),
    ),
)


def built(folder, extra="", source=SOURCE):
    (folder / "Locker.sol").write_text(source.replace("// EXTRA", extra))
    return compile_folder(folder)


def routes(found):
    return [route for entry in found.entry_points for route in entry.routes]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return built(tmp_path_factory.mktemp("locker"))


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "entry_for", lambda *_: tmp_path / "entry")
    return tmp_path / "entry"


def test_a_policy_describes_a_cut_locks_and_claims(build, entry, capfd):
    found = map_routes(build, POLICY)
    assert {each.allowed_as for each in routes(found)} == {"locking", "platform's cut", "claim"}
    assert found.gaps == ()
    assert capfd.readouterr() == ("", "")


def test_a_flow_that_the_policy_lacks_is_a_finding(build):
    found = map_routes(build, replace(POLICY, flows=POLICY.flows[::2]))
    lines = {each.path[-1].text for each in routes(found) if not each.allowed_as}
    assert "coin.safeTransfer(platform, cut);" in lines


def test_a_ledger_that_no_view_shows_is_a_gap(build):
    hidden = Ledger(Record("lock", View("locker", "absent()")), "coin", "locker")
    (gap,) = map_routes(build, replace(POLICY, ledgers=(hidden,))).gaps
    assert "absent()" in gap.reason


def test_code_that_cannot_be_followed_is_a_gap(tmp_path):
    extra = """
    function a() external { assembly { sstore(7, 1) } }
    function b(Locker other) external { other.claim(); }
    function c(bool x) external { function() internal f = x ? _one : _one; f(); }
    function d(uint256 n) public { if (n > 0) d(n - 1); }
    function e() external { locked[msg.sender] = 1; revert(); }
    function _one() internal {}
    """
    gaps = map_routes(built(tmp_path, extra), POLICY).gaps
    assert {(gap.place.function, gap.reason) for gap in gaps} == {
        ("Locker.a", "inline assembly"),
        ("Locker.b", "cannot resolve the call to claim()"),
        ("Locker.c", "cannot follow a call through a function pointer"),
        ("Locker.d", "cannot follow recursion"),
        ("Locker.e", "found no way through e(), though it has effects"),
    }


def test_a_library_is_not_trusted_for_its_name_or_path(tmp_path):
    name = "token/ERC20/utils/SafeERC20.sol"
    genuine = (library_folder(OPENZEPPELIN) / name).read_text()
    opening = "function safeTransfer(IERC20 token, address to, uint256 value) internal {"
    # A project that has its own copy of a library gets nothing from the pinned one.
    for source, text in built(tmp_path).sources.items():
        (tmp_path / source).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / source).write_text(text)
    fake = tmp_path / OPENZEPPELIN.name / name
    fake.write_text(genuine.replace(opening, f"{opening} token.approve(address(7), value);"))
    found = map_routes(built(tmp_path), POLICY)
    assert "approve" in {each.kind for each in routes(found) if not each.allowed_as}


def test_the_bytecode_scan_reads_opcodes_and_not_data(tmp_path):
    extra = f"""
    bytes32 public constant WORD = 0x{"f4fff0f5" * 8};
    bytes public constant BLOB = hex"{"f4fff0f5" * 40}";
    function is_(bytes4 x) external pure returns (bool) {{ return uint32(x) == 0x12345678; }}
    function unseen(address to) external {{ assembly {{ pop(callcode(0, to, 0, 0, 0, 0, 0)) }} }}
    """
    build = built(tmp_path, extra)
    artifact = build.artifact("Locker")
    ((name, line),) = bytecode.code_changes(artifact, build.sources)
    assert (name, line.text.startswith("function unseen")) == ("CALLCODE", True)
    assert len(bytecode.dispatched_selectors(artifact)) == 7
    found = map_routes(build, POLICY)
    unallowed = [e.signature for e in found.entry_points for r in e.routes if not r.allowed_as]
    assert unallowed == ["unseen(address)"]


def test_bytecode_that_the_source_does_not_explain_is_reported(build, tmp_path):
    extra = "function hidden(address to) external { selfdestruct(payable(to)); }"
    other = built(tmp_path, extra).artifact("Locker")
    found = map_routes(replace(build, artifacts=(other,)), POLICY)
    assert [each.amount for each in routes(found) if not each.allowed_as] == [
        "SELFDESTRUCT in the bytecode"
    ]
    assert ["no known function" in gap.reason for gap in found.gaps] == [True]


def test_a_failure_inside_slither_is_a_gap_and_is_not_cached(build, entry, monkeypatch):
    def fail(*_, **__):
        raise KeyError("unknown node")

    monkeypatch.setattr(slither_loader, "Slither", fail)
    (gap,) = map_routes(build, POLICY).gaps
    assert "unknown node" in gap.reason
    assert not entry.exists()


def test_the_cache_gives_the_same_map_and_drops_a_damaged_one(build, entry):
    found = map_routes(build, POLICY)
    assert cache.load(entry) == found
    entry.write_bytes(entry.read_bytes().replace(b"locking", b"lockinq"))
    assert cache.load(entry) is None


def test_a_policy_can_be_imported_without_slither():
    code = (
        "import sys, referee.invariants.swarmopoly.routes, referee.invariants.routes.analysis;"
        "print('slither' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "False"
