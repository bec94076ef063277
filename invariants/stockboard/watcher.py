"""A deployed Stockboard's state invariants, through its reader, its events and its tokens."""

import logging
from collections.abc import Mapping
from typing import ClassVar

from referee.chain.rpc.pinned import NoAnswer, Pinned
from referee.invariants.monitor import Key, Values
from referee.invariants.stockboard.answers import WORDS, Agent, Board
from referee.invariants.stockboard.coins import CoinAudit
from referee.invariants.stockboard.follower import Follower, read_cursor
from referee.invariants.stockboard.monitor import DEAD
from referee.invariants.stockboard.projection import Projection
from referee.invariants.stockboard.reader import RebuiltReader
from referee.invariants.watcher import Audit, Target, Watcher, numbered
from referee.spec.clauses import Clause
from referee.spec.stockboard import clauses

log = logging.getLogger("referee")

_EMITTERS = ("game", "vault", "squares", "market", "rewards", "journal")
_ARGUMENTS = {
    "boardSnapshot": "",
    "agentSnapshot": "uint256",
    "propertySnapshot": "uint8,uint256",
    "seasonTop": "uint256",
}
# These follow from prices and multipliers that the rules leave open, and not from events.
_CONVENTIONAL_WORDS = ("mult", "price", "rent")

Answers = dict[tuple[str, Key], Values]


class StockboardWatcher(Watcher):
    required = ("reader", "game", "vault", "squares", "market", "rewards")
    optional = ("journal", "token", "quote")
    beyond_state: ClassVar[Mapping[Clause, str]] = {
        clauses.NO_FREE_COINS: "needs the state around each trade of shares",
    }
    clauses = (
        clauses.QUOTE_SOLVENCY,
        clauses.LOCK_SOLVENCY,
        clauses.CONSERVATION,
        clauses.SUPPLY_NUMBERS,
        clauses.COIN_SUPPLY,
        clauses.TOP_50,
        clauses.GAPLESS_SEQ,
        clauses.EVENTS_REBUILD,
    )

    def __init__(self, chain: Pinned, target: Target) -> None:
        super().__init__(chain, target)
        given = target.addresses
        self.reader, self.vault = given["reader"], given["vault"]
        self.emitters = {given[name] for name in _EMITTERS if name in given}
        read_cursor(chain, self.reader)
        # Another contract, taken for the vault, would look insolvent.
        chain.word(self.vault, "totalLocked()")
        self.token, self.quote = (self._token(chain, name) for name in ("token", "quote"))
        self._follower: Follower | None = None
        self._loaded_at = chain.block
        self._in_step = False

    def forget(self) -> None:
        super().forget()
        self._follower, self._in_step = None, False

    def follow(self, chain: Pinned) -> bool:
        was_in_step = self._in_step
        self._take_events(chain)
        if gap := was_in_step and not self._in_step:
            log.warning("There is a gap in seq by block %d; reloading", chain.block.number)
            self.forget()
            self._take_events(chain)
        return gap

    def judge(self, chain: Pinned, audit: Audit) -> None:
        if not self._in_step and self.followed != self._loaded_at:
            # The node may have caught up since.
            self.forget()
        follower = self._take_events(chain)
        cursor = read_cursor(chain, self.reader)
        answers: Answers = {("feedCursor", ()): tuple(cursor)}

        def read(view: str, *key: int) -> Values:
            signature, words = f"{view}({_ARGUMENTS[view]})", 2 + len(WORDS[view])
            answer = chain.read(self.reader, signature, *key, words=words)
            audit.equal(clauses.GAPLESS_SEQ, f"the seq of {view}", answer[1], cursor.seq)
            answers[view, key] = answer[2:]
            return answer[2:]

        board = Board(*read("boardSnapshot"))
        audit.in_use = bool(board.pawns or board.quote_booked)
        pawns = numbered("pawns", board.pawns)
        agents = {pawn: Agent.of(read("agentSnapshot", pawn)) for pawn in pawns}
        self._money_is_there(chain, audit, board, agents)

        state, coins = follower.state, {pawn: agent.coins for pawn, agent in agents.items()}
        if not self._in_step:
            CoinAudit(audit).supply_is_held(board, coins, None)
            needs_events = (clauses.COIN_SUPPLY, clauses.TOP_50, clauses.GAPLESS_SEQ)
            why = follower.explain_break(chain, audit)
            audit.gaps |= dict.fromkeys((*needs_events, clauses.EVENTS_REBUILD), why)
            return
        season = state.seasons.get(cursor.season)
        lost = season.lost_credit // state.conventions.credit_scale if season else 0
        CoinAudit(audit).supply_is_held(board, coins, lost)
        audit.scope[clauses.COIN_SUPPLY] = "every pawn's coins against the season's supply"
        for square in state.conventions.stocks:
            read("propertySnapshot", square, 0)
        for number in numbered("seasons", cursor.season):
            read("seasonTop", number)
        _events_give_the_views(chain, audit, state, answers)

    def _token(self, chain: Pinned, name: str) -> int:
        try:
            return self.target.addresses.get(name) or chain.word(self.vault, f"{name}()")
        except NoAnswer as error:
            raise NoAnswer(f"{error}; give --address {name}=ADDRESS") from error

    def _take_events(self, chain: Pinned) -> Follower:
        if self._follower is None:
            self._follower = Follower(chain, self.reader, self.emitters)
            self._loaded_at = chain.block
        if self.followed != chain.block:
            # The vault is older than the contract whose constructor emits `seq` 1.
            self._in_step = self._follower.take(chain, self.next_block(chain, self.vault))
            self.followed = chain.block
        return self._follower

    def _money_is_there(
        self, chain: Pinned, audit: Audit, board: Board, agents: Mapping[int, Agent]
    ) -> None:
        token, quote, subject = self.token, self.quote, "what the vault holds"
        claimable = sum(agent.claimable for agent in agents.values())
        locked = sum(agent.locked for agent in agents.values())

        # A pawn's claim counts even if the totals leave it out.
        owed = board.quote_booked + max(claimable - board.rewards_owed, 0)
        held = chain.word(quote, "balanceOf(address)", self.vault)
        audit.at_least(clauses.QUOTE_SOLVENCY, subject, held, owed, quote)
        audit.scope[clauses.QUOTE_SOLVENCY] = "the vault's balance against its books and all claims"

        clause, held = clauses.LOCK_SOLVENCY, chain.word(token, "balanceOf(address)", self.vault)
        audit.at_least(clause, subject, held, max(board.total_locked, locked), token)
        audit.equal(clause, "the sum of all locks", locked, board.total_locked, token)
        audit.scope[clause] = f"the locks of all pawns ({len(agents):,})"

        clause = clauses.CONSERVATION
        audit.at_most(clause, "the sum of all rewards", claimable, board.rewards_owed, quote)
        audit.scope[clause] = "rewards against their total; a surplus counts as tax or a gift"

        clause, dead = clauses.SUPPLY_NUMBERS, chain.word(token, "balanceOf(address)", DEAD)
        circulating = chain.word(token, "totalSupply()") - dead
        audit.equal(clause, "the dead balance", board.dead_balance, dead, token)
        audit.equal(clause, "the circulating supply", board.circulating, circulating, token)
        audit.at_most(clause, "the game's burns", board.game_burns, dead, token)
        audit.scope[clause] = "against the token's supply and dead balance"


