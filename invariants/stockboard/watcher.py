"""Follows a deployed Stockboard's events, and holds its views against them."""

import logging
from collections.abc import Mapping, Sequence
from typing import ClassVar

from referee.extending import (
    Audit,
    ChainState,
    Clause,
    Invariant,
    Key,
    NoAnswer,
    Pinned,
    Row,
    Spec,
    Target,
    Values,
    View,
    Watcher,
)
from referee.invariants.stockboard.coins import CoinAudit
from referee.invariants.stockboard.follower import Follower
from referee.invariants.stockboard.reader import RebuiltReader
from referee.spec.stockboard import clauses
from referee.spec.stockboard.state import DEAD

log = logging.getLogger("referee")

_OUTSIDE = ("token", "quote", "platform", "feed", "registry")
# These follow from prices and multipliers that the rules leave open, and not from events.
_CONVENTIONAL_WORDS = ("multiplier", "price", "rent")


class StockboardWatcher(Watcher):
    from_events = (clauses.COIN_SUPPLY, clauses.TOP_50, clauses.GAPLESS_SEQ, clauses.EVENTS_REBUILD)
    from_calls: ClassVar[Mapping[Clause, str]] = {
        clauses.NO_FREE_COINS: "needs the state around each trade of shares",
    }

    def __init__(
        self, spec: Spec, added: Sequence[Invariant], chain: Pinned, target: Target
    ) -> None:
        given = target.addresses
        self.reader, self.vault = given.get("reader", 0), given["vault"]
        self.emitters = {given[name] for name in given.keys() - {"reader", *_OUTSIDE}}
        super().__init__(spec, added, chain, target)
        if not target.readers:
            # Another contract, taken for the vault, would look insolvent.
            chain.word(self.vault, "totalLocked()")
        del self.beyond_state[clauses.NO_ROLE]
        # By view, the `seq` that each answer came with at the block that is being judged.
        self._seqs: dict[str, set[int]] = {}
        self._follower: Follower | None = None
        self._loaded_at = chain.block
        self._in_step = False
        self._cursor(chain)

    @classmethod
    def roles(cls, spec: Spec) -> tuple[Sequence[str], Sequence[str]]:
        needed = ("reader", "game", "vault", "squares", "market", "rewards")
        return needed, ("journal", *_OUTSIDE)

    def locate(self, chain: Pinned) -> dict[str, int]:
        tokens = {"GAME": self._token(chain, "token"), "QUOTE": self._token(chain, "quote")}
        roles = self.target.addresses.keys() - {"token", "quote", "platform"}
        given = {f"the {role}": self.target.addresses[role] for role in sorted(roles)}
        platform = self.find(chain, "platform", [self.vault], "platform()")
        return given | tokens | platform | {"the dead address": DEAD}

    def read(self, chain: Pinned, view: View, key: Key) -> Values:
        if self.target.readers:
            return super().read(chain, view, key)
        signature, words = str(view.functions[0][1]), 2 + len(view.fields)
        _, seq, *answer = chain.read(self.reader, signature, *key, words=words)
        self._seqs.setdefault(view.name, set()).add(seq)
        return (*answer, *[seq] * len(view.extra))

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

    def judge(self, chain: Pinned, audit: Audit) -> ChainState:
        if not self._in_step and self.followed != self._loaded_at:
            # The node may have caught up since.
            self.forget()
        follower = self._take_events(chain)
        self._seqs = {}
        shown = super().judge(chain, audit)
        cursor, board = shown.row("feedCursor"), shown.row("boardSnapshot")
        audit.in_use |= bool(board.pawns)
        token = self.addresses["GAME"]
        circulating = chain.word(token, "totalSupply()") - shown.held(DEAD, token)
        clause = clauses.SUPPLY_NUMBERS
        audit.equal(clause, "the circulating supply", board.circulating, circulating, token)

        state = follower.state
        coins = {pawn: agent.coins for (pawn,), agent in shown.rows("agentSnapshot").items()}
        lost = state.rent_lost(cursor.season) if self._in_step else None
        CoinAudit(audit).supply_is_held(board, coins, lost)
        if self._in_step:
            audit.scope[clauses.COIN_SUPPLY] = "every pawn's coins against the season's supply"
            for square in state.conventions.stocks:
                shown.row("propertySnapshot", square, 0)
            shown.rows("seasonTop")
            rebuilt = RebuiltReader(state, chain.block.timestamp, chain.clock.number)
            _events_give_the_views(audit, rebuilt, shown)
        else:
            audit.gaps |= dict.fromkeys(self.from_events, follower.explain_break(chain, audit))
        for view, seqs in self._seqs.items():
            for seq in seqs:
                audit.equal(clauses.GAPLESS_SEQ, f"the seq of {view}", seq, cursor.seq)
        return shown

    def _cursor(self, chain: Pinned) -> Row:
        view, seqs = self.spec.views["feedCursor"], self._seqs
        # Of another block, it must not count among this one's.
        self._seqs = {}
        try:
            return view.row(self.read(chain, view, ()))
        finally:
            self._seqs = seqs

    def _token(self, chain: Pinned, name: str) -> int:
        try:
            return self.target.addresses.get(name) or chain.word(self.vault, f"{name}()")
        except NoAnswer as error:
            raise NoAnswer(f"{error}; give --address {name}=ADDRESS") from error

    def _take_events(self, chain: Pinned) -> Follower:
        if self._follower is None:
            self._follower = Follower(chain, self._cursor, self.emitters)
            self._loaded_at = chain.block
        if self.followed != chain.block:
            # The vault is older than the contract whose constructor emits `seq` 1.
            self._in_step = self._follower.take(chain, self.next_block(chain, self.vault))
            self.followed = chain.block
        return self._follower


def _events_give_the_views(audit: Audit, rebuilt: RebuiltReader, shown: ChainState) -> None:
    state = rebuilt.state
    for (view, key), answer in shown.answers.items():
        for word, subject, actual, expected in rebuilt.differences(view, key, answer):
            if word not in _CONVENTIONAL_WORDS:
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
