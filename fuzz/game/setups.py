"""The numbers that a trace's setup may give, to name an address, a chain, a date or a crowd."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from referee.chain.engine import CHAIN_ID
from referee.chain.hashing import keccak
from referee.fuzz.game.trace import TraceError
from referee.spec.limits import LAUNCH

Setup = Mapping[str, str]

CHAIN, START_TIME, START_BLOCK, CROWD = "chain id", "start time", "start block", "crowd"
FIRST_BLOCK = 1_000
WALLET_FUNDS = 2**160
# Precompiled contracts lie below.
_LOWEST_ADDRESS = 0x400


class Number(NamedTuple):
    usual: int
    least: int
    most: int

    @property
    def is_address(self) -> bool:
        return self.least == _LOWEST_ADDRESS

    def spelt(self, value: int) -> str:
        return f"{value:#042x}" if self.is_address else str(value)

    def check(self, part: str, text: str) -> None:
        try:
            fits = self.least <= read(text) <= self.most
        except ValueError:
            fits = False
        if not fits:
            span = f"{self.spelt(self.least)} to {self.spelt(self.most)}"
            raise TraceError(f"the setup of {part} must be a number from {span}, not {text!r}")


def address_of(name: str) -> int:
    """Addresses are in no relation to the order of names, so ties cannot be right by accident."""
    return int.from_bytes(keccak(f"referee {name}".encode())[:20])


def address_part(actor: str) -> str:
    return f"address of {actor}"


def funds_part(actor: str) -> str:
    return f"funds of {actor}"


def numbers_for(actors: Iterable[str]) -> dict[str, Number]:
    """Those that a `World` reads."""
    numbers = {
        CHAIN: Number(CHAIN_ID, 1, 2**63 - 1),
        START_TIME: Number(LAUNCH, 10**9, 2**48),
        START_BLOCK: Number(FIRST_BLOCK, FIRST_BLOCK, 2**48),
        CROWD: Number(0, 0, 100_000),
    }
    for actor in actors:
        numbers[address_part(actor)] = Number(address_of(actor), _LOWEST_ADDRESS, 2**160 - 1)
        numbers[funds_part(actor)] = Number(WALLET_FUNDS, 0, WALLET_FUNDS)
    return numbers


def read(text: str) -> int:
    return int(text, 16 if text.strip().lower().startswith("0x") else 10)


def number(setup: Setup, part: str, usual: int) -> int:
    return read(setup[part]) if part in setup else usual


def crowd_of(setup: Setup) -> list[str]:
    """Actors beyond the game's own."""
    return [f"entrant {each}" for each in range(1, number(setup, CROWD, 0) + 1)]
