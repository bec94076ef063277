"""What each stored field can hold, and who decides that, going by the writes that ran."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from referee.chain.bytecode import Op
from referee.invariants.decisions.dataflow.run import Run, Write
from referee.invariants.decisions.dataflow.slots import Families, Family
from referee.invariants.decisions.dataflow.terms import (
    INPUT,
    SLICE,
    Source,
    Term,
    Word,
    bits,
    breadth_first,
    is_op,
    operands,
    place_of,
    shape_of,
    stored_word,
    value_of,
    variables,
    without_negation,
)
from referee.invariants.decisions.solving.intervals import Intervals, Range
from referee.spec.limits import COUNT, Limits
from referee.spec.results.decisions import Target

# Fixed by the deployment; chosen by someone, or a count or a time; or computed by the game.
Origin = Literal["fixed", "chosen", "computed"]
_WRITES_OF_A_SHAPE = 3
_ROUNDS = 4
# Above this a word is no amount, even in a run that goes beyond the supply.
_NEGATIVE = 2**200


class Field(NamedTuple):
    family: Family
    low: int
    width: int


class Storage:
    def __init__(self, families: Families, limits: Limits) -> None:
        self._families, self.limits = families, limits
        self._shapes: defaultdict[object, list[tuple[Run, Write]]] = defaultdict(list)
        # For each function, a run for each shape of amount that it has paid.
        self._paid: defaultdict[Target, dict[object, Run]] = defaultdict(dict)
        self._writes: defaultdict[Family, list[tuple[Run, Write]]] = defaultdict(list)
        self._amounts: defaultdict[Family, set[Field]] = defaultdict(set)
        self._origins: dict[Field, Origin] = {}
        # The most that each field can hold: for good, and so far.
        self._settled: dict[Field, int] = {}
        self._bounds: defaultdict[Field, int] = defaultdict(int)
        self._visited: set[Field] = set()

    def add(self, run: Run) -> None:
        for write in run.writes:
            kept = self._shapes[write.family, write.trail[-1], run.role, shape_of(write.value)]
            if len(kept) < _WRITES_OF_A_SHAPE and all(run is not each for each, _ in kept):
                kept.append((run, write))
        for call in run.calls:
            if call.amount is not None:
                self._paid[run.entry].setdefault(shape_of(call.amount), run)

    def settle(self) -> None:
        """Call this once all runs are added."""
        for kept in self._shapes.values():
            self._writes[self._families.root(kept[0][1].family)] += kept
        runs = {run for kept in self._shapes.values() for run, _ in kept}
        runs.update(run for shapes in self._paid.values() for run in shapes.values())
        known = -1
        while known < (known := sum(map(len, self._amounts.values()))):
            for run in runs:
                for term in self._amounts_in(run):
                    if field := self.field(term):
                        self._amounts[field.family].add(field)
        for run in runs:
            self.mark_amounts(run)

    def mark_amounts(self, run: Run) -> None:
        """An argument stays within the supply only if it has to be paid in full."""
        if not run.marked:
            run.marked = True
            paid = set(_summands([call.amount for call in run.calls], through_casts=False))
            for term in list(self._amounts_in(run)):
                term.is_amount = term in paid or not term.sources & Source.ARGUMENT
                term.most = self.limits.supply

    def _amounts_in(self, run: Run) -> Iterator[Term]:
        """What is added up into a transfer of tokens, or into a field that ends up in one."""
        sums = [*(call.amount for call in run.calls), *self._skipped_zeros(run)]
        for write in run.writes:
            fields = self._amounts.get(self._families.root(write.family), ())
            sums += [bits(write.value, each.low, each.width) for each in fields]
        return _summands(sums, through_casts=True)

    def _skipped_zeros(self, run: Run) -> Iterator[Term]:
        """Sums that it found to be zero, and that the same function pays when they are not."""
        paid = self._paid.get(run.entry, ())
        for jump in run.jumps if paid else ():
            tested, _ = without_negation(jump.condition, True)
            for term in (tested, *operands(tested, Op.SUB, Op.EQ, Op.LT, Op.GT)):
                if is_op(term, Op.ADD, Op.SUB, Op.DIV) and not term.value and term.shape in paid:
                    yield term

    def field(self, term: Word) -> Field | None:
        if isinstance(term, int) or (word := stored_word(term)) is None:
            return None
        return Field(self._families.root(word.about.family), *place_of(term))

    def fields_in(self, word: Word) -> list[Field]:
        return list(filter(None, map(self.field, variables(word))))

    def is_amount(self, field: Field) -> bool:
        return field in self._amounts.get(field.family, ())

    def range(self, variable: Term) -> Range:
        value, source, limits = variable.value, variable.sources, self.limits
        if field := self.field(variable):
            return 0, limits.supply if self.is_amount(field) else self._most(field)
        if source in (Source.TIME, Source.BLOCK):
            low, high = limits.times if source == Source.TIME else limits.blocks
            return min(low, value), max(high, value)
        if source == Source.LOOP:
            return (value, value + COUNT) if variable.about.rises else (0, value)
        if variable.is_amount or (source == Source.OUTSIDE and value <= limits.supply):
            return 0, min(limits.supply, variable.support)
        return int(source == Source.CALLER and value > 0), variable.support

    def _most(self, field: Field) -> int:
        """Fields feed each other, so they are gone through until none grows, or a few times."""
        if field in self._settled or field in self._visited:
            return self._settled.get(field) or self._bounds[field]
        if self._visited:
            return self._visit(field)
        for _ in range(_ROUNDS):
            before, self._visited = dict(self._bounds), set()
            self._visit(field)
            growing = {each for each in self._visited if self._bounds[each] > before.get(each, 0)}
            if not growing:
                break
        for each in self._visited:
            most = self._bounds[each]
            self._settled[each] = self._accumulated(most) if each in growing else most
        self._visited = set()
        return self._settled[field]

    def _visit(self, field: Field) -> int:
        self._visited.add(field)
        most = self._most_written(field, own=0)
        if self._most_written(field, own=most) > most:
            most = self._accumulated(most)
            most = min(most, self._most_written(field, own=most))
        self._bounds[field] = max(most, self._bounds[field])
        return self._bounds[field]

    def _accumulated(self, step: int) -> int:
        """What a field can grow to by such steps. A sum of amounts stays within the supply."""
        return max(min(step * COUNT, self.limits.supply), step)

    def _most_written(self, field: Field, own: int) -> int:
        def of_variable(variable: Term) -> Range:
            return (0, own) if self.field(variable) == field else self.range(variable)

        written = (
            Intervals(of_variable, run, write.jumps).of(piece)[1]
            for run, write, piece in self._pieces(field)
        )
        return max(written, default=0)

    def _pieces(self, field: Field) -> Iterator[tuple[Run, Write, Word]]:
        """What was written to a field, leaving out writes to its neighbours."""
        for run, write in self._writes.get(field.family, ()):
            if (piece := self._piece(write, field)) is not None:
                yield run, write, piece

    def _piece(self, write: Write, field: Field) -> Word | None:
        piece = bits(write.value, field.low, field.width)
        return None if self.field(piece) == field else piece

    def recipes(self, field: Field) -> list[tuple[Run, Write, Term]]:
        """Writes that work its value out from what a caller brings, one of each shape."""
        found = {
            piece.shape: (run, write, piece)
            for run, write, piece in self._pieces(field)
            if isinstance(piece, Term) and piece.op != INPUT and not self.field(piece)
        }
        return list(found.values())

    def is_counter(self, field: Field) -> bool:
        """Whether a write adds something to it that is no amount."""
        addends = (each for _, _, piece in self._pieces(field) for each in _addends(piece))
        return not self.is_amount(field) and field in map(self.field, addends)

    def writers(self, field: Field) -> set[Run]:
        return {run for run, _, _ in self._pieces(field)}

    def written(self, run: Run, field: Field) -> Iterator[tuple[Write, Word]]:
        for write in run.writes:
            if self._families.root(write.family) == field.family:
                piece = self._piece(write, field)
                yield from () if piece is None else [(write, piece)]

    def accounts(self, family: Family) -> Iterator[Field]:
        """The fields to which compared calls add amounts, or from which they take them."""
        for field in self._fields_added_to.get(family, ()):
            if self.origin(field) == "computed":
                yield field

    @cached_property
    def _fields_added_to(self) -> dict[Family, set[Field]]:
        found = defaultdict(set)
        for family, writes in self._writes.items():
            for write in (write for run, write in writes if run.role == "compared"):
                for field in self.fields_in(write.value):
                    piece = bits(write.value, field.low, field.width)
                    if field.family == family and any(map(self._is_amount, _addends(piece))):
                        found[family].add(field)
        return found

    def _is_amount(self, term: Term) -> bool:
        field = self.field(term)
        return term.is_amount or bool(field and self.is_amount(field))

    def is_lock(self, family: Family) -> bool:
        """Whether compared calls write it, and always put it back."""
        writes = [each for each in self._writes.get(family, ()) if each[0].role == "compared"]
        return bool(writes) and not any(run.changed(write) for run, write in writes)

    def origin(self, field: Field) -> Origin:
        if field not in self._origins:
            self._origins[field] = "fixed"
            self._origins[field] = self._find_origin(field)
        return self._origins[field]

    def _find_origin(self, field: Field) -> Origin:
        if self.is_amount(field):
            return "computed"
        chosen, only_roles, changes = False, True, False
        for run, write, piece in self._pieces(field):
            others = {each for each in variables(piece) if self.field(each) != field}
            if run.role == "setup":
                given = Source.CALLER | Source.ARGUMENT
                chosen |= any(
                    self._origin_of(e) == "chosen" for e in others if not e.sources & given
                )
            # A lock is put back before its transaction ends.
            elif run.changed(write) and not run.first_locks(write):
                changes, only_roles = True, only_roles and run.is_privileged
                origins = {self._origin_of(each) for each in others}
                grows = len(others) < len(variables(piece))
                if "computed" in origins or (grows and "chosen" in origins):
                    return "computed"
                chosen |= "chosen" in origins or (grows and bool(_addends(piece)))
        if not (chosen or changes):
            return "fixed"
        return "chosen" if chosen or only_roles else "computed"

    def _origin_of(self, variable: Term) -> Origin:
        if field := self.field(variable):
            return self.origin(field)
        return "chosen" if variable.sources & Source.CHOSEN else "computed"

    def numbers_across(
        self, run: Run, jumps: int, word: Word, bit: int, seen: set[Field] | None = None
    ) -> Iterator[tuple[Run, int, Term, int]]:
        """The numbers that a cut of a word at this bit goes through, and where it does.

        A cut between two fields of a packed word goes through none.
        """
        if isinstance(word, int) or bit <= 0 or not word.support >> bit:
            return
        op, args, seen = word.op, word.args, set() if seen is None else seen
        inner: list[tuple[Word, int]] = []
        if op == INPUT and (field := self.field(word)):
            if (above := field._replace(low=bit)) not in seen:
                seen.add(above)
                for writer, write in self._writes.get(field.family, ()):
                    yield from self.numbers_across(writer, write.jumps, write.value, bit, seen)
        elif op in (Op.OR, Op.XOR, Op.AND):
            inner = [(each, bit) for each in args]
        elif op == SLICE:
            inner = [(args[0], value_of(args[1]) + bit)]
        elif op == Op.SHL and isinstance(args[0], int):
            inner = [(args[1], bit - args[0])]
        elif op == Op.ADD and not (bits(args[0], 0, bit) and bits(args[1], 0, bit)):
            inner = [(each, bit) for each in args]
        elif not _is_element(word):
            yield run, jumps, word, bit
        for each, at in inner:
            yield from self.numbers_across(run, jumps, each, at, seen)


def _summands(sums: list[Word | None], *, through_casts: bool) -> Iterator[Term]:
    def amounts(words: Iterable[Word | None]) -> list[Term]:
        return [each for each in words if isinstance(each, Term) and each.value < _NEGATIVE]

    def parts(term: Term) -> list[Term]:
        is_cast = through_casts and term.op == SLICE and not stored_word(term)
        if is_cast and value_of(term.args[0]) == term.value:
            return amounts(term.args[:1])
        return amounts(operands(term, Op.ADD, Op.SUB))

    return breadth_first(amounts(sums), parts)


def _addends(piece: Word) -> list[Term]:
    while is_op(piece, SLICE):
        piece = piece.args[0]
    return [each for each in operands(piece, Op.ADD, Op.SUB) if isinstance(each, Term)]


def _is_element(word: Term) -> bool:
    """Whether an index picks it out of a packed array, or puts it in one."""
    if word.op == Op.NOT:
        return True
    scaled = any(is_op(each, Op.EXP) for each in word.args)
    return word.op in (Op.SHL, Op.SHR) or (word.op in (Op.MUL, Op.DIV) and scaled)
