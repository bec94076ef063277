"""Accounts for a small contract after a few calls, with no model and no search."""

import re
from collections import Counter
from functools import partial

from referee.chain.abi.codec import encode_dynamic, signatures
from referee.chain.evm.engines import new_engine, new_recorder, trace_again
from referee.chain.evm.recording import Codes
from referee.chain.projects.loading import load_project
from referee.chain.solc.code_map import CodeMap
from referee.chain.solc.compiler import compile_folder
from referee.chain.solc.toolchain import OPENZEPPELIN
from referee.contracts import ROOT
from referee.invariants.decisions.accounting import account
from referee.invariants.decisions.dataflow.evidence import Evidence, Probe, Recording, World
from referee.spec.results.decisions import Target
from support.projects import write

OWNER, ALICE, BOB = (int(digit * 40, 16) for digit in "9ab")
TOKEN = int("7" * 40, 16)
NOW = 1_800_000_000
HEAD = """// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
interface IToken {
    function transfer(address, uint256) external returns (bool);
    function approve(address, uint256) external returns (bool);
}
"""
# It answers every call with the number one.
_AGREEABLE = bytes.fromhex("60015f5260205ff3")


def compiled(folder, sources, via_ir):
    """Each source has a contract called Game."""
    settings = (
        f'[profile.default]\nsolc = "0.8.26"\noptimizer = true\nvia_ir = {str(via_ir).lower()}\n'
    )
    files = {"foundry.toml": settings}
    files["remappings.txt"] = f"{OPENZEPPELIN.name}/=lib/openzeppelin/"
    files |= _openzeppelin()
    return load_project(
        write(folder, files | {_file(name): HEAD + text for name, text in sources.items()})
    )


def _openzeppelin():
    sources = compile_folder(ROOT / "swarmopoly").sources
    home = f"{OPENZEPPELIN.name}/"
    return {
        n.replace(home, "lib/openzeppelin/"): t for n, t in sources.items() if n.startswith(home)
    }


def _file(name):
    return f"src/{re.sub('[^A-Za-z0-9]', '_', name)}.sol"


def accounting_of(build, name, compared, probed=(), engine="revm"):
    """A call is its sender, its function's name and its arguments. A day passes after each."""
    artifact = build.artifact(f"{_file(name)}:Game")
    codes, chain, evidence = Codes([artifact]), new_engine(engine), Evidence()
    by_name = {each.partition("(")[0]: each for each in signatures(artifact.abi)}
    chain.set_block(1_000, NOW)
    chain.set_code(TOKEN, _AGREEABLE)
    chain.recorder = beside_the_model = new_recorder(engine, codes.identify)
    game = chain.deploy(OWNER, artifact.initcode)
    for day, (sender, function, *args) in enumerate([*compared, *probed]):
        chain.set_block(1_000 + day, NOW + day * 86_400)
        if day >= len(compared):
            chain.recorder = new_recorder(engine, codes.identify)
        chain.transact(sender, game, encode_dynamic(by_name[function], *args))
        if day >= len(compared):
            call = Recording.of(chain.recorder)
            evidence.probed.count(call)
            evidence.keep(Probe(each, Counter()) for each in call.witnesses)
    evidence.compared.add(Recording.of(beside_the_model))
    world = World(
        codes,
        contracts={"Game": "Game"},
        known={Target("Game", by_name[each]): each for _, each, *_ in compared},
        guilty=(),
        name_of=lambda _, address: hex(address),
        actors={OWNER, ALICE, BOB},
        has_code=lambda address: bool(chain.code(address)),
        trace=partial(trace_again, engine, "cancun"),
    )
    with account(world, evidence, CodeMap(build)) as (accounting, _):
        return accounting


def marked(source):
    """The ground that each line should have, from a comment at its end."""
    lines = enumerate((HEAD + source).split("\n"), 1)
    return {number: found[1] for number, line in lines if (found := re.search(" // (.+)$", line))}
