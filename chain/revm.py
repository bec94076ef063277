"""The fast engine: revm, through pyrevm.

pyrevm never ends a transaction: all calls share one journal. That makes snapshots nearly free, and
leaves three differences from a real chain, which py-evm does not have:

- Slots and accounts stay warm, so calls use less gas.
- A contract that is created and self-destructs in one call keeps its code.
- While a contract is the `sender` of a call, its own EXTCODEHASH is that of empty code.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from pyrevm import EVM, AccountInfo, BlockEnv, CfgEnv, Env

from referee.chain import environment
from referee.chain.engine import CHAIN_ID, Log, Outcome
from referee.chain.errors import EngineError
from referee.chain.hashing import keccak

_EMPTY_CODE_HASH = keccak(b"")
_CODE_PADDING = 33
_ZERO_WORD = bytes(32)
RELEASES_PER_REBUILD = 50_000

# The constructor of a named tuple is Python code, and these skip it.
_new_log: Callable[[tuple[int, tuple[int, ...], bytes]], Log] = partial(tuple.__new__, Log)
_new_outcome: Callable[[tuple[bool, bytes, list[Log]]], Outcome] = partial(tuple.__new__, Outcome)


@lru_cache(maxsize=4096)
def _text(address: int) -> str:
    return "0x" + address.to_bytes(20).hex()


_VIEW_SENDER = _text(environment.VIEW_SENDER)

# Its calldata is a contract, the size of a question, that of an answer, and then the questions.
_BATCHER = int.from_bytes(keccak(b"referee batcher")[:20])
_BATCHER_CODE = bytes.fromhex(
    "365f5f37 366060"  # Copy the calldata. Answers go after it, and questions start at 96.
    "5b 368110601457"  # 7: if a question is left, go to 20.
    "5036900336f3"  # Return the answers.
    "5b 60403582 60203583 5f355afa"  # 20: ask it, by STATICCALL.
    "6040353d1010 602d57 5f5ffd"  # Revert if that failed, or if the answer is short.
    "5b 60203501 9060403501 90600756"  # 45: move on in both lists, and go to 7.
)


class RevmEngine:
    name = "revm"

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        # Any, because pyrevm's stubs do not match the module.
        self._evm: Any = EVM(
            env=Env(cfg=CfgEnv(chain_id=CHAIN_ID)),
            gas_limit=environment.GAS_LIMIT,
            spec_id="Cancun",
        )
        self._call: Callable[[str, str, bytes], bytes] = self._evm.message_call
        # Every step that led to the present state, as a method's name and its arguments.
        self._history: list[tuple[Any, ...]] = []
        # For each open snapshot: revm's checkpoint, the clock, and the length of the history.
        self._snapshots: list[tuple[object, tuple[int, int], int]] = []
        self._releases = 0
        self._set_clock(environment.FIRST_BLOCK)
        self._evm.basic(_text(_BATCHER))
        self._put_account(_text(_BATCHER), 1, _BATCHER_CODE, keccak(_BATCHER_CODE))

    def set_block(self, number: int, timestamp: int) -> None:
        clock = (number, timestamp)
        if clock != self.clock:
            environment.check_block(number, timestamp)
            self._set_clock(clock)
            self._history.append(("set_block", number, timestamp))

    def _set_clock(self, clock: tuple[int, int]) -> None:
        self.clock = number, timestamp = clock
        self._evm.set_block_env(
            BlockEnv(number=number, timestamp=timestamp, prevrandao=_ZERO_WORD, excess_blob_gas=0)
        )

    def deploy(self, sender: int, initcode: bytes) -> int:
        environment.check_initcode(initcode)
        evm, deployer = self._evm, _text(sender)
        checkpoint = evm.snapshot()
        try:
            address = self._as_sender(deployer, partial(evm.deploy, deployer, initcode))
        except RuntimeError as error:
            evm.revert(checkpoint)
            report, data = str(error), _failure_data(error)
            if report.startswith("Revert"):
                raise environment.constructor_reverted(data) from None
            if "CreateContractSizeLimit" in report:
                raise environment.code_too_large() from None
            raise environment.constructor_halted(evm.result.reason) from None
        evm.commit()
        evm.reset_transient_storage()
        self._history.append(("deploy", sender, initcode))
        return int(address, 16)

    def code(self, address: int) -> bytes:
        return self._account(_text(address))[1]

    def nonce(self, address: int) -> int:
        return int(self._evm.basic(_text(address)).nonce)

    def storage(self, address: int, slot: int) -> int:
        return int(self._evm.storage(_text(address), slot))

    def gas_used(self) -> int:
        """By the last call or view. It is less than on a chain, as slots stay warm."""
        return int(self._evm.result.gas_used)

    def _account(self, address: str) -> tuple[int, bytes]:
        """The nonce and the code."""
        account = self._evm.basic(address)
        if account.code_hash == _EMPTY_CODE_HASH:
            return account.nonce, b""
        code = self._evm.get_code(address)
        # revm pads code that it has analysed, and pyrevm hands the padding on.
        for candidate in (code[:-_CODE_PADDING], code):
            if keccak(candidate) == account.code_hash:
                return account.nonce, candidate
        raise EngineError(f"revm's code for {address} does not match its hash.")

    def set_code(self, address: int, code: bytes) -> None:
        # Reading the account also loads it, so the write below bypasses pyrevm's database.
        nonce, _ = self._account(_text(address))
        environment.check_set_code(
            address, code, in_use=nonce > 0, open_snapshots=len(self._snapshots)
        )
        self._put_account(_text(address), 1, code, keccak(code))
        self._history.append(("set_code", address, code))

    def _put_account(self, address: str, nonce: int, code: bytes, code_hash: bytes) -> None:
        account = AccountInfo(nonce=nonce, code=code, code_hash=code_hash)
        self._evm.insert_account_info(address, account)

    def transact(self, sender: int, to: int, data: bytes) -> Outcome:
        evm = self._evm
        try:
            output = self._call(_text(sender), _text(to), data)
        except RuntimeError as error:
            if not _is_sender_with_code(error):
                return Outcome(False, _failure_data(error), [])
            try:
                output = self._as_contract(
                    _text(sender), partial(self._call, _text(sender), _text(to), data)
                )
            except RuntimeError as second_error:
                return Outcome(False, _failure_data(second_error), [])
        evm.reset_transient_storage()
        self._history.append(("transact", sender, to, data))
        logs = []
        for log in evm.result.logs:
            topics, payload = log.data
            words = tuple(map(int.from_bytes, topics))
            logs.append(_new_log((int(log.address, 16), words, payload)))
        return _new_outcome((True, output, logs))

    def _as_sender(self, sender: str, send: Callable[[], Any]) -> Any:
        has_code = self._evm.basic(sender).code_hash != _EMPTY_CODE_HASH
        return self._as_contract(sender, send) if has_code else send()

    def _as_contract(self, sender: str, send: Callable[[], Any]) -> Any:
        """revm refuses a sender with code (EIP-3607), but looks only at the code's hash."""
        nonce, code = self._account(sender)
        self._put_account(sender, nonce, code, _EMPTY_CODE_HASH)
        try:
            return send()
        finally:
            self._put_account(sender, self._evm.basic(sender).nonce, code, keccak(code))

    def view(self, to: int, data: bytes) -> bytes | None:
        evm = self._evm
        checkpoint = evm.snapshot()
        try:
            return self._call(_VIEW_SENDER, _text(to), data)
        except RuntimeError as error:
            _failure_data(error)  # Raises unless it was the contract that failed.
            return None
        finally:
            evm.revert(checkpoint)

    def views(self, to: int, questions: Sequence[bytes], size: int) -> bytes | None:
        """The first `size` bytes of each answer, or None if any fails. All are of one length.

        Entering revm costs several times what a getter does, and this enters it once.
        """
        header = to.to_bytes(32) + len(questions[0]).to_bytes(32) + size.to_bytes(32)
        return self.view(_BATCHER, header + b"".join(questions))

    def snapshot(self) -> None:
        if len(self._snapshots) >= environment.MAX_SNAPSHOTS:
            raise environment.too_many_snapshots()
        self._snapshots.append((self._evm.snapshot(), self.clock, len(self._history)))

    def revert(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        checkpoint, clock, steps = self._snapshots.pop()
        self._evm.revert(checkpoint)
        del self._history[steps:]
        if clock != self.clock:
            self._set_clock(clock)
        # Waiting for a short history keeps the replay to a percent or two of the work.
        if self._releases >= max(RELEASES_PER_REBUILD, 100 * steps):
            self._rebuild()

    def release(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        self._snapshots.pop()
        self._evm.commit()
        self._releases += 1

    def _rebuild(self) -> None:
        """pyrevm never frees a released checkpoint, so replay the history on a new EVM."""
        steps = self._history
        for _, _, position in reversed(self._snapshots):
            steps.insert(position, ("snapshot",))
        self._start()
        for method, *arguments in steps:
            result = getattr(self, method)(*arguments)
            if method == "transact" and not result.ok:
                raise EngineError("revm refused a call that it had accepted from the same state.")


def _is_sender_with_code(error: RuntimeError) -> bool:
    return "RejectCallerWithCode" in str(error)


def _failure_data(error: RuntimeError) -> bytes:
    """pyrevm raises one type for reverts, halts and its own faults. Only the text tells which."""
    report = str(error)
    if report.startswith("Revert {"):
        return bytes.fromhex(report.partition("output: 0x")[2].removesuffix(" }"))
    if report.startswith("Halt {"):
        return b""
    raise EngineError(f"revm could not run the call: {report}") from error
