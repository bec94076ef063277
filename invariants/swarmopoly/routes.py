"""The routes by which Swarmopoly's rules let assets change hands."""

from referee.invariants.routes.policy import (
    ARGUMENT,
    CALLER,
    OWNER,
    PUBLIC,
    WALLET,
    ZERO,
    Account,
    Accrual,
    Change,
    Contract,
    Flow,
    Ledger,
    OutsideCall,
    Policy,
    Record,
    Setup,
    View,
)

GAME, VAULT, POT, EXCHANGE = "game", "vault", "pot", "pool manager"
IMD, TOKEN = "IMD", "tile token"

_POOL_KEY = "(address,address,uint24,int24,address)"


def _of_deed(name: str, word: int) -> Record:
    view = View(VAULT, "deeds(uint256)", word)
    return Record(name, view, holder="deed holder", opened_by="deed counter", group="deed tile")


def _of_season(name: str, word: int) -> Record:
    return Record(name, View(GAME, "seasons(uint256)", word), opened_by="season counter")


def _of_roll(name: str, word: int) -> Record:
    return Record(name, View(GAME, "rolls(address)", word), holder=0)


def _of_sponsorship(name: str, word: int) -> Record:
    return Record(name, View(VAULT, "sponsors(uint256,uint8)", word), holder="sponsor", group=1)


_LEDGERS = (
    Ledger(Record("play balance", View(GAME, "player(address)", 1), holder=0), IMD, GAME),
    Ledger(Record("available pot", View(POT, "available()")), IMD, POT),
    Ledger(Record("prize", View(GAME, "prizes(uint256,address)"), 1, "finalized flag"), IMD, POT),
    Ledger(
        Record(
            "unclaimed rent", View(VAULT, "pendingRent(uint256)"), "deed holder", "deed counter"
        ),
        IMD,
        VAULT,
        accrual=Accrual(weight="tile weight"),
    ),
    Ledger(_of_deed("deed tokens", 2), TOKEN, VAULT),
    Ledger(_of_sponsorship("sponsorship", 1), TOKEN, VAULT),
    Ledger(Record("award", View(VAULT, "sponsorClaims(uint8,address)"), 1, group=0), TOKEN, VAULT),
)

_RECORDS = (
    Record("total of balances", View(GAME, "totalPlayBalance()"), total_of=("play balance",)),
    Record("reserved prizes", View(POT, "reserved()"), total_of=("prize",)),
    Record(
        "sponsor liability",
        View(VAULT, "sponsorLiability(uint8)"),
        total_of=("sponsorship", "award"),
    ),
    Record("tile weight", View(VAULT, "tileInfo(uint8)", 2), total_of=("deed weight",)),
    Record("listed token", View(VAULT, "tileInfo(uint8)", 0), token=TOKEN),
    Record("listed pool", None, token=TOKEN),
    Record("deed counter", View(VAULT, "nextDeed()"), counts="next", preset=True),
    _of_deed("deed holder", 0),
    _of_deed("deed tile", 1),
    _of_deed("deed weight", 3),
    _of_deed("deed lock", 4),
    _of_sponsorship("sponsor", 0),
    _of_sponsorship("award rate", 2),
    Record("season counter", View(GAME, "currentSeason()"), counts="last"),
    _of_season("buy-in", 0),
    _of_season("season end", 1),
    _of_season("finalized flag", 4),
    _of_roll("pending roll", 0),
    _of_roll("entropy block", 1),
    _of_roll("roll deadline", 2),
    _of_roll("roll reserve", 3),
    Record("score", View(GAME, "scores(uint256,address)"), holder=1),
    Record("leader", View(GAME, "leaders(uint256)"), shuffled=True),
    Record("salary rate", View(GAME, "salaryBps()"), preset=True),
    Record("tier rent", View(GAME, "tierRent(uint256)"), preset=True),
)


def _own(book: str) -> Account:
    return Account(book, (CALLER,))


def _exit(name: str, asset: str, ledger: str) -> Flow:
    return Flow(name, asset, _own(ledger), Account(WALLET, (CALLER, ARGUMENT)))


_POT = Account("available pot")
# A charge stops at the balance, which may hold the salary of the same roll.
_CHARGE = ("tier rent", "play balance", "available pot", "salary rate")

