"""How a word on the stack was computed. A constant is a plain integer."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeGuard, TypeVar

from referee.chain.bytecode import ARITHMETIC, COMPARISONS, WORD, Op

ONES = WORD - 1
# Besides the opcodes. A slice has a word, its lowest bit and its width. A lookup has an address
# in memory, and stands for whichever element of a table is there.
INPUT, SLICE, LOOKUP = -1, -2, -3
_MOST_RUNS = 4
T = TypeVar("T")


class Source:
    """Where an input comes from, as bits that can be combined."""

    CALLER, ARGUMENT, TIME, BLOCK, CHAIN = 1, 2, 4, 8, 16
    # Immutables count as storage. OUTSIDE is what another contract answered.
    STORAGE, OUTSIDE, ANSWER_SIZE = 32, 64, 128
    # MESSAGE is a call's size, ether and gas.
    SELECTOR, MESSAGE, OWN_ADDRESS, LOOP, BLOCK_HASH = 256, 512, 1024, 2048, 4096
    SETTING = CALLER | TIME | BLOCK | CHAIN
    CHOSEN = SETTING | ARGUMENT
    CLOCK = TIME | BLOCK
    DISPATCH = SELECTOR | MESSAGE


class Term:
    """`value` is what it came to in its transaction, and `support` the bits that it can have.

    Terms of one `shape` were computed alike. `users` are the terms made from this one, `jumps`
    the branches on it, and `escapes` says that it was stored, sent, logged or returned.
    """

    __slots__ = (
        *("about", "args", "bytes", "escapes", "is_amount", "jumps", "op", "shape", "sources"),
        *("most", "support", "users", "value", "variables"),
    )

    def __init__(self, op: int, args: "tuple[Word, ...]", value: int, support: int) -> None:
        self.op, self.args, self.value, self.support = op, args, value, support
        self.users: dict[tuple[Any, ...], Term] = {}
        self.jumps: tuple[int, ...] = ()
        self.escapes = self.is_amount = False
        # The supply, once it is known to be an amount.
        self.most = ONES
        self.about: Any = None
        self.bytes: list[Any] | None = None
        self.variables: frozenset[Term] | None = None
        self.sources, self.shape = 0, op


Word = Term | int
# A word, and whether it is other than zero.
Condition = tuple[Word, bool]
Values = Mapping[Term, int]


def ones(width: int) -> int:
    return (1 << width) - 1


def is_op(word: Word | None, *ops: int) -> TypeGuard[Term]:
    return isinstance(word, Term) and word.op in ops


def operands(word: Word, *ops: int) -> tuple[Word, ...]:
    """Empty unless it is the result of one of these operations."""
    return word.args if is_op(word, *ops) else ()


def value_of(word: Word) -> int:
    return word.value if isinstance(word, Term) else word


def support_of(word: Word) -> int:
    return word.support if isinstance(word, Term) else word


def sources_of(word: Word) -> int:
    return word.sources if isinstance(word, Term) else 0


def shape_of(word: Word) -> int:
    return word.shape if isinstance(word, Term) else word


def new_input(source: int, about: Any, value: int, width: int = 256, alike: Hashable = 0) -> Term:
    term = Term(INPUT, (), value, ones(max(width, value.bit_length())))
    term.about, term.sources, term.shape = about, source, hash((source, alike))
    return term


def node(op: int, args: tuple[Word, ...], value: int, support: int = ONES) -> Term:
    """The one term for this operation on these operands."""
    key, term, shape = (op, *args), Term(op, args, value, support), op
    for each in args:
        if isinstance(each, Term):
            if (known := each.users.setdefault(key, term)) is not term:
                return known
            term.sources |= each.sources
            shape = hash((shape, each.shape))
        else:
            shape = hash((shape, each))
    term.shape = shape
    return term


def apply(op: int, *args: Word) -> Word:
    """Shifts and masks become slices, so that a packed field is one term however it is read."""
    a, b = args[0], args[-1]
    value = ARITHMETIC[op](*map(value_of, args))
    if Term not in map(type, args):
        return value
    if op in (Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQ) and isinstance(a, int):
        args = a, b = b, a
    if isinstance(b, int) and (simpler := _with_constant(op, a, b)) is not None:
        return simpler
    if isinstance(a, int):
        if op == Op.SHR:
            return bits(b, a, 256 - a)
        if op == Op.SHL:
            return shifted(b, a)
        if op == Op.BYTE:
            return bits(b, 248 - 8 * a, 8) if a < 32 else 0
    return node(op, args, value, _support(op, support_of(a), support_of(b)))


def _with_constant(op: int, a: Word, b: int) -> Word | None:
    if b == 0 and op in (Op.ADD, Op.SUB, Op.OR, Op.XOR):
        return a
    if op == Op.ADD and WORD - b < 2**128:
        return apply(Op.SUB, a, WORD - b)
    if b == 0 and op in (Op.MUL, Op.DIV, Op.MOD):
        return 0
    if b.bit_count() == 1 and op in (Op.MUL, Op.DIV, Op.MOD):
        power = b.bit_length() - 1
        if op == Op.MUL:
            return shifted(a, power)
        return bits(a, power, 256 - power) if op == Op.DIV else bits(a, 0, power)
    if op == Op.AND and len(runs := list(_runs(b))) <= _MOST_RUNS:
        kept: Word = 0
        for low, width in runs:
            kept = apply(Op.OR, kept, shifted(bits(a, low, width), low))
        return kept
    return None


def _runs(mask: int) -> Iterator[tuple[int, int]]:
    while mask:
        low = _lowest_bit(mask)
        width = _lowest_bit((mask >> low) + 1)
        yield low, width
        mask &= ~ones(low + width)


def _lowest_bit(number: int) -> int:
    return (number & -number).bit_length() - 1


def _support(op: int, a: int, b: int) -> int:
    if op in COMPARISONS:
        return 1
    if op in (Op.OR, Op.XOR):
        return a | b
    if op == Op.AND:
        return a & b
    widest = {Op.ADD: a + b, Op.MUL: a * b, Op.DIV: a, Op.MOD: min(a, b), Op.SHR: b}.get(op, ONES)
    return ones(min(widest.bit_length(), 256))


def shifted(word: Word, by: int) -> Word:
    word = bits(word, 0, 256 - by)
    if isinstance(word, int):
        return word and word << by
    return node(Op.SHL, (by, word), word.value << by, word.support << by) if by else word


def bits(word: Word, low: int, width: int) -> Word:
    """The number in `width` bits of a word, from bit `low` up."""
    if width <= 0:
        return 0
    support = support_of(word) >> low & ones(width)
    if isinstance(word, int) or not support:
        return support
    if not low and support == word.support:
        return word
    op, args = word.op, word.args
    if op == SLICE:
        return bits(args[0], value_of(args[1]) + low, support.bit_length())
    if op == Op.SHL and isinstance(by := args[0], int):
        if low >= by:
            return bits(args[1], low - by, width)
        return shifted(bits(args[1], 0, width - (by - low)), by - low)
    if op in (Op.OR, Op.XOR, Op.AND):
        return apply(op, bits(args[0], low, width), bits(args[1], low, width))
    if op == Op.ADD:
        # Adding to one field of a packed word leaves those below it alone.
        for packed, addend in (args, args[::-1]):
            start = _lowest_bit(support_of(addend))
            if start >= low + width:
                return bits(packed, low, width)
            if start >= low > 0:
                above = (bits(each, low, 256 - low) for each in (packed, addend))
                return bits(apply(Op.ADD, *above), 0, min(width, 256 - low))
    width = support.bit_length()
    return node(SLICE, (word, low, width), word.value >> low & ones(width), support)


def stored_word(term: Word) -> Term | None:
    """The word of storage that a term is, or is a field of."""
    word = term.args[0] if is_op(term, SLICE) else term
    return word if is_op(word, INPUT) and word.sources == Source.STORAGE else None


def is_in_fixed_slot(variable: Word) -> bool:
    word = stored_word(variable)
    return word is not None and isinstance(word.about.slot, int)


def place_of(field: Term) -> tuple[int, int]:
    """The lowest bit and the width of a stored field."""
    return (value_of(field.args[1]), value_of(field.args[2])) if field.op == SLICE else (0, 256)


def is_variable(term: Term) -> bool:
    return term.op == INPUT or (term.op == SLICE and stored_word(term) is not None)


def variables(word: Word) -> frozenset[Term]:
    """The inputs and stored fields that a word was computed from."""
    if isinstance(word, int):
        return frozenset()
    for term in bottom_up(word, lambda each: each.variables is not None):
        parts = [each.variables or () for each in term.args if isinstance(each, Term)]
        term.variables = frozenset([term]) if is_variable(term) else frozenset().union(*parts)
    return word.variables or frozenset()


def bottom_up(term: Term, done: Callable[[Term], bool]) -> Iterator[Term]:
    """Operands before their users, as far as variables. The caller makes each one `done`.

    A loop can nest terms deeper than Python recurses.
    """
    waiting = [term]
    while waiting:
        top = waiting[-1]
        if done(top):
            waiting.pop()
            continue
        if undone := [each for each in parts_of(top) if isinstance(each, Term) and not done(each)]:
            waiting += undone
        else:
            yield waiting.pop()


def subterms(*words: Word) -> Iterator[Term]:
    """Each once, bottom up."""
    seen: set[Term] = set()
    for word in words:
        for term in bottom_up(word, seen.__contains__) if isinstance(word, Term) else ():
            seen.add(term)
            yield term


def breadth_first(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Each once, the nearest first."""
    waiting, seen = list(starts), set()
    for each in waiting:
        if each not in seen:
            seen.add(each)
            waiting += following(each)
            yield each


