"""The changes that can be made to each kind of node in solc's AST."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from referee.chain.solc.outline import Span, span_of
from referee.chain.solc.syntax import Node

_BINARY = {
    "arithmetic": {"+": "-", "-": "+", "*": "/", "/": "*", "%": "/", "**": "*"},
    "bitwise": {"&": "|", "|": "&", "^": "&", "<<": ">>", ">>": "<<"},
    "logic": {"&&": "||", "||": "&&"},
    "boundary": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "comparison": {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="},
}
# Their replacements bind more or less tightly than they do.
_REGROUPING = ("**", "&", "|", "^", "&&", "||")
_ASSEMBLY = {
    "arithmetic": {"add": "sub", "sub": "add", "mul": "div", "div": "mul", "mod": "div"},
    "bitwise": {"and": "or", "or": "and", "xor": "and", "shl": "shr", "shr": "shl"},
    "comparison": {"lt": "gt", "gt": "lt", "slt": "sgt", "sgt": "slt", "eq": "xor"},
}
_EXTREMES = {"min": "max", "max": "min"}
_SEMICOLON = re.compile(rb"(?:\s|//[^\n]*\n|/\*.*?\*/)*;", re.DOTALL)


class Change(NamedTuple):
    operator: str
    span: Span
    new: str


class Site(NamedTuple):
    """A node in its place. `declarations` has every node of the build by its id."""

    node: Node
    parent: Node
    source: bytes
    declarations: Mapping[int, Node]

    def text(self, node: Node) -> str:
        return self.between(*span_of(node))

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode()

    def becomes(self, operator: str, new: str) -> Change:
        return Change(operator, span_of(self.node), new)

    def dropped(self, operator: str) -> Change:
        start, end = span_of(self.node)
        if self.node is self.parent.get("loopExpression"):
            return Change(operator, (start, end), "")
        # solc leaves the semicolon out of most statements.
        semicolon = _SEMICOLON.match(self.source, end)
        end = semicolon.end() if semicolon and self.source[end - 1 : end] != b";" else end
        if self.node is self.parent.get("initializationExpression"):
            return Change(operator, (start, end), ";")
        return Change(operator, (start, end), "" if "statements" in self.parent else "{}")


def changes_at(site: Site) -> Iterator[Change]:
    if changes := _BY_KIND.get(site.node["nodeType"]):
        yield from changes(site)


def is_guard(node: Node) -> bool:
    """A `require`, an `assert`, or an `if` that does nothing but revert."""
    if node["nodeType"] != "IfStatement":
        return _called(node) in ("require", "assert")
    body = node["trueBody"].get("statements", [node["trueBody"]])
    reverts = [each["nodeType"] == "RevertStatement" or _called(each) == "revert" for each in body]
    return reverts == [True] and not node.get("falseBody")


def _called(statement: Node) -> str | None:
    call = statement.get("expression") or {}
    if statement["nodeType"] != "ExpressionStatement" or call["nodeType"] != "FunctionCall":
        return None
    name: str | None = call["expression"].get("name")
    return name


def _binary(site: Site) -> Iterator[Change]:
    symbol = site.node["operator"]
    sides = site.node["leftExpression"], site.node["rightExpression"]

    def grouped(text: str, by: Node) -> str:
        regroups = symbol in _REGROUPING and by["nodeType"] == "BinaryOperation"
        return f"({text})" if regroups else text

    left, right = (grouped(site.text(side), side) for side in sides)
    for operator, others in _BINARY.items():
        if symbol in others:
            yield site.becomes(operator, grouped(f"{left} {others[symbol]} {right}", site.parent))
    if symbol in ("&&", "||"):
        # In a chain of one operator, the left side's own operands are dropped one by one.
        chained = sides[0].get("operator") == symbol
        for kept in sides[:1] if chained else sides:
            yield site.becomes("operand", site.text(kept))


def _unary(site: Site) -> Iterator[Change]:
    symbol, operand = site.node["operator"], site.text(site.node["subExpression"])
    if symbol in ("!", "-", "~"):
        yield site.becomes("negation", operand)
    elif other := {"++": "--", "--": "++"}.get(symbol):
        yield site.becomes(
            "arithmetic", other + operand if site.node["prefix"] else operand + other
        )


def _assignment(site: Site) -> Iterator[Change]:
    symbol = site.node["operator"].removesuffix("=")
    left, right = site.text(site.node["leftHandSide"]), site.text(site.node["rightHandSide"])
    if other := (_BINARY["arithmetic"] | _BINARY["bitwise"]).get(symbol):
        yield site.becomes("assignment", f"{left} {other}= {right}")
        yield site.becomes("assignment", f"{left} = {right}")


def _literal(site: Site) -> Iterator[Change]:
    text = site.text(site.node)
    if site.node["kind"] == "bool":
        yield site.becomes("constant", "false" if text == "true" else "true")
    elif site.node["kind"] == "number":
        if re.fullmatch(r"[\d_]+", text) or site.node["nodeType"] == "YulLiteral":
            value = int(text, 0)
            neighbours = [str(each) for each in (value + 1, value - 1) if each >= 0]
        elif re.fullmatch(r"0x[\da-fA-F]{40}", text):
            neighbours = [f"address(uint160({text}) ^ 1)"]
        else:
            neighbours = [f"({text} + 1)", f"({text} - 1)"]
        for each in neighbours:
            yield site.becomes("constant", each)


def _member(site: Site) -> Iterator[Change]:
    name, owner = site.node["memberName"], site.node["expression"]
    declared = site.declarations.get(owner.get("referencedDeclaration"), {})
    if declared.get("nodeType") == "EnumDefinition":
        names = [each["name"] for each in declared["members"]]
        following = names[(names.index(name) + 1) % len(names)]
        yield site.becomes("constant", f"{site.text(owner)}.{following}")
    elif name in _EXTREMES:
        yield site.becomes("extreme", f"{site.text(owner)}.{_EXTREMES[name]}")


def _branch(site: Site) -> Iterator[Change]:
    if is_guard(site.node):
        yield site.dropped("guard")
    else:
        for forced in ("true", "false"):
            yield Change("branch", span_of(site.node["condition"]), forced)


def _statement(site: Site) -> Iterator[Change]:
    yield site.dropped("guard" if is_guard(site.node) else "statement")


def _modifier(site: Site) -> Iterator[Change]:
    declared = site.declarations[site.node["modifierName"]["referencedDeclaration"]]
    # A constructor's call to its base's has the same form.
    if declared["nodeType"] == "ModifierDefinition":
        yield site.becomes("modifier", "")
    yield from _swaps(site)


def _swaps(site: Site) -> Iterator[Change]:
    """Each argument trades places with the next of its type."""
    by_type: dict[str, list[Node]] = {}
    for argument in site.node.get("arguments") or ():
        kind = argument["typeDescriptions"].get("typeString") or ""
        kind = re.sub(r" (memory|calldata|payable|storage \w+)", "", kind)
        kind = re.sub(r"^(u?int\d*|int_const .*)$", "integer", kind)
        by_type.setdefault(kind, []).append(argument)
    for alike in by_type.values():
        for first, second in itertools.pairwise(alike):
            (start, gap_start), (gap_end, end) = span_of(first), span_of(second)
            new = site.text(second) + site.between(gap_start, gap_end) + site.text(first)
            yield Change("arguments", (start, end), new)


def _opcode(site: Site) -> Iterator[Change]:
    name = site.node["functionName"]
    for operator, others in _ASSEMBLY.items():
        if name["name"] in others:
            yield Change(operator, span_of(name), others[name["name"]])


_BY_KIND: Mapping[str, Callable[[Site], Iterator[Change]]] = {
    "BinaryOperation": _binary,
    "UnaryOperation": _unary,
    "Assignment": _assignment,
    "Literal": _literal,
    "MemberAccess": _member,
    "IfStatement": _branch,
    "Conditional": _branch,
    "ExpressionStatement": _statement,
    "EmitStatement": _statement,
    "RevertStatement": _statement,
    "Return": _statement,
    "Break": _statement,
    "Continue": _statement,
    "ModifierInvocation": _modifier,
    "FunctionCall": _swaps,
    "YulLiteral": _literal,
    "YulFunctionCall": _opcode,
    "YulExpressionStatement": _statement,
}
