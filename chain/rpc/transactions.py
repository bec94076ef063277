"""Mined transactions, read from a node."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from referee.chain.engine import Log
from referee.chain.rpc.node import from_hex
from referee.chain.rpc.pinned import Pinned, parse_log


class Transaction(NamedTuple):
    """`to` is None for a deployment."""

    hash: int
    sender: int
    to: int | None
    data: bytes
    value: int


class Receipt(NamedTuple):
    ok: bool
    logs: Sequence[Log]
    created: int | None


def transactions_in(chain: Pinned, numbers: Collection[int]) -> dict[int, list[Transaction]]:
    asked = [("eth_getBlockByNumber", (hex(each), True)) for each in numbers]
    blocks = chain.each(asked, lambda block: list(map(_transaction, block["transactions"])))
    return dict(zip(numbers, blocks, strict=True))


def receipts_of(chain: Pinned, transactions: Iterable[Transaction]) -> list[Receipt]:
    asked = [("eth_getTransactionReceipt", (f"{each.hash:#066x}",)) for each in transactions]
    return chain.each(asked, _receipt)


def _transaction(entry: Mapping[str, Any]) -> Transaction:
    hash, sender, value = (int(entry[each], 16) for each in ("hash", "from", "value"))
    return Transaction(hash, sender, _address(entry.get("to")), from_hex(entry["input"]), value)


def _receipt(entry: Mapping[str, Any]) -> Receipt:
    logs, created = list(map(parse_log, entry["logs"])), _address(entry.get("contractAddress"))
    return Receipt(bool(int(entry["status"], 16)), logs, created)


def _address(text: str | None) -> int | None:
    return int(text, 16) if text else None