def parts_of(word: Word) -> tuple[Word, ...]:
    """Its operands. A variable has none."""
    return () if isinstance(word, int) or is_variable(word) else word.args


def evaluate(word: Word, values: Values) -> int | None:
    """With these terms changed. None if that changes a hash or a lookup."""
    if isinstance(word, int):
        return word
    known: dict[Word, int | None] = {**values}  # type: ignore[dict-item]
    for term in bottom_up(word, known.__contains__):
        args = [known.get(each, value_of(each)) for each in term.args]
        if is_variable(term) or args == list(map(value_of, term.args)):
            known[term] = term.value
        elif None in args or term.op in (Op.KECCAK256, LOOKUP):
            known[term] = None
        else:
            known[term] = (bits if term.op == SLICE else ARITHMETIC[term.op])(*args)  # type: ignore[arg-type, assignment]
    return known[word]


def without_negation(word: Word, holds: bool) -> Condition:
    """The word that a condition tests for zero, and whether it is to be other than zero."""
    while isinstance(word, Term) and (
        word.op == Op.ISZERO or (word.op, *word.args[:1]) == (Op.SUB, 0)
    ):
        holds ^= word.op == Op.ISZERO
        word = word.args[-1]
    return word, holds


def equated(condition: Word, holds: bool) -> tuple[Word, ...]:
    """The two words that are equal if a condition comes out so, or none."""
    term, holds = without_negation(condition, holds)
    return operands(term, Op.EQ) if holds else operands(term, Op.SUB, Op.XOR)
