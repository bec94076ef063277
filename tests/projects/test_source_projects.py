import logging

import pytest

from referee.chain.errors import BuildError
from referee.chain.projects.foundry import foundry_project
from referee.chain.projects.hardhat import hardhat_project
from referee.chain.projects.loading import load_project
from referee.chain.solc.pragmas import allows
from referee.invariants.privileges import map_privileges
from support.projects import contents, forge_artifacts, write

MATH = "@openzeppelin/contracts/utils/math/Math.sol"
USES_MATH = f'import "{MATH}"; contract A {{}}'
TINY = "contract A { uint public x; function f(uint y) external { x = y + 1; } }"


@pytest.fixture(autouse=True)
def notices(caplog, monkeypatch):
    caplog.set_level(logging.INFO, logger="referee")
    monkeypatch.delenv("FOUNDRY_PROFILE", raising=False)
    monkeypatch.delenv("FOUNDRY_EVM_VERSION", raising=False)


def test_a_foundry_project_is_built_its_own_way_and_left_alone(tmp_path, caplog):
    files = {
        "foundry.toml": '\ufeff[profile.default]\r\nsrc = "code"\r\nsolc = "./evil"\r\n'
        'ffi = true\r\nvia_ir = true\r\noptimizer_runs = 7\r\nevm_version = "paris"',
        "evil": f"#!/bin/sh\ntouch {tmp_path}/ran",
        "remappings.txt": "\ufeffm/=lib/new/\r\nlib/dep/:m/=lib/old/\r\n",
        "code/A.sol": 'import "dep/D.sol"; import "m/M.sol"; contract A is D, New {}',
        "code/A.t.sol": "broken",
        "script/Deploy.sol": "broken",
        "lib/dep/src/D.sol": 'import "m/M.sol"; import "src/E.sol"; contract D is Old, E {}',
        "lib/dep/src/E.sol": "contract E {}",
        "lib/new/M.sol": "contract New {}",
        "lib/old/M.sol": "contract Old {}",
    }
    (write(tmp_path, files) / "evil").chmod(0o755)
    before = contents(tmp_path)
    assert load_project(tmp_path).artifact("A").source == "code/A.sol"
    assert contents(tmp_path) == before
    assert "(profile default): solc 0.8.35, optimizer 7 runs, via IR, EVM paris" in caplog.text
    assert "'./evil', which Referee never runs" in caplog.text


def test_a_profile_inherits_the_default_one(tmp_path, monkeypatch):
    config = '[profile.default]\nsolc_version = "0.8.20"\n[profile.ci]\nvia-ir = true'
    write(tmp_path, {"foundry.toml": config, "src/A.sol": ""})
    monkeypatch.setenv("FOUNDRY_PROFILE", "ci")
    project = foundry_project(tmp_path)
    settings = project.settings_for(*project.versions, [])
    assert str(settings) == "solc 0.8.20, no optimizer, via IR, EVM shanghai"
    monkeypatch.setenv("FOUNDRY_PROFILE", "gone")
    with pytest.raises(BuildError, match="has no profile gone"):
        foundry_project(tmp_path)


READABLE = [
    'module.exports = {solidity: {version: "0.8.26", settings: {optimizer: OPT}}}',
    """import type { HardhatUserConfig } from "hardhat/config"; // solidity: "0.4.0"
    const settings = { "optimizer": OPT, } as const
    const config: HardhatUserConfig = {
      networks: { a: { url: `http://${host}`, accounts: key ? [key] : [] } },
      mocha: { grep: /it's/, run() { return {a: 1}; } },
      solidity: { compilers: [{ version: '0.8.26', settings }, { version: "0.6.6" }] },
    };
    export default config;""",
    """const base = {version: "0.8.26"};
    export default defineConfig({solidity: {profiles: {
      default: base, production: {...base, settings: {optimizer: OPT}}}}});""",
]


@pytest.mark.parametrize("config", READABLE)
def test_hardhat_settings_are_read_from_literals(tmp_path, config):
    config = config.replace("OPT", "{enabled: true, runs: 1_000}")
    write(tmp_path, {"hardhat.config.ts": config, "contracts/A.sol": ""})
    project = hardhat_project(tmp_path / "hardhat.config.ts")
    settings = project.settings_for(project.versions[0], [])
    assert str(settings) == "solc 0.8.26, optimizer 1000 runs, EVM paris"


