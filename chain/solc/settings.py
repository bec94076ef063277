"""How solc is asked to compile."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from referee.chain.errors import BuildError
from referee.chain.solc.pragmas import release
from referee.chain.solc.toolchain import SOLC_VERSION

# Each with the first compiler that build tools ask for it.
EVM_VERSIONS = {
    "homestead": "0.4.21",
    "tangerineWhistle": "0.4.21",
    "spuriousDragon": "0.4.21",
    "byzantium": "0.4.21",
    "constantinople": "0.4.22",
    "petersburg": "0.5.5",
    "istanbul": "0.5.14",
    "berlin": "0.8.5",
    "london": "0.8.7",
    "paris": "0.8.18",
    "shanghai": "0.8.20",
    "cancun": "0.8.24",
    "prague": "0.8.27",
    "osaka": "0.8.29",
}


@dataclass(frozen=True)
class Settings:
    version: str = SOLC_VERSION
    evm_version: str = "cancun"
    optimizer: Mapping[str, Any] = field(default_factory=lambda: {"enabled": True, "runs": 200})
    via_ir: bool = False
    others: Mapping[str, Any] = field(default_factory=dict)
    """Further keys of solc's settings, such as `metadata`."""

    @classmethod
    def from_json(cls, version: str, given: Any, usual_evm: str | None = None) -> "Settings":
        """From the `settings` of solc's standard JSON, keeping what shapes the bytecode."""
        if not isinstance(given, dict) or not isinstance(given.get("optimizer", {}), dict):
            raise BuildError(f"The settings of solc {version} are malformed: {given!r:.200}")
        return cls(
            version,
            str(
                given.get("evmVersion") or supported_evm(usual_evm or default_evm(version), version)
            ),
            given.get("optimizer", {}),
            given.get("viaIR", False),
            {key: given[key] for key in ("metadata", "debug", "libraries") if given.get(key)},
        )

    def to_json(self) -> dict[str, Any]:
        settings = {"evmVersion": self.evm_version, "optimizer": dict(self.optimizer)}
        knows_ir = self.via_ir or release(self.version) >= (0, 7, 5)
        return {**settings, **({"viaIR": self.via_ir} if knows_ir else {}), **self.others}

    def __str__(self) -> str:
        runs = self.optimizer.get("runs", 200)
        optimizer = f"optimizer {runs} runs" if self.optimizer.get("enabled") else "no optimizer"
        pipeline = ", via IR" if self.via_ir else ""
        return f"solc {self.version}, {optimizer}{pipeline}, EVM {self.evm_version}"


def supported_evm(wanted: str, compiler: str) -> str:
    """`wanted`, or the compiler's latest if it is too old for that. forge does the same."""
    known = [name for name, first in EVM_VERSIONS.items() if release(first) <= release(compiler)]
    name = next((each for each in EVM_VERSIONS if each.lower() == wanted.lower()), wanted)
    return known[-1] if known and name in EVM_VERSIONS and name not in known else name


def usual_settings(compiler: str) -> Settings:
    """Referee's own, for sources that come with none."""
    return Settings(compiler, supported_evm("cancun", compiler))


def default_evm(compiler: str) -> str:
    """What solc builds for if it is not told."""
    since = {"osaka": (0, 8, 31), "prague": (0, 8, 30), "cancun": (0, 8, 25)}
    newer = (name for name, first in since.items() if release(compiler) >= first)
    return next(newer, supported_evm("shanghai", compiler))


def require_runnable(evm_version: str, fix: str) -> None:
    if evm_version not in EVM_VERSIONS:
        raise BuildError(
            f"The contracts are built for the EVM version {evm_version}, and Referee's engines "
            f"stop at Osaka. {fix}"
        )
