"""An engine that starts on revm and goes on on py-evm, for traces too long for py-evm alone."""

from referee.chain.engine import Outcome
from referee.chain.evm.pyevm import PyEvmEngine
from referee.chain.evm.recording import RecordingEngine
from referee.chain.evm.revm import RevmEngine


class Relay:
    name = "py-evm"

    def __init__(self, fork: str) -> None:
        self._fork, self._first, self._snapshots = fork, RevmEngine(fork), 0
        self._engine: RecordingEngine = self._first

    def hand_over(self) -> None:
        """The snapshots that are open then go back no further than this."""
        self._engine = PyEvmEngine(self._fork)
        self._first.copy_to(self._engine)
        for _ in range(self._snapshots):
            self._engine.snapshot()

    @property
    def chain_id(self) -> int:
        return self._engine.chain_id

    @property
    def gas_used(self) -> int:
        return self._engine.gas_used

    def set_chain_id(self, chain_id: int) -> None:
        self._engine.set_chain_id(chain_id)

    def set_block(self, number: int, timestamp: int) -> None:
        self._engine.set_block(number, timestamp)

    def deploy(self, sender: int, initcode: bytes) -> int:
        return self._engine.deploy(sender, initcode)

    def code(self, address: int) -> bytes:
        return self._engine.code(address)

    def set_code(self, address: int, code: bytes) -> None:
        self._engine.set_code(address, code)

    def balance(self, address: int) -> int:
        return self._engine.balance(address)

    def set_balance(self, address: int, balance: int) -> None:
        self._engine.set_balance(address, balance)

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        return self._engine.transact(sender, to, data, value)

    def view(self, to: int, data: bytes) -> bytes | None:
        return self._engine.view(to, data)

    def snapshot(self) -> None:
        self._snapshots += 1
        self._engine.snapshot()

    def revert(self) -> None:
        self._snapshots -= 1
        self._engine.revert()

    def release(self) -> None:
        self._snapshots -= 1
        self._engine.release()
