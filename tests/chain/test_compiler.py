import json
import logging
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from referee.chain.cache import cache_folder
from referee.chain.errors import BuildError
from referee.chain.solc.compiler import compile_folder
from referee.chain.solc.toolchain import LIBRARIES, library_folder, solc_executable


@pytest.fixture(autouse=True)
def builds(tmp_path, monkeypatch):
    """An empty build cache that shares the user's installed packages."""
    solc_executable()
    for library in LIBRARIES:
        library_folder(library)
    cache = tmp_path / "the cache"
    cache.mkdir()
    (cache / "packages").symlink_to(cache_folder("packages"))
    monkeypatch.setenv("REFEREE_CACHE", str(cache))
    return cache / "builds"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


GAME = {
    "game/Game.sol": """// Héllo. import "./Commented.sol";\r
        import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
        import * as Fees from '@uniswap/v4-core/src/libraries/LPFeeLibrary.sol';
        import /* "no" */ "../shared/Base.sol";
        contract Game is Base { function f(uint a) external pure returns (uint) {
            return Math.max(a, LIMIT); } }""",
    "game/contracts/Game.sol": "contract Nested {}",
    "game/shared/Base.sol": "contract Decoy {}",
    "game/.hidden/Bad.sol": "not Solidity",
    "game/node_modules/Bad.sol": "not Solidity",
    "shared/Base.sol": 'import "./Limit.sol"; contract Base {}',
    "shared/Limit.sol": "uint constant LIMIT = 1;",
}


def test_the_build_is_the_same_wherever_the_folder_lies(tmp_path, builds, monkeypatch):
    here, there = write(tmp_path / "a", GAME), write(tmp_path / "b c" / "d,é", GAME)
    monkeypatch.chdir(here)
    files_before = sorted(here.rglob("*"))
    build = compile_folder(Path("game"))
    assert sorted(here.rglob("*")) == files_before
    shutil.rmtree(builds)
    assert compile_folder(there / "game") == build == pickle.loads(pickle.dumps(build))

    assert [name for name in build.sources if not name.startswith("@")] == [
        "../shared/Base.sol",
        "../shared/Limit.sol",
        "Game.sol",
        "contracts/Game.sol",
        "shared/Base.sol",
    ]
    assert build.sources["Game.sol"] == GAME["game/Game.sol"]
    assert (build.compiler, build.artifact("Nested").source) == ("0.8.26", "contracts/Game.sol")
    game = build.artifact("Game")
    assert game.runtime in game.initcode
    start, length, source_id = map(int, game.source_map.split(";")[0].split(":")[:3])
    text = build.sources[game.source_ids[source_id]].encode()
    assert text[start : start + length].startswith(b"contract Game")


def test_a_change_outside_the_folder_is_rebuilt(tmp_path):
    folder = write(tmp_path, GAME) / "game"
    before = compile_folder(folder)
    write(tmp_path, {"shared/Limit.sol": "uint constant LIMIT = 2;"})
    after = compile_folder(folder)
    assert after.source_hash != before.source_hash
    assert after.artifact("Game").runtime != before.artifact("Game").runtime


def test_a_cache_hit_needs_neither_node_nor_crytic_compile(tmp_path, monkeypatch):
    folder = write(tmp_path, GAME) / "game"
    expected = compile_folder(folder).artifact("Game").runtime.hex()
    script = (
        "import sys, pathlib; from referee.chain.solc.compiler import compile_folder;"
        "print(compile_folder(pathlib.Path(sys.argv[1])).artifact('Game').runtime.hex());"
        "print('crytic_compile' in sys.modules)"
    )
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    printed = subprocess.check_output([sys.executable, "-c", script, folder], text=True)
    assert printed.split() == [expected, "False"]


