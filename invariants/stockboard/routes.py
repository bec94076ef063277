"""The routes by which Stockboard's rules let assets change hands. None of them needs a role."""

from referee.invariants.routes.policy import (
    ARGUMENT,
    CALLER,
    COMPUTED,
    LOOP_VALUE,
    PUBLIC,
    WALLET,
    ZERO,
    Account,
    Change,
    Contract,
    Flow,
    Inputs,
    Ledger,
    Policy,
    Record,
    View,
)

JOURNAL, VAULT, SQUARES, MARKET = "journal", "vault", "squares", "market"
REWARDS, GAME, READER = "rewards", "game", "reader"
TOKEN, QUOTE = "game token", "quote stock"
PLATFORM, FEED, REGISTRY = "platform", "price feed", "registry"

_DEAD = "0x000000000000000000000000000000000000dEaD"
_PAWNS_WALLET = "pawn's wallet"


def _of_lock(name: str, word: int) -> Record:
    return Record(name, View(VAULT, "locks(uint256)", word), holder=_PAWNS_WALLET)


_LEDGERS = (
    Ledger(Record("uncollected tax", None), QUOTE, VAULT, is_surplus=True),
    Ledger(Record("reserve", View(VAULT, "reserve()")), QUOTE, VAULT),
    Ledger(Record("season pool", View(VAULT, "pools(uint256)")), QUOTE, VAULT),
    Ledger(Record("platform's part", View(VAULT, "platformOwed()")), QUOTE, VAULT),
    Ledger(Record("released rewards", View(VAULT, "rewardsOwed()")), QUOTE, VAULT),
    Ledger(
        Record("claimable", View(REWARDS, "claimable(uint256)", summand=True), _PAWNS_WALLET),
        QUOTE,
        VAULT,
        part_of="released rewards",
    ),
    Ledger(_of_lock("lock", 0), TOKEN, VAULT),
)

_RECORDS = (
    Record("total of pools", View(VAULT, "seasonPools()"), total_of=("season pool",)),
    Record("total of locks", View(VAULT, "totalLocked()"), total_of=("lock",)),
    _of_lock("start of eligibility", 1),
    _of_lock("unlock time", 2),
    Record("pawn counter", View(VAULT, "pawns()"), counts="last"),
    Record(_PAWNS_WALLET, View(VAULT, "walletOf(uint256)"), opened_by="pawn counter"),
    Record("wallet's pawn", View(VAULT, "pawnOf(address)"), holder=0, inverse_of=_PAWNS_WALLET),
    Record("roll ticket", View(REWARDS, "rollTicket()"), preset=True),
    Record("shop ticket", View(REWARDS, "shopTicket()"), preset=True),
)


def _own(book: str) -> Account:
    return Account(book, (CALLER,))


def _share(name: str, source: str, target: str, most_bps: int) -> Flow:
    books = Account(source), Account(target)
    # The rewards contract counts the rolls among which a release is divided.
    inputs = (source, REWARDS)
    return Flow(name, QUOTE, *books, PUBLIC, amount_from=inputs, most_bps=most_bps)


_FLOWS = (
    _share("tax to the reserve", "uncollected tax", "reserve", 10_000),
    _share("tax to the platform", "uncollected tax", "platform's part", 1_000),
    # The whole release bounds each part: this stops a drain, and leaves the split to its clause.
    _share("release to pawns", "reserve", "released rewards", 2_000),
    _share("release to the season", "reserve", "season pool", 2_000),
    Flow(
        "settling of a pawn's rewards",
        QUOTE,
        Account("released rewards"),
        Account("claimable"),
        PUBLIC,
        amount_from=(REWARDS, MARKET, LOOP_VALUE),
        scaled_by=(REWARDS,),
        key_from=(CALLER, ARGUMENT),
    ),
    Flow(
        "prize",
        QUOTE,
        Account("season pool"),
        Account("claimable"),
        PUBLIC,
        amount_from=("season pool", LOOP_VALUE),
        scaled_by=("season pool",),
        key_from=(REWARDS, MARKET, LOOP_VALUE),
    ),
    Flow(
        "carrying over of a pool",
        QUOTE,
        Account("season pool"),
        Account("season pool"),
        PUBLIC,
        amount_from=("season pool", LOOP_VALUE),
        key_from=(REWARDS,),
    ),
    Flow("claim", QUOTE, _own("claimable"), _own(WALLET)),
    Flow(
        "payment of the platform", QUOTE, Account("platform's part"), Account(WALLET, (PLATFORM,))
    ),
    Flow(
        "ticket burn",
        TOKEN,
        _own(WALLET),
        Account(WALLET, (_DEAD,)),
        amount_from=("roll ticket", "shop ticket"),
    ),
    Flow("locking", TOKEN, _own(WALLET), _own("lock"), amount_from=(ARGUMENT,)),
    Flow("return of a lock", TOKEN, _own("lock"), _own(WALLET), PUBLIC, clears="unlock time"),
)

_CHANGES = (
    Change("registration", ("pawn counter",), PUBLIC, grows_by=(), alongside=(_PAWNS_WALLET,)),
    Change("registration", (_PAWNS_WALLET,), PUBLIC, value=(CALLER,), new_entry=True),
    Change("registration", ("wallet's pawn",), PUBLIC, CALLER, while_zero=("wallet's pawn",)),
    Change(
        "timing of one's own lock",
        ("start of eligibility", "unlock time"),
        PUBLIC,
        holder=CALLER,
        value=(ZERO, COMPUTED),
    ),
    Change("pricing of tickets", ("roll ticket", "shop ticket"), PUBLIC, value=(COMPUTED,)),
)

POLICY = Policy(
    contracts=(
        Contract(JOURNAL, "StockboardJournal", (VAULT, SQUARES, MARKET, REWARDS, GAME)),
        Contract(VAULT, "StockboardVault", (JOURNAL, REWARDS, GAME, TOKEN, QUOTE, PLATFORM, None)),
        Contract(SQUARES, "StockboardSquares", (JOURNAL, GAME, FEED)),
        Contract(MARKET, "StockboardMarket", (JOURNAL, SQUARES, REWARDS, GAME)),
        Contract(REWARDS, "StockboardRewards", (JOURNAL, VAULT, MARKET, GAME, FEED)),
        Contract(GAME, "StockboardGame", (JOURNAL, VAULT, SQUARES, MARKET, REWARDS, REGISTRY)),
        Contract(READER, "StockboardReader", (JOURNAL, VAULT, SQUARES, MARKET, REWARDS, GAME)),
    ),
    ledgers=_LEDGERS,
    records=_RECORDS,
    flows=_FLOWS,
    changes=_CHANGES,
    inputs=(
        Inputs(
            "claimable",
            take_arguments=(MARKET, SQUARES, GAME),
            apart_from=(View(JOURNAL, "seq()"),),
        ),
    ),
    stepwise=True,
)
