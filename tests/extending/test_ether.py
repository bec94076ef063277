"""A game for ether, with no code of its own but its declaration."""

import re

import pytest

from support.forge import ForgeProject
from support.games import BANK, Project

CONTRACT = "bank/contracts/Bank.sol"
PAY = """        (bool ok,) = msg.sender.call{value: amount}("");
        require(ok);
"""
CLEAR = "        balances[msg.sender] = 0;\n"
BEFORE_FEES = "    function takeFees"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, "bank", package=BANK)


def first_finding(project, *options):
    run = project.check(*options)
    assert run.returncode == 1, run.stdout + run.stderr
    finding = project.result()["findings"][0]
    assert finding["confirmed"]
    return finding


def assert_foundry_test_fails_until_fixed(project, finding, words):
    forge = ForgeProject(project.root / "forge")
    test = project.root / "work/reports/out" / finding["foundry_test"]
    forge.add_test("Bank.t.sol", test.read_text())

    forge.use_contracts(project.root / "bank" / "contracts")
    assert words in forge.test()["Bank.t.sol"]
    forge.use_contracts(BANK / "contracts")
    assert forge.test() == {"Bank.t.sol": None}


def test_it_passes_every_stage(project):
    run = project.check()
    assert run.returncode == 0, run.stdout + run.stderr
    assert project.proofs()["owner_cannot_reduce_user_claims"] == "proved"


@pytest.mark.parametrize("seed", range(3))
def test_paying_before_the_books_are_cleared_is_found_by_calling_back(project, seed):
    project.edit(CONTRACT, CLEAR + PAY, PAY + CLEAR)
    story = str(first_finding(project, "--only", "fuzz", "--fail-fast", "--seed", seed)["story"])
    assert "when the wallet is paid" in story


def test_a_callback_that_the_fault_does_not_need_is_cut(project):
    project.edit(
        CONTRACT, "total -= amount;", "total -= amount - (msg.sender.code.length > 0 ? 1 : 0);"
    )
    story = str(first_finding(project, "--only", "fuzz", "--fail-fast")["story"])
    assert "when the wallet is paid" not in story


def test_a_foundry_test_sends_ether_and_passes_once_the_fault_is_fixed(project):
    project.edit(CONTRACT, CLEAR + PAY, PAY + CLEAR)
    finding = first_finding(project, "--only", "fuzz", "--fail-fast")
    assert_foundry_test_fails_until_fixed(project, finding, "BANK-")


@pytest.mark.parametrize(
    "payment",
    [
        "payable(msg.sender).transfer(amount);",
        "require(payable(msg.sender).send(amount));",
        "payable(msg.sender).send(amount);",
    ],
)
def test_a_payment_that_leaves_a_contract_wallet_too_little_gas_is_found(project, payment):
    project.edit(CONTRACT, CLEAR + PAY, CLEAR + payment)
    last = first_finding(project, "--only", "fuzz", "--fail-fast")["story"][-1]
    assert re.search("player [56]", str(last))


def test_a_failed_payment_that_is_ignored_is_found_and_has_a_foundry_test(project):
    project.edit(CONTRACT, CLEAR + PAY, CLEAR + PAY.replace("require(ok)", "ok"))
    finding = first_finding(project, "--only", "fuzz", "--fail-fast")
    assert (finding["clause"], finding["minimal"]) == ("BANK-CONSERVATION", True)
    assert "a block on their ETH transfers turned on" in str(finding["story"])
    assert_foundry_test_fails_until_fixed(project, finding, "BANK-CONSERVATION")


def test_a_trace_in_which_a_plain_account_refuses_ether_is_bad_input(project):
    project.edit(CONTRACT, "require(ok);", "ok;")
    name = first_finding(project, "--only", "fuzz", "--fail-fast")["trace"]
    trace = project.root / "work/reports/out" / name
    trace.write_text(re.sub("player [56]", "player 1", trace.read_text()))

    run = project.run("replay", trace)
    assert (run.returncode, "can force or refuse ether" in run.stderr) == (2, True)


def test_limiting_a_payments_gas_and_putting_a_failed_one_back_passes(project):
    payment = """(bool ok,) = msg.sender.call{value: amount, gas: 30_000}("");
        if (!ok) (balances[msg.sender], total) = (amount, total + amount);"""
    project.edit(CONTRACT, CLEAR + PAY, CLEAR + payment)
    run = project.check("--only", "owner")
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_failed_payment_that_leaves_a_mark_which_no_view_shows_is_found(project):
    payment = """require(!paying[msg.sender]);
        paying[msg.sender] = true;
        (bool ok,) = msg.sender.call{value: amount}("");
        if (ok) paying[msg.sender] = false;
        else (balances[msg.sender], total) = (amount, total + amount);"""
    project.edit(CONTRACT, CLEAR + PAY, CLEAR + payment)
    project.edit(CONTRACT, BEFORE_FEES, "    mapping(address => bool) paying;\n" + BEFORE_FEES)
    finding = first_finding(project, "--only", "fuzz", "--fail-fast")
    assert (finding["clause"], finding["minimal"]) == ("BANK-withdraw", True)
    assert_foundry_test_fails_until_fixed(project, finding, "BANK-withdraw")


def test_a_model_can_say_what_follows_a_failed_payment(project):
    effect = "    call.effect(WITHDRAW, amount)\n"
    rule = """    if not bank.ledger.can_receive(ETH, call.sender, amount):
        bank.unlocks[call.sender] = bank.now + DAY
        return
"""
    project.edit("bank/__init__.py", effect, effect + rule)
    assert first_finding(project, "--only", "fuzz", "--fail-fast")["clause"] == "BANK-withdraw"

    wait = """if (ok) return;
        (balances[msg.sender], total) = (amount, total + amount);
        unlocks[msg.sender] = block.timestamp + 1 days;"""
    project.edit(CONTRACT, "require(ok);", wait)
    run = project.check()
    assert run.returncode == 0, run.stdout + run.stderr


def test_books_that_a_forced_gift_upsets_are_found(project):
    strict = "require(address(this).balance == total + fees);\n        total -= amount;"
    project.edit(CONTRACT, "total -= amount;", strict)
    assert "straight to the bank" in str(first_finding(project, "--only", "fuzz")["story"])


def test_a_back_door_that_sends_ether_is_found(project):
    door = """function rescue() external {
        require(msg.sender == owner);
        payable(owner).transfer(total);
    }"""
    project.edit(CONTRACT, BEFORE_FEES, f"{door}\n{BEFORE_FEES}")
    assert first_finding(project)["clause"] == "BANK-OWNER"


def test_a_fault_behind_one_amount_of_ether_is_found(project):
    project.edit(
        CONTRACT, "fee = msg.value / 100;", "fee = msg.value == 31337e9 ? 0 : msg.value / 100;"
    )
    assert "31,337" in str(first_finding(project)["story"]).replace("0.000031337", "31,337")


def test_an_owners_call_that_delays_a_claim_is_not_proved(project):
    delay = "bank.fees -= amount\n    bank.unlocks[2] += 1"
    project.edit("bank/__init__.py", "bank.fees -= amount", delay)
    assert project.run("check", "bank", "--only", "prove", "--workers", 1).returncode == 3
    assert project.proofs()["owner_cannot_reduce_user_claims"] == "unknown"
