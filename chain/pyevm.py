"""The reference engine: py-evm at message level, with a real chain's gas and warmth rules."""

from eth._utils.address import generate_contract_address
from eth.abc import ComputationAPI
from eth.constants import CREATE_CONTRACT_ADDRESS
from eth.exceptions import Revert
from eth.vm.forks.cancun.transaction_context import CancunTransactionContext
from eth.vm.message import Message
from eth_typing import Address

from referee.chain import environment
from referee.chain.engine import Log, Outcome
from referee.chain.pyevm_computation import CodeTooLarge, LeanComputation
from referee.chain.pyevm_state import JournalledState

_TRANSACTION_GAS = 21_000
_CREATION_GAS = 32_000


class PyEvmEngine:
    name = "py-evm"

    def __init__(
        self,
        computation: type[LeanComputation] = LeanComputation,
        state: JournalledState | None = None,
    ) -> None:
        """Pass a subclass with other `opcodes` to watch execution, as coverage does."""
        self._computation = computation
        self._state = state or JournalledState()
        # For each open snapshot: the journal's position, the block number and the timestamp.
        self._snapshots: list[tuple[int, int, int]] = []

    def set_block(self, number: int, timestamp: int) -> None:
        environment.check_block(number, timestamp)
        self._state.set_block(number, timestamp)

    def deploy(self, sender: int, initcode: bytes) -> int:
        environment.check_initcode(initcode)
        deployer = _address(sender)
        address = generate_contract_address(deployer, self._state.get_nonce(deployer))
        if self._state.has_code_or_nonce(address):
            raise environment.constructor_halted("CreateCollision")
        message = Message(
            gas=_gas_for(initcode) - _CREATION_GAS,
            to=CREATE_CONTRACT_ADDRESS,
            sender=deployer,
            value=0,
            data=b"",
            code=initcode,
            create_address=address,
        )
        result = self._run(message, keep=True)
        if result.is_success:
            return int.from_bytes(address)
        if isinstance(result.error, CodeTooLarge):
            raise environment.code_too_large()
        if isinstance(result.error, Revert):
            raise environment.constructor_reverted(result.output)
        raise environment.constructor_halted(f"{type(result.error).__name__}: {result.error}")

    def code(self, address: int) -> bytes:
        return self._state.get_code(_address(address))

    def set_code(self, address: int, code: bytes) -> None:
        account = _address(address)
        in_use = self._state.has_code_or_nonce(account)
        environment.check_set_code(
            address, code, in_use=in_use, open_snapshots=len(self._snapshots)
        )
        self._state.set_code(account, code)
        self._state.set_nonce(account, 1)

    def transact(self, sender: int, to: int, data: bytes) -> Outcome:
        result = self._run(self._call_message(sender, to, data), keep=True)
        logs = [
            Log(int.from_bytes(address), tuple(topics), payload)
            for address, topics, payload in result.get_log_entries()
        ]
        return Outcome(result.is_success, result.output, logs)

    def view(self, to: int, data: bytes) -> bytes | None:
        result = self._run(self._call_message(environment.VIEW_SENDER, to, data), keep=False)
        return result.output if result.is_success else None

    def _call_message(self, sender: int, to: int, data: bytes) -> Message:
        target = _address(to)
        return Message(
            gas=_gas_for(data),
            to=target,
            sender=_address(sender),
            value=0,
            data=data,
            code=self._state.get_code(target),
        )

    def _run(self, message: Message, *, keep: bool) -> ComputationAPI:
        """One transaction. py-evm catches only EVM errors, so a fault of ours is raised."""
        state = self._state
        context = CancunTransactionContext(gas_price=0, origin=message.sender)
        start = state.snapshot()
        kept = False
        try:
            state.mark_address_warm(message.sender)
            state.mark_address_warm(message.storage_address)
            if message.is_create:
                state.increment_nonce(message.sender)
                result = self._computation.apply_create_message(state, message, context)
            else:
                result = self._computation.apply_message(state, message, context)
            if keep and result.is_success:
                for destroyed in result.get_accounts_for_deletion():
                    state.delete_account(destroyed)
                kept = True
            return result
        finally:
            if not kept:
                state.revert(start)
            state.end_transaction(start)
            if not self._snapshots:
                state.forget_journal()

    def snapshot(self) -> None:
        if len(self._snapshots) >= environment.MAX_SNAPSHOTS:
            raise environment.too_many_snapshots()
        state = self._state
        self._snapshots.append((state.snapshot(), state.block_number, state.timestamp))

    def revert(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        position, number, timestamp = self._snapshots.pop()
        self._state.revert(position)
        self._state.set_block(number, timestamp)

    def release(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        self._snapshots.pop()


def _address(address: int) -> Address:
    return Address(address.to_bytes(20))


def _gas_for(data: bytes) -> int:
    """What is left of the limit once the transaction and its data are paid for."""
    zeros = data.count(0)
    return environment.GAS_LIMIT - _TRANSACTION_GAS - 4 * zeros - 16 * (len(data) - zeros)
