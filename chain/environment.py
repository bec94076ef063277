"""The limits, defaults and refusals that both engines share."""

from collections.abc import Container

from referee.chain.abi.codec import revert_reason
from referee.chain.engine import DeploymentError
from referee.chain.errors import EngineError

GAS_LIMIT = 30_000_000
"""Of a block."""
FORKS = {"cancun": GAS_LIMIT, "prague": GAS_LIMIT, "osaka": 2**24}
"""Oldest first, each with the most gas that a transaction may use."""
MAX_CODE_SIZE = 24_576
MAX_INITCODE_SIZE = 2 * MAX_CODE_SIZE
FIRST_BLOCK = (1, 1)
"""The number and timestamp until `set_block` is called."""
VIEW_SENDER = 0
MAX_SNAPSHOTS = 256
"""So that a snapshot which is never closed is noticed."""


def newest_fork(evm_versions: Container[str | None]) -> str:
    """Code for an EVM older than Cancun runs on Cancun."""
    return next((each for each in reversed(FORKS) if each in evm_versions), "cancun")


def ran_out_of_gas(gas_of_failed_call: int) -> bool:
    """Each caller on the way keeps a 64th. A revert for any other reason comes far sooner."""
    return gas_of_failed_call > 0.9 * min(FORKS.values())


def check_block(number: int, timestamp: int) -> None:
    if not (0 <= number < 1 << 64 and 0 <= timestamp < 1 << 64):
        raise EngineError(f"Block {number} at time {timestamp} is outside the 64-bit range.")


def check_initcode(initcode: bytes) -> None:
    if not initcode:
        raise DeploymentError("There is no code to deploy: the contract may be abstract.")
    if len(initcode) > MAX_INITCODE_SIZE:
        raise DeploymentError(
            f"The creation code is {len(initcode):,} bytes, over the limit of "
            f"{MAX_INITCODE_SIZE:,} bytes ({MAX_CODE_SIZE:,} once deployed)."
        )


def check_set_code(address: int, code: bytes, *, in_use: bool, open_snapshots: int) -> None:
    if open_snapshots:
        raise EngineError("set_code cannot be undone, so no snapshot may be open.")
    if in_use:
        raise EngineError(f"set_code needs an unused address, and {address:#042x} is in use.")
    if len(code) > MAX_CODE_SIZE:
        raise code_too_large()


def code_too_large() -> DeploymentError:
    return DeploymentError(f"The contract's code is over the limit of {MAX_CODE_SIZE:,} bytes.")


def constructor_reverted(data: bytes) -> DeploymentError:
    return DeploymentError(f"The constructor reverted: {revert_reason(data)}")


def constructor_halted(reason: str) -> DeploymentError:
    return DeploymentError(f"The constructor halted: {reason}")


def cannot_start(reason: object) -> EngineError:
    return EngineError(f"The engine could not run the call: {reason}")


def no_snapshot() -> EngineError:
    return EngineError("No snapshot is open.")


def too_many_snapshots() -> EngineError:
    return EngineError(f"{MAX_SNAPSHOTS} snapshots are open; each needs a revert or a release.")
