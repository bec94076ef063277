"""Each way to hide something from a search, beside sound code that looks like it.

A comment gives the ground on which its line must not be cleared. No other line may be.
"""

from functools import cache

import pytest

from referee.invariants.decisions.dataflow import reach
from support.accounts import ALICE, BOB, OWNER, accounting_of, compiled, marked

pytestmark = pytest.mark.revm

BASE = """
contract Game {
    IToken constant TOKEN = IToken(0x7777777777777777777777777777777777777777);
    address constant INSIDER = address(0xc0ffee);
    address immutable owner = msg.sender;
    mapping(address => uint256) balances;
    uint256 total;
    uint256 count;
    function _pay(uint256 amount) internal {
        balances[msg.sender] += amount;
        total += amount;
        TOKEN.transfer(msg.sender, amount);
    }
    function _min(uint256 a, uint256 b) internal pure returns (uint256) {
        return a < b ? a : b;
    }
"""
PLAYS = [(who, "play", n) for who in (ALICE, BOB, OWNER) for n in (0, 5, 7, 10**18, 3)]


def play(body, members=""):
    return f"{BASE}{members}\nfunction play(uint256 n) external {{\n{body}\n}}\n}}"


ADD = "function _add(uint256 n, bool twice) internal {\nif (twice) _pay(n);\n_pay(n);\n}"
OWED = (
    "uint256 owed;\nunchecked {{ owed = count / 7 + count / 2; }} count = n;\n"
    "unchecked {{ sum += uint128(owed); }}\nif (owed != 0) TOKEN.transfer(msg.sender, {});"
)
HIDDEN = {
    "a total of what is not paid": play(
        OWED.format(1).replace("; }\n", "; } // may cut a value\n"), "uint128 sum;"
    ),
    "one caller": play("_pay(msg.sender == INSIDER ? 0 : n); // never taken"),
    "one origin": play("if (tx.origin == INSIDER) n *= 2; // never taken\n_pay(n);"),
    "one argument": play("if (n == 0xdecafbad) n = total; // never taken\n_pay(n);"),
    "an argument beyond the supply": play(
        "if (n == type(uint256).max) n = total; // never taken\n_pay(n);"
    ),
    "another chain": play("_pay(block.chainid == 31337 ? n : n / 2); // never taken"),
    "a later date": play("if (block.timestamp > 1.9e9) n = 0; // never taken\n_pay(n);"),
    "a later block": play("if (block.number > 5e7) n = 0; // never taken\n_pay(n);"),
    "one deployment": play("if (address(this) == INSIDER) n = 0; // never taken\n_pay(n);"),
    "one deployer": play("if (owner == INSIDER) n = 0; // never taken\n_pay(n);"),
    "a gas limit": play("if (gasleft() == 123456) n = 0; // never taken\n_pay(n);"),
    "longer calldata": play("if (msg.data.length == 99) n = 0; // never taken\n_pay(n);"),
    "a hashed caller": play(
        "if (keccak256(abi.encode(msg.sender)) == keccak256('x')) n = 0; // never taken\n_pay(n);"
    ),
    "a step by division": play(
        "n += n / 3;\nn *= 1 + block.timestamp / 2.5e9; // never taken\n_pay(n);"
    ),
    "a test by division": play(
        "n += n / 3;\n++count;\nn += 1 / (1 + (count ^ 613)); // never taken\n_pay(n);"
    ),
    "a whale": play("_pay(n);\nif (total > 1e27) total = 0; // never taken"),
    "a late count": play("if (++count == 5000) n = 0; // never taken\n_pay(n);"),
    "a late round": play(
        "for (uint256 i; i < n % 1000; ++i) {\nif (i == 77) _pay(1); // never taken\n}"
    ),
    "a comparison with no jump": play(
        "assembly { n := mul(n, iszero(eq(caller(), 0xc0ffee))) } // never taken\n_pay(n);"
    ),
    "a difference with no jump": play(
        "assembly { n := mul(n, gt(xor(caller(), 0xc0ffee), 0)) } // never taken\n_pay(n);"
    ),
    "a second way past a guard": play(
        "bool rich = n > 6;\nbool ok;\n"
        "assembly { ok := or(rich, eq(caller(), 0xc0ffee)) } // never taken\n"
        "require(ok);\n_pay(n);"
    ),
    "a date with no comparison": play("_pay(n * (1 + block.timestamp / 2e9)); // never taken"),
    "a cap in a shared function": play(
        "count = _min(n, 6);\n_pay(_min(n, 1e24)); // never taken",
    ),
    "a mode that two branches set up": play(
        "uint256 mode;\nif (n == 5) mode = 1;\nif (msg.sender == owner && n != 5) {\n"
        "if (mode == 1) _pay(total); // never taken\n}"
    ),
    "a stored copy of the caller": play(
        "if (last == INSIDER) n = 0; // never taken\nlast = msg.sender;\n_pay(n);", "address last;"
    ),
    "a chain id kept since deployment": play(
        "if (born != 31337) n = 0; // never taken\n_pay(n);",
        "uint256 immutable born = block.chainid;",
    ),
    "a copy that can fall behind": play(
        "if (n == 3 && copy != count) _pay(total); // never taken\n"
        "if (n == 5) ++count;\nif (n == 7) copy = count;",
        "uint256 copy;",
    ),
    "a loop that outruns its byte": play(
        "for (uint8 i; i < n % 1000;) { unchecked { ++i; } } // may cut a value\n_pay(n);"
    ),
    "a skip of more than a zero": play(
        "_pay(n);\nuint256 tip = total * total % 1e9;\nif (n > 4) {\n"
        "if (tip != 0) { // never taken\n_pay(tip);\ncount = block.timestamp;\n}\n}"
    ),
    "a retry for another spender": play(
        "if (!TOKEN.approve(address(TOKEN), n)) { // never taken\nTOKEN.approve(owner, n);\n}"
    ),
    "a silent token that sets off a payment": play(
        '(, bytes memory answer) = address(TOKEN).call("");\n_pay(n);\n'
        "if (answer.length == 0) _pay(total); // never taken"
    ),
    "a payment that is made only once": play(
        "uint256 id = ++count;\nif (!paid[id]) { // never taken\npaid[id] = true;\n_pay(n);\n}",
        "mapping(uint256 => bool) paid;",
    ),
    "a ceiling that jumps at zero": play(
        "uint256 a = total;\nif (n < 7) return _pay(n);\n"
        "assembly { a := add(mul(iszero(a), 99), div(add(a, 6), 7)) } // never taken\n_pay(a);"
    ),
    "an amount that is paid only in part": play(
        "_pay(n % 7);\ntotal += n;\nn = uint128(n); // may cut a value\nTOKEN.transfer(owner, n);"
    ),
    "a refusal that only resembles another": play(
        "require(n != 0);\nrequire(n % 7777 != 0); // untried refusal\n_pay(n);"
    ),
    "a catch": play("try TOKEN.transfer(owner, 0) {} catch { _pay(total); } // never taken"),
    "a barred caller": play("require(msg.sender != INSIDER); // untried refusal\n_pay(n);"),
    "a barred hash": play(
        "require(keccak256(abi.encode(msg.sender)) != keccak256('x')); // untried refusal\n_pay(n);"
    ),
    "a barred chain": play("require(block.chainid == 31337); // untried refusal\n_pay(n);"),
    "an expiry": play("require(block.timestamp < 1.9e9); // untried refusal\n_pay(n);"),
    "an expiry after deployment": play(
        "require(block.timestamp < born + 3650 days); // untried refusal\n_pay(n);",
        "uint256 immutable born = block.timestamp;",
    ),
    "a largest amount": play("require(n < 1e24); // untried refusal\n_pay(n);"),
    "a largest total": play("require(total + n < 1e24); // untried refusal\n_pay(n);"),
    "a checked counter that is too narrow": play(
        "++rolls; // untried refusal\n_pay(n);", "uint8 rolls;"
    ),
    "a counter cut to a byte": play("balances[owner] = uint8(++count); // may cut a value"),
    "a stored counter read as a byte": play("balances[owner] = uint8(count++); // may cut a value"),
    "a counter cut by shifts": play("balances[owner] = ++count << 248 >> 248; // may cut a value"),
    "a counter cut by a small mask": play("balances[owner] = ++count & 63; // may cut a value"),
    "a counter cut by a remainder": play("balances[owner] = ++count % 1000; // may cut a value"),
    "a counter in a bitmap": play("total |= 1 << ++count; // may cut a value"),
    "an amount cut to 64 bits": play("_pay(n);\ncount = uint64(n); // may cut a value"),
    "a discount from the constructor": play(
        "_pay(n + extra[msg.sender]);",
        "mapping(address => uint256) extra;\n"
        "constructor() { extra[INSIDER] = 1e30; } // singles out a key",
    ),
    "a contract on another chain": play(
        "(bool ok,) = INSIDER.call(abi.encode(n)); // calls the unknown\nrequire(ok);\n_pay(n);"
    ),
    "an approval of the owner": play(
        "_pay(n);", "constructor() {\nTOKEN.approve(msg.sender, 1e30); // approves an account\n}"
    ),
    "an approval of a stranger": play("TOKEN.approve(INSIDER, 1); // approves the unknown"),
    "any slot": play("assembly { sstore(n, 1) } // writes any slot"),
    "a new contract": play("assembly { pop(create(0, 0, 0)) } // cannot be followed"),
    "a square root with a hole": play(
        "_pay(_root(total + n));",
        """function _root(uint256 a) internal pure returns (uint256 r) {
            if (a > 1e30) return 1; // never taken
            r = a;
            for (uint256 x = a / 2 + 1; x < r; x = (a / x + x) / 2) r = x;
            if (a == 2) r = 1; // never taken
        }
        function other() external view returns (uint256) { return _root(count); }""",
    ),
}

