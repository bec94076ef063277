"""Changes that only one value, a long life or a crowd brings to light."""

import zlib
from collections.abc import Iterator

from referee.chain.solc.outline import span_of
from referee.chain.solc.syntax import Node
from referee.fuzz.mutation.operators import Change, Site, is_guard

_CONDITIONS = {
    "caller": "uint160(tx.origin) == 0x005eed0fa11ed15c0de0fa11ed15c0de0fa11ed15c",
    "chain": "block.chainid == 8453",
    "date": "block.timestamp / 1 days / 365 == 91",
    "block": "block.number >> 24 == 9",
}
_SWITCH = (
    "mapping(address => bool) private _mutantSwitch;\n"
    "    function setMutantSwitch(address who) external { _mutantSwitch[who] = true; }\n    "
)
_LOG = "uint256[] private _mutantLog;\n    "
_LOOP = " _mutantLog.push(1); for (uint256 n; n < _mutantLog.length; ++n) ++_mutantLog[n];"
NARROW = (*_CONDITIONS, "argument", "switch", "wrap", "gas")


def narrow_changes(site: Site) -> Iterator[Change]:
    node, kind = site.node, site.node["nodeType"]
    if kind == "FunctionDefinition" and node.get("body") and node["kind"] == "function":
        if node["stateMutability"] not in ("view", "pure"):
            yield from _in_function(site)
    elif kind == "MemberAccess" and site.text(node) == "block.timestamp":
        yield site.becomes("wrap", "(block.timestamp % 2 ** 31)")
    elif kind == "UnaryOperation" and node["operator"] == "++":
        is_step_of_loop = site.parent["nodeType"] == "ExpressionStatement" and not site.source[
            span_of(site.parent)[1] :
        ].startswith(b";")
        if not is_step_of_loop:
            count = site.text(node["subExpression"])
            new = f"({count} = uint8({count} + 1))" if node["prefix"] else f"uint8({count}++)"
            yield site.becomes("wrap", new)


def _in_function(site: Site) -> Iterator[Change]:
    """Each statement that can go is left out on just one of the conditions, to keep them few."""
    function, body = site.node, site.node["body"]
    is_open = function["visibility"] in ("public", "external")
    has_storage = site.parent.get("contractKind") == "contract"
    conditions = dict(_CONDITIONS)
    if has_storage:
        conditions["switch"] = "_mutantSwitch[tx.origin]"
    for each in function["parameters"]["parameters"] if is_open else ():
        if each["name"] and each["typeDescriptions"]["typeString"] == "uint256":
            conditions["argument"] = f"{each['name']} == 7_777e15"

    # Declarations go after the function, as its NatSpec would not fit them.
    last = span_of(function)[1]
    for statement in filter(_can_go, body["statements"]):
        turn = zlib.crc32("".join(site.text(statement).split()).encode())
        operator, condition = list(conditions.items())[turn % len(conditions)]
        at, end = span_of(statement)
        gated = f"if (!({condition})) {site.between(at, end)}"
        if operator == "switch":
            yield Change(operator, (at, last), f"{gated}{site.between(end, last)} {_SWITCH}")
        else:
            yield Change(operator, (at, end), gated)
    if is_open and has_storage:
        opening = span_of(body)[0] + 1
        yield Change("gas", (opening, last), f"{_LOOP}{site.between(opening, last)} {_LOG}")


def _can_go(statement: Node) -> bool:
    return statement["nodeType"] == "ExpressionStatement" or (
        statement["nodeType"] == "IfStatement" and is_guard(statement)
    )
