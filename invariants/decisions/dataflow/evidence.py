"""What the search and the probing saw of the contracts' code, and what they ran it in."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from referee.chain.evm.recording import Codes, Comparison, Frame, Recorder, Witness
from referee.spec.limits import Limits
from referee.spec.results.decisions import Target

# The number of a piece of code, and a position in it.
Site = tuple[int, int]
# The model judges a compared call, and the invariants a probed one. Setup is the deployment.
Role = Literal["setup", "compared", "probed"]


@dataclass
class Recording:
    comparisons: dict[Site, Comparison] = field(default_factory=dict)
    witnesses: list[Witness] = field(default_factory=list)
    _features: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, recorder: Recorder) -> "Recording":
        return cls(recorder.comparisons(), recorder.take_witnesses())

    def add(self, other: "Recording") -> None:
        self.count(other)
        for each in other.witnesses:
            if not self.knows(each):
                self._features.update(each.features)
                self.witnesses.append(each)

    def knows(self, witness: Witness) -> bool:
        return self._features.issuperset(witness.features)

    def count(self, other: "Recording") -> None:
        for site, each in other.comparisons.items():
            known = self.comparisons.get(site)
            self.comparisons[site] = known.joined(each) if known else each

    def missing(self, site: Site) -> list[bool]:
        outcomes = self.comparisons[site].outcomes if site in self.comparisons else (0, 0)
        return [each for each in (False, True) if not outcomes[each]]


class Probe(NamedTuple):
    """A call to an unknown entry point, with the old and new value of each word that views show."""

    witness: Witness
    shown: Counter[tuple[int, int]]


@dataclass
class Evidence:
    """`compared` ran beside the model. `probed` counts what the `probes` and their like ran.

    `small` has the values below 256 that the rules accepted, by action and argument.
    """

    compared: Recording = field(default_factory=Recording)
    probed: Recording = field(default_factory=Recording)
    probes: dict[object, Probe] = field(default_factory=dict)
    small: set[tuple[str, str, int]] = field(default_factory=set)

    def add(self, other: "Evidence") -> None:
        self.compared.add(other.compared)
        self.probed.count(other.probed)
        self.keep(other.probes.values())
        self.small |= other.small

    def recording(self, role: Role) -> Recording:
        return self.probed if role == "probed" else self.compared

    def keep(self, probes: Iterable[Probe]) -> None:
        """One for each path and each number of slots changed."""
        for each in probes:
            changed = sum(old != new for _, _, old, new in each.witness.storage)
            self.probes.setdefault((frozenset(each.witness.features), changed), each)

    def accepted_like(self, action: str, value: int) -> set[int]:
        """The small values, in any action, of the arguments which had this one in this action."""
        names = {name for each, name, known in self.small if (each, known) == (action, value)}
        return {known for _, name, known in self.small if name in names}


class World(NamedTuple):
    codes: Codes
    # The binding's name for each contract under test, by the name of its artifact.
    contracts: Mapping[str, str]
    # Each with its action, or an empty name.
    known: Mapping[Target, str]
    # Entry points with which probing did harm.
    guilty: Collection[Target]
    # Addresses differ from setup to setup.
    name_of: Callable[[Witness, int], str]
    actors: Collection[int]
    has_code: Callable[[int], bool]
    trace: Callable[[Witness], Frame]
    limits: Limits = Limits()
    # In a game that is not played for ether, no call that was compared has moved any.
    has_ether: bool = False
