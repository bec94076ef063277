import contextlib
from collections import Counter

import pytest

from referee.chain.projects.loading import load_project
from referee.chain.solc.pool import CompilerStopped, SolcPool
from referee.chain.solc.rebuilding import Rebuilder, Unbuildable
from referee.chain.solc.toolchain import SOLC_VERSION
from referee.fuzz.game.mutants import Edit, EditError, planted
from referee.fuzz.mutation.generator import generate, shuffled
from referee.fuzz.mutation.narrow import NARROW
from support.projects import write

HEAD = "// SPDX-License-Identifier: MIT\npragma solidity 0.8.26;\n// Größe: 2 × 3 €\n"  # noqa: RUF001
TILL = """
import {Fees} from "./Fees.sol";
contract Till {
    enum Mood { Calm, Busy }
    uint256 public total;
    Mood public mood;
    event Paid(uint256 amount, uint256 fee);
    error Zero();
    modifier small(uint256 amount) { require(amount < 1e6); _; }
    function pay(uint256 amount, uint256 tip) external small(amount) {
        if (amount == 0 || tip == 7 || tip == 9) revert Zero();
        total += Fees.net(amount, tip);
        if (tip > 3) mood = Mood.Busy;
        for (uint256 i; i < tip; ++i) total = total * 2;
        assembly { sstore(5, add(tip, 0x10)) }
        emit Paid(amount, tip + 4);
    }
}
"""
FEES = """
library Fees {
    function net(uint256 amount, uint256 fee) internal pure returns (uint256) {
        return amount - fee;
    }
    function unused(uint256 amount) internal pure returns (uint256) { return amount / 11; }
}
"""
CLERK = """
import {Till} from "./Till.sol";
contract Clerk { function ring(Till till) external { till.pay(20, 30); } }
contract Undeployed { function answer() external pure returns (uint256) { return 42; } }
"""


@pytest.fixture(scope="module")
def solc():
    with contextlib.closing(SolcPool(SOLC_VERSION)) as pool:
        yield pool


def rebuilder_of(folder, solc, till=TILL, prefix="", **others):
    files = {"Till.sol": till, "Fees.sol": FEES, "Clerk.sol": CLERK}
    write(folder, {prefix + name: HEAD + text for name, text in files.items()} | others)
    build = load_project(folder)
    return Rebuilder(build, [build.artifact("Till"), build.artifact("Clerk")], solc)


@pytest.fixture(scope="module")
def rebuilder(tmp_path_factory, solc):
    return rebuilder_of(tmp_path_factory.mktemp("till"), solc)


@pytest.fixture(scope="module")
def mutants(rebuilder):
    sources = rebuilder.original.sources
    return {
        (each.operator, sources[each.file].encode()[each.start : each.end].decode(), each.new): each
        for each in generate(rebuilder)
    }


def built(rebuilder, mutant):
    sources = mutant.applied_to(rebuilder.original.sources)
    return rebuilder.rebuild(sources, (mutant.start, mutant.end))


@pytest.mark.parametrize(
    "change",
    [
        ("arithmetic", "amount - fee", "amount + fee"),
        ("arithmetic", "++i", "--i"),
        ("arithmetic", "add", "sub"),
        ("assignment", "total += Fees.net(amount, tip)", "total = Fees.net(amount, tip)"),
        ("boundary", "tip > 3", "tip >= 3"),
        ("comparison", "amount == 0", "amount != 0"),
        ("logic", "amount == 0 || tip == 7", "((amount == 0) && (tip == 7))"),
        ("operand", "amount == 0 || tip == 7", "tip == 7"),
        ("constant", "3", "2"),
        ("constant", "1e6", "(1e6 + 1)"),
        ("constant", "0x10", "17"),
        ("constant", "Mood.Busy", "Mood.Calm"),
        ("guard", "if (amount == 0 || tip == 7 || tip == 9) revert Zero();", ""),
        ("guard", "require(amount < 1e6);", ""),
        ("branch", "tip > 3", "true"),
        ("modifier", "small(amount)", ""),
        ("statement", "mood = Mood.Busy;", "{}"),
        ("statement", "++i", ""),
        ("arguments", "amount, tip", "tip, amount"),
    ],
    ids=str,
)
def test_each_operator_gives_other_code(rebuilder, mutants, change):
    assert not rebuilder.is_unchanged(built(rebuilder, mutants[change]))


