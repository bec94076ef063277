"""From the basic blocks of a build's bytecode to the source that they came from."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from referee.chain.bytecode import Op, instructions
from referee.chain.solc.artifacts import Artifact, Build
from referee.chain.solc.outline import Span

# Stack shuffles and jumps, which the optimiser moves between statements and shares among them.
_PLUMBING = frozenset({Op.POP, Op.JUMP, Op.JUMPDEST, *range(Op.DUP1, Op.LOG0)})


class Place(NamedTuple):
    """A statement, a fork or a function."""

    file: str
    span: Span


@dataclass(eq=False)
class Program:
    """A contract's creation code or runtime code. Blocks and forks go by their position in it."""

    artifact: Artifact
    statements: dict[int, list[Place]] = field(default_factory=dict)
    functions: dict[int, set[Place]] = field(default_factory=dict)
    forks: dict[int, Place] = field(default_factory=dict)
    # Of each instruction that came from a source file, the dependencies' too.
    places: dict[int, Place] = field(default_factory=dict)


class CodeMap:
    """Only the project's own files count: those that the build has an outline of."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.program = cache(self._program)
        self._innermost = cache(self._find_innermost)
        self._line_starts = cache(self._find_line_starts)

    def line_of(self, place: Place) -> int:
        return bisect_right(self._line_starts(place.file), place.span[0])

    def function_around(self, place: Place) -> str:
        around = self._innermost(place, True) if place.file in self.build.outlines else None
        return self.build.outlines[place.file].functions[around.span] if around else ""

    def text_of(self, place: Place) -> str:
        return self._bytes(place.file)[slice(*place.span)].decode(errors="replace")

    def _program(self, artifact: Artifact, creation: bool) -> Program:
        code = artifact.initcode if creation else artifact.runtime
        source_map = artifact.creation_map if creation else artifact.source_map
        program, block = Program(artifact), 0
        for (position, opcode, _), (span, source) in zip(
            instructions(code), _ranges(source_map), strict=False
        ):
            if opcode == Op.JUMPDEST:
                block = position
            file = artifact.source_ids.get(source, "")
            if file in self.build.sources:
                program.places[position] = Place(file, span)
            if outline := self.build.outlines.get(file):
                place = Place(file, span)
                if opcode == Op.JUMPI and span in outline.forks:
                    program.forks[position] = place
                statement = self._innermost(place, False)
                if statement and opcode not in _PLUMBING:
                    if statement not in (known := program.statements.setdefault(block, [])):
                        known.append(statement)
                    if function := self._innermost(statement, True):
                        program.functions.setdefault(block, set()).add(function)
            if opcode == Op.JUMPI:
                block = position + 1
        return program

    def _find_innermost(self, place: Place, function: bool) -> Place | None:
        outline, (start, end) = self.build.outlines[place.file], place.span
        spans: Iterable[Span] = outline.functions if function else outline.statements
        around = [each for each in spans if each[0] <= start and end <= each[1]]
        return Place(place.file, min(around, key=lambda s: s[1] - s[0])) if around else None

    def _bytes(self, file: str) -> bytes:
        return self.build.sources[file].encode(errors="replace")

    def _find_line_starts(self, file: str) -> list[int]:
        return [0, *(at + 1 for at, byte in enumerate(self._bytes(file)) if byte == ord("\n"))]


def _ranges(source_map: str) -> Iterator[tuple[Span, int]]:
    """A span and a source id for each instruction. An empty field repeats the one before."""
    fields = [0, 0, -1]
    for entry in source_map.split(";") if source_map else ():
        for index, text in enumerate(entry.split(":")[:3]):
            if text:
                fields[index] = int(text)
        start, length, source = fields
        yield (start, start + length), source
