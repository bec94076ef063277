"""An engine that has py-evm note which blocks of a build's code its calls run.

py-evm is a hundred times slower than revm. So where revm is installed it carries the game, and
py-evm repeats on revm's state only the calls that may take a path which it has not yet seen.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from eth_typing import Address

from referee.chain.code_map import JUMPDEST, JUMPI, CodeMap, Program
from referee.chain.engine import DeploymentError, Engine, Outcome
from referee.chain.engines import fastest_engine
from referee.chain.pyevm import PyEvmEngine
from referee.chain.pyevm_computation import LeanComputation
from referee.chain.pyevm_state import JournalledState

if TYPE_CHECKING:
    from referee.chain.revm import RevmEngine

# Loops give one function endless costs. After this many in a row that showed nothing new, only
# every second one is repeated, then every third, and so on.
_PATIENCE = 6

Choice = Literal["all", "novel", "none"]


class Mark(NamedTuple):
    """A block that was entered, or if `jumped` is set, a way out of the fork at `position`."""

    program: Program
    position: int
    jumped: bool | None = None


class Tracer:
    """Makes engines, and gathers the marks of the calls that py-evm runs on them."""

    def __init__(self, code_map: CodeMap) -> None:
        self.code_map = code_map
        self._calls: list[list[Mark]] | None = None
        self._transactions: Choice = "none"
        self._views: Choice = "none"
        self._marks: dict[Mark, None] = {}
        self._seen: set[Mark] = set()
        self._costs: set[Hashable] = set()
        self._fruitless: Counter[Hashable] = Counter()
        self._passed_over: Counter[Hashable] = Counter()

    def new_engine(self) -> Engine:
        if fastest_engine() == "py-evm":
            return _TracedEngine(self)
        from referee.chain.revm import RevmEngine

        return _ShadowedEngine(self, RevmEngine())

    @contextlib.contextmanager
    def recording(self, *, transactions: Choice, views: Choice) -> Iterator[list[list[Mark]]]:
        """Give a list that gets each chosen call's marks, in the order in which they were met."""
        calls: list[list[Mark]] = []
        self._calls = calls
        self._transactions, self._views = transactions, views
        try:
            yield calls
        finally:
            self._calls, self._transactions, self._views = None, "none", "none"

    def choice(self, *, view: bool) -> Choice:
        return self._views if view else self._transactions

    def wants(self, function: Hashable, cost: int, *, view: bool = False) -> bool:
        choice = self.choice(view=view)
        return choice != "none" and (self._may_be_novel(function, cost) or choice == "all")

    def _may_be_novel(self, function: Hashable, cost: int) -> bool:
        """Two calls of a function that cost the same gas have nearly always gone the same way."""
        if (function, cost) in self._costs:
            return False
        self._passed_over[function] += 1
        if self._passed_over[function] <= self._fruitless[function] // _PATIENCE:
            return False
        self._costs.add((function, cost))
        self._passed_over[function] = 0
        return True

    def end_call(self, function: Hashable = None, *, wanted: bool = True) -> None:
        marks = list(self._marks)
        self._marks.clear()
        self._fruitless[function] += 1
        if not self._seen.issuperset(marks):
            self._seen.update(marks)
            self._fruitless[function] = 0
        if marks and wanted and self._calls is not None:
            self._calls.append(marks)

    def computation(self) -> type[LeanComputation]:
        marks, program_running = self._marks, self.code_map.program_running
        plain_jumpdest, plain_jumpi = (LeanComputation.opcodes[op] for op in (JUMPDEST, JUMPI))

        def jumpdest(computation: Any) -> None:
            if computation.program:
                marks[Mark(computation.program, computation.code.program_counter - 1)] = None
            plain_jumpdest(computation=computation)

        def jumpi(computation: Any) -> None:
            after, program = computation.code.program_counter, computation.program
            plain_jumpi(computation=computation)
            if program:
                jumped = computation.code.program_counter != after
                marks[Mark(program, after - 1, jumped)] = None
                if not jumped:
                    marks[Mark(program, after)] = None

        class Traced(LeanComputation):
            opcodes = LeanComputation.opcodes | {JUMPDEST: jumpdest, JUMPI: jumpi}  # type: ignore[misc]

            def __init__(self, state: Any, message: Any, transaction_context: Any) -> None:
                super().__init__(state, message, transaction_context)
                self.program = program_running(message.code)
                if self.program:
                    marks[Mark(self.program, 0)] = None

        return Traced


