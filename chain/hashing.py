"""Keccak-256, and the block hashes that both engines serve."""

from sha3 import keccak_256

__all__ = ["block_hash", "keccak", "keccak_256"]


def keccak(data: bytes) -> bytes:
    digest: bytes = keccak_256(data).digest()
    return digest


def block_hash(number: int) -> bytes:
    """The hash of block `number`. Stored traces depend on this formula."""
    return keccak(b"%d" % number)
