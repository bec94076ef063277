"""Projects as Foundry and Hardhat lay them out."""

import json
import shutil

from referee.chain.solc.compiler import compile_folder, standard_input
from referee.chain.solc.sources import Sources
from referee.chain.solc.toolchain import OPENZEPPELIN, UNISWAP_V4
from referee.fuzz.game.definition import load_game

FOUNDRY_TOML = """[profile.default]
solc = "0.8.26"
optimizer = true
remappings = ["@uniswap/v4-core/=lib/v4-core/"]
"""
HARDHAT_CONFIG = """require("@nomicfoundation/hardhat-toolbox");
module.exports = {
  solidity: {
    version: "0.8.26",
    settings: { evmVersion: "cancun", optimizer: { enabled: true, runs: 200 } },
  },
  networks: { base: { url: process.env.RPC_URL || "" } },
};
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_bytes(text.encode())
    return folder


def contents(folder):
    return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}


def forge_artifacts(build):
    return {
        f"{each.source.rpartition('/')[2]}/{each.name}.json": {
            "abi": each.abi,
            "bytecode": {"object": f"0x{each.initcode.hex()}", "linkReferences": {}},
            "deployedBytecode": {"object": f"0x{each.runtime.hex()}"},
            "metadata": {"settings": {"compilationTarget": {each.source: each.name}}},
        }
        for each in build.artifacts
    }


def build_info(build):
    request = standard_input(Sources(dict(build.sources), list(build.remappings)))
    return {"solcVersion": build.compiler, "input": request}


def swarmopoly_in_four_forms(folder):
    reference = load_game("swarmopoly").contracts
    build = compile_folder(reference)

    def laid_out(own, openzeppelin, uniswap):
        homes = {f"{OPENZEPPELIN.name}/": openzeppelin, f"{UNISWAP_V4.name}/": uniswap, "": own}
        files = {}
        for name, text in build.sources.items():
            prefix = next(each for each in homes if name.startswith(each))
            files[f"{homes[prefix]}/{name.removeprefix(prefix)}"] = text
        return files

    foundry = laid_out("src", "lib/openzeppelin-contracts/contracts", "lib/v4-core") | {
        "foundry.toml": FOUNDRY_TOML,
        "remappings.txt": "@openzeppelin/=lib/openzeppelin-contracts/\n",
        "test/Game.t.sol": 'import "forge-std/Test.sol";',
    }
    modules = (f"node_modules/{each.name}" for each in (OPENZEPPELIN, UNISWAP_V4))
    hardhat = laid_out("contracts", *modules) | {"hardhat.config.js": HARDHAT_CONFIG}
    return {
        "a Foundry project": write(folder / "foundry", foundry),
        "a Hardhat project": write(folder / "hard hat", hardhat),
        "a plain folder": shutil.copytree(reference, folder / "plain"),
        "prebuilt contracts": write(folder / "out", forge_artifacts(build)),
    }
