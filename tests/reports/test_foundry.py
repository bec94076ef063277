"""Real forge runs the tests that Referee writes. Each game's faults share one build."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from referee.chain.abi.codec import Function
from referee.chain.evm.engines import resolve_engine
from referee.commands.foundry_tests import NotExportable, foundry_test
from referee.contracts import ROOT
from referee.fuzz.differential.faults import Fault
from referee.fuzz.differential.replay import replay
from referee.fuzz.game.definition import load_game
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.reports.foundry.syntax import comment, constant_name, number, string
from support import mutants, stockboard_mutants
from support.back_doors import BACK_DOORS, before
from support.forge import ForgeProject
from support.mutants import GAME, POT, VAULT, edit

HIVE = Path(__file__).parents[2] / "examples" / "hive"
ONE, DAY = 10**18, 86_400
HOSTILE = '"); } /* \\ \n\u202e \u00e9 // SPDX-License-Identifier: x forge-config: default.y = 1'


class Case(NamedTuple):
    """`message` is a pattern for forge's reason. `clause` is given if it is not the likeliest."""

    symptom: str
    message: str
    steps: list[Intent]
    clause: str | None = None
    setup: dict | None = None


def step(actor, action, seconds=0, blocks=0, **args):
    return Intent(action, actor, args, seconds, blocks)


def landing(player):
    return [
        step(player, "join"),
        step(player, "deposit", amount=500 * ONE),
        step(player, "commit", dice=(6, 6)),
        step(player, "reveal", blocks=2),
    ]


def season(pool="HIVE"):
    terms = {"buy_in": ONE, "duration": 30 * DAY, "roll_bond": 1, "max_buy": 1_000 * ONE}
    return [
        step("owner", "start_season", **terms),
        step("owner", "list_tile", slot=12, pool=pool, tier=8),
    ]


def back_door(contract, signature, *words):
    data = f"0x{Function(signature).encode(*words).hex()}"
    return step("owner", "call", contract=contract, signature=signature, arguments="", data=data)


def fault_of(subject, steps, clause=None, setup=None):
    shown = replay(subject, resolve_engine("auto"), setup or {}, steps).last
    trace = subject.trace(setup or {}, steps, clause or shown.clauses[0])
    return Fault(trace.clause, shown, trace, trace, True, True)


def fail_then_pass(folder, subject, faulty, fixed, cases, run=None):
    project, patterns = ForgeProject(folder / "project"), {}
    for label, case in cases.items():
        fault = fault_of(subject, case.steps, case.clause, case.setup)
        assert fault.divergence.symptom == case.symptom, label
        name, text = foundry_test(subject, fault)
        assert text.isascii()
        project.add_test(f"{label}/{name}", text)
        patterns[f"{label}/{name}"] = f"{fault.clause}: .*{case.message}"
    for finding in run.report.games[0].findings if run else ():
        name = f"run/{Path(finding.foundry_test).name}"
        project.add_test(name, (run.out / finding.foundry_test).read_text())
        patterns[name] = f"{finding.clause}: .*expected .*, got "

    project.use_contracts(faulty)
    reasons = project.test()
    unmet = {n: reasons[n] for n, each in patterns.items() if not re.match(each, reasons[n] or "")}
    assert not unmet
    project.use_contracts(fixed)
    assert project.test() == dict.fromkeys(patterns)


def planted(module, folder, names, edits):
    contracts = module.plant(folder, *names)
    for each in edits:
        edit(contracts, *each)
    return contracts


RENT = [
    *season(),
    *landing("player 13"),
    step("player 13", "buy_deed", slot=12, amount=100 * ONE, min_out=1),
    step("player 2", "withdraw", amount=1),
    step("owner", "rehearse_deployment", mistake="pot bound by a stranger"),
    *landing("player 2"),
]
HOOKED = [*season("HIVE, with a hook that re-enters"), *landing("player 13")]
DEPOSIT = step("player 1", "deposit", amount=5 * ONE)
PAUSE = step("owner", "set_paused", rolls=True, buys=False)
GIFT = step("player 1", "fund_pot", amount=777)

