"""Stand-ins for `int` and `bool` that build SMT-LIB terms, and fork the path when branched on.

An integer is kept as a polynomial, so that most of the algebra is over before Z3 is asked.
"""

from collections.abc import Callable
from typing import Any, Protocol

# A coefficient for each sorted product of names. The empty product is the constant.
Polynomial = dict[tuple[str, ...], int]


class Trail(Protocol):
    """What a symbolic value needs from the path that it lives on."""

    results: list[Any] | None

    def decide(self, condition: str) -> bool: ...
    def pin(self, term: str) -> int: ...
    def know(self, fact: str) -> None: ...
    def name_product(self, factors: tuple[str, ...]) -> None: ...
    def name_term(self, term: str) -> str: ...


def numeral(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def symbol(*factors: str) -> str:
    return f"|{'*'.join(factors)}|"


def term_of(value: Any) -> str:
    return _render(_polynomial(value))


def formula_of(value: Any) -> str:
    """The condition under which `value` is truthy."""
    if isinstance(value, SymbolicInt):
        value = value != 0
    if isinstance(value, SymbolicBool):
        return value.formula
    return "true" if value else "false"


def _polynomial(value: Any) -> Polynomial:
    if isinstance(value, SymbolicInt):
        return value.polynomial
    if isinstance(value, int):
        return {(): int(value)} if value else {}
    if isinstance(value, SymbolicBool):
        return value.select(1, 0).polynomial
    raise TypeError(f"a symbolic integer cannot be combined with {type(value).__name__}")


def _render(polynomial: Polynomial) -> str:
    parts = []
    for factors, count in sorted(polynomial.items()):
        if not factors:
            parts.append(numeral(count))
        else:
            name = symbol(*factors)
            parts.append(name if count == 1 else f"(* {numeral(count)} {name})")
    return f"(+ {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else "0"


def _sum(left: Polynomial, right: Polynomial, sign: int) -> Polynomial:
    total = dict(left)
    for factors, count in right.items():
        if combined := total.get(factors, 0) + sign * count:
            total[factors] = combined
        else:
            del total[factors]
    return total


def _is_constant(polynomial: Polynomial) -> bool:
    return not any(polynomial)


def _product(trail: Trail, left: Polynomial, right: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for factors, count in left.items():
        row = {tuple(sorted(factors + others)): count * times for others, times in right.items()}
        total = _sum(total, row, 1)
    if not _is_constant(left) and not _is_constant(right):
        for factors in total:
            if len(factors) > 1:
                trail.name_product(factors)
        # With this rule of signs, linear reasoning settles nearly every claim about a product.
        signs = f"(and (>= {_render(left)} 0) (>= {_render(right)} 0))"
        trail.know(f"(=> {signs} (>= {_render(total)} 0))")
    return total


def _quotient(trail: Trail, dividend: Any, divisor: Any) -> Polynomial:
    """Python rounds down, as SMT-LIB does only for a divisor above zero."""
    top, bottom = _polynomial(dividend), _polynomial(divisor)
    if not divisor > 0:
        if divisor == 0:
            raise ZeroDivisionError("integer division by zero")
        top, bottom = _sum({}, top, -1), _sum({}, bottom, -1)
    above, below = _render(top), _render(bottom)
    name = trail.name_term(f"(div {above} {below})")
    rest = _render(_sum(top, _product(trail, {(name,): 1}, bottom), -1))
    trail.know(f"(and (<= 0 {rest}) (< {rest} {below}))")
    if not _is_constant(bottom):
        trail.know(f"(=> (>= {above} 0) (<= 0 {symbol(name)} {above}))")
    return {(name,): 1}


def _comparison(operator: str, on_ints: Callable[[int], bool]) -> Callable[[Any, Any], Any]:
    def compare(self: "_Number", other: Any) -> Any:
        if not isinstance(other, int | _Number):
            return NotImplemented
        difference = _sum(_polynomial(self), _polynomial(other), -1)
        if _is_constant(difference):
            return on_ints(difference.get((), 0))
        return SymbolicBool(self.trail, f"({operator} {_render(difference)} 0)")

    return compare


class _Number:
    """Arithmetic, which Python allows on booleans too."""

    __slots__ = ("trail",)
    trail: Trail

    def _result(self, polynomial: Polynomial) -> Any:
        if _is_constant(polynomial):
            return polynomial.get((), 0)
        result = SymbolicInt(self.trail, polynomial)
        if self.trail.results is not None:
            self.trail.results.append(result)
        return result

    def __add__(self, other: Any) -> Any:
        return self._result(_sum(_polynomial(self), _polynomial(other), 1))

    def __sub__(self, other: Any) -> Any:
        return self._result(_sum(_polynomial(self), _polynomial(other), -1))

    def __rsub__(self, other: Any) -> Any:
        return self._result(_sum(_polynomial(other), _polynomial(self), -1))

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, SymbolicBool):
            return other.select(self, 0)
        if isinstance(other, list | tuple):
            return NotImplemented
        return self._result(_product(self.trail, _polynomial(self), _polynomial(other)))

    def __floordiv__(self, other: Any) -> Any:
        return self._result(_quotient(self.trail, self, other))

    def __rfloordiv__(self, other: Any) -> Any:
        return self._result(_quotient(self.trail, other, self))

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __rmod__(self, other: Any) -> Any:
        return other - other // self * self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __pow__(self, exponent: int) -> Any:
        if exponent < 0:
            raise ValueError("a negative power is not an integer")
        return self * self ** (exponent - 1) if exponent else 1

    def __lshift__(self, bits: int) -> Any:
        return self * (1 << bits)

    def __rshift__(self, bits: int) -> Any:
        return self // (1 << bits)

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    __radd__ = __add__
    __rmul__ = __mul__
    __lt__ = _comparison("<", lambda difference: difference < 0)
    __le__ = _comparison("<=", lambda difference: difference <= 0)
    __gt__ = _comparison(">", lambda difference: difference > 0)
    __ge__ = _comparison(">=", lambda difference: difference >= 0)
    __eq__ = _comparison("=", lambda difference: difference == 0)
    __ne__ = _comparison("distinct", lambda difference: difference != 0)

    def __bool__(self) -> bool:
        return self.trail.decide(formula_of(self))

    def __index__(self) -> int:
        """As an index or a key it takes each of its possible values, on a path of its own."""
        return self.trail.pin(term_of(self))

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __deepcopy__(self, memo: object) -> "_Number":
        return self


class SymbolicInt(_Number):
    __slots__ = ("polynomial",)

    def __init__(self, trail: Trail, polynomial: Polynomial) -> None:
        self.trail, self.polynomial = trail, polynomial

    def __repr__(self) -> str:
        return _render(self.polynomial)


class SymbolicBool(_Number):
    """It has no `~`, which on a plain bool gives a truthy integer. Use `logic.negate`."""

    __slots__ = ("formula",)

    def __init__(self, trail: Trail, formula: str) -> None:
        self.trail, self.formula = trail, formula

    def select(self, if_true: Any, if_false: Any) -> SymbolicInt:
        term = f"(ite {self.formula} {term_of(if_true)} {term_of(if_false)})"
        name = self.trail.name_term(term)
        self.trail.know(f"(= {symbol(name)} {term})")
        return SymbolicInt(self.trail, {(name,): 1})

    def _joined(self, operator: str, other: Any) -> Any:
        if not isinstance(other, SymbolicBool):
            return NotImplemented
        return SymbolicBool(self.trail, f"({operator} {self.formula} {other.formula})")

    def __and__(self, other: Any) -> Any:
        return (other and self) if isinstance(other, bool) else self._joined("and", other)

    def __or__(self, other: Any) -> Any:
        return (other or self) if isinstance(other, bool) else self._joined("or", other)

    def __mul__(self, other: Any) -> Any:
        return self.select(other, 0)

    __rand__ = __and__
    __ror__ = __or__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        return self.formula
