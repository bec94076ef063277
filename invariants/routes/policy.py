"""The routes that a game's rules allow, as data. No route is named by its function."""

from dataclasses import dataclass
from typing import Literal

# A *party* is an address fixed at deployment: a contract of the game, or any name that a
# constructor is given, such as OWNER. These stand for the other addresses and values.
OWNER = "owner"
CALLER = "caller"
ARGUMENT = "argument"
ANYONE = "anyone"
PUBLIC = "public"
"""As a caller: anyone, on a path that no special address or magic value opens."""
ZERO = "zero"
WALLET = "wallet"
COMPUTED = "computed"
"""As a value: one that is computed from something, and from no argument."""
LOOP_VALUE = "a value set in a loop"


@dataclass(frozen=True)
class Contract:
    """`arguments` has the party given to each constructor parameter, or None for a number."""

    party: str
    name: str
    arguments: tuple[str | None, ...]


@dataclass(frozen=True)
class Setup:
    """A call that completes the deployment. The parties that it stores must then stay."""

    contract: str
    signature: str
    caller: str
    arguments: tuple[str | None, ...]


@dataclass(frozen=True)
class View:
    """The storage behind one word of what a public view returns."""

    contract: str
    signature: str
    word: int = 0
    summand: bool = False
    """The word is a sum, and the storage meant is the one entry that it adds as it stands."""


@dataclass(frozen=True)
class Record:
    """Storage that decides who gets what. Any write to it must match a `Change`."""

    name: str
    view: View | None
    """None for a surplus, and for a record that an `OutsideCall` identifies."""
    holder: int | str | None = None
    """Whose entry it is: the position of that key, or a record with the same keys."""
    opened_by: str | None = None
    """The counter or flag whose advance proves an entry to be new, and so empty."""
    group: int | str | None = None
    """The key of its token and of its total, given in the same way as `holder`."""
    counts: Literal["next", "last"] | None = None
    """For a counter: whether it holds the next key to be used or the last one used."""
    total_of: tuple[str, ...] = ()
    """It may change only by as much as these do, and needs no `Change`."""
    token: str | None = None
    """Its entries are addresses of this asset."""
    preset: bool = False
    """A constructor may give it a first value."""
    shuffled: bool = False
    """A sorted list: its writes are judged one by one, as their orders are too many to follow."""
    inverse_of: str | None = None
    """A record that must map each value of this one back to its key, and never changes after."""


@dataclass(frozen=True)
class Accrual:
    """The ledger's view is a formula over an index, which grows by amount / `weight` record."""

    weight: str


@dataclass(frozen=True)
class Ledger:
    """A record of amounts of `asset` that `custodian` owes. Any write must be part of a `Flow`."""

    record: Record
    asset: str
    custodian: str
    accrual: Accrual | None = None
    part_of: str | None = None
    """A ledger that includes this one. In flows, that one then stands for the rest alone."""
    is_surplus: bool = False
    """What came by plain transfer: the custodian's balance, less all its other ledgers."""


@dataclass(frozen=True)
class Inputs:
    """All storage that is read by any call that writes `ledger`. No role may write it."""

    ledger: str
    take_arguments: tuple[str, ...] = ()
    """The contracts in which such storage may be computed from a call's arguments."""
    apart_from: tuple[View, ...] = ()
    """Storage that those calls read, but that decides nothing."""


@dataclass(frozen=True)
class Account:
    """A ledger or WALLET, and its holders: ANYONE, CALLER, ARGUMENT, parties, records or 0x…."""

    book: str
    holders: tuple[str, ...] = (ANYONE,)


@dataclass(frozen=True)
class Flow:
    """What leaves `source` must arrive, to the wei, in the targets of its flows."""

    name: str
    asset: str
    source: Account
    target: Account
    caller: str = ANYONE
    amount_from: tuple[str, ...] | None = None
    """The records, or ARGUMENT, that the amount may be computed from. None for any amount."""
    clears: str | None = None
    """A record whose entry for the user concerned must go from set to zero in the same call."""
    new_entry: bool = False
    most_bps: int | None = None
    """The largest share of its source that it may take from one debit."""
    scaled_by: tuple[str, ...] | None = None
    """Records of which every summand of the amount is a multiple or a fraction."""
    key_from: tuple[str, ...] | None = None
    """What the credited entry's key is computed from, as in `amount_from`, or CALLER."""


@dataclass(frozen=True)
class Change:
    """An allowed write to a record. Every condition given must hold."""

    name: str
    records: tuple[str, ...]
    caller: str = ANYONE
    holder: str = ANYONE
    """Whose entry it was before the call."""
    value: tuple[str, ...] = (ANYONE,)
    """ZERO, CALLER, COMPUTED, or a record that it is copied from."""
    grows_by: tuple[str, ...] | None = None
    """It only grows, by constants or by amounts computed from these records or parties.

    A contract stands for its private bookkeeping, which is then guarded too.
    """
    at_most: int | None = None
    new_entry: bool = False
    while_zero: tuple[str, ...] = ()
    """Records whose entries under the same keys were checked to be zero."""
    alongside: tuple[str, ...] = ()
    """Records or ledgers, one of which the same call must change."""


@dataclass(frozen=True)
class OutsideCall:
    """A function of a trusted party outside the game, such as an exchange."""

    party: str
    signature: str
    calls_back: str | None = None
    """The party passes the arguments to this function of its caller, and at no other time."""
    pays: tuple[int, int, int] | None = None
    """The positions of the token, the recipient and the amount that the party pays out."""
    steered_by: str | None = None
    """The record that stands for whatever storage reaches the first argument."""


@dataclass(frozen=True)
class Policy:
    contracts: tuple[Contract, ...]
    ledgers: tuple[Ledger, ...]
    flows: tuple[Flow, ...]
    records: tuple[Record, ...] = ()
    changes: tuple[Change, ...] = ()
    setup: tuple[Setup, ...] = ()
    outside: tuple[OutsideCall, ...] = ()
    inputs: tuple[Inputs, ...] = ()
    stepwise: bool = False
    """An inner call whose effects are allowed by themselves is judged apart from what follows."""
