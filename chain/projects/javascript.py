"""Reads what a JavaScript or TypeScript file exports, as far as it is written in literals.

Nothing is evaluated. Whatever would need running is `UNKNOWN`.
"""

import re
from typing import Any

UNKNOWN: Any = object()
"""A value that cannot be read. As a key, it means that the object may have further keys."""

_TOKEN = re.compile(
    r"""\s+ | //[^\n]* | /\*.*?\*/
      | (?P<token>"(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | `(?:\\.|[^`\\])*`
        | /(?:\\.|[^/\\\n\ ])+/[a-z]*(?=\s*[.,;)])
        | \d[\w.]* | [\w$]+ | \.\.\. | [=!<>+\-*|&?]+ | .)""",
    re.DOTALL | re.VERBOSE,
)
_CONSTANTS = {"true": True, "false": False, "null": None}
_DECLARING = ("const", "let", "var")
_ENDS = (",", ";", ")", "]", "}", "")
_ASSIGNING = ("=", "+=", "-=", "*=", "||=", "&&=", "??=", "++", "--")


def exported(text: str) -> Any:
    reader = _Reader([each["token"] for each in _TOKEN.finditer(text) if each["token"]])
    try:
        return reader.export()
    except RecursionError:  # Constants that name each other.
        return UNKNOWN


def is_known(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_known, value.values()))
    return all(map(is_known, value)) if isinstance(value, list) else value is not UNKNOWN


def field_of(value: Any, key: str, default: Any) -> Any:
    if not isinstance(value, dict):
        return UNKNOWN
    return value.get(key, UNKNOWN if UNKNOWN in value else default)


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens
        self._constants: dict[str, Any] = {}

    def export(self) -> Any:
        commonjs = self._after("module", ".", "exports")
        starts = self._after("export", "default") + [at + 1 for at in commonjs]
        if len(starts) != 1 or any(self._at(at) != "=" for at in commonjs):
            return UNKNOWN
        return self._expression(starts[0])[0]

    def _at(self, index: int) -> str:
        return self._tokens[index] if 0 <= index < len(self._tokens) else ""

    def _after(self, *words: str) -> list[int]:
        ends = (at + len(words) for at, token in enumerate(self._tokens) if token == words[0])
        return [end for end in ends if tuple(self._tokens[end - len(words) : end]) == words]

    def _expression(self, start: int) -> tuple[Any, int]:
        value, at = self._operand(start)
        while self._at(at) in ("as", "satisfies"):
            at += 2
        # A word after a whole value starts the next statement, where semicolons are left out.
        if self._at(at) in _ENDS or (self._at(at).isidentifier() and value is not UNKNOWN):
            return value, at
        return UNKNOWN, self._skip(start)

    def _skip(self, at: int) -> int:
        depth = 0
        while (token := self._at(at)) and (depth or token not in _ENDS):
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            at += 1
        return at

    def _operand(self, at: int) -> tuple[Any, int]:
        token = self._at(at)
        if token == "{":
            return self._object(at + 1)
        if token == "[":
            return self._array(at + 1)
        if token == "defineConfig" and self._at(at + 1) == "(":
            value, end = self._expression(at + 2)
            return value, end + 1 + (self._at(end) == ",")
        if token.isidentifier():
            value, at = self._constant(token), at + 1
            while self._at(at) == ".":
                value, at = field_of(value, self._at(at + 1), UNKNOWN), at + 2
            return value, at
        return _scalar(token), at + 1

    def _object(self, at: int) -> tuple[Any, int]:
        fields: dict[Any, Any] = {}
        while (token := self._at(at)) != "}":
            key = token if token.isidentifier() else _scalar(token)
            if token == "...":
                more, at = self._expression(at + 1)
            elif key is not UNKNOWN and self._at(at + 1) == ":":
                value, at = self._expression(at + 2)
                more = {key: value}
            elif token.isidentifier() and self._at(at + 1) in (",", "}"):
                more, at = {token: self._constant(token)}, at + 1
            else:
                more, at = UNKNOWN, self._skip(at)
            more = more if isinstance(more, dict) else {UNKNOWN: UNKNOWN}
            # Unknown keys may replace any that came before.
            fields = dict(more) if UNKNOWN in more else fields | more
            if self._at(at) not in (",", "}"):
                return UNKNOWN, at
            at += self._at(at) == ","
        return fields, at + 1

    def _array(self, at: int) -> tuple[Any, int]:
        items = []
        while self._at(at) != "]":
            item, at = self._expression(at)
            items.append(item)
            if self._at(at) not in (",", "]"):
                return UNKNOWN, at
            at += self._at(at) == ","
        return items, at + 1

    def _constant(self, name: str) -> Any:
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name not in self._constants:
            self._constants[name] = self._declared_value(name)
        return self._constants[name]

    def _declared_value(self, name: str) -> Any:
        uses = [at for at in self._after(name) if self._at(at - 2) != "."]
        declarations = [at for at in uses if self._at(at - 2) in _DECLARING]
        if len(declarations) != 1:
            return UNKNOWN
        at = declarations[0]
        while self._at(at) not in ("=", ";", ""):  # Past a type annotation.
            at += 1
        value = self._expression(at + 1)[0] if self._at(at) == "=" else UNKNOWN
        mutable = isinstance(value, dict | list)
        changed = any(self._may_change(use, mutable) for use in uses if use not in declarations)
        return UNKNOWN if changed else value

    def _may_change(self, after: int, mutable: bool) -> bool:
        before, at = self._at(after - 2), after
        while self._at(at) in (".", "?", "!", "["):
            if self._at(at) == "[":
                at = self._skip(at + 1) + 1
            else:
                at += 2 if self._at(at) == "." else 1
        if self._at(at) in _ASSIGNING or before == "delete":
            return True
        passed_on = before == "(" and self._at(after - 3) != "defineConfig"
        aliased = before == "=" and self._at(after - 3) != "exports"
        return mutable and (self._at(at) == "(" or passed_on or aliased)


def _scalar(token: str) -> Any:
    if len(token) > 1 and token[0] in "\"'`" and "\\" not in token and "${" not in token:
        return token[1:-1]
    if number := re.fullmatch(r"(\d{1,20})(?:e(\d))?", token.replace("_", "")):
        return int(number[1]) * 10 ** int(number[2] or 0)
    return UNKNOWN
