"""Where code can lead from some point, going by its constants alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from referee.chain.bytecode import (
    ARITHMETIC,
    COMPARISONS,
    LOGS,
    STACK_USE,
    Op,
    instructions,
    return_address,
)
from referee.chain.evm.recording import DECIDING

# Each word is known, or None.
Stack = tuple[int | None, ...]
State = tuple[int, Stack]
# Where the open internal calls return to, and last the position of a write, a call or a log.
Effect = tuple[int, ...]

EFFECTS = frozenset(
    {Op.SSTORE, Op.TSTORE, Op.CALL, Op.CALLCODE, Op.DELEGATECALL, Op.CREATE, Op.CREATE2}
    | {Op.SELFDESTRUCT, *LOGS}
)
_SUCCESSES = frozenset({Op.STOP, Op.RETURN, Op.SELFDESTRUCT})
# Working out sums too would unroll every loop.
_FOLDED = COMPARISONS | {Op.AND, Op.OR, Op.SHL, Op.SHR}
_MOST_STATES = 200_000
# For the one walk from the code's start.
_MOST_STATES_IN_ALL = 1_500_000
_DEEPEST = 1024


@dataclass
class Region:
    """`forced` are the outcomes of branches that constants decide on some path, each with the
    place that its function returns to.

    It is `lost` if a jump's target is not a constant, or if it `gave_up` for too many paths.
    """

    positions: set[int] = field(default_factory=set)
    forced: set[tuple[int, bool, int | None]] = field(default_factory=set)
    effects: set[Effect] = field(default_factory=set)
    succeeds: bool = False
    lost: bool = False
    gave_up: bool = False


class Reach:
    def __init__(self, code: bytes) -> None:
        self.code = code
        self.instructions = list(instructions(code))
        self.number = {each.position: number for number, each in enumerate(self.instructions)}
        self.destinations = {at for at, opcode, _ in self.instructions if opcode == Op.JUMPDEST}
        self._return_addresses = {return_address(code, at) for at in self.number} - {None}
        self.deciding = set(self._deciding())
        self._may_succeed: set[State] = set()
        self.only_reads = cache(self._only_reads)

    def _deciding(self) -> Iterator[int]:
        """A comparison that goes straight into a jump is one decision with it."""
        opcodes = [each.opcode for each in self.instructions] + [Op.STOP] * 2
        for number, (position, opcode, _) in enumerate(self.instructions):
            if opcode in COMPARISONS:
                after = number + 1
                while opcodes[after] == Op.ISZERO:
                    after += 1
                jumps = Op.PUSH0 < opcodes[after] <= Op.PUSH32 and opcodes[after + 1] == Op.JUMPI
                if jumps or (opcode == Op.ISZERO and opcodes[number - 1] in COMPARISONS):
                    continue
            if opcode in DECIDING:
                yield position

    @cached_property
    def whole(self) -> Region:
        return self.region((0, ()), _MOST_STATES_IN_ALL)

    def only_reverts(self, start: State) -> bool:
        region, parents = Region(), dict[State, State | None]({start: None})
        waiting = [start]
        while waiting:
            state: State | None = waiting.pop()
            assert state
            if state not in self._may_succeed:
                for each in self._block(state, region):
                    if each not in parents:
                        parents[each] = state
                        waiting.append(each)
                if not (region.succeeds or region.lost or len(parents) > _MOST_STATES):
                    continue
            while state:
                self._may_succeed.add(state)
                state = parents[state]
            return False
        return True

    def region(self, start: State, most: int = _MOST_STATES) -> Region:
        region = Region()
        if any(self._walk(start, region, most)):
            region.lost = region.gave_up = True
        return region

    def keeps_to(self, opcodes: set[int], start: State) -> bool:
        """Whether only these opcodes can run, before a jump to a place that is not known."""
        block = Region()
        for too_many in self._walk(start, block):
            if too_many or any(self.code[at] not in opcodes for at in block.positions):
                return False
            block.positions.clear()
        return True

    def _only_reads(self, start: State) -> bool:
        region = Region()
        walk = self._walk(start, region)
        return not any(too_many or region.lost or region.effects for too_many in walk)

    def _walk(self, start: State, region: Region, most: int = _MOST_STATES) -> Iterator[bool]:
        """Note a block at a time, and tell after each whether there are too many paths."""
        seen, waiting = {start}, [start]
        while waiting:
            news = [each for each in self._block(waiting.pop(), region) if each not in seen]
            seen.update(news)
            waiting += news
            yield len(seen) > most

    def _block(self, state: State, region: Region) -> Iterator[State]:
        """Note what a basic block does, and give the states that can follow it."""
        stack = list(state[1])
        for number in range(self.number.get(state[0], len(self.number)), len(self.number)):
            position, opcode, pushed = self.instructions[number]
            region.positions.add(position)
            if opcode in EFFECTS:
                region.effects.add((*self._returns(stack), position))
            if pushed is not None:
                # An artifact has zeros where deployment puts an immutable.
                stack.append(None if opcode == Op.PUSH32 and not pushed else pushed)
            elif Op.DUP1 <= opcode < Op.LOG0:
                depth = opcode % 16 + 1 + (opcode >= Op.SWAP1)
                if depth > len(stack):
                    return
                if opcode < Op.SWAP1:
                    stack.append(stack[-depth])
                else:
                    stack[-1], stack[-depth] = stack[-depth], stack[-1]
            elif opcode not in STACK_USE:
                region.succeeds |= opcode in _SUCCESSES
                return
            else:
                taken, left = STACK_USE[opcode]
                if not taken <= len(stack) <= _DEEPEST:
                    return
                args = [stack.pop() for _ in range(taken)]
                if opcode in (Op.JUMP, Op.JUMPI):
                    yield from self._jump(position, args, tuple(stack), region)
                    return
                if left:
                    known = (opcode in _FOLDED or self._is_tested(number)) and None not in args
                    stack.append(ARITHMETIC[opcode](*args) if known else None)
        region.succeeds = True

    def _returns(self, stack: Iterable[int | None]) -> list[int]:
        return [each for each in stack if each and each in self._return_addresses]

    def _is_tested(self, number: int) -> bool:
        """Whether it is a difference that only stands for "not equal"."""
        opcode, *after = (each.opcode for each in self.instructions[number : number + 3])
        return opcode in (Op.SUB, Op.XOR) and (after[:1] == [Op.ISZERO] or after[1:] == [Op.JUMPI])

    def _jump(
        self, position: int, args: list[int | None], stack: Stack, region: Region
    ) -> Iterator[State]:
        target, condition = (*args, 1)[:2]
        if len(args) == 2 and condition is not None:
            region.forced.add((position, bool(condition), (None, *self._returns(stack))[-1]))
        if not condition:
            yield position + 1, stack
        if condition != 0:
            region.lost |= target is None
            if target is not None and target in self.destinations:
                yield target, stack
