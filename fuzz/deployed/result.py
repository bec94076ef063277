"""What a check of a deployment found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from referee.chain.rpc.pinned import Block
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.trace import DeployedCode

if TYPE_CHECKING:
    from referee.fuzz.deployed.forks import Forked
    from referee.fuzz.deployed.pairing import Verification


@dataclass
class ForkStage:
    """`gaps` rule out a pass. What is `unchecked` is only named."""

    users: int = 0
    # By when they were tried: the claims, and those that were paid.
    claims: dict[str, tuple[int, int]] = field(default_factory=dict)
    compared: int = 0
    faults: list[Fault] = field(default_factory=list)
    # For each fault, how many others meet it too.
    others: Counter[Fault] = field(default_factory=Counter)
    # For a fault that not anyone can cause, who can.
    needs: dict[Fault, str] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


@dataclass
class ForkResult:
    """`code` says what the other stages ran on: the source, the chain's bytes, or nothing."""

    chain_id: int
    block: Block
    verification: "Verification"
    code: Literal["verified", "recovered", "none"]
    stage: ForkStage = field(default_factory=ForkStage)
    forked: "Forked | None" = None
    # What the traces of the other stages need to replay.
    deployed: DeployedCode | None = None
    # The flags that name the deployment, but for the node and the block.
    options: Sequence[str] = ()
