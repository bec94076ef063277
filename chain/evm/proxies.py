"""Recognises a proxy by what it does: it hands a call on to other code, in its own storage."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from referee.chain.bytecode import Op, instructions
from referee.chain.evm.recording import Frame
from referee.chain.hashing import keccak
from referee.chain.solc.artifacts import without_trailer

Kind = Literal["erc1967", "uups", "transparent", "beacon", "clone"]

IMPLEMENTATION_SLOT, _ADMIN_SLOT = (
    int.from_bytes(keccak(f"eip1967.proxy.{each}".encode())) - 1
    for each in ("implementation", "admin")
)
_CALLER, _NO_FUNCTION = 0xCA11E2 << 136, b"\xff" * 4
_EFFECTS = {Op.SSTORE, Op.TSTORE, Op.CALL, Op.CALLCODE, Op.CREATE, Op.CREATE2, Op.SELFDESTRUCT}


class Tracing(Protocol):
    def code(self, address: int) -> bytes: ...

    def touched(self) -> list[int]: ...

    def trace(self, sender: int, to: int | None, data: bytes, value: int = 0) -> Frame: ...


class Proxy(NamedTuple):
    """`upgrader` is its admin or its beacon, if it has one."""

    kind: Kind
    implementation: int
    upgrader: int = 0


def delegated(frame: Frame) -> Frame | None:
    """The frame that a proxy handed this call on to. A clone may add arguments to the data."""
    _, last = frame.calls[-1] if frame.calls else (0, None)
    is_same_call = last and last.address == frame.address and last.input.startswith(frame.input)
    return last if is_same_call and last and last.code and last.code != frame.code else None


def proxy_at(engine: Tracing, address: int, stored: Callable[[int, int], int]) -> Proxy | None:
    """`stored(address, slot)` reads storage. A slot can lie, so it only names the kind."""
    frame = engine.trace(_CALLER, address, _NO_FUNCTION)
    if (inner := delegated(frame)) is None:
        return None
    implementation = next(each for each in engine.touched() if engine.code(each) == inner.code)
    if len(frame.calls) > 1:
        return Proxy("beacon", implementation, frame.calls[0][1].address)
    if implementation.to_bytes(20).lstrip(b"\0") in frame.code:
        return Proxy("clone", implementation)
    if admin := stored(address, _ADMIN_SLOT) % 2**160:
        return Proxy("transparent", implementation, admin)
    is_uups = keccak(b"proxiableUUID()")[:4] in inner.code
    return Proxy("uups" if is_uups else "erc1967", implementation)


def only_delegates(code: bytes) -> bool:
    """Whether a proxy's own code makes one delegate call, and has no other effect."""
    opcodes = [each.opcode for each in instructions(without_trailer(code))]
    return _EFFECTS.isdisjoint(opcodes) and opcodes.count(Op.DELEGATECALL) == 1
