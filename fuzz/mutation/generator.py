"""Every mutant of the project's own deployed code, and the order in which to sample them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from referee.chain.solc.artifacts import is_own
from referee.chain.solc.compiler import digest
from referee.chain.solc.outline import span_of
from referee.chain.solc.rebuilding import Rebuilder
from referee.chain.solc.syntax import Node
from referee.fuzz.game.mutants import Mutant
from referee.fuzz.mutation.narrow import narrow_changes
from referee.fuzz.mutation.operators import Change, Site, changes_at, is_guard

_ID_DIGITS = 12


def generate(rebuilder: Rebuilder) -> list[Mutant]:
    mutants: list[Mutant] = []
    for file in sorted(filter(is_own, rebuilder.original.sources)):
        source = rebuilder.original.sources[file].encode()
        mutants += _mutants_of(file, source, rebuilder.definitions(file), rebuilder.syntax.nodes)
    return mutants


def shuffled(mutants: Iterable[Mutant], seed: int) -> list[Mutant]:
    """Any prefix is a uniform sample, and other mutants' coming and going does not reorder it."""
    return sorted(mutants, key=lambda each: hashlib.sha256(f"{seed}/{each.id}".encode()).digest())


def _mutants_of(
    file: str, source: bytes, definitions: Iterable[Node], declarations: Mapping[int, Node]
) -> Iterator[Mutant]:
    occurrences: Counter[tuple[str, ...]] = Counter()
    made: set[tuple[int, int, str]] = set()
    for top in definitions:
        for member in top.get("nodes", [top]):
            name = member.get("name") or member.get("kind") or ""
            function = name if member is top else f"{top['name']}.{name}"
            for change, event in _changes(Site(member, top, source, declarations)):
                (start, end), new = change.span, change.new
                old = source[start:end].decode()
                if old == new or (start, end, new) in made:
                    continue
                made.add((start, end, new))
                # No position and no layout, so that edits elsewhere leave the id as it is.
                key = (file, function, change.operator, *("".join(e.split()) for e in (old, new)))
                occurrences[key] += 1
                id = digest([*key, occurrences[key]])[:_ID_DIGITS]
                line = source.count(b"\n", 0, start) + 1
                yield Mutant(id, file, function, change.operator, line, start, end, new, event)


def _changes(site: Site, event: bool = False) -> Iterator[tuple[Change, bool]]:
    """With each, whether it is in an `emit`."""
    node = site.node
    event = event or node["nodeType"] == "EmitStatement"
    # Dropping a guard's revert would be dropping the guard again.
    repeated = None
    if node["nodeType"] == "IfStatement" and is_guard(node):
        repeated = span_of(node["trueBody"].get("statements", [node["trueBody"]])[0])[0]
    for change in (*changes_at(site), *narrow_changes(site)):
        yield change, event
    for child in sorted(_children(node), key=span_of):
        for change, in_event in _changes(site._replace(node=child, parent=node), event):
            if (change.operator, change.span[0]) != ("statement", repeated):
                yield change, in_event


def _children(node: Node) -> Iterator[Node]:
    for value in node.values():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict) and "nodeType" in each:
                yield each