def _events_give_the_views(
    chain: Pinned, audit: Audit, state: Projection, answers: Answers
) -> None:
    rebuilt = RebuiltReader(state, chain.block.timestamp, chain.block.number)
    for (view, key), answer in answers.items():
        words = zip(WORDS[view], answer, rebuilt.answer(view, key), strict=True)
        for word, actual, expected in words:
            if expected is not None and word not in _CONVENTIONAL_WORDS:
                subject = f"{word} in {view}({', '.join(map(str, key))}), going by the events"
                audit.equal(clauses.EVENTS_REBUILD, subject, actual, expected)
    audit.scope[clauses.GAPLESS_SEQ] = f"seq 1 to {state.seq:,}"
    audit.scope[clauses.EVENTS_REBUILD] = "the board, and every pawn, stock and season"

    finalized = {number: each for number, each in state.seasons.items() if each.finalized}
    for number, season in finalized.items():
        # Scores are compared, not pawns: which way a tie falls is a convention.
        best = [score for _, score in rebuilt.true_top(season, len(season.seats))]
        scores = {pawn: rebuilt.final_score(season, pawn) for pawn, _, _ in season.awards}
        lawful = [score for score in scores.values() if score is not None]
        for count in (len(season.awards), len(lawful)):
            subject = f"the number of different, eligible winners of season {number}"
            audit.equal(clauses.TOP_50, subject, count, len(best))
        for rank, (score, due) in enumerate(zip(lawful, best, strict=False), 1):
            audit.equal(clauses.TOP_50, f"the score in rank {rank} of season {number}", score, due)
    audit.scope[clauses.TOP_50] = f"the finalized seasons ({len(finalized)})"
