"""Memory, calldata and return data, with the term that each byte came from."""

from collections.abc import Callable
from itertools import groupby

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.terms import Term, Word, apply, bits, shifted

# A constant, or a term and the number of one of its bytes, from the left.
Byte = int | tuple[Term, int]


def bytes_of(word: Word) -> list[Byte]:
    if isinstance(word, int):
        return list(word.to_bytes(32))
    word.bytes = word.bytes or [(word, index) for index in range(32)]
    return word.bytes


def as_inputs(data: bytes, new_input: Callable[[int, int], Word], start: int = 0) -> list[Byte]:
    """Data of which each word from `start` on is an input, made from its number and value."""
    read: list[Byte] = list(data[:start])
    for number, offset in enumerate(range(start, len(data), 32)):
        value = int.from_bytes(data[offset : offset + 32].ljust(32, b"\0"))
        read += bytes_of(new_input(number, value))
    return read[: len(data)]


def part(data: list[Byte], start: int, size: int) -> list[Byte]:
    found = data[start : start + size]
    return found + [0] * (size - len(found))


def word_at(data: list[Byte], start: int) -> Word:
    found = part(data, start, 32)
    first = found[0]
    if isinstance(first, tuple) and found == bytes_of(first[0]):
        return first[0]
    if tuple not in map(type, found):
        return int.from_bytes(found)  # type: ignore[arg-type]
    word: Word = 0
    end = 0
    for _, group in groupby(enumerate(found), _origin):
        run = [each for _, each in group]
        end += len(run)
        if isinstance(last := run[-1], tuple):
            piece = bits(last[0], 248 - 8 * last[1], 8 * len(run))
        else:
            piece = int.from_bytes(bytes(run))  # type: ignore[arg-type]
        word = apply(Op.OR, word, shifted(piece, 256 - 8 * end))
    return word


def _origin(placed: tuple[int, Byte]) -> tuple[Term, int] | None:
    position, byte = placed
    return (byte[0], position - byte[1]) if isinstance(byte, tuple) else None


def write(memory: list[Byte], start: int, data: list[Byte]) -> None:
    if data:
        memory += [0] * (start - len(memory))
        memory[start : start + len(data)] = data


def terms_in(data: list[Byte]) -> set[Term]:
    return {each[0] for each in data if isinstance(each, tuple)}
