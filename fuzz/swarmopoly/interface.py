"""What a binding of Swarmopoly must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from referee.extending import Binding, Build, Values
from referee.fuzz.swarmopoly.world import SwarmopolyWorld


class SwarmopolyBinding(Binding, ABC):
    """Its constructor deploys the contracts into `world`, and calls `world.fund_wallets`.

    It then sets `addresses`, `readers` and `contracts`.
    """

    # Who holds balances (GAME), rent and tile tokens (VAULT) and the pot (POT). They may be one.
    addresses: Mapping[int, int]

    def __init__(self, world: SwarmopolyWorld, build: Build) -> None:
        self.world = world

    @abstractmethod
    def call(self, action: str, *words: int) -> tuple[int, bytes]:
        """The target and the calldata of an action. `words` are the stock ABI's, flattened."""

    @abstractmethod
    def commitment(self, player: int, nonce: int, secret: int) -> int: ...

    @abstractmethod
    def dice(self, block_hash: bytes, player: int, nonce: int) -> Callable[[int], Values]:
        """For each secret, the two dice and the card (0 to 4). Never ask the contracts."""

    def rehearse(self, mistake: str) -> bool:
        """Tell whether a deployment of the three stock contracts lets a mistake through."""
        raise NotImplementedError(
            'define rehearse, or put "rehearse_deployment" in missing_actions'
        )
