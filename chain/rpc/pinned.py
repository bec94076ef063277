"""A chain as it stood at one block, read from a node."""

import contextlib
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from referee.chain.abi.codec import Function, decode_words
from referee.chain.batching import Deferred, Read, deferred_among
from referee.chain.engine import Log
from referee.chain.fetched import Clock
from referee.chain.rpc.node import (
    Node,
    NodeError,
    Overloaded,
    Refused,
    Request,
    from_hex,
    hex_address,
    raised,
)

log = logging.getLogger("referee")

T = TypeVar("T")

_WIDEST_PAGE = 10_000
# After so many pages in a row, a wider one is tried again.
_PAGES_TO_WIDEN = 8
# Creation code that returns NUMBER, and then BLOCKHASH of each of the 256 blocks before it:
#   NUMBER PUSH1 0 MSTORE PUSH2 256
#   JUMPDEST DUP1 NUMBER SUB BLOCKHASH DUP2 PUSH1 5 SHL MSTORE PUSH1 1 SWAP1 SUB DUP1 PUSH1 7 JUMPI
#   PUSH2 8224 PUSH1 0 RETURN
_ASK_CLOCK = "0x436000526101005b804303408160051b5260019003806007576120206000f3"
# PUSH1 0 CLZ, which only Osaka has.
_ASK_OSAKA = "0x60001e"


class Block(NamedTuple):
    number: int
    hash: int
    timestamp: int
    transactions: tuple[int, ...]


class MinedLog(NamedTuple):
    block: int
    position: int
    log: Log
    # Not every node gives it.
    timestamp: int | None
    transaction: int


class NoSuchBlock(NodeError):
    pass


class NoAnswer(Exception):
    """A view reverted, or answered with too little."""


