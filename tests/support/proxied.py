"""Swarmopoly, changed so that its vault or its pot can stand behind a proxy."""

from support.mutants import edit, plant

_UTILS = "@openzeppelin/contracts/proxy/utils"
_VAULT = "contract DeedVault is Custodian, PoolBuyer, ReentrancyGuard"
_INITIALISE = """{ LOCK }

    function initialize() external initializer {
        nextDeed = 1;
    }
"""


def with_initialiser(tmp_path, *faults, uups=False, locked=True):
    """Unless it is `locked`, anyone can initialise the vault's implementation."""
    folder, bases = plant(tmp_path, *faults), ["Initializable", *["UUPSUpgradeable"] * uups]
    imports = "".join(f'import {{{each}}} from "{_UTILS}/{each}.sol";\n' for each in bases)
    body = _INITIALISE.replace("LOCK", "_disableInitializers();" * locked)
    body += "function _authorizeUpgrade(address) internal override onlyOwner {}\n" * uups
    edit(folder, "DeedVault.sol", "/// @title DeedVault", f"{imports}/// @title DeedVault")
    edit(folder, "DeedVault.sol", _VAULT, f"{_VAULT}, {', '.join(bases)}")
    edit(folder, "DeedVault.sol", "(poolManager)\n    {}", f"(poolManager) {body}")
    edit(folder, "DeedVault.sol", "public nextDeed = 1;", "public nextDeed;")
    return folder
