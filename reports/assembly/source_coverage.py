"""Coverage of the contracts' source, by file and line."""

from collections import Counter

from referee.chain.solc.code_map import CodeMap
from referee.fuzz.search.coverage import Reached
from referee.reports import schema


def stored_coverage(code_map: CodeMap, reached: Reached) -> schema.Coverage:
    files = sorted({place.file for place in reached.statements})
    return schema.Coverage(
        files=[_file(code_map, reached, name) for name in files],
        traces=reached.traces,
        calls=reached.calls,
        not_measured=None if files else "Referee did not compile these contracts from source.",
    )


def _file(code_map: CodeMap, reached: Reached, file: str) -> schema.FileCoverage:
    lines: dict[int, int] = {}
    for place, hits in sorted(reached.statements.items()):
        if place.file == file:
            line = code_map.line_of(place)
            lines[line] = max(lines.get(line, 0), hits)
    names = code_map.build.outlines[file].functions
    namesakes = Counter(names.values())
    functions = []
    for place, hits in sorted(reached.functions.items()):
        if place.file == file:
            name, line = names[place.span], code_map.line_of(place)
            name += f":{line}" * (namesakes[name] > 1)
            functions.append(schema.FunctionHits(name=name, line=line, hits=hits))
    return schema.FileCoverage(
        file=file,
        text=code_map.build.sources[file],
        lines=[schema.LineHits(line=line, hits=hits) for line, hits in lines.items()],
        branches=[
            schema.Branch(line=code_map.line_of(place), hits=(fell_through, jumped))
            for place, (fell_through, jumped) in sorted(reached.forks.items())
            if place.file == file
        ],
        functions=functions,
    )
