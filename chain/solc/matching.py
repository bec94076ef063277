"""Compares code on a chain with a build's, but for metadata and what deployment fills in."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from referee.chain.bytecode import Instruction, Op, instructions
from referee.chain.solc.artifacts import Artifact, without_metadata, without_trailer
from referee.chain.solc.code_map import CodeMap

_PUSH20 = Op.PUSH0 + 20
_COMPILER = re.compile(rb"\x64solc\x43(.)(.)(.)", re.DOTALL)
_NEARBY = 200


class Blank(NamedTuple):
    """An immutable or a library's address, with its value in our deployment and on the chain."""

    position: int
    ours: int
    theirs: int


def blanks_of(built: bytes, libraries: Collection[int]) -> list[Instruction]:
    """A library's own code starts with a blank for its address."""
    return [
        each
        for each in instructions(without_trailer(built))
        if (each.opcode == Op.PUSH32 and not each.pushed)
        or (each.opcode == _PUSH20 and (each.pushed in libraries or each.position == 0))
    ]


def filled(blanks: list[Instruction], ours: bytes, theirs: bytes) -> Iterator[Blank]:
    for position, opcode, _ in blanks:
        word = slice(position + 1, position + 1 + opcode - Op.PUSH0)
        yield Blank(position, int.from_bytes(ours[word]), int.from_bytes(theirs[word]))


def first_difference(built: bytes, theirs: bytes, blanks: list[Instruction]) -> int | None:
    """Its position in the built code, or None if they match."""
    masked = bytearray(theirs)
    for position, opcode, _ in (each for each in blanks if each.position + 33 <= len(theirs)):
        word = slice(position + 1, position + 1 + opcode - Op.PUSH0)
        masked[word] = built[word]
    built, exact = without_trailer(built), without_trailer(bytes(masked))
    if len(built) == len(exact) and without_metadata(built) == without_metadata(exact):
        return None
    # Code that has grown moves each jump's target, so at first those count as alike.
    wild = {each.position for each in blanks}
    pairs = list(zip(instructions(built), instructions(without_trailer(theirs)), strict=False))
    for loosely in (True, False):
        for one, other in pairs:
            is_free = one.position in wild or (loosely and one.opcode == Op.PUSH2)
            if one.opcode != other.opcode or not (is_free or one.pushed == other.pushed):
                return one.position
    return min(len(built), len(exact))


def where_in(code_map: CodeMap, artifact: Artifact, position: int) -> str:
    """The nearest function, as in "in Game.roll (Game.sol:12)", or else the position."""
    places = code_map.program(artifact, False).places
    nearby = sorted(
        (each for each in places if abs(each - position) < _NEARBY),
        key=lambda at: abs(at - position),
    )
    for place in map(places.__getitem__, nearby):
        if function := code_map.function_around(place):
            return f"in {function} ({place.file}:{code_map.line_of(place)})"
    return f"at byte {position:,}"


def name_at(code_map: CodeMap, artifact: Artifact, position: int) -> str:
    """Of the immutable that is read there. Empty without source."""
    place = code_map.program(artifact, False).places.get(position)
    text = code_map.text_of(place) if place else ""
    declared = re.fullmatch(
        r"(?:[^=;{(]*\bimmutable\b[^=;{(]*\s)?([\w$]+)(\s*=.*)?", text, re.DOTALL
    )
    return declared[1] if declared else ""


def compiler_of(code: bytes) -> str:
    """As its metadata says, if it does."""
    stated = _COMPILER.search(code[len(without_trailer(code)) :])
    return ".".join(str(ord(each)) for each in stated.groups()) if stated else ""
