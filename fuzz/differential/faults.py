"""A divergence as a search met it, and a fault as it is reported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from referee.fuzz.differential.blame import Divergence
from referee.fuzz.game.trace import Intent, Trace
from referee.spec.results.routes import SourceLine

MOST_STEPS_TO_CUT = 3_000


@dataclass(frozen=True)
class Failure:
    """Its cause lies at or after step `clean_until`. It may have come `beyond` the lifetime."""

    setup: Mapping[str, str]
    steps: Sequence[Intent]
    divergence: Divergence
    clean_until: int
    after_another: bool
    beyond: bool = False
    # Its game grew so far that not everything was compared on the way.
    hurried: bool = False

    @property
    def is_too_long(self) -> bool:
        return self.hurried and len(self.steps) > MOST_STEPS_TO_CUT

    def goes_on_from(self, other: "Failure") -> bool:
        return self.setup is other.setup and self.steps[: len(other.steps)] == other.steps

    @property
    def signature(self) -> tuple[object, ...]:
        return *self.divergence.signature, self.beyond

    @property
    def cost(self) -> tuple[bool, bool, int, bool, int]:
        """The clearest and cheapest failure sorts first."""
        suspects, is_faint = len(self.divergence.clauses), self.divergence.is_faint
        return self.beyond, self.after_another, suspects, is_faint, len(self.steps)


@dataclass(eq=False)
class Fault:
    """A distinct fault.

    `after` names the faults that its trace cannot avoid, and `consequences` the other clauses
    that failed only because of it. `confirmed` is None if py-evm had no time to judge.
    """

    clause: str
    divergence: Divergence
    trace: Trace
    original: Trace
    minimal: bool
    confirmed: bool | None
    after: tuple[str, ...] = ()
    consequences: set[str] = field(default_factory=set)
    actions: set[str] = field(default_factory=set)
    # The action and symptom of each other divergence that was put down to it.
    signs: set[tuple[str, str]] = field(default_factory=set)
    # The time of its last step, if it shows only after the lifetime. It is then no finding.
    beyond: int | None = None
    # Those of the open decisions that its trace takes the other way.
    lines: Sequence[SourceLine] = ()

    @property
    def is_shown(self) -> bool:
        """Whether it is a finding."""
        return self.confirmed is not False and not self.beyond