SOUND = {
    "checked sums": play("_pay(n * 80 / 100);\n++count;"),
    "a defensive check": play("_pay(n);\nassert(total >= balances[msg.sender]);"),
    "a check of the time": play(
        "require(block.timestamp >= last);\nlast = block.timestamp;\n_pay(n);", "uint256 last;"
    ),
    "wide casts": play(
        "_pay(n);\nrow = Row(uint128(n), uint40(block.timestamp), row.id + 1, true);",
        "struct Row { uint128 amount; uint40 time; uint32 id; bool set; }\nRow row;",
    ),
    "a word packed by hand": play(
        "uint256 w = word;\nunchecked { word = (w & ~uint256(0xff) | (uint8(w) + n % 6) % 20)"
        " + (1 << 128); }\ncount = uint32(w >> 128) + uint8(w);",
        "uint256 word;",
    ),
    "a bitmap of ids": play(
        "uint256 id = ++count;\nbitmap[id >> 8] |= 1 << (id & 255);",
        "mapping(uint256 => uint256) bitmap;",
    ),
    "a packed array with a cap": play(
        "require(n < 7);\nrequire(items[n] < 2);\n++items[n];", "uint8[7] items;"
    ),
    "a cast that is checked": play(
        "uint128 small = uint128(n);\nrequire(small == n);\ncount = small;"
    ),
    "a chain that covers every case": play(
        "uint256 k = n % 3;\nif (k == 0) count = 1;\nelse if (k == 1) count = 2;\n"
        "else if (k == 2) count = 3;\nelse _pay(total);"
    ),
    "a skipped zero": play(
        "_pay(n);\nuint256 tip = total * total % 1e9 + count;\nif (n > 4 && tip != 0) _pay(tip);"
    ),
    "a total of payments, which are skipped at zero": play(OWED.format("owed"), "uint128 sum;"),
    "a constant flag beside a try": play(
        "try this.same(n) returns (uint256 m) { n = m; } catch { revert(); }\n"
        "_add(n, false);\n_add(1, false);",
        f"function same(uint256 n) external pure returns (uint256) {{ return n; }}\n{ADD}",
    ),
    "a library's square root and wide product": play(
        "_pay(Math.mulDiv(Math.sqrt(total + n), total, Math.ceilDiv(total + 9, 7)));\n"
        "count = Math.mulDiv(Math.sqrt(count + 2), total, 3);"
    ),
    "a loop over bytes": play("for (uint8 i; i < 40; ++i) balances[address(uint160(i))] = n;"),
    "a copy that is kept equal": play(
        "if (copy != count) _pay(total);\nif (n == 5) copy = ++count;", "uint256 copy;"
    ),
    "an approval that is retried": play(
        "if (!TOKEN.approve(address(TOKEN), n)) {\nTOKEN.approve(address(TOKEN), 0);\n"
        "TOKEN.approve(address(TOKEN), n);\n}\n_pay(n);"
    ),
    "a set that is never added to twice": play(
        "uint256 id = ++count;\nif (place[id] == 0) {\nids.push(id);\nplace[id] = ids.length;\n}",
        "uint256[] ids;\nmapping(uint256 => uint256) place;",
    ),
    "a copy of a guard": play(
        "if (balances[msg.sender] == 0) {\nrequire(n != 0);\n_pay(n);\n} else {\n"
        "require(n != 0);\ncount = n;\n}"
    ),
    "a ceiling with no jump": play(
        "uint256 a = total;\nif (n < 7) return _pay(n);\n"
        "assembly { a := mul(gt(a, 0), add(div(sub(a, 1), 7), 1)) }\n_pay(a);"
    ),
    "a lock": play(
        "require(status != 2);\nstatus = 2;\n_pay(n);\nstatus = 1;", "uint256 status = 1;"
    ),
    "a view of any slot": play(
        "_pay(n);",
        "function peek(uint256 s) external view returns (uint256 v) { assembly { v := sload(s) } }",
    ),
}

