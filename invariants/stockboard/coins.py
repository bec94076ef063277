"""Where coins may come from and go to, judged on events and on the pawns' shown coins."""

from collections import Counter
from collections.abc import Mapping, Sequence

from referee.extending import Judge, Row
from referee.invariants.stockboard.events import Event, Reason
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import Conventions

_SOURCES = {
    *(Reason.JOIN, Reason.SALARY, Reason.CHANCE, Reason.EARNINGS, Reason.DIVIDEND, Reason.SALE)
}
_SINKS = {Reason.CHANCE, Reason.TAX, Reason.PURCHASE, Reason.BUILDING, Reason.RENEWAL}
_OF_ACTIONS = {
    "join": Reason.JOIN,
    "resolve": Reason.SALARY,
    "buy_shares": Reason.PURCHASE,
    "sell_shares": Reason.SALE,
    "build": Reason.BUILDING,
    "renew": Reason.RENEWAL,
}


def false_reasons(action: str, events: Sequence[Event], board: Conventions) -> list[int]:
    """A sum comes out right under any reason of the same sign, so each is held to its occasion."""
    fitting = {_OF_ACTIONS.get(action)}
    for landing in (each.fields["square"] for each in events if each.name == "Moved"):
        squares = {
            Reason.CHANCE: board.chance_squares,
            Reason.TAX: board.tax_squares,
            Reason.EARNINGS: board.earnings_squares,
            Reason.DIVIDEND: board.dividend_squares,
        }
        fitting |= {each for each in squares if landing in squares[each]}
    given = [each.fields["reason"] for each in events if each.name == "CoinsChanged"]
    return [reason for reason in given if reason not in fitting or given.count(reason) > 1]


class CoinAudit:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        # By season: what the lawful sources gave, and what the lawful sinks took.
        self.minted: Counter[int] = Counter()
        self.burned: Counter[int] = Counter()
        # By (season, pawn, square).
        self.paid: Counter[tuple[int, int, int]] = Counter()
        self.recovered: Counter[tuple[int, int, int]] = Counter()

    def record(
        self, season: int, square: int, pawn: int, reason: int, minted: int, burned: int
    ) -> None:
        """Take a `CoinsChanged`. `square` is that of the holding which the same call changed."""
        self.minted[season] += minted * (reason in _SOURCES)
        self.burned[season] += burned * (reason in _SINKS)
        holding = (season, pawn, square)
        if reason == Reason.PURCHASE:
            self.paid[holding] += burned
        elif reason == Reason.SALE:
            self.recovered[holding] += minted
            subject = f"all that pawn {pawn} got for shares of square {square}, against their cost"
            self.judge.at_most(
                clauses.NO_FREE_COINS, subject, self.recovered[holding], self.paid[holding]
            )

    def supply_has_its_sources(self, season: int, board: Row) -> None:
        clause = clauses.COIN_SUPPLY
        self.judge.equal(clause, "the coins minted", board.coins_minted, self.minted[season])
        self.judge.equal(clause, "the coins burned", board.coins_burned, self.burned[season])

    def supply_is_held(self, board: Row, coins: Mapping[int, int], lost: int | None) -> None:
        """`coins` is by pawn. Rounding keeps up to one unit of rent from each entrant.

        `lost` is the rent that was credited to nobody, if that is known.
        """
        everyone = sum(1 <= pawn <= board.pawns for pawn in coins) == board.pawns
        clause, subject = clauses.COIN_SUPPLY, "the sum of the pawns' coins"
        supply, held = board.coins_minted - board.coins_burned, sum(coins.values())
        if everyone and lost is not None:
            self.judge.at_least(clause, subject, held, supply - board.entrants - lost)
        if everyone or held > supply:
            self.judge.at_most(clause, subject, held, supply)