@pytest.mark.parametrize(
    "config",
    [
        "module.exports = {solidity: process.env.SOLC || '0.8.1'}",
        "module.exports = {solidity: '0.8.1' + '9'}",
        "module.exports = {solidity: '0.8.1', ...require('./more')}",
        "const c = {solidity: '0.8.1'}; c.solidity = '0.8.2'; module.exports = c",
        "const c = {solidity: '0.8.1'}; Object.assign(c, more); module.exports = c",
        "let v = '0.8.1'; if (ci) v = '0.8.2'; module.exports = {solidity: v}",
        "module.exports = {solidity: '0.8.1'}; module.exports.solidity = '0.8.2'",
        "const a = b; const b = a; module.exports = {solidity: a}",
        "module.exports = {solidity: {version: [",
    ],
)
def test_computed_hardhat_settings_are_not_guessed(tmp_path, config, caplog):
    write(tmp_path, {"hardhat.config.js": config, "contracts/A.sol": ""})
    assert not hardhat_project(tmp_path / "hardhat.config.js").versions
    assert "cannot be read without running it, so Referee uses the pragmas" in caplog.text


def test_hardhat_falls_back_on_build_info_and_never_runs_its_config(tmp_path, caplog):
    info = {"solcVersion": "0.8.26", "input": {"settings": {"evmVersion": "london"}}}
    info["input"]["sources"] = {"sol/A.sol": {}}
    files = {
        "hardhat.config.cjs": f"require('fs').writeFileSync('{tmp_path}/ran', '');"
        "module.exports = {solidity: pick(), paths: {sources: './sol'}};",
        "sol/A.sol": TINY,
        "artifacts/build-info/1.json": info,
    }
    before = contents(write(tmp_path, files))
    assert load_project(tmp_path).evm_version == "london"
    assert "uses those in artifacts/build-info" in caplog.text
    assert contents(tmp_path) == before


def test_a_hardhat_override_applies_to_its_file_alone(tmp_path):
    config = """module.exports = {solidity: {compilers: [{version: "0.8.26"}], overrides: {
        "contracts/B.sol": {version: "0.8.26", settings: {optimizer: {enabled: true}}}}}}"""
    files = {"hardhat.config.js": config, "contracts/A.sol": TINY, "contracts/B.sol": TINY}
    build = load_project(write(tmp_path, files))
    plain, optimised = (build.artifact(f"contracts/{each}.sol:A") for each in "AB")
    assert len(optimised.runtime) < len(plain.runtime)


@pytest.mark.parametrize(
    ("files", "given"),
    [
        ({f"node_modules/{MATH}": "// own"}, "."),
        ({f"node_modules/{MATH}": "// own"}, "src"),
        ({MATH: "// own"}, "."),
        (
            {
                "foundry.toml": "",
                "remappings.txt": "@openzeppelin/contracts/utils/math/=lib/oz/",
                "lib/oz/Math.sol": "// own",
            },
            "src",
        ),
    ],
)
def test_a_projects_own_dependency_beats_the_pinned_one(tmp_path, files, given):
    build = load_project(write(tmp_path, {"src/A.sol": USES_MATH, **files}) / given)
    assert sorted(build.sources.values()) == ["// own", USES_MATH]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"foundry.toml": "[profile"}, "not valid TOML"),
        (
            {"foundry.toml": "[profile.default]\nsrc = 1"},
            "(?s)forge cannot read.*invalid type.*src",
        ),
        ({"foundry.toml": "[profile.default]\nsrc = 'x'"}, "no .sol files in .*x, the `src`"),
        ({"foundry.toml": "", "remappings.txt": "oops"}, "(?s)invalid remapping.*oops"),
        ({"foundry.toml": ""}, r"(?s)not found, at contracts/A.sol:1.*git submodule update"),
        ({"hardhat.config.js": "module.exports = {solidity: {compilers: 1}}"}, "must be a list"),
        ({"hardhat.config.js": ""}, "@openzeppelin/contracts is not installed: run `npm install"),
        ({"package.json": {"dependencies": {"@openzeppelin/contracts": "4"}}}, "not installed"),
        ({"node_modules/@openzeppelin/contracts/Other.sol": ""}, "Correct the path"),
        (
            {
                "foundry.toml": "[profile.default]\nsolc = '0.8.30'\nevm_version = 'later'",
                "contracts/A.sol": "",
            },
            "Unknown evm version: later",
        ),
        (
            {
                "hardhat.config.js": "module.exports = {solidity: '0.8.26'}",
                "contracts/A.sol": "pragma solidity ^0.7.0;",
            },
            r"solc 0.8.26, which it asks for: contracts/A.sol needs \^0.7.0",
        ),
    ],
)
def test_what_is_wrong_is_named_with_its_fix(tmp_path, files, message):
    with pytest.raises(BuildError, match=message):
        load_project(write(tmp_path, {"contracts/A.sol": USES_MATH, **files}))


