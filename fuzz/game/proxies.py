"""Deploys an implementation behind a proxy."""

import re
from functools import cache

from referee.chain.abi.codec import encode_dynamic
from referee.chain.engine import DeploymentError
from referee.chain.solc.artifacts import Artifact, Build
from referee.chain.solc.compiler import compile_folder
from referee.contracts import ROOT
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.world import World

INITIALISER = re.compile(r"(re)?initiali[sz]e(V?\d+)?|init")
# Another account deploys the rest, so that each proxy is where its contract would have been.
IMPLEMENTER = address_of("implementations")
# ERC-1167: the creation code up to the implementation's address, and after it.
_CLONE = "3d602d80600a3d3981f3363d3d373d3d3d363d73{:040x}5af43d82803e903d91602b57fd5bf3"


@cache
def proxy_contracts() -> Build:
    return compile_folder(ROOT / "proxies")


def deploy_behind(world: World, kind: str, artifact: Artifact, *arguments: int, owner: int) -> int:
    """Gives the proxy, which is yet to be initialised. The `owner` has its admin or beacon."""
    target, build = world.deploy(artifact, *arguments, sender=IMPLEMENTER), proxy_contracts()
    name, given = "ERC1967Proxy", encode_dynamic("(address,bytes)", target, b"")
    if kind == "transparent":
        name = "TransparentUpgradeableProxy"
        given = encode_dynamic("(address,address,bytes)", target, owner, b"")
    elif kind == "beacon":
        beacon = world.deploy(
            build.artifact("UpgradeableBeacon"), target, owner, sender=IMPLEMENTER
        )
        name, given = "BeaconProxy", encode_dynamic("(address,bytes)", beacon, b"")
    clone = bytes.fromhex(_CLONE.format(target))
    try:
        initcode = clone if kind == "clone" else build.artifact(name).initcode + given
        return world.engine.deploy(world.deployer, initcode)
    except DeploymentError as error:
        raise DeploymentError(f"{artifact.name}'s proxy could not be deployed: {error}") from error