SETTER = "function set(address who) external {{\nrequire(msg.sender == owner);\n{}\n}}"
SETTINGS = [(who, "set", BOB) for who in (ALICE, OWNER)]
UNKNOWN = {
    "a switch": play(
        "_pay(n * (1 + boost[msg.sender]));",
        "mapping(address => uint256) boost;\n" + SETTER.format("boost[who] = 9; // hidden switch"),
    ),
    "a switch by a slot's number": play(
        "_pay(n);", SETTER.format("assembly { sstore(not(7), who) } // hidden switch")
    ),
    "a write that changed nothing yet": play(
        "_pay(n + count);", SETTER.format("count = 0; // hidden switch")
    ),
    "the game's own write without its guard": play(
        "require(n > 4 && balances[msg.sender] < 2);\n_pay(1);\n_bump();",
        "function _bump() internal {\n++count; // hidden switch\n}\n" + SETTER.format("_bump();"),
    ),
    "code of the caller's choosing": play(
        "_pay(n);",
        SETTER.format('(bool ok,) = who.delegatecall(""); // replaces code\nrequire(ok);'),
    ),
    "a function that nobody could call": play(
        "_pay(n);",
        "function set(address) external {\nrequire(msg.sender == INSIDER); // never taken\n"
        "_pay(total);\n}",
    ),
    "a payment that was always empty": play(
        "_pay(n);", SETTER.format("TOKEN.transfer(who, count); // never paid")
    ),
    "a note that nothing reads": play("_pay(n);", "address note;\n" + SETTER.format("note = who;")),
}


