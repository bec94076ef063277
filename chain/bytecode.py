"""The EVM's instructions: their numbers, their use of the stack, and their arithmetic."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

WORD = 2**256


class Op:
    """Plain integers, which compare faster than an enum's members."""

    STOP, ADD, MUL, SUB, DIV, SDIV, MOD, SMOD, ADDMOD, MULMOD, EXP, SIGNEXTEND = range(12)
    LT, GT, SLT, SGT, EQ, ISZERO, AND, OR, XOR, NOT, BYTE, SHL, SHR, SAR, CLZ = range(0x10, 0x1F)
    KECCAK256 = 0x20
    ADDRESS, BALANCE, ORIGIN, CALLER, CALLVALUE, CALLDATALOAD, CALLDATASIZE = range(0x30, 0x37)
    CALLDATACOPY, CODESIZE, CODECOPY, GASPRICE, EXTCODESIZE, EXTCODECOPY = range(0x37, 0x3D)
    RETURNDATASIZE, RETURNDATACOPY, EXTCODEHASH, BLOCKHASH, COINBASE, TIMESTAMP = range(0x3D, 0x43)
    NUMBER, PREVRANDAO, GASLIMIT, CHAINID, SELFBALANCE, BASEFEE, BLOBHASH = range(0x43, 0x4A)
    BLOBBASEFEE = 0x4A
    POP, MLOAD, MSTORE, MSTORE8, SLOAD, SSTORE, JUMP, JUMPI, PC, MSIZE, GAS = range(0x50, 0x5B)
    JUMPDEST, TLOAD, TSTORE, MCOPY, PUSH0 = range(0x5B, 0x60)
    PUSH2, PUSH32, DUP1, SWAP1, LOG0 = 0x61, 0x7F, 0x80, 0x90, 0xA0
    CREATE, CALL, CALLCODE, RETURN, DELEGATECALL, CREATE2 = range(0xF0, 0xF6)
    STATICCALL, REVERT, INVALID, SELFDESTRUCT = 0xFA, 0xFD, 0xFE, 0xFF


CALLS = frozenset({Op.CALL, Op.CALLCODE, Op.DELEGATECALL, Op.STATICCALL})
LOGS = range(Op.LOG0, Op.LOG0 + 5)
COMPARISONS = frozenset(range(Op.LT, Op.AND))


def signed(word: int) -> int:
    return word - WORD if word >> 255 else word


def _signextend(last: int, word: int) -> int:
    sign = 1 << 8 * min(last, 31) + 7
    return ((word & sign - 1) - (word & sign)) % WORD


def _signed_quotient(a: int, b: int) -> int:
    a, b = signed(a), signed(b)
    return b and abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1) % WORD


# Operands come in the order in which they leave the stack.
ARITHMETIC: dict[int, Callable[..., int]] = {
    Op.ADD: lambda a, b: (a + b) % WORD,
    Op.MUL: lambda a, b: a * b % WORD,
    Op.SUB: lambda a, b: (a - b) % WORD,
    Op.DIV: lambda a, b: b and a // b,
    Op.SDIV: _signed_quotient,
    Op.MOD: lambda a, b: b and a % b,
    Op.SMOD: lambda a, b: b and (a - _signed_quotient(a, b) * b) % WORD,
    Op.ADDMOD: lambda a, b, n: n and (a + b) % n,
    Op.MULMOD: lambda a, b, n: n and a * b % n,
    Op.EXP: lambda a, b: pow(a, b, WORD),
    Op.SIGNEXTEND: _signextend,
    Op.LT: lambda a, b: int(a < b),
    Op.GT: lambda a, b: int(a > b),
    Op.SLT: lambda a, b: int(signed(a) < signed(b)),
    Op.SGT: lambda a, b: int(signed(a) > signed(b)),
    Op.EQ: lambda a, b: int(a == b),
    Op.ISZERO: lambda a: int(not a),
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.XOR: lambda a, b: a ^ b,
    Op.NOT: lambda a: WORD - 1 - a,
    Op.BYTE: lambda index, word: word >> 248 - 8 * index & 255 if index < 32 else 0,
    Op.SHL: lambda shift, word: (word << min(shift, 256)) % WORD,
    Op.SHR: lambda shift, word: word >> min(shift, 256),
    Op.SAR: lambda shift, word: (signed(word) >> min(shift, 256)) % WORD,
    Op.CLZ: lambda word: 256 - word.bit_length(),
}

# The words that an instruction takes and leaves. Pushes, DUPs, SWAPs and halts are not listed.
STACK_USE: dict[int, tuple[int, int]] = {
    **dict.fromkeys([*range(Op.ADDRESS, Op.BLOBBASEFEE + 1), Op.PC, Op.MSIZE, Op.GAS], (0, 1)),
    **{opcode: (function.__code__.co_argcount, 1) for opcode, function in ARITHMETIC.items()},
    **dict.fromkeys([Op.BALANCE, Op.CALLDATALOAD, Op.EXTCODESIZE, Op.EXTCODEHASH], (1, 1)),
    **dict.fromkeys([Op.BLOCKHASH, Op.BLOBHASH, Op.MLOAD, Op.SLOAD, Op.TLOAD], (1, 1)),
    **dict.fromkeys([Op.CALLDATACOPY, Op.CODECOPY, Op.RETURNDATACOPY, Op.MCOPY], (3, 0)),
    **dict.fromkeys([Op.MSTORE, Op.MSTORE8, Op.SSTORE, Op.TSTORE, Op.JUMPI], (2, 0)),
    **{opcode: (opcode - Op.LOG0 + 2, 0) for opcode in LOGS},
    **{Op.KECCAK256: (2, 1), Op.EXTCODECOPY: (4, 0), Op.CREATE: (3, 1), Op.CREATE2: (4, 1)},
    **{Op.CALL: (7, 1), Op.CALLCODE: (7, 1), Op.DELEGATECALL: (6, 1), Op.STATICCALL: (6, 1)},
    **{Op.POP: (1, 0), Op.JUMP: (1, 0), Op.JUMPDEST: (0, 0)},
}


class Instruction(NamedTuple):
    position: int
    opcode: int
    pushed: int | None


def instruction_at(code: bytes, position: int) -> tuple[Instruction, int]:
    """With the position of the next. Past the end of the code there is STOP."""
    opcode = code[position] if position < len(code) else Op.STOP
    if not Op.PUSH0 <= opcode <= Op.PUSH32:
        return Instruction(position, opcode, None), position + 1
    end = position + 1 + opcode - Op.PUSH0
    return Instruction(position, opcode, int.from_bytes(code[position + 1 : end])), end


def instructions(code: bytes) -> Iterator[Instruction]:
    position = 0
    while position < len(code):
        instruction, position = instruction_at(code, position)
        yield instruction


def return_address(code: bytes, position: int) -> int | None:
    """What the instruction at this position pushes, if an internal call is to return there."""
    address = int.from_bytes(code[position + 1 : position + 3])
    follows_jump = code[address - 1 : address + 1] == bytes([Op.JUMP, Op.JUMPDEST])
    jumps_now = code[position + 3 : position + 4] in (bytes([Op.JUMP]), bytes([Op.JUMPI]))
    return address if code[position] == Op.PUSH2 and follows_jump and not jumps_now else None
