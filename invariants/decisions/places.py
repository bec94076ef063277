"""From instructions to lines of source."""

from functools import cache, partial

from referee.chain.evm.recording import Frame
from referee.chain.solc.code_map import CodeMap, Place
from referee.invariants.decisions.dataflow.evidence import Site, World
from referee.invariants.decisions.dataflow.run import CallSite, Run, Trail
from referee.spec.results.routes import SourceLine


def source_line(code_map: CodeMap, place: Place) -> SourceLine:
    line = code_map.line_of(place)
    text = code_map.build.sources[place.file].split("\n")[line - 1].strip()
    return SourceLine(place.file, line, code_map.function_around(place), text)


class Places:
    def __init__(self, code_map: CodeMap, world: World) -> None:
        self._code_map, self._codes, self._trace = code_map, world.codes, world.trace
        self._line = cache(partial(source_line, code_map))

    def path(self, trail: Trail) -> tuple[SourceLine, ...]:
        """Code that the compiler made up has no line."""
        programs = [self._code_map.program(*self._codes[number].key) for number, _ in trail]
        positions = [at.pushed_at if isinstance(at, CallSite) else at for _, at in trail]
        places = [each.places.get(at) for each, at in zip(programs, positions, strict=True)]
        return tuple(dict.fromkeys(self._line(each) for each in places if each))

    def own_path(self, trail: Trail) -> tuple[SourceLine, ...]:
        """Its lines in the project's own functions."""
        return tuple(each for each in self.path(trail) if each.function)

    def of(self, trail: Trail) -> SourceLine | None:
        return next(reversed(self.path(trail)), None)

    def own(self, trail: Trail, run: Run | None) -> SourceLine | None:
        """In the project's own code if possible, and else wherever it is."""
        lines = self.own_path(tuple(each for each in trail[-3:] if each[0] == trail[-1][0]))
        if run and not lines and self._code_map.build.outlines:
            # The optimiser can leave no sign of who called a library, or a routine of its own.
            lines = self.own_path(self._steps_to(trail[-1], self._trace(run.witness)))
        return lines[-1] if lines else self.of(trail)

    def _steps_to(self, site: Site, frame: Frame) -> Trail:
        """The last step in the project's own code before an instruction first ran, if any."""
        number, position = site
        if self._codes.identify(frame.code) == number and position in frame.positions:
            steps = frame.positions[: frame.positions.index(position)][::-1]
            return tuple((number, at) for at in steps if self.own_path(((number, at),)))[:1]
        return next(filter(None, (self._steps_to(site, each) for _, each in frame.calls)), ())
