"""Where a Solidity file's functions, statements and branches are, from solc's AST."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

# Byte offsets into the file's UTF-8, the second one past the end.
Span = tuple[int, int]

_FORKS = ("IfStatement", "Conditional", "ForStatement", "WhileStatement", "DoWhileStatement")
# They only hold other statements, or stand for a function's body.
_CONTAINERS = ("Block", "UncheckedBlock", "PlaceholderStatement")


class Outline(NamedTuple):
    functions: Mapping[Span, str]
    statements: frozenset[Span]
    forks: frozenset[Span]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Outline":
        functions = {(start, end): name for start, end, name in stored["functions"]}
        statements, forks = (
            frozenset((start, end) for start, end in stored[part])
            for part in ("statements", "forks")
        )
        return cls(functions, statements, forks)


def outline_json(ast: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Small enough to cache with a build, which the AST is not."""
    functions: list[tuple[int, int, str]] = []
    statements: list[Span] = []
    forks: list[Span] = []
    for top in ast.get("nodes", ()):
        owner = f"{top['name']}." if top["nodeType"] == "ContractDefinition" else ""
        for node in nodes_under(top):
            kind = node["nodeType"]
            if kind in ("FunctionDefinition", "ModifierDefinition") and node.get("body"):
                functions.append((*span_of(node), owner + (node["name"] or node["kind"])))
            if kind in _FORKS or _is_require(node):
                forks.append(span_of(node))
            if not kind.startswith("Yul"):
                bodies = [node.get(part) for part in ("body", "trueBody", "falseBody")]
                inside = [*node.get("statements", ()), *filter(None, bodies)]
                statements += [span_of(e) for e in inside if e["nodeType"] not in _CONTAINERS]
    return {"functions": functions, "statements": statements, "forks": forks}


def nodes_under(node: Any) -> Iterator[dict[str, Any]]:
    """A node and all that it holds, parents first."""
    waiting = [node]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict):
            if "nodeType" in each:
                yield each
            waiting += reversed(each.values())
        elif isinstance(each, list):
            waiting += reversed(each)


def span_of(node: Mapping[str, Any]) -> Span:
    start, length, _ = map(int, node["src"].split(":"))
    return start, start + length


def _is_require(node: Mapping[str, Any]) -> bool:
    return node["nodeType"] == "FunctionCall" and bool(node["expression"].get("name") == "require")