class Pinned:
    """Every read is of `block`. Ask `stands` afterwards: a reorganisation voids them all."""

    def __init__(self, node: Node, number: int | None = None) -> None:
        self.node = node
        self.block = self.block_at(number)
        # A hash cannot come to mean another block, but not every node takes one (EIP-1898).
        self.tag: object = {"blockHash": f"{self.block.hash:#066x}"}
        try:
            self.has_code(0)
        except Refused:
            self.tag = hex(self.block.number)
        self._answers: dict[tuple[int, bytes], bytes | None] = {}
        self._deferred: dict[tuple[int, bytes], None] | None = None
        self._births: dict[int, int] = {}

    @cached_property
    def chain_id(self) -> int:
        with self._reading("eth_chainId") as text:
            return int(text, 16)

    @cached_property
    def clock(self) -> Clock:
        """As the chain's EVM has it. On Arbitrum Nitro that is not the node's height and hash."""
        with self._reading("eth_call", {"data": _ASK_CLOCK}, self.tag) as text:
            number, *words = decode_words(from_hex(text))
            hashes = {number - age: each for age, each in enumerate(words, 1) if age <= number}
        if number == self.block.number:
            hashes[number] = self.block.hash
        return Clock(number, self.block.timestamp, hashes)

    @cached_property
    def fork(self) -> Literal["prague", "osaka"]:
        (answer,) = self.node.ask_all([("eth_call", ({"data": _ASK_OSAKA}, self.tag))])
        return "prague" if isinstance(answer, Refused) else "osaka"

    def block_at(self, number: int | None) -> Block:
        tag = "latest" if number is None else hex(number)
        with self._reading("eth_getBlockByNumber", tag, False) as found:
            if found is None:
                raise NoSuchBlock(f"{self.node.endpoint} has no block {number}")
            words = (int(found[field], 16) for field in ("number", "hash", "timestamp"))
            transactions = tuple(int(each, 16) for each in found["transactions"])
            return Block(next(words), next(words), next(words), transactions)

    def stands(self, block: Block | None = None) -> bool:
        """Whether this block, or an earlier one, is still part of the chain."""
        block = block or self.block
        try:
            return block.number <= self.block.number and self.block_at(block.number) == block
        except NoSuchBlock:
            return False

    def has_code(self, address: int) -> bool:
        return self._has_code(address, self.tag)

    def has_state(self, number: int) -> bool:
        """Whether the node still has an earlier block's."""
        try:
            self._has_code(0, hex(number))
        except Refused:
            return False
        return True

    def code(self, address: int) -> bytes:
        return self.each([("eth_getCode", (hex_address(address), self.tag))], from_hex)[0]

    def each(self, requests: Sequence[Request], parse: Callable[[Any], T]) -> list[T]:
        answers = list(map(raised, self.node.ask_all(requests)))
        with self._parsing(requests[0][0] if requests else ""):
            return list(map(parse, answers))

    def view(self, to: int, data: bytes) -> bytes | None:
        """A call's output, or None if it reverts. Each is asked once."""
        if (to, data) not in self._answers:
            if self._deferred is not None:
                self._deferred[to, data] = None
                raise Deferred
            self._call([(to, data)])
        return self._answers[to, data]

    def prefetch(self, reads: Iterable[Read]) -> None:
        """Send in batches the views that these will ask for."""
        waiting = list(reads) if self._deferred is None else []
        while waiting:
            self._deferred = {}
            try:
                waiting = deferred_among(waiting)
            finally:
                calls, self._deferred = list(self._deferred), None
            self._call(calls)

    def _call(self, calls: Sequence[tuple[int, bytes]]) -> None:
        messages = ({"to": hex_address(to), "data": f"0x{data.hex()}"} for to, data in calls)
        answers = self.node.ask_all([("eth_call", (each, self.tag)) for each in messages])
        with self._parsing("eth_call"):
            for call, answer in zip(calls, answers, strict=True):
                reverted = isinstance(answer, Refused) and answer.reverted
                self._answers[call] = None if reverted else from_hex(raised(answer))

    def read(self, contract: int, signature: str, *key: int, words: int = 1) -> tuple[int, ...]:
        """The first words of a view's answer."""
        answer = self.view(contract, Function(signature).encode(*key)) or b""
        if len(answer) < 32 * words:
            raise NoAnswer(f"{hex_address(contract)} does not answer {signature}")
        return decode_words(answer[: 32 * words])

    def word(self, contract: int, signature: str, *key: int) -> int:
        return self.read(contract, signature, *key)[0]

    def balance(self, address: int) -> int:
        with self._reading("eth_getBalance", hex_address(address), self.tag) as balance:
            return int(balance, 16)

    def birth(self, contract: int, *, quietly: bool = False) -> int:
        """The block that deployed a contract, or 0 if the node keeps no state that old."""
        if contract in self._births:
            return self._births[contract]
        first, last = 0, self.block.number
        try:
            while first < last:
                middle = (first + last) // 2
                there = self._has_code(contract, hex(middle))
                first, last = (first, middle) if there else (middle + 1, last)
        except Refused as refusal:
            if not quietly:
                log.warning("Reading logs from block 0, which --from-block avoids: %s", refusal)
            return 0
        return self._births.setdefault(contract, first)

    def logs(
        self, first: int, addresses: Collection[int], topics: Sequence[Collection[int] | None] = ()
    ) -> Iterator[MinedLog]:
        """The logs from block `first` to this one, in order. Each topic is a choice, or any."""
        query = {
            "address": [hex_address(each) for each in addresses],
            "topics": [[f"{n:#066x}" for n in choice] if choice else None for choice in topics],
        }
        width, served = _WIDEST_PAGE, 0
        while first <= self.block.number:
            last = min(first + width - 1, self.block.number)
            span = {"fromBlock": hex(first), "toBlock": hex(last)}
            try:
                found = self.node.ask("eth_getLogs", query | span, can_shrink=first < last)
            except (Refused, Overloaded):
                # Nodes word their limits in too many ways to tell them from other refusals.
                if first == last:
                    raise
                width, served = (last - first + 1) // 2, 0
                continue
            with self._parsing("eth_getLogs"):
                page = {_mined(each) for each in found if not each.get("removed")}
            yield from sorted(page, key=lambda each: each[:2])
            first, served = last + 1, served + 1
            if served % _PAGES_TO_WIDEN == 0:
                width = min(2 * width, _WIDEST_PAGE)

    def receipted_logs(self, number: int) -> list[Log]:
        """All of a block's logs, from its receipts and not from the node's index of logs."""
        logs: list[Log] = []
        for transaction in self.block_at(number).transactions:
            with self._reading("eth_getTransactionReceipt", f"{transaction:#066x}") as receipt:
                logs += [parse_log(each) for each in receipt["logs"]]
        return logs

    def _has_code(self, address: int, tag: object) -> bool:
        with self._reading("eth_getCode", hex_address(address), tag) as code:
            return bool(from_hex(code))

    @contextlib.contextmanager
    def _reading(self, method: str, *parameters: object) -> Iterator[Any]:
        answer = self.node.ask(method, *parameters)
        with self._parsing(method):
            yield answer

    @contextlib.contextmanager
    def _parsing(self, method: str) -> Iterator[None]:
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError):
            # The cause would quote the answer, which may quote the URL.
            raise NodeError(f"{self.node.endpoint} gave a malformed answer to {method}") from None


def parse_log(entry: Mapping[str, Any]) -> Log:
    topics = tuple(int(topic, 16) for topic in entry["topics"])
    return Log(int(entry["address"], 16), topics, from_hex(entry["data"]))


def _mined(entry: Mapping[str, Any]) -> MinedLog:
    timestamp = int(entry.get("blockTimestamp") or "0", 16) or None
    block, position = int(entry["blockNumber"], 16), int(entry["logIndex"], 16)
    return MinedLog(block, position, parse_log(entry), timestamp, int(entry["transactionHash"], 16))
