"""From instructions to lines of source."""

from referee.chain.code_map import CodeMap, Place
from referee.chain.recording import Codes
from referee.invariants.decisions.run import Trail
from referee.spec.routes import SourceLine


def source_line(code_map: CodeMap, place: Place) -> SourceLine:
    line = code_map.line_of(place)
    text = code_map.build.sources[place.file].split("\n")[line - 1].strip()
    return SourceLine(place.file, line, code_map.function_around(place), text)


class Places:
    def __init__(self, code_map: CodeMap, codes: Codes) -> None:
        self._code_map, self._codes = code_map, codes
        self._lines: dict[Place, SourceLine] = {}

    def path(self, trail: Trail) -> tuple[SourceLine, ...]:
        """Code that the compiler made up has no line."""
        programs = [self._code_map.program(*self._codes[number]) for number, _ in trail]
        places = [each.places.get(at) for each, (_, at) in zip(programs, trail, strict=True)]
        for place in places:
            if place and place not in self._lines:
                self._lines[place] = source_line(self._code_map, place)
        return tuple(dict.fromkeys(self._lines[each] for each in places if each))

    def own_path(self, trail: Trail) -> tuple[SourceLine, ...]:
        """Its lines in the project's own functions."""
        return tuple(each for each in self.path(trail) if each.function)

    def of(self, trail: Trail, *, own: bool) -> SourceLine | None:
        lines = (own and self.own_path(trail)) or self.path(trail)
        return lines[-1] if lines else None
