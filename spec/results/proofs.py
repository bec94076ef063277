"""What the prover says of a theorem about a model."""

from dataclasses import dataclass
from typing import Literal

ProofStatus = Literal["proved", "refuted", "unknown"]


@dataclass(frozen=True)
class Proof:
    """`bounds` is what the theorem does not range over, and `assumptions` what it takes as given.

    `detail` says what failed, or why the status is unknown. A `counterexample`, as (name, value)
    pairs, has been run again on plain integers.
    """

    name: str
    claim: str
    clauses: tuple[str, ...]
    status: ProofStatus
    bounds: str = ""
    assumptions: tuple[str, ...] = ()
    queries: int = 0
    seconds: float = 0.0
    detail: str = ""
    counterexample: tuple[tuple[str, str], ...] = ()
