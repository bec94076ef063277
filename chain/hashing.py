"""Keccak-256, and what is made of it: addresses, and the block hashes that both engines serve."""

from sha3 import keccak_256


def keccak(data: bytes) -> bytes:
    digest: bytes = keccak_256(data).digest()
    return digest


def block_hash(number: int) -> bytes:
    """The hash of block `number`. Stored traces depend on this formula."""
    return keccak(b"%d" % number)


def created_by(deployer: int, nonce: int) -> int:
    """The address of a deployer's contract."""
    import rlp  # Slow to import.

    return int.from_bytes(keccak(rlp.encode([deployer.to_bytes(20), nonce]))[12:])
