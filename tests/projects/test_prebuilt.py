import json

import pytest

from referee.chain.errors import BuildError
from referee.chain.projects.loading import load_project
from referee.chain.solc.compiler import compile_folder
from support.projects import build_info, forge_artifacts, write

SOURCE = "contract A { function f() external pure returns (uint) { return 1; } }"


@pytest.fixture
def build(tmp_path):
    return compile_folder(write(tmp_path / "source", {"A.sol": SOURCE}))


def test_every_format_gives_the_same_contract(tmp_path, build):
    built = build.artifact("A")
    abi, creation, runtime = built.abi, built.initcode.hex(), built.runtime.hex()
    evm = {"bytecode": {"object": creation}, "deployedBytecode": {"object": runtime}}
    hardhat = {"contractName": "A", "sourceName": "A.sol", "abi": abi, "linkReferences": {}}
    hardhat |= {"bytecode": f"0x{creation}", "deployedBytecode": f"0x{runtime}"}
    combined = {"abi": json.dumps(abi), "bin": creation, "bin-runtime": runtime}
    write(tmp_path / "out", forge_artifacts(build))
    files = {
        "artifacts/A.sol/A.json": hardhat,
        "artifacts/A.sol/A.dbg.json": {"buildInfo": "../gone.json"},
        "standard.json": {"contracts": {"A.sol": {"A": {"abi": abi, "evm": evm}}}},
        "combined.json": {"contracts": {"A.sol:A": combined}},
    }
    write(tmp_path, files)
    for name in ("out", "artifacts", "standard.json", "combined.json"):
        loaded = load_project(tmp_path / name)
        found = loaded.artifact("A.sol:A")
        assert (found.abi, found.initcode, found.runtime) == (abi, built.initcode, built.runtime)
        assert (loaded.compiler, loaded.has_source("A")) == ("0.8.26", False)


@pytest.mark.parametrize(
    ("claimed", "trusted"), [(SOURCE, True), (SOURCE.replace("1", "2"), False), ("oops", False)]
)
def test_sources_count_only_if_they_give_the_bytecode(tmp_path, build, claimed, trusted):
    info = build_info(build)
    info["input"]["sources"]["A.sol"]["content"] = claimed
    files = forge_artifacts(build) | {"build-info/1.json": info}
    loaded = load_project(write(tmp_path / "out", files))
    assert loaded.has_source("A") == trusted
    assert loaded.artifact("A").initcode == build.artifact("A").initcode


LINKED = {"object": f"0x60__${'0' * 34}$__", "linkReferences": {"L.sol": {"L": []}}}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"package.json": {}}, "no .sol files and no compiled contracts"),
        ({"A.json": "{"}, "A.json is not valid JSON"),
        ({"A.json": {"abi": [], "bytecode": "0xzz"}}, "Cannot read A from"),
        ({"A.json": {"abi": [1], "bytecode": "0x00"}}, "ABI is missing or malformed"),
        ({"A.json": {"abi": [], "bytecode": LINKED}}, "needs the library L"),
        ({"B.json": {"abi": [], "bytecode": "00"}}, "no contract named A. The folder has: B"),
        (
            {f"A.sol/A.0.8.{n}.json": {"abi": [], "bytecode": f"{n}"} for n in (20, 26)},
            "several artifacts that differ",
        ),
        (
            {"A.json": {"abi": [], "bytecode": "", "metadata": {"settings": {"evmVersion": "x"}}}},
            "stop at Osaka. Build them again with the EVM version osaka",
        ),
    ],
)
def test_unusable_artifacts_are_named(tmp_path, files, message):
    with pytest.raises(BuildError, match=message):
        load_project(write(tmp_path, files)).artifact("A")
