"""An engine whose calls are real transactions on a borrowed development node."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from referee.chain import environment
from referee.chain.engine import CHAIN_ID, Outcome
from referee.chain.errors import EngineError
from referee.chain.ether import ether_logs
from referee.chain.hashing import keccak
from referee.chain.rpc.development import restore
from referee.chain.rpc.node import Node, NodeError, Refused, from_hex, hex_address
from referee.chain.rpc.pinned import parse_log

_BYSTANDER = int.from_bytes(keccak(b"referee bystander")[:20])
_ETHER_FOR_GAS = 10**30
_GAS_PRICE = 10**13
_MOST_BLOCKS = 20_000
_MINED_AT_ONCE = 250
_ROOM_TO_DEPLOY = 1_000


class Wish(NamedTuple):
    """What a block's hash must satisfy, and how often to mine that block before giving up."""

    granted_by: Callable[[bytes], bool]
    tries: int


class _Transaction(NamedTuple):
    sender: int
    to: int | None
    data: bytes
    value: int = 0


@dataclass
class _Parent:
    """The node's snapshot of the chain below the open block. Each revert needs a new one."""

    snapshot: str


class _OpenBlock(NamedTuple):
    parent: _Parent
    number: int
    timestamp: int
    transactions: tuple[_Transaction, ...] = ()


