"""Recording on py-evm, by wrapping its opcodes."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from eth.vm.logic.invalid import InvalidOpcode

from referee.chain.bytecode import CALLS, COMPARISONS, Op, return_address
from referee.chain.evm.pyevm_computation import LeanComputation
from referee.chain.evm.recording import (
    DECIDING,
    MOST_CALLERS,
    MOST_REPEATS,
    MOST_WRITES,
    Access,
    Comparison,
    Frame,
    Identify,
    Witness,
    outcome,
)

_STARTING = CALLS | {Op.CREATE, Op.CREATE2}


class PyEvmRecorder:
    def __init__(self, identify: Identify) -> None:
        self.witnesses: list[Witness] = []
        self.watching = cache(self._watching)
        self._identify = identify
        self._comparisons: dict[tuple[int, int], Comparison] = {}
        self._seen: set[int] = set()
        # Of the transaction that is running.
        self._entry: int | None = None
        self._met: Counter[int] = Counter()

    def comparisons(self) -> dict[tuple[int, int], Comparison]:
        return dict(self._comparisons)

    def take_witnesses(self) -> list[Witness]:
        taken, self.witnesses = self.witnesses, []
        return taken

    def finish(self, storage: Sequence[Access]) -> list[int]:
        """End a transaction, and give its new features."""
        if self._entry is None:
            return []
        features = [*self._met, *(~each for each, n in self._met.items() if n >= MOST_REPEATS)]
        written = sum(old != new for _, _, old, new in storage)
        features.append(hash((self._entry, min(written, MOST_WRITES))))
        self._entry = None
        self._met.clear()
        new = [each for each in features if each not in self._seen]
        self._seen.update(new)
        return new

    def _watching(self, plain: type[LeanComputation]) -> type[LeanComputation]:
        def start(computation: Any, state: Any, message: Any, context: Any) -> None:
            plain.__init__(computation, state, message, context)
            computation.program = program = self._identify(message.code)
            computation.returns = []
            if program is not None and self._entry is None:
                self._entry = hash((program, int.from_bytes(message.data[:4])))

        def push2(computation: Any) -> None:
            code, position = computation.msg.code, computation.code.program_counter - 1
            if computation.program is not None and (address := return_address(code, position)):
                computation.returns.append(address)
            plain.opcodes[Op.PUSH2](computation=computation)

        def jump(computation: Any) -> None:
            plain.opcodes[Op.JUMP](computation=computation)
            returns, target = computation.returns, computation.code.program_counter
            while target in returns and returns.pop() != target:
                pass

        deciding = {opcode: self._counting(opcode, plain.opcodes[opcode]) for opcode in DECIDING}
        opcodes = {**plain.opcodes, **deciding, Op.PUSH2: push2, Op.JUMP: jump}
        return type("Watching", (plain,), {"__init__": start, "opcodes": opcodes})

    def _counting(self, opcode: int, run: Callable[..., None]) -> Callable[..., None]:
        taken = 1 if opcode == Op.ISZERO else 2

        def count(computation: Any) -> None:
            stack = computation._stack.values
            if computation.program is not None and len(stack) >= taken:
                operands = _word(stack[-1]), _word(stack[-2]) if taken == 2 else 0
                at = computation.program, computation.code.program_counter - 1
                came = outcome(opcode, *operands)
                this = Comparison((not came, came), operands, operands)
                known = self._comparisons.get(at)
                self._comparisons[at] = known.joined(this) if known else this
                if opcode == Op.JUMPI or opcode in COMPARISONS:
                    self._met[hash((at, came, *computation.returns[-MOST_CALLERS:]))] += 1
            run(computation=computation)

        return count


@cache
def stepping(plain: type[LeanComputation]) -> type[LeanComputation]:
    """A computation that `frame_of` can read."""

    def start(computation: Any, *arguments: Any) -> None:
        plain.__init__(computation, *arguments)
        computation.positions, computation.tops, computation.calls = [], bytearray(), []

    def noting(opcode: int) -> Callable[..., None]:
        run = plain.opcodes.get(opcode) or InvalidOpcode(opcode)

        def step(computation: Any) -> None:
            stack, calls = computation._stack.values, len(computation.children)
            code = computation.code
            position = code.program_counter - 1
            # The STOP that follows all code does not move the counter. No code takes no step.
            if opcode == Op.STOP and not len(code):
                return run(computation=computation)
            if opcode == Op.STOP and (not code.is_valid_opcode(position) or code[position]):
                position += 1
            computation.positions.append(position)
            computation.tops += _word(stack[-1] if stack else 0).to_bytes(32)
            operands = stack[:-6:-1] if opcode in _STARTING else ()
            run(computation=computation)
            if operands:
                started = computation.children[calls:]
                frame = frame_of(*started) if started else _refused(computation, opcode, operands)
                computation.calls.append((len(computation.positions) - 1, frame))
            return None

        return step

    opcodes = {opcode: noting(opcode) for opcode in range(256)}
    return type("Stepping", (plain,), {"__init__": start, "opcodes": opcodes})


def frame_of(computation: Any) -> Frame:
    message = computation.msg
    return Frame(
        int.from_bytes(message.storage_address),
        message.code,
        bytes(message.data),
        computation.positions,
        bytes(computation.tops),
        computation.calls,
        computation.is_success,
        computation.output,
    )


def _refused(computation: Any, opcode: int, operands: Sequence[int | bytes]) -> Frame:
    """A call or creation that did not start, for want of funds, depth or a free address."""
    address, data = 0, b""
    if opcode in CALLS:
        own = opcode in (Op.CALLCODE, Op.DELEGATECALL)
        address = _word(computation.msg.storage_address if own else operands[1]) % 2**160
        start, size = operands[3:5] if opcode in (Op.CALL, Op.CALLCODE) else operands[2:4]
        data = computation.memory_read_bytes(_word(start), _word(size))
    return Frame(address, b"", data, [], b"", [], False, b"")


def _word(value: int | bytes) -> int:
    return value if isinstance(value, int) else int.from_bytes(value)
