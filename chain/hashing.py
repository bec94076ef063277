"""Keccak-256, and what is made of it: addresses, and the block hashes that both engines serve."""

import contextlib
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

from sha3 import keccak_256

_real: ContextVar[Mapping[int, int] | None] = ContextVar("real block hashes", default=None)


def keccak(data: bytes) -> bytes:
    digest: bytes = keccak_256(data).digest()
    return digest


def block_hash(number: int) -> bytes:
    """The hash of block `number`. Stored traces depend on this formula."""
    if (real := _real.get()) and number in real:
        return real[number].to_bytes(32)
    return keccak(b"%d" % number)


@contextlib.contextmanager
def real_block_hashes(hashes: Mapping[int, int]) -> Iterator[None]:
    """So that the dice which bindings and models compute are those of a real chain."""
    token = _real.set(hashes)
    try:
        yield
    finally:
        _real.reset(token)


def created_by(deployer: int, nonce: int) -> int:
    """The address of a deployer's contract."""
    import rlp  # Slow to import.

    return int.from_bytes(keccak(rlp.encode([deployer.to_bytes(20), nonce]))[12:])
