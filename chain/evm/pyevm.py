"""The reference engine: py-evm at message level, with a real chain's gas and warmth rules."""

from collections.abc import Mapping
from typing import Any

from eth._utils.address import generate_contract_address
from eth.abc import ComputationAPI
from eth.constants import CREATE_CONTRACT_ADDRESS
from eth.exceptions import Revert
from eth.vm.forks.cancun.transaction_context import CancunTransactionContext
from eth.vm.message import Message
from eth_typing import Address

from referee.chain import environment
from referee.chain.engine import CHAIN_ID, Log, Outcome
from referee.chain.ether import ether_logs
from referee.chain.evm.pyevm_computation import CodeTooLarge, LeanComputation, computation_of
from referee.chain.evm.pyevm_recording import frame_of, stepping
from referee.chain.evm.pyevm_state import DelegatingState, JournalledState
from referee.chain.evm.recording import Access, Frame, Witness

_TRANSACTION_GAS = 21_000
_CREATION_GAS = 32_000


class PyEvmEngine:
    name = "py-evm"

    def __init__(self, fork: str = "cancun") -> None:
        self.recorder: Any = None
        self.gas_used, self.chain_id = 0, CHAIN_ID
        self._accesses: list[Access] = []
        self._ether: list[tuple[int, int, int]] = []
        self._fork, self._computation = fork, computation_of(fork)
        self._state = (JournalledState if fork == "cancun" else DelegatingState)(self._computation)
        # For each open snapshot: the journal's position, the block number and the timestamp.
        self._snapshots: list[tuple[int, int, int]] = []

    def set_chain_id(self, chain_id: int) -> None:
        self.chain_id = self._state.chain_id = chain_id
        self._state.set_block(self._state.block_number, self._state.timestamp)

    def set_block(self, number: int, timestamp: int) -> None:
        environment.check_block(number, timestamp)
        self._state.set_block(number, timestamp)

    def deploy(self, sender: int, initcode: bytes) -> int:
        environment.check_initcode(initcode)
        result = self._run(sender, None, initcode, keep=True)
        if result.is_success:
            return int.from_bytes(result.msg.storage_address)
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
        self.set_account(address, 1, code)

    def set_account(self, address: int, nonce: int, code: bytes) -> None:
        self._state.set_code(_address(address), code)
        self._state.set_nonce(_address(address), nonce)

    def set_storage(self, address: int, slot: int, value: int) -> None:
        self._state.set_storage(_address(address), slot, value)

    def preload_account(self, address: int, nonce: int, balance: int, code: bytes) -> None:
        self._state.preload_account(_address(address), nonce, balance, code)

    def preload_storage(self, address: int, slot: int, value: int) -> None:
        self._state.slots[_address(address), slot] = value

    def set_block_hashes(self, hashes: Mapping[int, int]) -> None:
        self._state.hashes = hashes

    def storage(self) -> list[tuple[int, int, int]]:
        return [(int.from_bytes(at), slot, n) for (at, slot), n in self._state.slots.items() if n]

    def touched(self) -> list[int]:
        return [int.from_bytes(each) for each in {*self._state.accounts, *self._state.ether}]

    def accesses(self) -> list[Access]:
        return self._accesses

    def balance(self, address: int) -> int:
        return self._state.get_balance(_address(address))

    def set_balance(self, address: int, balance: int) -> None:
        self._state.set_balance(_address(address), balance)

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        result = self._run(sender, to, data, value, keep=True)
        logs = [
            Log(int.from_bytes(address), tuple(topics), payload)
            for address, topics, payload in result.get_log_entries()
        ]
        logs += ether_logs({address: after - before for address, before, after in self._ether})
        return Outcome(result.is_success, result.output, logs)

    def view(self, to: int, data: bytes) -> bytes | None:
        result = self._run(environment.VIEW_SENDER, to, data, keep=False)
        return result.output if result.is_success else None

    def trace(self, sender: int, to: int | None, data: bytes, value: int = 0) -> Frame:
        kind = stepping(self._computation)
        return frame_of(self._run(sender, to, data, value, keep=False, kind=kind))

    def _message(self, sender: Address, to: int | None, data: bytes, value: int) -> Message:
        gas = environment.FORKS[self._fork] - _TRANSACTION_GAS - 4 * _calldata_tokens(data)
        if to is None:
            address = generate_contract_address(sender, self._state.get_nonce(sender))
            if self._state.has_code_or_nonce(address):
                raise environment.constructor_halted("CreateCollision")
            gas -= _CREATION_GAS
            return Message(gas, CREATE_CONTRACT_ADDRESS, sender, 0, b"", data, 0, address)
        if self._least_gas(data) > environment.FORKS[self._fork]:
            raise environment.cannot_start("its data alone costs more gas than there is")
        return Message(gas, _address(to), sender, value, data, self._state.get_code(_address(to)))

    def _run(
        self,
        sender: int,
        to: int | None,
        data: bytes,
        value: int = 0,
        *,
        keep: bool,
        kind: type[LeanComputation] | None = None,
    ) -> ComputationAPI:
        """One transaction. py-evm catches only EVM errors, so a fault of ours is raised."""
        state, recorder = self._state, None if kind else self.recorder
        kind = kind or (recorder.watching(self._computation) if recorder else self._computation)
        start = state.begin_transaction(_address(sender))
        message = self._message(_address(sender), to, data, value)
        context = CancunTransactionContext(gas_price=0, origin=message.sender)
        kept = False
        try:
            for address in (message.sender, message.storage_address, state.coinbase):
                state.mark_address_warm(address)
            if message.is_create:
                state.increment_nonce(message.sender)
                result = kind.apply_create_message(state, message, context)
            else:
                result = kind.apply_message(state, message, context)
            self._note_costs(result, data)
            if recorder and (features := recorder.finish(self._accesses)):
                clock = (state.block_number, state.timestamp)
                accounts = [(int.from_bytes(at), *each) for at, each in state.accounts.items()]
                call, storage = (sender, to, data, value), self._accesses
                witness = Witness(
                    features, clock, call, accounts, storage, self.chain_id, self._ether
                )
                recorder.witnesses.append(witness)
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

    def _least_gas(self, data: bytes) -> int:
        """Since Prague, data has a least price, which no refund lowers (EIP-7623)."""
        return _TRANSACTION_GAS + (4 if self._fork == "cancun" else 10) * _calldata_tokens(data)

    def _note_costs(self, result: ComputationAPI, data: bytes) -> None:
        spent = environment.FORKS[self._fork] - result.get_gas_remaining()
        floor = 0 if self._fork == "cancun" else self._least_gas(data)
        self.gas_used = max(spent - min(result.get_gas_refund(), spent // 5), floor)
        self._accesses = [
            (int.from_bytes(address), slot, before, self._state.get_storage(address, slot))
            for (address, slot), before in self._state.original.items()
        ]
        self._ether = [
            (int.from_bytes(address), before, after)
            for address, before in self._state.ether.items()
            if (after := self._state.get_balance(address)) or before
        ]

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


def _calldata_tokens(data: bytes) -> int:
    return 4 * len(data) - 3 * data.count(0)