@pytest.mark.parametrize(
    ("evm", "fork"), [("paris", "cancun"), ("prague", "prague"), ("osaka", "osaka")]
)
def test_a_project_and_its_bare_artifacts_run_on_the_fork_they_are_built_for(tmp_path, evm, fork):
    toml = f"[profile.default]\nsolc = '0.8.30'\nevm_version = '{evm}'"
    build = load_project(write(tmp_path / "project", {"foundry.toml": toml, "src/A.sol": TINY}))
    files = forge_artifacts(build)
    files["A.sol/A.json"]["metadata"]["settings"]["evmVersion"] = evm
    bare = load_project(write(tmp_path / "out", files))
    assert (build.fork, bare.fork, bare.has_source("A")) == (fork, fork, False)


def test_a_plain_folder_gets_the_compiler_of_its_pragmas(tmp_path):
    files = {"A.sol": f"// pragma solidity 0.8.26;\npragma solidity >=0.8.0 <0.8.20; {TINY}"}
    build = load_project(write(tmp_path, files))
    assert (build.compiler, build.evm_version) == ("0.8.19", "paris")
    assert b"solc\x43\x00\x08\x13" in build.artifact("A").runtime


def test_a_contract_left_out_for_its_compiler_is_never_replaced_by_a_namesake(tmp_path):
    old = "pragma solidity ^0.4.18; contract A {} contract Weth {}"
    build = load_project(write(tmp_path, {"A.sol": TINY, "Old.sol": old}))
    with pytest.raises(BuildError, match="Weth needs another compiler"):
        build.artifact("Weth")
    with pytest.raises(BuildError, match="ambiguous"):
        build.artifact("A")


def test_a_contract_over_the_size_limit_is_named(tmp_path):
    big = f'contract Big {{ bytes public constant X = "{"ab" * 13_000}"; }}'
    with pytest.raises(BuildError, match=r"Big is 26,\d+ bytes, over the limit.*optimizer"):
        load_project(write(tmp_path, {"Big.sol": big})).artifact("Big")


@pytest.mark.parametrize(
    ("version_range", "allowed", "refused"),
    [
        ("^0.8.4", "0.8.26", "0.8.3"),
        ("^0.7", "0.7.6", "0.8.0"),
        ("~0.8.1", "0.8.9", "0.9.0"),
        ("0.8.x", "0.8.9", "0.7.6"),
        (">=0.6.2<0.8", "0.7.6", "0.8.0"),
        ("0.6.0 - 0.7", "0.7.6", "0.8.0"),
        ("=0.7.6 || > 0.8.20", "0.8.21", "0.8.20"),
    ],
)
def test_version_ranges(version_range, allowed, refused):
    assert allows(version_range, allowed)
    assert not allows(version_range, refused)


def test_a_byte_order_mark_changes_nothing(tmp_path):
    plain, marked = (
        load_project(write(tmp_path / name, {"A.sol": mark + TINY}))
        for name, mark in (("plain", ""), ("marked", "\ufeff"))
    )
    assert (marked.source_hash, marked.artifacts) == (plain.source_hash, plain.artifacts)


def test_a_test_that_referee_wrote_is_no_source(tmp_path):
    before = load_project(write(tmp_path, {"A.sol": TINY})).source_hash
    write(tmp_path, {"reports/out/foundry/Fault.t.sol": "contract FaultTest {}"})
    assert load_project(tmp_path).source_hash == before


def test_a_plain_folder_may_need_several_compilers(tmp_path):
    files = {
        "A.sol": f"pragma solidity 0.8.26; {TINY}",
        "B.sol": "pragma solidity 0.8.19; contract B {}",
    }
    build = load_project(write(tmp_path, files))
    assert [build.compilers_of([build.artifact(e)]) for e in "AB"] == [["0.8.26"], ["0.8.19"]]
    assert map_privileges(build, ["A"]).not_run is None
