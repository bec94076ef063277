"""The little that is known of a value: where it was read, and what it says of the caller."""

from typing import NamedTuple

from referee.spec.results.routes import ANYONE

# The roles of which the caller has at least one.
Callers = frozenset[str]
EVERYBODY: Callers = frozenset({ANYONE})
NOBODY: Callers = frozenset()
_UNNAMED = ""


def either(*alternatives: Callers) -> Callers:
    callers = NOBODY.union(*alternatives)
    return EVERYBODY if ANYONE in callers else callers


def both(first: Callers, second: Callers) -> Callers:
    if ANYONE in first or ANYONE in second:
        return second if ANYONE in first else first
    return first & second or frozenset(f"{a} and {b}" for a in first for b in second)


class Value(NamedTuple):
    """It was read from one of `names`. If it is `stored`, to assign to it writes that storage.

    `caller` is "msg.sender" or "tx.origin" if it is that. As a condition, it holds only for the
    callers `if_true`, and fails only for those `if_false`.
    """

    names: frozenset[str] = frozenset({_UNNAMED})
    stored: bool = False
    caller: str = ""
    if_true: Callers = EVERYBODY
    if_false: Callers = EVERYBODY

    @property
    def tests_caller(self) -> bool:
        return bool((self.if_true | self.if_false) - EVERYBODY)

    @property
    def known_names(self) -> frozenset[str]:
        return self.names - {_UNNAMED}

    def part(self, suffix: str) -> "Value":
        return Value(frozenset(name and name + suffix for name in self.names), self.stored)

    def negated(self) -> "Value":
        return Value(if_true=self.if_false, if_false=self.if_true)

    def merged(self, other: "Value") -> "Value":
        return Value(
            self.names | other.names,
            self.stored or other.stored,
            self.caller if self.caller == other.caller else "",
            either(self.if_true, other.if_true),
            either(self.if_false, other.if_false),
        )

    def as_role(self, caller: str) -> Callers:
        """An address that the caller chooses, such as an argument, keeps nobody out."""
        if _UNNAMED in self.names:
            return EVERYBODY
        suffix = "" if caller == "msg.sender" else f" (as {caller})"
        return frozenset(name + suffix for name in self.names)


UNKNOWN = Value()


def named(name: str, *, stored: bool = False) -> Value:
    return Value(frozenset({name}), stored)


def equal(left: Value, right: Value) -> Value:
    caller, other = (left, right) if left.caller else (right, left)
    return Value(if_true=other.as_role(caller.caller)) if caller.caller else UNKNOWN


def conjunction(left: Value, right: Value) -> Value:
    return Value(
        if_true=both(left.if_true, right.if_true), if_false=either(left.if_false, right.if_false)
    )
