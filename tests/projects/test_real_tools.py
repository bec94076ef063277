"""Referee's build of a project has the bytecode that the project's own tool gives."""

import json

import pytest

from referee.chain.errors import BuildError
from referee.chain.projects.loading import load_project
from referee.chain.solc.artifacts import without_metadata
from referee.chain.solc.linking import linked
from support.projects import contents, write
from support.tools import forge_build, hardhat_build, install_hardhat

# Each compiler, EVM version and setting gives it other bytecode.
BODY = """{ struct S { uint a; string b; } S s;
function f(S memory x) external returns (bytes memory) {
    require(x.a > VALUE, "low"); s = x; return abi.encode(x, bytes.concat(bytes(x.b), "!"));
} }"""


def contract(name, value="1", head=""):
    return f"{head} contract {name} {BODY.replace('VALUE', value)}"


def share(value):
    return f"library Share {{ uint constant PERCENT = {value}; }}"


def uses(path):
    return contract("A", "Share.PERCENT", f'import "{path}";')


def toml(*lines):
    return "\n".join(["[profile.default]", *lines])


PINNED = "solc = '0.8.26'"
LIBRARY = "library L { function g(uint x) public pure returns (uint) { return x + 1; } }"
LINKS = {"src/L.sol": LIBRARY, "src/A.sol": contract("A", "L.g(1)", 'import "./L.sol";')}
FOUNDRY = {
    "two libraries remap one name": {
        "foundry.toml": toml(PINNED),
        "src/A.sol": uses("@acme/payouts/Share.sol"),
        "lib/payouts/foundry.toml": toml("remappings = ['@acme/payouts/=contracts/']"),
        "lib/payouts/contracts/Share.sol": share(70),
        "lib/aaa/foundry.toml": toml("remappings = ['@acme/payouts/=lib/payouts/contracts/']"),
        "lib/aaa/src/Aaa.sol": "",
        "lib/aaa/lib/payouts/contracts/Share.sol": share(80),
    },
    "remappings that compete, and contexts": {
        "foundry.toml": toml(PINNED, "remappings = ['m/=lib/one', 'lib/dep/:m/=lib/old/']"),
        "remappings.txt": "m/=lib/two/\r\n",
        "src/A.sol": uses("m/Share.sol"),
        "src/B.sol": 'import "dep/D.sol"; contract B is D {}',
        "lib/dep/src/D.sol": contract("D", "Share.PERCENT", 'import "m/Share.sol";'),
        **{f"lib/{name}/Share.sol": share(n) for n, name in enumerate(("one", "two", "old"), 5)},
    },
    "a library's own src and libs, and a bad key": {
        "foundry.toml": toml(PINNED),
        "src/A.sol": uses("dep/D.sol"),
        "lib/dep/foundry.toml": toml("src = 'code'", "libs = ['vendor']"),
        "lib/dep/code/D.sol": 'import "inner/Share.sol";',
        "lib/dep/vendor/inner/src/Share.sol": share(3),
        "lib/bad/foundry.toml": toml("src = 1"),
    },
    "Soldeer and include_paths": {
        "foundry.toml": toml(PINNED, "libs = ['dependencies']", "include_paths = ['more']"),
        "src/A.sol": uses("pay-1.0/Share.sol"),
        "src/B.sol": contract("B", "Share.PERCENT", 'import "x/Share.sol";'),
        "dependencies/pay-1.0/src/Share.sol": share(4),
        "more/x/Share.sol": share(9),
    },
    "skip": {
        "foundry.toml": toml(PINNED, "skip = ['Mock', 'src/**/old/*', '*.{x,y}.sol']"),
        "src/A.sol": contract("A"),
        **dict.fromkeys(("src/AMockB.sol", "src/old/C.sol", "src/D.y.sol"), "broken"),
    },
    "extends": {
        "foundry.toml": toml(
            "extends = 'base.toml'", "optimizer_runs = 9", "cbor_metadata = false"
        ),
        "base.toml": toml("solc = '0.8.19'", "revert_strings = 'strip'", "bytecode_hash = 'none'"),
        "src/A.sol": contract("A"),
    },
    "restrictions": {
        "foundry.toml": toml(
            "solc = '0.8.30'",
            "optimizer = true",
            "additional_compiler_profiles = [{name = 'ir', via_ir = true},",
            "    {name = 'old', evm_version = 'paris', optimizer_runs = 1}]",
            "compilation_restrictions = [{paths = 'src/Share.sol', via_ir = true},",
            "    {paths = 'src/B*', max_evm_version = 'shanghai', max_optimizer_runs = 5}]",
        ),
        "src/A.sol": uses("./Share.sol"),
        "src/Share.sol": share(2),
        "src/B.sol": contract("B"),
        "src/C.sol": contract("C"),
    },
    "the defaults": {"foundry.toml": "", "src/A.sol": contract("A", head="pragma solidity ^0.8;")},
    "several compilers": {
        "foundry.toml": "",
        "src/A.sol": contract("A", head="pragma solidity 0.8.19;"),
        "src/B.sol": contract("B", head="pragma solidity 0.8.30;"),
    },
    "a linked library": {"foundry.toml": toml(PINNED), **LINKS},
    "a library at a stated address": {
        "foundry.toml": toml(PINNED, f"libraries = ['src/L.sol:L:0x{'12' * 20}']"),
        **LINKS,
    },
}