@pytest.mark.parametrize(
    "damage",
    [lambda entry: entry[:100], lambda entry: entry.replace(b'"6080', b'"6081')],
    ids=["cut short", "still valid JSON"],
)
def test_a_damaged_entry_is_rebuilt(tmp_path, builds, damage, caplog):
    folder = write(tmp_path / "game", {"A.sol": "contract A {}"})
    build = compile_folder(folder)
    (entry,) = builds.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    with caplog.at_level(logging.INFO, logger="referee"):
        assert compile_folder(folder) == build
    assert "damaged" in caplog.text
    assert entry.read_bytes() == whole


def test_a_compile_error_shows_the_first_errors_with_file_and_line(tmp_path, builds):
    body = "\n".join(f"function f{n}() external {{ missing{n}(); }}" for n in range(5))
    with pytest.raises(BuildError) as raised:
        compile_folder(write(tmp_path / "game", {"sub/A.sol": f"contract A {{\n{body}\n}}"}))
    message = str(raised.value)
    assert "sub/A.sol:2:" in message
    assert message.count("DeclarationError") == 3
    assert message.endswith("and 2 more.")
    assert "Warning" not in message
    assert list(builds.iterdir()) == []


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "does not exist"),
        ({"notes.txt": ""}, "no .sol files"),
        ({"A.sol": b"\n// \xff"}, "A.sol:2 is not valid UTF-8"),
        ({"A.sol": '\nimport "./Gone.sol";'}, r'(?s)"Gone.sol" not found.*A.sol:2'),
        ({"A.sol": "pragma solidity ^0.7.0;"}, "requires different compiler version"),
        ({"A.sol": 'import "./B.sol"; import "../B.sol";'}, "cannot tell apart"),
    ],
)
def test_a_bad_folder_gives_one_clear_message(tmp_path, files, message):
    with pytest.raises(BuildError, match=message):
        compile_folder(write(tmp_path / "game", files))


def test_missing_and_ambiguous_contracts_are_named_and_libraries_linked(tmp_path):
    linked = """library L { function f() external {} }
        contract User { function g() external { L.f(); } }"""
    files = {"A.sol": "contract Twin {}", "B.sol": "contract Twin {}", "C.sol": linked}
    folder = write(tmp_path / "game", files)
    (folder / "loop").symlink_to(folder)
    build = compile_folder(folder)
    assert build.artifact("B.sol:Twin").source == "B.sol"
    with pytest.raises(BuildError, match="no contract named Bank"):
        build.artifact("Bank")
    with pytest.raises(BuildError, match=r"ambiguous: A\.sol:Twin, B\.sol:Twin\.$"):
        build.artifact("Twin")
    assert list(build.linked_to([build.artifact("User")]).values()) == [build.artifact("L")]


def test_the_compiler_reads_files_as_build_tools_expect(tmp_path):
    files = {"my src/A.sol": 'import "B.sol"; contract A is B {}', "my lib/B.sol": "contract B {}"}
    write(tmp_path, {**files, "Outside.sol": "contract Outside {}"})

    def contracts_in(url, *options):
        request = {
            "language": "Solidity",
            "sources": {"Main.sol": {"urls": [url]}},
            "settings": {"outputSelection": {"*": {"*": ["abi"]}}},
        }
        paths = ["--base-path", tmp_path / "my src", f"--include-path={tmp_path / 'my lib'}"]
        command = [solc_executable(), *paths, "--standard-json", *options]
        output = json.loads(subprocess.check_output(command, input=json.dumps(request).encode()))
        return sorted(name for file in output.get("contracts", {}).values() for name in file)

    assert contracts_in("A.sol") == ["A", "B"]
    assert contracts_in("../Outside.sol") == []
    assert contracts_in("../Outside.sol", "--allow-paths", tmp_path) == ["Outside"]


def test_sources_of_several_megabytes_compile(tmp_path):
    write(tmp_path, {"Long.sol": f"// {'é' * 1_500_000}\ncontract Long {{ uint256 public n; }}"})
    assert compile_folder(tmp_path).artifact("Long").runtime
