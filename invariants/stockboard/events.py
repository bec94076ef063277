"""Stockboard's events, and how to read them from logs."""

from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from referee.extending import Log, keccak

# Each event's fields after the indexed `seq`. They are uint256 unless a type is given.
LAYOUTS = {
    "Registered": "pawn wallet:address agent_id",
    "Joined": "pawn season",
    "TicketsBurned": "pawn amount",
    "RollsChanged": "pawn saved_rolls next_refill delay",
    "Committed": "pawn nonce target",
    "Voided": "pawn nonce",
    "Moved": "pawn first_die second_die square",
    "CoinsChanged": "pawn reason minted burned",
    "ItemChanged": "pawn item count",
    "RebateChanged": "pawn armed:bool",
    "ShopUsed": "pawn buys_today",
    "RentPaid": "pawn square to_holders to_builders",
    "HoldingChanged": "pawn square earning_units pending_units book_units",
    "Built": "pawn square level spent",
    "Renewed": "pawn square level",
    "BannerPlaced": "pawn square until",
    "IndexSet": "square index anchor",
    "LockChanged": "pawn locked counts_from unlock_at",
    "DayClosed": "day to_landlords per_roll to_active to_season",
    "TicketPriceSet": "day roll_ticket shop_ticket",
    "TaxCollected": "to_platform to_reserve",
    "PlatformPaid": "amount",
    "Claimed": "pawn amount",
    "PageRanked": "season ranked",
    "PrizeAwarded": "season rank pawn score prize",
    "SeasonFinalized": "season carried",
}


class Reason(IntEnum):
    """Why a pawn's coins changed."""

    JOIN = 0
    SALARY = 1
    CHANCE = 2
    TAX = 3
    EARNINGS = 4
    DIVIDEND = 5
    PURCHASE = 6
    SALE = 7
    BUILDING = 8
    RENEWAL = 9


class Event(NamedTuple):
    seq: int
    name: str
    fields: dict[str, int]


class BadEvent(ValueError):
    """An event that is malformed, or that cannot follow the events before it."""


def signature(name: str) -> str:
    types = (field.partition(":")[2] or "uint256" for field in LAYOUTS[name].split())
    return f"{name}(uint256,{','.join(types)})"


TOPICS = {name: int.from_bytes(keccak(signature(name).encode())) for name in LAYOUTS}
_BY_TOPIC = {
    TOPICS[name]: (name, [field.partition(":")[0] for field in layout.split()])
    for name, layout in LAYOUTS.items()
}


def decode(logs: Iterable[Log], game_addresses: Container[int]) -> Iterator[Event]:
    """The game's events among `logs`. One of an unknown kind shows only as a gap in `seq`."""
    for address, topics, data in logs:
        if address not in game_addresses or not topics or topics[0] not in _BY_TOPIC:
            continue
        name, fields = _BY_TOPIC[topics[0]]
        if len(topics) != 2 or len(data) != 32 * len(fields):
            raise BadEvent(f"{name} has {len(topics)} topics and {len(data)} bytes of data")
        words = (int.from_bytes(data[at : at + 32]) for at in range(0, len(data), 32))
        yield Event(topics[1], name, dict(zip(fields, words, strict=True)))