_FLOWS = (
    Flow("deposit", IMD, _own(WALLET), Account("play balance", (CALLER, ARGUMENT))),
    Flow("buy-in or gift", IMD, _own(WALLET), _POT, amount_from=(ARGUMENT, "buy-in")),
    Flow("deed payment", IMD, _own(WALLET), Account(WALLET, (EXCHANGE,)), amount_from=(ARGUMENT,)),
    Flow("deed issue", TOKEN, Account(WALLET, (EXCHANGE,)), _own("deed tokens"), new_entry=True),
    Flow("sponsoring", TOKEN, _own(WALLET), _own("sponsorship"), amount_from=(ARGUMENT,)),
    Flow("tax, bail or rent to the pot", IMD, _own("play balance"), _POT, amount_from=_CHARGE),
    Flow(
        "rent to holders",
        IMD,
        _own("play balance"),
        Account("unclaimed rent"),
        amount_from=_CHARGE,
        clears="pending roll",
    ),
    Flow(
        "forfeit of a reserve",
        IMD,
        Account("play balance"),
        _POT,
        PUBLIC,
        amount_from=("roll reserve",),
        clears="pending roll",
    ),
    Flow(
        "reward",
        IMD,
        _POT,
        _own("play balance"),
        PUBLIC,
        amount_from=("available pot", "salary rate"),
        clears="pending roll",
        # Twice the largest reward: this stops a drain, and leaves a wrong rate to its own clause.
        most_bps=100,
    ),
    Flow(
        "award to a lander",
        TOKEN,
        Account("sponsorship"),
        _own("award"),
        PUBLIC,
        amount_from=("sponsorship", "award rate"),
        clears="pending roll",
    ),
    Flow(
        "prize award",
        IMD,
        _POT,
        Account("prize", ("leader",)),
        PUBLIC,
        amount_from=("available pot",),
        new_entry=True,
    ),
    _exit("withdrawal", IMD, "play balance"),
    _exit("prize claim", IMD, "prize"),
    _exit("rent claim", IMD, "unclaimed rent"),
    _exit("redemption", TOKEN, "deed tokens"),
    _exit("award claim", TOKEN, "award"),
    _exit("return of a sponsorship", TOKEN, "sponsorship"),
)

_ROLL = ("pending roll", "entropy block", "roll deadline", "roll reserve")

_CHANGES = (
    Change("deed issue", ("deed counter",), grows_by=(), alongside=("deed tokens",)),
    Change("deed issue", ("deed holder",), value=(CALLER,), new_entry=True),
    Change("deed issue", ("deed tile", "deed lock"), new_entry=True),
    Change("deed issue", ("deed weight",), PUBLIC, grows_by=(EXCHANGE,), new_entry=True),
    Change("redemption", ("deed weight",), holder=CALLER, value=(ZERO,)),
    Change("sponsoring", ("sponsor",), value=(CALLER,), while_zero=("sponsorship",)),
    Change("sponsoring", ("award rate",), while_zero=("sponsorship",)),
    Change(
        "listing of a tile on which nothing is owed",
        ("listed token", "listed pool"),
        OWNER,
        while_zero=("tile weight", "sponsor liability"),
    ),
    Change("start of a season", ("season counter",), OWNER, grows_by=()),
    Change("start of a season", ("buy-in", "season end"), OWNER, new_entry=True),
    Change("end of a season", ("finalized flag",), PUBLIC, while_zero=("finalized flag",)),
    Change("end of a roll", _ROLL, PUBLIC, value=(ZERO,)),
    Change("commitment to a roll", _ROLL, PUBLIC, holder=CALLER, while_zero=("pending roll",)),
    Change(
        "scoring",
        ("score",),
        PUBLIC,
        holder=CALLER,
        grows_by=("available pot", "salary rate", "unclaimed rent", "deed weight", VAULT),
        alongside=("available pot", "unclaimed rent"),
    ),
    Change("ranking", ("leader",), PUBLIC, value=(CALLER, "leader"), alongside=("score",)),
    Change("setting of the salary", ("salary rate",), OWNER, at_most=50),
    Change("setting of the rents", ("tier rent",), OWNER),
)

POLICY = Policy(
    contracts=(
        Contract(VAULT, "DeedVault", (OWNER, IMD, EXCHANGE)),
        Contract(POT, "SeasonPot", (OWNER, IMD)),
        Contract(GAME, "SwarmopolyGame", (OWNER, IMD, VAULT, POT)),
    ),
    setup=(
        Setup(VAULT, "bindGame(address)", OWNER, (GAME,)),
        Setup(POT, "bindGame(address)", OWNER, (GAME,)),
    ),
    outside=(
        OutsideCall(EXCHANGE, "unlock(bytes)", calls_back="unlockCallback(bytes)"),
        OutsideCall(
            EXCHANGE, f"swap({_POOL_KEY},(bool,int256,uint160),bytes)", steered_by="listed pool"
        ),
        OutsideCall(EXCHANGE, "sync(address)"),
        OutsideCall(EXCHANGE, "settle()"),
        OutsideCall(EXCHANGE, "take(address,address,uint256)", pays=(0, 1, 2)),
    ),
    ledgers=_LEDGERS,
    records=_RECORDS,
    flows=_FLOWS,
    changes=_CHANGES,
)
