"""A chain as it stood at one block, read from a node."""

import contextlib
import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from referee.chain.abi.codec import Function, decode_words
from referee.chain.engine import Log
from referee.chain.rpc.node import Node, NodeError, Refused, from_hex, hex_address

log = logging.getLogger("referee")

_WIDEST_PAGE = 10_000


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
        self._tag: object = {"blockHash": f"{self.block.hash:#066x}"}
        try:
            self.has_code(0)
        except Refused:
            self._tag = hex(self.block.number)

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
        return self._has_code(address, self._tag)

    def read(self, contract: int, signature: str, *key: int, words: int = 1) -> tuple[int, ...]:
        """The first words of a view's answer."""
        data = Function(signature).encode(*key)
        call = {"to": hex_address(contract), "data": f"0x{data.hex()}"}
        try:
            with self._reading("eth_call", call, self._tag) as text:
                answer = from_hex(text)
        except Refused as refusal:
            if not refusal.reverted:
                raise
            answer = b""
        if len(answer) < 32 * words:
            raise NoAnswer(f"{hex_address(contract)} does not answer {signature}")
        return decode_words(answer[: 32 * words])

    def word(self, contract: int, signature: str, *key: int) -> int:
        return self.read(contract, signature, *key)[0]

    def balance(self, address: int) -> int:
        with self._reading("eth_getBalance", hex_address(address), self._tag) as balance:
            return int(balance, 16)

    def birth(self, contract: int) -> int:
        """The block that deployed a contract, or 0 if the node keeps no state that old."""
        first, last = 0, self.block.number
        try:
            while first < last:
                middle = (first + last) // 2
                there = self._has_code(contract, hex(middle))
                first, last = (first, middle) if there else (middle + 1, last)
        except Refused as refusal:
            log.warning("Reading logs from block 0, which --from-block avoids: %s", refusal)
            return 0
        return first

    def logs(
        self, first: int, addresses: Collection[int], topics: Sequence[Collection[int] | None] = ()
    ) -> Iterator[MinedLog]:
        """The logs from block `first` to this one, in order. Each topic is a choice, or any."""
        query = {
            "address": [hex_address(each) for each in addresses],
            "topics": [[f"{n:#066x}" for n in choice] if choice else None for choice in topics],
        }
        width = _WIDEST_PAGE
        while first <= self.block.number:
            last = min(first + width - 1, self.block.number)
            span = {"fromBlock": hex(first), "toBlock": hex(last)}
            try:
                with self._reading("eth_getLogs", query | span) as found:
                    page = {_mined(each) for each in found if not each.get("removed")}
            except Refused:
                # Nodes word their limits in too many ways to tell them from other refusals.
                if first == last:
                    raise
                width = (last - first + 1) // 2
                continue
            yield from sorted(page, key=lambda each: each[:2])
            first = last + 1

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
        try:
            yield answer
        except (AttributeError, LookupError, TypeError, ValueError):
            # The cause would quote the answer, which may quote the URL.
            raise NodeError(f"{self.node.endpoint} gave a malformed answer to {method}") from None


def parse_log(entry: Mapping[str, Any]) -> Log:
    topics = tuple(int(topic, 16) for topic in entry["topics"])
    return Log(int(entry["address"], 16), topics, from_hex(entry["data"]))


def _mined(entry: Mapping[str, Any]) -> MinedLog:
    timestamp = int(entry.get("blockTimestamp") or "0", 16) or None
    return MinedLog(
        int(entry["blockNumber"], 16), int(entry["logIndex"], 16), parse_log(entry), timestamp
    )
