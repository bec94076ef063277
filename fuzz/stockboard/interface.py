"""What a binding of Stockboard must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Protocol

from referee.extending import Binding, Build, NodeError
from referee.fuzz.stockboard.world import StockboardWorld
from referee.spec.stockboard.parameters import Conventions


class Draws(Protocol):
    @property
    def dice(self) -> tuple[int, int]: ...

    @property
    def card(self) -> int: ...

    @property
    def luck(self) -> int: ...


class StockboardBinding(Binding, ABC):
    """Its constructor deploys the contracts into `world`, and calls `world.open_market`.

    It then sets `addresses`, `readers` and `contracts`.
    """

    # By any names, but "vault" is the contract that holds the tokens.
    addresses: Mapping[str, int]

    def __init__(self, world: StockboardWorld, build: Build, conventions: Conventions) -> None:
        self.world = world
        # The deployment keeps this at the current block number.
        self.block = world.start_block

    @abstractmethod
    def call(self, action: str, arguments: Mapping[str, int]) -> tuple[int, bytes]:
        """The target and the calldata of an action."""

    @abstractmethod
    def rolls(self, pawn: int, nonce: int) -> Callable[[int], Draws]:
        """The roll that each target block would give. Never ask the contracts."""

    def roll(self, pawn: int, nonce: int, target_hash: bytes) -> Draws:
        """The roll that a real block's hash gives. Only a replay on a node needs it."""
        raise NodeError("the trace's dice cannot be had on a node: the binding has no `roll`")
