"""Which storage slots belong to one variable, going by how their numbers were computed."""

from functools import cache
from typing import NamedTuple

from referee.chain.bytecode import WORD, Op
from referee.chain.hashing import keccak
from referee.invariants.decisions.dataflow.terms import Term, Word, value_of

_SMALL = 2**64
_FIRST_SLOTS = 512


class Family(NamedTuple):
    """A state variable, or one member of all the structs in a mapping or an array.

    `path` has a slot, and then an offset for each hash on the way. An offset that an index is
    added to comes with "[]". A path that starts with a word is not laid out as Solidity does it.
    """

    contract: str
    path: tuple[int | str, ...]

    @property
    def is_plain(self) -> bool:
        """Whether no other family can reach its slots."""
        return isinstance(first := self.path[0], int) and first < _SMALL

    def __str__(self) -> str:
        first = self.path[0]
        if isinstance(first, str):
            return f"{self.contract}'s {first} storage"
        place = f"slot {first}" if first < _SMALL else f"slot {first:#x}"
        return f"{self.contract}'s {place}" + (" (an entry)" if len(self.path) > 1 else "")


class Stored(NamedTuple):
    """What a word of storage is known by."""

    family: Family
    slot: Word


class Families:
    def __init__(self) -> None:
        self._same_as: dict[Family, Family] = {}

    def of(self, contract: str, slot: Word) -> Family:
        base, offset, indexed = _split(slot)
        prefix: tuple[int | str, ...] = ()
        start = 0
        if base is not None:
            # Solidity hashes a key and then the mapping's slot, or an array's slot alone.
            parent, start = base.args[-1], base.value
            laid_out = base.about % 32 == 0 and (isinstance(parent, int) or _split(parent)[0])
            prefix = self.of(contract, parent).path if laid_out else ("hashed",)
        elif array := _array_starts().get(offset // _SMALL):
            prefix, start, offset = (array[0],), array[1], offset - array[1]
        if not indexed:
            return Family(contract, (*prefix, offset))
        element = (value_of(slot) - start) % WORD
        if element >= _SMALL and not prefix and offset < _SMALL:
            return Family(contract, ("computed",))
        # Code may name the same element by a constant elsewhere.
        family = Family(contract, (*prefix, offset, "[]"))
        ours, theirs = self.root(family), self.root(Family(contract, (*prefix, element)))
        if ours != theirs:
            self._same_as[theirs] = ours
        return family

    def root(self, family: Family) -> Family:
        while family in self._same_as:
            family = self._same_as[family]
        return family


def keys_of(slot: Word) -> list[Word]:
    """The keys and indexes that pick a slot out of its family, outermost first."""
    if isinstance(slot, int):
        return []
    if slot.op == Op.KECCAK256 and slot.args:
        return [*keys_of(slot.args[-1]), *slot.args[:-1]]
    if slot.op in (Op.ADD, Op.MUL, Op.SHL):
        return [key for each in slot.args for key in keys_of(each)]
    return [slot]


def _split(slot: Word) -> tuple[Term | None, int, bool]:
    """The hash, the constant, and whether anything else is added to them."""
    base, offset, indexed, addends = None, 0, False, [slot]
    while addends:
        each = addends.pop()
        if isinstance(each, int):
            offset += each
        elif each.op == Op.ADD:
            addends += each.args
        elif each.op == Op.SUB and isinstance(each.args[1], int):
            addends += (each.args[0], -each.args[1])
        elif each.op == Op.KECCAK256 and each.args and base is None:
            base = each
        else:
            indexed = True
    return base, offset % WORD, indexed


@cache
def _array_starts() -> dict[int, tuple[int, int]]:
    """The optimiser hashes an array's slot ahead of time."""
    starts = {slot: int.from_bytes(keccak(slot.to_bytes(32))) for slot in range(_FIRST_SLOTS)}
    return {start // _SMALL: (slot, start) for slot, start in starts.items()}
