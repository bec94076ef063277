"""py-evm's interpreter for each fork, with less overhead around each opcode.

What an opcode does and costs is still py-evm's own code: that is what makes it a second opinion.
"""

from functools import cache, lru_cache
from typing import Any

from eth.abc import MessageAPI, StateAPI, TransactionContextAPI
from eth.exceptions import FullStack, InsufficientStack, OutOfGas
from eth.vm.forks.cancun.computation import CancunComputation
from eth.vm.forks.prague.computation import PragueComputation
from eth.vm.opcode import _FastOpcode, as_opcode
from eth.vm.stack import Stack

from referee.chain.bytecode import Op
from referee.chain.environment import MAX_CODE_SIZE

_STACK_LIMIT = 1024


class CodeTooLarge(OutOfGas):
    """py-evm reports this as a plain lack of gas."""


class _LeanStack(Stack):
    """Skips the type checks on values, which come only from py-evm's own opcodes."""

    def push_int(self, value: Any) -> None:
        values = self.values
        if len(values) >= _STACK_LIMIT:
            raise FullStack("Stack limit reached")
        values.append(value)

    push_bytes = push_int

    def pop1_int(self) -> int:
        try:
            value = self.values.pop()
        except IndexError:
            raise InsufficientStack("Wanted 1 stack item, had none") from None
        return value if isinstance(value, int) else int.from_bytes(value)

    def pop_ints(self, num_items: int) -> tuple[int, ...]:
        if num_items == 2:
            return self.pop1_int(), self.pop1_int()
        return tuple([self.pop1_int() for _ in range(num_items)])


def _with_inline_gas(opcode: Any) -> Any:
    """Charge the fixed cost without the three calls that py-evm makes to do so."""
    if not isinstance(opcode, _FastOpcode):
        return opcode
    cost, mnemonic, logic = opcode.gas_cost, opcode.mnemonic, opcode.logic_fn

    def run(computation: Any) -> None:
        meter = computation._gas_meter
        if cost > meter.gas_remaining:
            raise OutOfGas(f"Out of gas at {mnemonic}")
        meter.gas_remaining -= cost
        logic(computation)

    run.mnemonic = mnemonic  # type: ignore[attr-defined]  # py-evm's debug log reads it.
    return run


@lru_cache(maxsize=256)
def _jump_analysis(code: bytes) -> tuple[set[int], set[int]]:
    """The valid and invalid positions. py-evm fills them in, and would start anew on each call."""
    return set(), set()


class LeanComputation(CancunComputation):
    def __init__(
        self, state: StateAPI, message: MessageAPI, transaction_context: TransactionContextAPI
    ) -> None:
        super().__init__(state, message, transaction_context)
        code: Any = self.code
        code.valid_positions, code.invalid_positions = _jump_analysis(message.code)
        self._stack = stack = _LeanStack()
        # Bound here, each takes one call instead of two.
        this: Any = self
        this.stack_dup, this.stack_swap = stack.dup, stack.swap
        this.stack_push_int = this.stack_push_bytes = stack.push_int
        this.stack_pop1_int, this.stack_pop_ints = stack.pop1_int, stack.pop_ints
        this.stack_pop1_any = stack.pop1_any

    @property
    def is_origin_computation(self) -> bool:
        """py-evm compares senders, and so charges a contract that sends twice for its initcode."""
        return self.msg.depth == 0

    def extend_memory(self, start_position: int, size: int) -> None:
        # Most accesses fall inside memory that has been paid for.
        if start_position + size > len(self._memory):
            super().extend_memory(start_position, size)

    @classmethod
    def validate_contract_code(cls, contract_code: bytes) -> None:
        if len(contract_code) > MAX_CODE_SIZE:
            raise CodeTooLarge
        super().validate_contract_code(contract_code)


def _count_leading_zeros(computation: Any) -> None:
    computation.stack_push_int(256 - computation.stack_pop1_int().bit_length())


@cache
def computation_of(fork: str) -> type[LeanComputation]:
    """py-evm stops at Prague. Osaka is that with CLZ, and its precompiles are Prague's."""
    base: Any = CancunComputation if fork == "cancun" else PragueComputation
    opcodes = dict(base.opcodes)
    if fork == "osaka":
        opcodes[Op.CLZ] = as_opcode(_count_leading_zeros, "CLZ", 5)
    lean = {value: _with_inline_gas(opcode) for value, opcode in opcodes.items()}
    return type("Lean", (LeanComputation, base), {"opcodes": lean})