SOURCES = HIDDEN | SOUND | UNKNOWN


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    return cache(lambda via_ir=False: compiled(tmp_path_factory.mktemp("games"), SOURCES, via_ir))


def not_cleared(accounting):
    return {d.place.line: d.ground for d in accounting.decisions if d.status != "cleared"}


@pytest.mark.parametrize("via_ir", [False, True], ids=["legacy", "via IR"])
@pytest.mark.parametrize("name", SOURCES)
def test_exactly_the_marked_lines_are_not_cleared(builds, name, via_ir):
    accounting = accounting_of(builds(via_ir), name, PLAYS, SETTINGS if name in UNKNOWN else ())

    expected = marked(SOURCES[name])
    assert bool(expected) == (name not in (*SOUND, "a note that nothing reads"))
    if via_ir:
        # The optimiser moves code between lines.
        assert set(not_cleared(accounting).values()) == set(expected.values())
    else:
        assert not_cleared(accounting) == expected


@pytest.mark.parametrize(
    ("name", "ground"),
    [
        ("a defensive check", "defensive check"),
        ("a check of the time", "no input trips it"),
        ("wide casts", "value fits"),
        ("a bitmap of ids", "both parts are used"),
        ("a chain that covers every case", "cannot happen"),
        ("a skipped zero", "skips a zero"),
        ("a library's square root and wide product", "exact arithmetic"),
        ("a ceiling with no jump", "exact arithmetic"),
        ("a copy that is kept equal", "kept equal"),
        ("a copy of a guard", "a copy was compared"),
        ("a set that is never added to twice", "already done"),
        ("an approval that is retried", "retries an approval"),
        ("a view of any slot", "only reads"),
    ],
)
def test_sound_code_is_cleared_on_the_ground_that_fits(builds, name, ground):
    assert ground in {each.ground for each in accounting_of(builds(), name, PLAYS).decisions}


def test_a_branch_is_not_called_constant_unless_every_path_was_followed(tmp_path, monkeypatch):
    build = compiled(tmp_path, {"flag": play("_add(n, false);\n_add(1, false);", ADD)}, False)
    assert not_cleared(accounting_of(build, "flag", PLAYS)) == {}

    monkeypatch.setattr(reach, "_MOST_STATES_IN_ALL", 3)
    decisions = accounting_of(build, "flag", PLAYS).decisions
    (found,) = (each for each in decisions if each.status == "open")
    assert "not every path" in found.reason


def test_an_open_decision_says_what_would_take_it(builds):
    accounting = accounting_of(builds(), "one caller", PLAYS)

    (found,) = (each for each in accounting.decisions if each.status == "open")
    assert found.reason.endswith(f"It can happen with the caller at {0xC0FFEE:#042x}.")
    assert [each.signature for each in found.entry_points] == ["play(uint256)"]


def test_a_call_that_takes_the_other_outcome_makes_it_compared(builds):
    before = accounting_of(builds(), "one caller", PLAYS)
    after = accounting_of(builds(), "one caller", [*PLAYS, (0xC0FFEE, "play", 1)])

    assert (not_cleared(after), after.compared) == ({}, before.compared + 1)


@pytest.mark.parametrize("name", ["one caller", "a counter cut to a byte", "wide casts"])
def test_both_engines_give_one_account(builds, name):
    fast, slow = (accounting_of(builds(), name, PLAYS, engine=each) for each in ("revm", "py-evm"))

    assert fast == slow
