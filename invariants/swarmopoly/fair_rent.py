"""Each deed's exact fraction of the rent, kept from the payments and weights that were seen."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from referee.spec.swarmopoly.parameters import HOLDERS_PERCENT

# Fractions are kept to this many parts of a wei, rounded outward.
_PARTS = 10**40


@dataclass
class _Share:
    least: int = 0
    most: int = 0
    claimed: int = 0


class FairRent:
    """The dust allowed is 1 wei a settlement, and weight / rent_scale a payment."""

    def __init__(self, rent_scale: int) -> None:
        self.rent_scale = rent_scale
        self.shares: defaultdict[int, _Share] = defaultdict(_Share)

    def pay(self, paid: int, weights: Mapping[int, int]) -> None:
        holders_part, total = paid * HOLDERS_PERCENT // 100, sum(weights.values())
        for deed, weight in weights.items():
            exact = holders_part * weight * _PARTS // total
            self.shares[deed].least += exact - weight * _PARTS // self.rent_scale - 1
            self.shares[deed].most += exact + 1

    def settle(self, deed: int, claimed: int) -> None:
        self.shares[deed].least -= _PARTS
        self.shares[deed].claimed += claimed

    def unclaimed_bounds(self, deed: int) -> tuple[int, int]:
        share = self.shares[deed]
        return share.least // _PARTS - share.claimed, share.most // _PARTS - share.claimed

    def dust_allowed(self) -> int:
        return sum((each.most - each.least) // _PARTS + 2 for each in self.shares.values())
