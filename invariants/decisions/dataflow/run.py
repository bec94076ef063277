"""One transaction, as the terms that its branches, writes and calls were made of."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from referee.chain.bytecode import Op
from referee.chain.environment import VIEW_SENDER
from referee.chain.evm.recording import Witness
from referee.invariants.decisions.dataflow.evidence import Role, Site
from referee.invariants.decisions.dataflow.reach import Reach, State
from referee.invariants.decisions.dataflow.slots import Family
from referee.invariants.decisions.dataflow.terms import (
    Condition,
    Source,
    Term,
    Word,
    apply,
    equated,
    is_in_fixed_slot,
    sources_of,
    value_of,
    variables,
    without_negation,
)
from referee.spec.results.decisions import Target

TRANSFER, TRANSFER_FROM, APPROVE = 0xA9059CBB, 0x23B872DD, 0x095EA7B3

# The calls, internal or not, that led to an instruction, and last the instruction itself.
Trail = tuple[Site, ...]


class CallSite(int):
    """An internal call in a trail, as the position just before the one that it returns to.

    The optimiser lets calls share that. `pushed_at` is in the call's own code.
    """

    pushed_at: int


class Jump(NamedTuple):
    """`reverts` says for each outcome whether nothing but a revert can follow it."""

    trail: Trail
    condition: Word
    taken: bool
    reverts: tuple[bool, bool] = (False, False)
    # None for a choice that is made by arithmetic.
    fork: "Fork | None" = None

    @property
    def is_premise(self) -> bool:
        """A branch on the size of an answer may be cleared though it can go the other way."""
        return sources_of(self.condition) != Source.ANSWER_SIZE or self.is_guard

    @property
    def is_guard(self) -> bool:
        return self.reverts[not self.taken]


class Write(NamedTuple):
    trail: Trail
    family: Family
    address: int
    slot: Word
    value: Word
    # How many of its run's jumps came before it.
    jumps: int


class Call(NamedTuple):
    """An instruction that hands control to code which is not under test."""

    trail: Trail
    opcode: int
    target: Word
    jumps: int
    selector: Word = 0
    arguments: tuple[Word, ...] = ()
    # It counts as a success if the game's own callback made it fail.
    ok: bool = True
    has_code: bool = True
    # Set if it does nothing but send ether.
    ether: Word | None = None

    @property
    def amount(self) -> Word | None:
        """What it transfers, if it sends ether or calls a token to transfer."""
        if self.ether is not None:
            return self.ether
        at = {TRANSFER: 1, TRANSFER_FROM: 2}.get(value_of(self.selector))
        return self.arguments[at] if at and self.opcode == Op.CALL else None

    @property
    def pays(self) -> bool:
        return bool(value_of(self.amount or 0))


@dataclass(eq=False)
class Run:
    """`writes` and `calls` are those that were not undone."""

    witness: Witness
    role: Role
    # For a probe: the changes that views showed.
    shown: Counter[tuple[int, int]] = field(default_factory=Counter)
    ok: bool = False
    entry: Target = field(default=Target("", ""))
    caller: int = 0
    # Where the dispatcher handed over to the entry point.
    start: tuple[int, State] = (0, (0, ()))
    jumps: list[Jump] = field(default_factory=list)
    # Each with one of its slots.
    reads: dict[Family, Word] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    # Whether its terms have been told if they are amounts.
    marked: bool = False

    @property
    def is_view(self) -> bool:
        return self.witness.call[0] == VIEW_SENDER

    @cached_property
    def is_privileged(self) -> bool:
        """Whether it passed a check that its caller is one certain account."""
        for jump in self.jumps:
            sides = equated(jump.condition, jump.taken)
            others = [each for each in sides if sources_of(each) != Source.CALLER]
            if len(others) == 1 and all(map(is_in_fixed_slot, variables(others[0]))):
                return True
        return False

    @cached_property
    def changes(self) -> dict[tuple[int, int], tuple[int, int]]:
        """The value before and after, by address and slot."""
        return {(at, slot): (a, b) for at, slot, a, b in self.witness.storage if a != b}

    def first_locks(self, write: Write) -> bool:
        """Behind a proxy no constructor has set a lock, so its first release is a change from 0."""
        if type(write.value) is not int or type(write.slot) is not int:
            return False
        values = [e.value for e in self.writes if (e.family, e.slot) == (write.family, write.slot)]
        was_blank = any(each[:3] == (write.address, write.slot, 0) for each in self.witness.storage)
        return was_blank and all(type(each) is int for each in values) and len(set(values)) == 2

    def changed(self, write: Write) -> bool:
        is_transient = write.family.path[0] == "transient"
        return not is_transient and (write.address, value_of(write.slot)) in self.changes


class Fork(NamedTuple):
    """A branch with its two destinations, and the stack below its operands."""

    reach: Reach
    ways: tuple[int, int]
    stack: tuple[Word, ...]
    condition: Word

    def state(self, way: bool) -> State:
        """With only what is known of the stack on any path that goes this way."""
        core, holds = without_negation(self.condition, way)

        def known(word: Word) -> int | None:
            if isinstance(word, int):
                return word if word in self.reach.destinations else None
            same, value = without_negation(word, holds)
            return int(value) if same is core and (word.support == 1 or not value) else None

        return self.ways[way], tuple(map(known, self.stack))


class Sample(NamedTuple):
    """A deciding instruction as it once ran, after the first `jumps` of its run."""

    run: Run
    trail: Trail
    jumps: int
    opcode: int
    operands: tuple[Word, ...]
    result: Word
    outcome: bool
    fork: Fork | None = None
    # Set if it went both ways, but only one way for the call that led to it here.
    in_context: bool = False

    @classmethod
    def of_jump(cls, run: Run, number: int) -> "Sample":
        trail, condition, taken, _, fork = run.jumps[number]
        return cls(run, trail, number, Op.JUMPI, (condition,), condition, taken, fork)

    @property
    def program(self) -> int:
        """The number of the code that it is in."""
        return self.trail[-1][0]

    @property
    def site(self) -> Site:
        """Where it is decided. In a shared function, that is the call to it."""
        return self.trail[-2] if self.in_context and len(self.trail) > 1 else self.trail[-1]

    @property
    def goal(self) -> Condition:
        """The word that must be other than zero, or be zero, for the other outcome."""
        if not self.cut:
            return self.result, not self.outcome
        word, size = self.cut
        unsigned = apply(Op.ADD, word, size // 2) if self.opcode == Op.SIGNEXTEND else word
        return apply(Op.LT, unsigned, size), False

    @property
    def other(self) -> State | None:
        """Where a branch would have gone."""
        return self.fork.state(not self.outcome) if self.fork else None

    @property
    def cut(self) -> tuple[Term, int] | None:
        """If it is a mask or a cast: its operand, and the least number that it would cut."""
        if self.opcode not in (Op.AND, Op.MOD, Op.SHL, Op.SIGNEXTEND):
            return None
        opcode, (a, b) = self.opcode, (self.operands[0], self.operands[-1])
        if opcode == Op.MOD or (opcode == Op.AND and isinstance(b, int)):
            a, b = b, a
        if opcode == Op.SHL and isinstance(a, Term) and isinstance(b, int):
            return a, 257 - b.bit_length()
        if not (isinstance(a, int) and isinstance(b, Term)):
            return None
        if opcode == Op.AND and a > 1 and not a & a + 1:
            return b, a + 1
        if opcode == Op.SIGNEXTEND and a < 31:
            return b, 1 << 8 * a + 8
        if opcode == Op.SHL and a < 256:
            return b, 1 << 256 - a
        return (b, a) if opcode == Op.MOD and a else None
