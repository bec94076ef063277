"""A finding on a fork as a Foundry test, which forks the same block."""

from collections.abc import Iterator, Mapping

from referee.chain.hashing import block_hash, keccak
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.definition import Game
from referee.fuzz.game.foreign import CONSTRUCTOR, THIEF_DEPLOYER
from referee.fuzz.game.trace import Fork
from referee.reports.foundry.syntax import address, comment, hex_string, number, statement, string
from referee.reports.wording import story_line

_BODY = " " * 8
# A roll is decided within so many blocks of its commit.
_HASHES_SET = 8
_HELPERS = """
    bool accepted;
    bool changed;

    function attempt(address from, address to, bytes memory data, uint256 value) internal {
        VM.prank(from, from);
        (accepted,) = to.call{value: value}(data);
    }

    function deploy(address from, bytes memory code) internal {
        VM.prank(from, from);
        assembly ("memory-safe") { pop(create(0, add(code, 32), mload(code))) }
    }

    function compare(address to, bytes memory data, bytes32 seen) internal view returns (bool) {
        (bool ok, bytes memory answer) = to.staticcall(data);
        return keccak256(ok ? answer : bytes("")) != seen;
    }
}

interface Cheats {
    function createSelectFork(string calldata url, uint256 number) external returns (uint256);
    function envString(string calldata name) external view returns (string memory);
    function prank(address sender, address origin) external;
    function roll(uint256 number) external;
    function setBlockhash(uint256 number, bytes32 hash) external;
    function warp(uint256 timestamp) external;
}

Cheats constant VM = Cheats(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
"""


def fork_test(
    game: Game, fault: Fault, seen: Mapping[tuple[int, bytes], bytes | None], name: str
) -> str:
    """`seen` has the answers of the views that show the fault, after its last step."""
    fork, divergence = fault.trace.fork, fault.divergence
    assert fork
    said = string(f"{fault.clause}: {divergence.summary}")
    header = (
        f"{fault.clause}: {game.rules.clauses[fault.clause].text} Found by evm-referee on a fork "
        f"of block {fork.block} of chain {fork.chain_id}. This test fails for as long as the fault "
        "shows. Put it in test/, name a node in REFEREE_RPC_URL, and run: "
        f"forge test --match-contract {name}"
    )
    lines = ["// SPDX-License-Identifier: UNLICENSED", "pragma solidity >=0.8.13;", ""]
    lines += [*comment(header), f"contract {name} {{", "    function test_onTheFork() external {"]
    lines += statement("VM.createSelectFork", 'VM.envString("REFEREE_RPC_URL")', number(fork.block))
    lines += _steps(game, fault, fork)
    if divergence.symptom in ("accepted", "refused"):
        lines += statement("require", "!" * (divergence.symptom == "accepted") + "accepted", said)
    else:
        lines += comment("These answers show the fault.", _BODY)
        for (to, data), answer in seen.items():
            asked = address(to), hex_string(data), f"0x{keccak(answer or b'').hex()}"
            lines += statement("changed = changed || compare", *asked)
        lines += statement("require", "changed", said)
    return "\n".join([*lines, "    }", _HELPERS])


def _steps(game: Game, fault: Fault, fork: Fork) -> Iterator[str]:
    block, now = fork.number, fork.timestamp
    for position, step in enumerate(fault.trace.steps, 1):
        yield from ["", *comment(f"{position}. {story_line(game, step)}", _BODY)]
        if step.blocks or step.seconds:
            passed = range(block, block + step.blocks)[:_HASHES_SET]
            block, now = block + step.blocks, now + step.seconds
            yield from [*statement("VM.roll", number(block)), *statement("VM.warp", number(now))]
            for each in (each for each in passed if each >= block - 256):
                real = fork.hashes.get(each) or int.from_bytes(block_hash(each))
                yield from statement("VM.setBlockhash", number(each), f"{real:#066x}")
        data = hex_string(bytes.fromhex(step.args["data"][2:]))
        if step.args["signature"] == CONSTRUCTOR:
            yield from statement("deploy", address(THIEF_DEPLOYER), data)
        else:
            sender = fork.addresses.get(step.actor) or int(step.actor, 16)
            ends = address(sender), address(step.args["to"])
            yield from statement("attempt", *ends, data, number(step.args.get("value", 0)))