def code_in(artifacts):
    documents = {each: json.loads(each.read_text()) for each in artifacts.rglob("*.sol/*.json")}
    codes = {file.stem: each["bytecode"] for file, each in documents.items() if "abi" in each}
    return {
        name: without_metadata(linked((code if isinstance(code, str) else code["object"])[2:]))
        for name, code in codes.items()
        if name in ("A", "B", "C", "L")
    }


def assert_same_code(build, artifacts):
    theirs = code_in(artifacts)
    assert "A" in theirs
    assert {name: without_metadata(build.artifact(name).initcode) for name in theirs} == theirs


@pytest.fixture(autouse=True)
def no_profile(monkeypatch):
    for name in ("FOUNDRY_PROFILE", "FOUNDRY_EVM_VERSION", "HARDHAT_BUILD_PROFILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("name", FOUNDRY)
def test_a_foundry_project(tmp_path, name):
    project = write(tmp_path / "client", FOUNDRY[name])
    before, build = contents(project), load_project(project)
    assert contents(project) == before
    out = forge_build(project, "--build-info")
    assert_same_code(build, out)

    prebuilt = load_project(out)
    # forge leaves out of its build-info the files that solc found by itself.
    is_whole = not name.endswith(("contexts", "include_paths"))
    assert (prebuilt.has_source("A"), prebuilt.fork) == (is_whole, build.fork)
    for each in (build, prebuilt):
        libraries = each.linked_to([each.artifact("A")]).values()
        assert [library.name for library in libraries] == ["L"] * ("src/L.sol" in FOUNDRY[name])


def test_the_compiler_of_forges_last_build_is_kept(tmp_path):
    project = write(tmp_path / "client", FOUNDRY["the defaults"])
    assert load_project(project).fork == "osaka"
    assert_same_code(load_project(project), forge_build(project))
    out = forge_build(project, "--force", "--use", "0.8.26")
    assert_same_code(load_project(project), out)


@pytest.mark.parametrize("key", ["solc", "solc_version"])
@pytest.mark.parametrize("table", ["profile.default", "default", "profile.global"])
def test_forge_is_kept_from_running_the_projects_programs(tmp_path, key, table):
    evil = tmp_path / "evil"
    setting = f"[{table}]\n{key} = '{evil}'\n"
    files = {
        "evil": f"#!/bin/sh\ntouch {tmp_path}/ran",
        "foundry.toml": f"{setting}[vyper]\npath = '{evil}'",
        "lib/dep/foundry.toml": setting,
        ".env": f"FOUNDRY_SOLC={evil}\nDAPP_SOLC={evil}\nFOUNDRY_SRC=other",
        "src/A.sol": "pragma solidity 0.8.26; contract A {}",
        "src/B.vy": "",
    }
    write(tmp_path, files)
    evil.chmod(0o755)
    assert load_project(tmp_path).artifact("A").source == "src/A.sol"
    assert not (tmp_path / "ran").exists()


def package(folder, name, version, value, **manifest):
    return {
        f"{folder}/package.json": {"name": name, "version": version, **manifest},
        f"{folder}/src/Share.sol": share(value),
    }


SOURCES = {
    "contracts/A.sol": uses("pay/src/Share.sol"),
    "contracts/B.sol": contract("B", head="pragma solidity <0.8.20;"),
    "contracts/C.sol": contract("C", "L.g(1)", 'import "./L.sol";'),
    "contracts/L.sol": LIBRARY,
    **package("node_modules/pay", "pay", "1.0.0", 7),
}
SEVERAL = """{compilers: [{version: "0.8.19", PATH(0.8.19)}, {version: "0.8.35", PATH(0.8.35)}],
    overrides: {"contracts/C.sol": {version: "0.8.30", PATH(0.8.30), settings: {viaIR: true}}}}"""


def hardhat(folder, major, solidity, files=SOURCES):
    project = install_hardhat(write(folder / "client", files), major)
    for version in ("0.8.19", "0.8.26", "0.8.30", "0.8.35"):
        solidity = solidity.replace(f"PATH({version})", f'path: "{project}/solc/{version}.js"')
    start = {2: 'require("./offline.js"); module.exports =', 3: "export default"}[major]
    return write(project, {"hardhat.config.js": f"{start} {{solidity: {solidity}}};"})


@pytest.mark.parametrize(
    ("major", "solidity", "options", "fork"),
    [
        (2, SEVERAL, [], "cancun"),
        (3, SEVERAL, [], "osaka"),
        (
            3,
            f"{{profiles: {{default: {SEVERAL}, production: {SEVERAL}}}}}",
            ["--build-profile", "production"],
            "osaka",
        ),
        (3, '{version: "0.8.19", PATH(0.8.19)}', ["--build-profile", "production"], "cancun"),
    ],
    ids=["2", "3", "3, production", "3, derived production"],
)
def test_a_hardhat_project(tmp_path, major, solidity, options, fork):
    project = hardhat(tmp_path, major, solidity)
    build, artifacts = load_project(project), hardhat_build(project, major, *options)
    assert_same_code(build, artifacts)

    prebuilt = load_project(artifacts)
    for each in (build, prebuilt):
        assert (each.artifact("A").source, each.fork) == ("contracts/A.sol", fork)
        assert all(map(each.has_source, "ABCL"))
        assert "contracts/A.sol" in each.outlines
        assert [library.name for library in each.linked_to([each.artifact("C")]).values()] == ["L"]

    config = project / "hardhat.config.js"
    config.write_text(config.read_text().replace("{solidity: ", "{solidity: null ?? "))
    assert_same_code(load_project(project), artifacts)


def test_hardhat_3_gives_each_package_its_own_dependencies(tmp_path):
    files = {
        "contracts/A.sol": uses("outer/Outer.sol"),
        "contracts/B.sol": contract("B", "Share.PERCENT", 'import "money/Share.sol";'),
        "remappings.txt": "money/=node_modules/pay/src/",
        **package("node_modules/pay", "pay", "2.0.0", 80),
        **package("node_modules/outer", "outer", "1.0.0", 0, exports={"./*": "./src/*"}),
        "node_modules/outer/src/Outer.sol": 'import "pay/src/Share.sol";',
        **package("node_modules/outer/node_modules/pay", "pay", "1.0.0", 70),
    }
    project = hardhat(tmp_path, 3, '{version: "0.8.26", PATH(0.8.26)}', files)
    artifacts = hardhat_build(project, 3, "--build-profile", "production")
    assert_same_code(load_project(project), artifacts)


def test_an_artifact_without_its_library_is_refused(tmp_path):
    out = forge_build(write(tmp_path / "client", FOUNDRY["a linked library"]))
    with pytest.raises(BuildError, match="needs the library L"):
        load_project(out / "A.sol" / "A.json").artifact("A")
