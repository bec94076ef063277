"""The terms for what a transaction takes from outside the code: its data and its setting."""

from collections.abc import Iterator
from typing import NamedTuple

from referee.chain.abi.codec import Function, signatures
from referee.chain.abi.types import AbiType, parse_signature
from referee.chain.bytecode import ARITHMETIC, Op
from referee.chain.solc.artifacts import Artifact
from referee.invariants.decisions.dataflow.memory import Byte, as_inputs, bytes_of
from referee.invariants.decisions.dataflow.terms import (
    Source,
    Word,
    apply,
    new_input,
    ones,
    shifted,
)

CHAIN_ID, SIGNER = "the chain id", "a signature's signer"
# For each opcode: its source, its name, and its width.
SETTING = {
    Op.ORIGIN: (Source.CALLER, "tx.origin", 160),
    Op.TIMESTAMP: (Source.TIME, "the time", 64),
    Op.NUMBER: (Source.BLOCK, "the block number", 64),
    Op.CHAINID: (Source.CHAIN, CHAIN_ID, 64),
    Op.COINBASE: (Source.CHAIN, "block.coinbase", 160),
    Op.GASLIMIT: (Source.CHAIN, "the block's gas limit", 64),
    Op.BASEFEE: (Source.CHAIN, "the base fee", 64),
    Op.BLOBBASEFEE: (Source.CHAIN, "the blob base fee", 64),
    Op.GASPRICE: (Source.CHAIN, "the gas price", 64),
    Op.PREVRANDAO: (Source.CHAIN, "block.prevrandao", 256),
    Op.BLOBHASH: (Source.CHAIN, "a blob's hash", 256),
    Op.BALANCE: (Source.CHAIN, "an ether balance", 96),
    Op.SELFBALANCE: (Source.CHAIN, "the contract's ether", 96),
    Op.BLOCKHASH: (Source.BLOCK_HASH, "a block's hash", 256),
    Op.GAS: (Source.MESSAGE, "the gas left", 64),
    Op.CALLVALUE: (Source.MESSAGE, "the ether sent", 96),
}


class Argument(NamedTuple):
    name: str
    type: str

    def __str__(self) -> str:
        return f"the argument {self.name}"


class Counter(NamedTuple):
    rises: bool

    def __str__(self) -> str:
        return "a loop's counter"


class Abi:
    def __init__(self, artifact: Artifact) -> None:
        self._entries = signatures(artifact.abi)
        self._signatures = {Function(each).selector: each for each in self._entries}

    def signature(self, data: bytes) -> str:
        return self._signatures.get(data[:4], "fallback" if data else "receive")

    def is_payable(self, data: bytes) -> bool:
        return self._entries.get(self.signature(data), {}).get("stateMutability") == "payable"

    def calldata(self, data: bytes, source: int) -> list[Byte]:
        """Each argument can be any value of its type."""
        signature, words = self.signature(data), list[Argument]()
        # Types that were guessed from the code bound nothing.
        if signature in self._entries and not self._entries[signature].get("guessed"):
            kinds, inputs = parse_signature(signature).parts, self._entries[signature]["inputs"]
            for number, (kind, each) in enumerate(zip(kinds, inputs, strict=True), 1):
                words += [Argument(each.get("name") or str(number), t) for t in _head(kind)]

        def word(number: int, value: int) -> Word:
            argument = words[number] if number < len(words) else Argument("data", "bytes32")
            return _typed(source, argument, value)

        selector = new_input(Source.SELECTOR, "the selector", int.from_bytes(data[:4]), 32)
        head = bytes_of(selector)[28:] if len(data) >= 4 else list(data)
        return head + as_inputs(data, word, start=4)[4:]


def _head(kind: AbiType) -> Iterator[str]:
    if kind.word_count is None:
        yield "offset"
    elif kind.element and kind.element.word_count:
        for _ in range(kind.word_count // kind.element.word_count):
            yield from _head(kind.element)
    elif kind.parts:
        for each in kind.parts:
            yield from _head(each)
    else:
        yield kind.text


def _typed(source: int, argument: Argument, value: int) -> Word:
    text = argument.type
    if text == "offset":
        return new_input(Source.MESSAGE, "the layout of the calldata", value)
    size = int("".join(filter(str.isdigit, text)) or 256)
    if text.startswith("bytes") and not value & ones(256 - 8 * size):
        unused = 256 - 8 * size
        return shifted(new_input(source, argument, value >> unused, 8 * size), unused)
    if text.startswith("int") and ARITHMETIC[Op.SIGNEXTEND](size // 8 - 1, value) == value:
        low = new_input(source, argument, value & ones(size), size)
        return apply(Op.SIGNEXTEND, size // 8 - 1, low)
    return new_input(source, argument, value, {"address": 160, "bool": 1}.get(text, size))