def test_narrow_mutants_compile_and_are_of_every_kind(tmp_path, solc):
    lines = "".join(f"total += amount + {number};\n" for number in range(24))
    counts = "++total; total = total++ + block.timestamp;"
    added = f"error Zero();\nfunction add(uint256 amount) external {{ {lines}{counts} }}"
    rebuilder = rebuilder_of(tmp_path, solc, TILL.replace("error Zero();", added))
    narrow = [each for each in generate(rebuilder) if each.operator in NARROW]

    assert {each.operator for each in narrow} == set(NARROW)
    assert not any(rebuilder.is_unchanged(built(rebuilder, each)) for each in narrow)
    assert not any("(i + 1)" in each.new for each in narrow)


def test_only_deployed_code_is_mutated_and_no_change_twice(rebuilder):
    mutants = generate(rebuilder)
    assert {each.function.partition(".")[0] for each in mutants} == {"Till", "Fees", "Clerk"}
    assert max(Counter(each.id for each in mutants).values()) == 1
    assert not any(each.operator == "statement" and each.line == 14 for each in mutants)


def test_emits_and_their_arguments_are_labelled(mutants):
    labelled = {old for (_, old, _), each in mutants.items() if each.event}
    assert labelled == {"emit Paid(amount, tip + 4);", "amount, tip + 4", "tip + 4", "4"}


def test_ids_outlast_unrelated_edits(tmp_path, solc, rebuilder):
    longer = TILL.replace(
        "error Zero();", "error Zero();\n\nfunction reset() external { total = 0; }"
    )
    before, after = generate(rebuilder), generate(rebuilder_of(tmp_path, solc, longer))
    kept = [each.id for each in shuffled(after, 3) if each.function != "Till.reset"]
    assert kept == [each.id for each in shuffled(before, 3)]
    assert kept != [each.id for each in shuffled(before, 4)]


def test_a_change_to_dead_code_gives_the_same_bytecode(rebuilder, mutants):
    assert rebuilder.is_unchanged(built(rebuilder, mutants["constant", "11", "12"]))


def test_a_contract_that_only_calls_the_mutated_one_is_reused(rebuilder, mutants):
    build = built(rebuilder, mutants["arithmetic", "amount - fee", "amount + fee"])
    assert build.artifact("Clerk") is rebuilder.original.artifact("Clerk")
    assert build.artifact("Till").runtime != rebuilder.original.artifact("Till").runtime


def test_what_does_not_compile_is_unbuildable(rebuilder):
    sources = planted(rebuilder.original.sources, [Edit("Till.sol", "total * 2;", "-1;")])
    with pytest.raises(Unbuildable, match="TypeError"):
        rebuilder.rebuild(sources)


def test_what_is_too_large_is_unbuildable(rebuilder, mutants, monkeypatch):
    monkeypatch.setattr("referee.chain.solc.rebuilding.MAX_CODE_SIZE", 100)
    with pytest.raises(Unbuildable, match="too large"):
        built(rebuilder, mutants["constant", "3", "2"])


def test_via_ir_is_dropped_where_it_is_not_needed(tmp_path, solc):
    config = {"foundry.toml": '[profile.default]\nsolc = "0.8.26"\nvia_ir = true\n'}
    rebuilder = rebuilder_of(tmp_path, solc, prefix="src/", **config)
    assert rebuilder.original.artifact("Till") != load_project(tmp_path).artifact("Till")
    dead = next(each for each in generate(rebuilder) if each.function == "Fees.unused")
    assert rebuilder.is_unchanged(built(rebuilder, dead))


def test_a_stopped_compiler_is_no_verdict_on_the_source():
    pool = SolcPool(SOLC_VERSION)
    pool.close()
    with pytest.raises(CompilerStopped):
        pool.compile({"language": "Solidity", "sources": {}})


@pytest.mark.parametrize("old", ["absent", "a"])
def test_an_edit_must_fit_exactly_once(old):
    with pytest.raises(EditError):
        planted({"A.sol": "a a"}, [Edit("A.sol", old, "b")])