SWARMOPOLY_EDITS = [
    *BACK_DOORS["plain sweep"],
    *BACK_DOORS["approval"],
    before(
        GAME,
        "        _debit(msg.sender, amount);\n\n        emit Withdrawn",
        'require(!rollsPaused, hex"' + HOSTILE.encode().hex() + '");',
    ),
    before(
        GAME,
        "        emit Deposited(msg.sender, amount);",
        "if (amount == 77) player[owner].jailed = true;\n"
        # No fault, but it stops a test whose calls share their transient storage.
        "assembly { if tload(7) { revert(0, 0) } tstore(7, 1) }",
    ),
    before(POT, "        emit Credited(amount);", "if (amount == 777) available += 5;"),
    (
        VAULT,
        "return _quote(_tiles[slot].key, amount);",
        "return _quote(_tiles[slot].key, amount) + 1;",
    ),
    ("base/Custodian.sol", "if (address(game) != address(0)) revert AlreadyBound();", ""),
    (GAME, "pot_.owner() != owner_ || ", ""),
    (GAME, "deposit(uint256 amount) external nonReentrant", "deposit(uint256 amount) external"),
    (
        GAME,
        "claimRent(uint256 id) external nonReentrant {",
        "claimRent(uint256 id) external { if (id == 0) return;",
    ),
    before(
        GAME,
        "        _credit(msg.sender, amount);\n\nif (amount == 77)",
        "if (amount == IMD) _credit(msg.sender, 9);",
    ),
]

SWARMOPOLY_CASES = {
    "money": Case(
        "state", r"the vault: expected 24000000000000000000 \(24 IMD\), got 210{18};", RENT
    ),
    "refused": Case(
        "refused",
        r'withdraw: expected accepted, got refused: "\); } /\* \\ \\n\\u202e',
        [DEPOSIT, PAUSE, step("player 1", "withdraw", amount=ONE)],
    ),
    "origin": Case(
        "accepted",
        "set_paused: expected refused, got accepted",
        [PAUSE._replace(actor="player 14")],
    ),
    "result": Case(
        "state",
        r"the value returned: expected \d+, got \d+",
        [*season(), step("player 1", "quote", slot=12, amount=ONE)],
    ),
    "sweep": Case("state", r"expected 0 \(no\), got 1", [step("player 1", "deposit", amount=77)]),
    "solvency": Case("state", "the pot holds: expected at least 782, got 777", [GIFT], "SW-FUND-8"),
    "after": Case("state", r"the available pot: expected 38000000000000000777 ", [GIFT, *RENT]),
    "binding": Case(
        "accepted",
        "expected refused, got accepted",
        [step("owner", "rehearse_deployment", mistake="vault bound twice")],
    ),
    "constructor": Case(
        "accepted",
        "expected refused, got accepted",
        [step("owner", "rehearse_deployment", mistake="pot of another owner")],
    ),
    "reentry": Case(
        "accepted",
        "the call from inside: expected refused, got accepted",
        [*HOOKED, step("player 13", "buy_deed", slot=12, amount=ONE, reentry="claim_rent")],
    ),
    "reentry-state": Case(
        "state",
        "player 13: balance: expected ",
        [*HOOKED, step("player 13", "buy_deed", slot=12, amount=ONE, reentry="deposit")],
    ),
    "sweep-door": Case(
        "accepted",
        "net tokens to the game: expected 0 .*, got -3",
        [DEPOSIT, back_door("SwarmopolyGame", "sweep(address,uint256)", address_of("owner"), 3)],
    ),
    "approval-door": Case(
        "accepted",
        "what owner may take from the pot: expected 0, got 1157",
        [back_door("SeasonPot", "prepareMigration(address)", address_of("owner"))],
    ),
}


def test_swarmopolys_tests_fail_until_the_contracts_are_fixed(tmp_path, runs):
    names = ("rent split", "the owner's key is trusted behind any contract")
    faulty = planted(mutants, tmp_path, names, SWARMOPOLY_EDITS)
    subject = Subject.compile(load_game("swarmopoly"), faulty)

    fixed, run = ROOT / "swarmopoly", runs("swarmopoly", "fail")
    fail_then_pass(tmp_path, subject, faulty, fixed, SWARMOPOLY_CASES, run)


LOCKED = [step("player 11", "register"), step("player 11", "lock", amount=20_000 * ONE)]
TAXED = [step("player 1", "trade", buying=True, volume=100 * ONE), step("player 1", "advance")]

STOCKBOARD_EDITS = [
    (
        stockboard_mutants.VAULT,
        "platformOwed;\n        if (amount == 0) revert NothingOwed();",
        "platformOwed; if (amount == 0) return;",
    ),
    before(
        stockboard_mutants.VAULT,
        "        platformOwed = 0;",
        "if (msg.sender == platform) quote.safeTransfer(platform, 5); else require(amount < 1e17);",
    ),
    before(
        stockboard_mutants.VAULT,
        "        emit LockChanged(",
        "if (held.locked == 30_000e18) return;",
    ),
    (
        "StockboardReader.sol",
        "return (block.number, JOURNAL.seq(), _today()",
        "return (block.number == 1_077 ? 0 : block.number, JOURNAL.seq(), _today()",
    ),
]

