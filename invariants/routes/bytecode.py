"""Reads runtime bytecode, as a check on the source analysis that does not rest on Slither."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from referee.chain.artifacts import Artifact
from referee.spec.routes import SourceLine

_CODE_CHANGES = {
    0xF0: "CREATE",
    0xF2: "CALLCODE",
    0xF4: "DELEGATECALL",
    0xF5: "CREATE2",
    0xFF: "SELFDESTRUCT",
}
_EQ, _JUMPI, _PUSH0, _PUSH4, _PUSH32, _DUP1 = 0x14, 0x57, 0x5F, 0x63, 0x7F, 0x80


class _Instruction(NamedTuple):
    opcode: int
    data: bytes
    span: tuple[int, int, int]
    """Offset, length and source id."""


def code_changes(artifact: Artifact, sources: Mapping[str, str]) -> list[tuple[str, SourceLine]]:
    return [
        (_CODE_CHANGES[each.opcode], _line(artifact, sources, each))
        for each in _instructions(artifact)
        if each.opcode in _CODE_CHANGES
    ]


def dispatched_selectors(artifact: Artifact) -> set[bytes]:
    """solc maps its dispatcher to the whole contract, which tells it from other comparisons."""
    code = list(_instructions(artifact))
    return {
        push.data.rjust(4, b"\0")
        for copy, push, compare, jump in zip(code, code[1:], code[2:], code[4:], strict=False)
        if (copy.opcode, compare.opcode, jump.opcode) == (_DUP1, _EQ, _JUMPI)
        and _PUSH0 <= push.opcode <= _PUSH4
        and push.span == code[0].span
    }


def _instructions(artifact: Artifact) -> Iterator[_Instruction]:
    """The source map has one entry an instruction, so it ends where data and metadata begin."""
    code, offset, span = artifact.runtime, 0, [0, 0, -1]
    for entry in artifact.source_map.split(";") if code else ():
        for index, number in enumerate(entry.split(":")[:3]):
            if number:
                span[index] = int(number)
        opcode = code[offset]
        size = opcode - _PUSH0 if _PUSH0 < opcode <= _PUSH32 else 0
        yield _Instruction(
            opcode, code[offset + 1 : offset + 1 + size], (span[0], span[1], span[2])
        )
        offset += 1 + size


def _line(artifact: Artifact, sources: Mapping[str, str], instruction: _Instruction) -> SourceLine:
    start, _, source_id = instruction.span
    file = artifact.source_ids.get(source_id)
    if file is None:
        return SourceLine(artifact.source, 1, artifact.name, "(code that solc generated)")
    text = sources[file].encode()
    index = text.count(b"\n", 0, start)
    return SourceLine(file, index + 1, artifact.name, text.split(b"\n")[index].decode().strip())