class NodeEngine:
    """A node cannot add to a mined block, so the newest is mined again with each further call.

    That would be slow for a whole deployment. So until the first snapshot, each call gets a block
    of its own, below the number that the clock is set to. Block hashes are the node's.
    """

    name = "node"

    def __init__(
        self, node: Node, head: int, impersonated: set[str], wishes: Mapping[int, Wish]
    ) -> None:
        self._node, self._head, self._impersonated, self._wishes = node, head, impersonated, wishes
        self._start = environment.FIRST_BLOCK
        self.set_chain_id(CHAIN_ID)
        self._open: _OpenBlock | None = None
        # What the node's newest block was mined from, and its transactions' hashes.
        self._on_node: _OpenBlock | None = None
        self._sent: list[str] = []
        self._funded: set[str] = set()
        self._snapshots: list[_OpenBlock] = []

    def set_chain_id(self, chain_id: int) -> None:
        self.chain_id = chain_id
        self._node.ask("anvil_setChainId", chain_id)

    def set_block(self, number: int, timestamp: int) -> None:
        environment.check_block(number, timestamp)
        if (block := self._open) is None:
            self._start = number, timestamp
        elif number > block.number:
            if number - self._start[0] > _MOST_BLOCKS:
                raise NodeError(f"the trace needs more than {_MOST_BLOCKS:,} blocks to be mined")
            self._seal(block)
            for wished in sorted(n for n in self._wishes if block.number < n < number):
                self._seal(self._begin(wished, block.timestamp))
            self._open = self._begin(number, timestamp)
        elif (number, timestamp) != block[1:3]:
            raise EngineError("On a node, the clock moves only with a new block.")

    def deploy(self, sender: int, initcode: bytes) -> int:
        environment.check_initcode(initcode)
        receipt, trace = self._execute(_Transaction(sender, None, initcode))
        if int(receipt["status"], 16):
            return int(receipt["contractAddress"], 16)
        if "revert" in (reason := str(trace.get("error"))).lower():
            raise environment.constructor_reverted(from_hex(trace.get("output") or "0x"))
        raise environment.constructor_halted(self._node.endpoint.redact(reason))

    def code(self, address: int) -> bytes:
        self._catch_up()
        return from_hex(self._node.ask("eth_getCode", hex_address(address), "latest"))

    def set_code(self, address: int, code: bytes) -> None:
        if self._open:
            raise EngineError("On a node, set_code works only before the first snapshot.")
        environment.check_set_code(address, code, in_use=bool(self.code(address)), open_snapshots=0)
        self._node.ask("anvil_setCode", hex_address(address), f"0x{code.hex()}")

    def balance(self, address: int) -> int:
        self._catch_up()
        return int(self._node.ask("eth_getBalance", hex_address(address), "latest"), 16)

    def set_balance(self, address: int, balance: int) -> None:
        self._funded.add(account := hex_address(address))
        self._node.ask("anvil_setBalance", account, hex(balance + _ETHER_FOR_GAS))

    def transact(self, sender: int, to: int, data: bytes, value: int = 0) -> Outcome:
        receipt, trace = self._execute(_Transaction(sender, to, data, value))
        logs = [*map(parse_log, receipt["logs"]), *ether_logs(_gains(trace))]
        return Outcome(
            bool(int(receipt["status"], 16)), from_hex(trace.get("output") or "0x"), logs
        )

    def view(self, to: int, data: bytes) -> bytes | None:
        self._catch_up()
        call = _request(_Transaction(environment.VIEW_SENDER, to, data))
        try:
            return from_hex(self._node.ask("eth_call", call, "latest"))
        except Refused as refusal:
            if refusal.reverted or "EVM error" in str(refusal):
                return None
            raise

    def snapshot(self) -> None:
        self._open = self._open or self._begin(*self._start)
        self._snapshots.append(self._open)

    def revert(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        self._open = self._snapshots.pop()

    def release(self) -> None:
        if not self._snapshots:
            raise environment.no_snapshot()
        self._snapshots.pop()

    def _execute(self, transaction: _Transaction) -> tuple[Any, Any]:
        """The receipt, and the trace that holds the output."""
        if block := self._open:
            self._open = block._replace(transactions=(*block.transactions, transaction))
            self._catch_up()
        else:
            self._mine(self._head + 1, self._start[1], (transaction,))
        receipt = self._node.ask("eth_getTransactionReceipt", self._sent[-1])
        tracer = {"tracer": "callTracer", "tracerConfig": {"onlyTopCall": not self._funded}}
        return receipt, self._node.ask("debug_traceTransaction", self._sent[-1], tracer)

    def _begin(self, number: int, timestamp: int) -> _OpenBlock:
        if self._head >= number:
            raise NodeError(
                f"the trace starts at block {number}, and with its deployment {self._node.endpoint}"
                f" is at block {self._head}; use a fresh node"
            )
        if number - self._head > _MOST_BLOCKS:
            raise NodeError(
                f"the trace starts at block {number}, which is too many to mine; start the node "
                f"with `anvil --number {number - _ROOM_TO_DEPLOY}`"
            )
        while missing := min(number - 1 - self._head, _MINED_AT_ONCE):
            self._node.ask("anvil_mine", hex(missing))
            self._head += missing
        return _OpenBlock(_Parent(self._node.ask("evm_snapshot")), number, timestamp)

    def _catch_up(self) -> None:
        if self._open and self._open != self._on_node:
            self._mine_again(self._open)

    def _seal(self, block: _OpenBlock) -> None:
        """Mine a block for the last time, with a bystander's call that varies its hash."""
        if (wish := self._wishes.get(block.number)) is None:
            self._catch_up()
            return
        for salt in count():
            if salt == wish.tries:
                raise NodeError(
                    f"the trace's dice cannot be had on this node: block {block.number} was mined "
                    f"{salt:,} times without giving them"
                )
            filler = _Transaction(_BYSTANDER, _BYSTANDER, salt.to_bytes(4))
            varied = block._replace(transactions=(*block.transactions, filler))
            if wish.granted_by(self._mine_again(varied)):
                return

    def _mine_again(self, block: _OpenBlock) -> bytes:
        restore(self._node, block.parent.snapshot)
        block.parent.snapshot = self._node.ask("evm_snapshot")
        self._on_node = block
        return self._mine(block.number, block.timestamp, block.transactions)

    def _mine(self, number: int, timestamp: int, transactions: tuple[_Transaction, ...]) -> bytes:
        ask = self._node.ask
        for sender in {hex_address(each.sender) for each in transactions}:
            if sender not in self._impersonated:
                self._impersonated.add(sender)
                ask("anvil_impersonateAccount", sender)
            if sender not in self._funded:
                ask("anvil_setBalance", sender, hex(_ETHER_FOR_GAS))
        # Falling prices keep the order, whether the node sorts by fee or by arrival.
        self._sent = [
            ask("eth_sendTransaction", _request(each) | {"gasPrice": hex(_GAS_PRICE - place)})
            for place, each in enumerate(transactions)
        ]
        # The node's clock runs on by itself, and only `evm_setTime` turns it back.
        ask("evm_setTime", timestamp - 1)
        ask("evm_mine", {"timestamp": timestamp})
        mined = ask("eth_getBlockByNumber", "latest", False)
        made = (int(mined["number"], 16), int(mined["timestamp"], 16), mined["transactions"])
        if made != (number, timestamp, self._sent):
            raise NodeError(f"{self._node.endpoint} did not mine block {number} as it was asked to")
        self._head = number
        return from_hex(mined["hash"])


def _gains(frame: Any) -> Counter[int]:
    """Of ether, in a traced call and those that it made. A balance would count the gas too."""
    gains: Counter[int] = Counter()
    if frame.get("error"):
        return gains
    if frame["type"] not in ("DELEGATECALL", "CALLCODE") and "to" in frame:
        value = int(frame.get("value") or "0", 16)
        gains[int(frame["from"], 16)] -= value
        gains[int(frame["to"], 16)] += value
    for each in frame.get("calls", ()):
        gains.update(_gains(each))
    return gains


def _request(transaction: _Transaction) -> dict[str, str]:
    sender, to, data, value = transaction
    request = {"from": hex_address(sender), "data": f"0x{data.hex()}"}
    request |= {"gas": hex(environment.GAS_LIMIT), "value": hex(value)}
    return request if to is None else request | {"to": hex_address(to)}