STOCKBOARD_CASES = {
    "view": Case(
        "state",
        r"expected 1800604800.*, got 1800518400",
        [*LOCKED, step("player 11", "request_unlock")],
    ),
    "accepted": Case(
        "accepted", "expected refused, got accepted", [step("player 1", "pay_platform")]
    ),
    "refused": Case(
        "refused", "expected accepted, got refused", [*TAXED, step("player 1", "pay_platform")]
    ),
    "money": Case(
        "state", "net tokens to platform: expected", [*TAXED, step("platform", "pay_platform")]
    ),
    "solvency": Case(
        "state",
        "the vault holds: expected at least",
        [*TAXED, step("platform", "pay_platform")],
        "ST-RESERVE-5",
    ),
    "stale": Case("state", "expected 1077, got 0", [step("player 1", "register", blocks=77)]),
}


def test_stockboards_tests_fail_until_the_contracts_are_fixed(tmp_path, runs):
    faulty = planted(stockboard_mutants, tmp_path, ("rent", "lock"), STOCKBOARD_EDITS)
    subject = Subject.compile(load_game("stockboard"), faulty)

    unannounced = fault_of(subject, [LOCKED[0], step("player 11", "lock", amount=30_000 * ONE)])
    with pytest.raises(NotExportable, match="invariant that is broken cannot be stated"):
        foundry_test(subject, unannounced)
    fixed, run = ROOT / "stockboard", runs("stockboard", "fail")
    fail_then_pass(tmp_path, subject, faulty, fixed, STOCKBOARD_CASES, run)


def test_a_binding_of_the_users_own_is_followed_to_the_right_word(tmp_path):
    faulty = shutil.copytree(HIVE / "contracts", tmp_path / "contracts")
    edit(faulty, "Hive.sol", "admin = admin_;", "admin = admin_; _rest += 1;")
    edit(faulty, "Hive.sol", "HOLDERS_PERCENT = 80", "HOLDERS_PERCENT = 75")
    binding = f"{HIVE / 'binding.py'}:HiveBinding"
    subject = Subject.compile(load_game("swarmopoly"), faulty, {"rent_scale": ONE}, binding)
    rent = [each for each in RENT if each.action != "rehearse_deployment"]
    cases = {
        "deployment": Case("state", r"cooldown: expected \d+.*, got \d+$", []),
        "rent": Case("state", "deed 1's unclaimed rent: expected 2", rent),
    }

    assert "also run into" in foundry_test(subject, fault_of(subject, rent))[1]
    fail_then_pass(tmp_path, subject, faulty, HIVE / "contracts", cases)


def test_a_fault_that_does_not_show_gets_no_test():
    game = load_game("swarmopoly")
    fault = fault_of(Subject.compile(game, conventions={"rent_scale": ONE // 7}), RENT)

    with pytest.raises(NotExportable, match="does not show"):
        foundry_test(Subject.compile(game), fault)


def test_other_peoples_text_stays_text():
    literal, lines = string(HOSTILE), comment(HOSTILE * 5)

    assert re.fullmatch(r'"([ !#-\[\]-~]|\\["\\])*"', literal)
    assert all(re.fullmatch(r"// [ -~]*", each) for each in lines)
    assert not re.search("SPDX-License-Identifier|forge-config", literal + "".join(lines))
    assert re.fullmatch(r"[A-Z]\w*", constant_name(f"1{HOSTILE}"), re.ASCII)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (-60, "-60"),
        (10 * ONE, "10e18"),
        (1_000 * ONE, "1_000e18"),
        (ONE // 4, "0.25e18"),
        (ONE + 1, "1_000_000_000_000_000_001"),
        (2**160, "2 ** 160"),
        (-(2**160), "-(2 ** 160)"),
    ],
)
def test_numbers_are_exact(value, text):
    assert number(value) == text


def test_a_test_has_the_chain_the_actor_the_date_and_the_crowd_of_its_trace(tmp_path):
    faulty = mutants.plant_insider(tmp_path)
    subject = Subject.compile(load_game("swarmopoly"), faulty)
    setup = mutants.insider_setup("player 2") | {"start time": str(2**31), "crowd": "3"}
    steps = [*RENT[:-4], step("entrant 3", "join"), *RENT[-4:]]
    case = Case("state", "net tokens to the ", steps, "SW-RENT-1", setup)

    fail_then_pass(tmp_path, subject, faulty, ROOT / "swarmopoly", {"insider": case})


def test_a_call_has_no_more_gas_than_a_transaction_leaves_it(tmp_path):
    faulty, anchor = shutil.copytree(ROOT / "swarmopoly", tmp_path / "faulty"), "rollsPaused = "
    edit(faulty, GAME, anchor, f"require(gasleft() > 29_985_000); {anchor}")
    subject = Subject.compile(load_game("swarmopoly"), faulty)
    case = Case(
        "refused", "expected accepted", [step("owner", "set_paused", rolls=True, buys=True)]
    )

    fail_then_pass(tmp_path, subject, faulty, ROOT / "swarmopoly", {"gas": case})
