"""The fast engine: revm, through the binding in `revm_binding`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from referee.chain import _revm, environment
from referee.chain.engine import CHAIN_ID, Log, Outcome, Readings
from referee.chain.ether import ether_logs
from referee.chain.evm.recording import Comparison, Frame, Identify, RecordingEngine, Witness

# The constructor of a named tuple is Python code, and these skip it.
_new_log: Callable[[tuple[int, tuple[int, ...], bytes]], Log] = partial(tuple.__new__, Log)
_new_outcome: Callable[[tuple[bool, bytes, list[Log]]], Outcome] = partial(tuple.__new__, Outcome)


class RevmRecorder:
    def __init__(self, identify: Identify) -> None:
        self.native = _revm.Recorder(identify)

    def comparisons(self) -> dict[tuple[int, int], Comparison]:
        return {at: Comparison(*figures) for at, figures in self.native.comparisons()}

    def take_witnesses(self) -> list[Witness]:
        return [Witness(*each) for each in self.native.take_witnesses()]


class RevmEngine:
    name = "revm"

    def __init__(self, fork: str = "cancun") -> None:
        gas = environment.FORKS[fork]
        self._evm = evm = _revm.Evm(fork.title(), gas, environment.GAS_LIMIT)
        self.set_account, self.set_storage = evm.set_account, evm.set_storage
        self.preload_account, self.preload_storage = evm.preload_account, evm.preload_storage
        self.accesses, self.touched, self.storage = evm.accesses, evm.touched, evm.storage
        self.readings: Readings = evm
        self._recorder: RevmRecorder | None = None
        # The clock at each open snapshot.
        self._snapshots: list[tuple[int, int]] = []
        self.set_chain_id(CHAIN_ID)
        self.set_block(*environment.FIRST_BLOCK)

    @property
    def recorder(self) -> Any:
        return self._recorder

    @recorder.setter
    def recorder(self, recorder: Any) -> None:
        self._recorder, self._evm.recorder = recorder, recorder and recorder.native

    @property
    def gas_used(self) -> int:
        return self._evm.gas_used

    def set_chain_id(self, chain_id: int) -> None:
        self.chain_id = chain_id
        self._evm.set_chain_id(chain_id)

    def copy_to(self, other: RecordingEngine) -> None:
        """Give an empty chain this one's accounts, storage and clock."""
        other.set_chain_id(self.chain_id)
        other.set_block(*self._clock)
        for address in self._evm.addresses():
            other.set_account(address, *self._evm.account(address))
            other.set_balance(address, self.balance(address))
        for each in self._evm.storage():
            other.set_storage(*each)

    def set_block(self, number: int, timestamp: int) -> None:
        environment.check_block(number, timestamp)
        self._clock = (number, timestamp)
        self._evm.set_block(number, timestamp)

    def set_block_hashes(self, hashes: Mapping[int, int]) -> None:
        self._evm.set_block_hashes(list(hashes.items()))

    def deploy(self, sender: int, initcode: bytes) -> int:
        environment.check_initcode(initcode)
        address, data, halt = self._evm.deploy(sender, initcode)
        if address is not None:
            return address
        if halt == "CreateContractSizeLimit":
            raise environment.code_too_large()
        if halt:
            raise environment.constructor_halted(halt)
        raise environment.constructor_reverted(data)

    def code(self, address: int) -> bytes:
        return self._evm.account(address)[1]

    def set_code(self, address: int, code: bytes) -> None:
        in_use = self._evm.account(address)[0] > 0
        environment.check_set_code(
            address, code, in_use=in_use, open_snapshots=len(self._snapshots)
        )
        self.set_account(address, 1, code)

    def balance(self, address: int) -> int:
        return self._evm.balance(address)

    def set_balance(self, address: int, balance: int) -> None:
        self._evm.set_balance(address, balance)

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        try:
            ok, output, logs, ether = self._evm.transact(sender, to, data, value)
        except ValueError as error:
            raise environment.cannot_start(error) from error
        if ether:
            logs += ether_logs({address: after - before for address, before, after in ether})
        return _new_outcome((ok, output, list(map(_new_log, logs))))

    def view(self, to: int, data: bytes) -> bytes | None:
        try:
            return self._evm.view(to, data)
        except ValueError as error:
            raise environment.cannot_start(error) from error

    def trace(self, sender: int, to: int | None, data: bytes, value: int = 0) -> Frame:
        return _frame(*self._evm.trace(sender, to, data, value)).calls[0][1]

    def snapshot(self) -> None:
        if len(self._snapshots) >= environment.MAX_SNAPSHOTS:
            raise environment.too_many_snapshots()
        self._snapshots.append(self._clock)
        self._evm.snapshot()

    def revert(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        self.set_block(*self._snapshots.pop())
        self._evm.revert()

    def release(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        self._snapshots.pop()
        self._evm.release()


def _frame(*fields: Any) -> Frame:
    frame = Frame(*fields)
    return frame._replace(calls=[(step, _frame(*each)) for step, each in fields[5]])
