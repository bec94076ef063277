"""What the search and the probing saw of the contracts' code, and what they ran it in."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.chain.recording import Codes, Comparison, Frame, Recorder, Witness
from referee.spec.decisions import Target

# The number of a piece of code, and a position in it.
Site = tuple[int, int]


@dataclass
class Recording:
    comparisons: dict[Site, Comparison] = field(default_factory=dict)
    witnesses: list[Witness] = field(default_factory=list)
    _features: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, recorder: Recorder) -> "Recording":
        return cls(recorder.comparisons(), recorder.take_witnesses())

    def add(self, other: "Recording") -> None:
        for site, each in other.comparisons.items():
            known = self.comparisons.get(site)
            self.comparisons[site] = known.joined(each) if known else each
        self.keep(other.witnesses)

    def keep(self, witnesses: Iterable[Witness]) -> None:
        for each in witnesses:
            if not self._features.issuperset(each.features):
                self._features.update(each.features)
                self.witnesses.append(each)

    def missing(self, site: Site) -> list[bool]:
        outcomes = self.comparisons[site].outcomes if site in self.comparisons else (0, 0)
        return [each for each in (False, True) if not outcomes[each]]


@dataclass
class Evidence:
    """`compared` ran beside the model. `probed` are the calls to unknown entry points.

    `shown` has each change that such a call made to a word of a view, as its old and new value.
    `small` has the values below 256 that the rules accepted, by action and argument.
    """

    compared: Recording = field(default_factory=Recording)
    probed: Recording = field(default_factory=Recording)
    shown: set[tuple[int, int]] = field(default_factory=set)
    small: set[tuple[str, str, int]] = field(default_factory=set)

    def add(self, other: "Evidence") -> None:
        self.compared.add(other.compared)
        self.probed.add(other.probed)
        self.shown |= other.shown
        self.small |= other.small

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
    name_of: Callable[[int], str]
    actors: Collection[int]
    has_code: Callable[[int], bool]
    trace: Callable[[Witness], Frame]