class _TracedEngine(PyEvmEngine):
    def __init__(self, tracer: Tracer) -> None:
        super().__init__(tracer.computation())
        self._tracer = tracer

    def _run(self, message: Any, *, keep: bool) -> Any:
        try:
            return super()._run(message, keep=keep)
        finally:
            self._tracer.end_call(wanted=self._tracer.choice(view=not keep) != "none")


class _BorrowedState(JournalledState):
    """Reads from revm what it has not written itself."""

    def __init__(self, lender: "RevmEngine") -> None:
        super().__init__()
        self._lender = lender

    def get_storage(self, address: Address, slot: int, from_journal: bool = True) -> int:
        if (address, slot) not in self._storage:
            self._write(
                self._storage, (address, slot), self._lender.storage(int.from_bytes(address), slot)
            )
        return super().get_storage(address, slot, from_journal)

    def set_storage(self, address: Address, slot: int, value: int) -> None:
        self.get_storage(address, slot)
        super().set_storage(address, slot, value)

    def get_code(self, address: Address) -> bytes:
        if address not in self._codes:
            self.set_code(address, self._lender.code(int.from_bytes(address)))
        return super().get_code(address)

    def get_nonce(self, address: Address) -> int:
        return super().get_nonce(address) or self._lender.nonce(int.from_bytes(address))


class _ShadowedEngine:
    name = "revm"

    def __init__(self, tracer: Tracer, fast: "RevmEngine") -> None:
        self._tracer, self._fast = tracer, fast
        self._shadow = PyEvmEngine(tracer.computation(), _BorrowedState(fast))
        self.set_block, self.code, self.set_code = fast.set_block, fast.code, fast.set_code
        self.snapshot, self.revert, self.release = fast.snapshot, fast.revert, fast.release

    def deploy(self, sender: int, initcode: bytes) -> int:
        def repeat() -> None:
            try:
                self._shadow.deploy(sender, initcode)
            except DeploymentError:
                return  # revm is about to say the same.

        tracer = self._tracer
        if tracer.code_map.program_running(initcode) and tracer.wants(initcode, 0):
            self._repeat(initcode, repeat)
        return self._fast.deploy(sender, initcode)

    def transact(self, sender: int, to: int, data: bytes) -> Outcome:
        fast = self._fast
        fast.snapshot()
        outcome = fast.transact(sender, to, data)
        # A wallet's call starts with the address that it goes on to.
        selector = data[:4] if any(data[:4]) else data[32:36]
        function = (selector, outcome.ok or outcome.data[:4])
        if not self._tracer.wants(function, self._cost(data)):
            fast.release()
            return outcome
        fast.revert()
        self._repeat(function, lambda: self._shadow.transact(sender, to, data))
        return fast.transact(sender, to, data)

    def view(self, to: int, data: bytes) -> bytes | None:
        answer, function = self._fast.view(to, data), data[:4]
        if self._tracer.wants(function, self._cost(data), view=True):
            self._repeat(function, lambda: self._shadow.view(to, data))
        return answer

    def _cost(self, data: bytes) -> int:
        """Less what the calldata's non-zero bytes add."""
        return self._fast.gas_used() - 12 * (len(data) - data.count(0)) - 4 * len(data)

    def _repeat(self, function: Hashable, run: Callable[[], object]) -> None:
        self._shadow.set_block(*self._fast.clock)
        self._shadow.snapshot()
        try:
            run()
        finally:
            self._shadow.revert()
            self._tracer.end_call(function)
