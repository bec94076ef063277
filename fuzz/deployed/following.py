"""Follows a deployed game's transactions with the model, by running each again on a fork."""

import bisect
import copy
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from referee.chain.engine import DeploymentError, Log, Outcome
from referee.chain.ether import ETHER, TRANSFER_TOPIC
from referee.chain.evm.fork import ForkEngine
from referee.chain.fetched import Fetched
from referee.chain.rpc.fetching import NodeState, NotEmulated
from referee.chain.rpc.pinned import NoAnswer, Pinned
from referee.chain.rpc.transactions import Receipt, Transaction, receipts_of, transactions_in
from referee.fuzz.deployed.books import Books
from referee.fuzz.deployed.frames import calls_to_game
from referee.fuzz.deployed.live import Heard, Live
from referee.fuzz.deployed.shadow import Shadow
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.game.definition import Game
from referee.fuzz.game.deployment import Sent
from referee.spec.unknown import Undetermined

log = logging.getLogger("referee")

BY_MODEL, BY_VIEWS = "agreed with the model", "judged by the views alone"
# A call that leaves no log is found only in a block that is read whole.
_BLOCKS_READ_WHOLE = 2_000
_TOLD_EVERY = 100


class Flagged(NamedTuple):
    block: int
    transaction: Transaction
    divergence: Divergence


@dataclass
class Followed:
    """`unjudged` are the hashes of those that came out otherwise here than on the chain."""

    first_block: int = 0
    judged: Counter[str] = field(default_factory=Counter)
    unjudged: list[int] = field(default_factory=list)
    flagged: Flagged | None = None
    # Those before `first_block`, which were too many or whose state the node no longer has.
    skipped: int = 0


class _Differs(Exception):
    """A transaction came out otherwise than its receipt says."""


class Follower:
    """`attach` puts the game on an engine. `callers` gets each one that is seen."""

    def __init__(
        self,
        game: Game,
        engine: str,
        attach: Callable[[ForkEngine], Live],
        chain: Pinned,
        callers: set[int],
    ) -> None:
        self._game, self._callers, self._like = game, callers, Fetched(chain.chain_id, chain.fork)
        self._engine = ForkEngine(engine, NodeState(chain, self._like), chain.clock)
        self._live, self.followed = attach(self._engine), Followed()
        self._shadow: Shadow | None = None
        self._is_started = False

    def start(self, chain: Pinned, first: int | None, most: int) -> None:
        """From the deployment on. Only the newest are followed, whose state the node still has."""
        births = (
            chain.birth(each, quietly=True) + 1 for each in self._live.accounts.contracts if each
        )
        found = self._transactions(chain, first := max(first or 0, *births))
        blocks = sorted(found)
        later = [*accumulate(len(found[each]) for each in reversed(blocks))][::-1]
        start = sum(each > most for each in later)
        start = bisect.bisect(blocks, False, start, key=lambda each: chain.has_state(each - 1))
        self.followed.skipped = sum(len(found.pop(each)) for each in blocks[:start])
        self.followed.first_block = blocks[start - 1] + 1 if start else first
        self._follow_all(chain, found)

    def follow(self, chain: Pinned, first: int) -> None:
        """Up to this block, or to the first transaction that leaves the rules."""
        self._follow_all(chain, self._transactions(chain, first))

    def _follow_all(self, chain: Pinned, found: dict[int, set[int]]) -> None:
        followed, blocks = self.followed, sorted(found)
        for count, number in enumerate(blocks, 1):
            if count % _TOLD_EVERY == 0:
                log.info(
                    "Followed %s of %s blocks with the model", f"{count:,}", f"{len(blocks):,}"
                )
            self._follow_block(chain, number, found[number])
            if followed.flagged:
                return

    def _transactions(self, chain: Pinned, first: int) -> dict[int, set[int]]:
        """By block, the hashes of those that may have called the game."""
        live, found = self._live, dict[int, set[int]]()
        own, tokens = sorted(live.accounts.contracts - {0}), live.tokens.keys() - {0, ETHER}
        paid = chain.logs(first, tokens, ([TRANSFER_TOPIC], own)) if tokens else ()
        for each in (*chain.logs(first, own), *paid):
            found.setdefault(each.block, set()).add(each.transaction)
        last = chain.block.number
        newest = range(max(first, last + 1 - _BLOCKS_READ_WHOLE), last + 1)
        for number, transactions in transactions_in(chain, newest).items():
            for direct in (each for each in transactions if each.to in own):
                found.setdefault(number, set()).add(direct.hash)
        return found

    def _follow_block(self, chain: Pinned, number: int, hashes: set[int]) -> None:
        """First with what is known already. A doubt is settled with all fetched afresh."""
        block, parent = Pinned(chain.node, number), Pinned(chain.node, number - 1)
        everything = transactions_in(chain, [number])[number]
        ours = [each for each in everything if each.hash in hashes]
        receipts = dict(zip(ours, receipts_of(chain, ours), strict=True))
        if not (ours := [each for each in ours if receipts[each].ok]):
            return
        whole = everything[: everything.index(ours[-1]) + 1]
        saved = (
            None if self._live.resumes or not self._shadow else copy.deepcopy(self._shadow.model)
        )
        for attempt, transactions in enumerate((ours, ours, whole)):
            state = NodeState(parent, self._like)
            if attempt == 0 and self._is_started:
                self._engine.carry_over(self._live.accounts.contracts, state)
            elif saved and self._shadow:
                self._shadow.go_back_to(saved)
            else:
                self._shadow = None
            self._engine.start_from(state, block.clock)
            self._live.see_clock(block.clock.number, block.clock.timestamp)
            was_fresh, self._is_started = attempt > 0 or not self._is_started, True
            try:
                judged, flagged = self._run(number, transactions, {e: receipts[e] for e in ours})
            except (_Differs, NoAnswer, NotEmulated):
                continue
            if was_fresh or not flagged:
                self.followed.judged += judged
                self.followed.flagged = flagged
                return
        self._shadow, self._is_started = None, False
        self.followed.unjudged += [each.hash for each in ours]

    def _run(
        self, number: int, transactions: Sequence[Transaction], ours: dict[Transaction, Receipt]
    ) -> tuple[Counter[str], Flagged | None]:
        judged = Counter[str]()
        for each in transactions:
            if each not in ours:
                self._send(each)
                continue
            how, divergence = self._judge(each, ours[each])
            if divergence:
                return judged, Flagged(number, each, divergence)
            judged[how] += 1
        return judged, None

    def _judge(self, made: Transaction, receipt: Receipt) -> tuple[str, Divergence | None]:
        live, engine = self._live, self._engine
        try:
            frame = engine.trace(made.sender, made.to, made.data, made.value)
        except DeploymentError as error:
            raise _Differs from error
        calls = calls_to_game(live, frame, made.sender, made.value)
        heard = [each for each in calls if each]
        self._callers.update(each.sender for each in heard)
        if heard and len(heard) == len(calls) and (shadow := self._model()):
            engine.snapshot()
            try:
                logs, is_wrapped = (
                    self._send_as(made, receipt).logs,
                    made.to not in live.accounts.contracts,
                )
                found = shadow.follow(heard, logs, 0, wrapped=is_wrapped)
                engine.release()
                return BY_MODEL, found
            except Undetermined:
                engine.revert()
                live.moved_on()
                self._shadow = None
        if live.resumes:
            self._shadow = None
        return BY_VIEWS, self._judge_by_views(made, receipt, calls)

    def _judge_by_views(
        self, made: Transaction, receipt: Receipt, calls: Sequence[Heard | None]
    ) -> Divergence | None:
        books, only = Books(self._game, self._live), calls[0] if len(calls) == 1 else None
        due = books.due(only) if only and only.sender == made.sender else Counter()
        sent = Sent.of(self._send_as(made, receipt), {})
        found = books.judge_exit(only, due, sent, 0, str) if only else None
        label = only.action if only else "the transaction"
        return found or books.judge_call(calls, made.sender, sent, 0, label)

    def _model(self) -> Shadow | None:
        if self._shadow and not (self._live.resumes or self._shadow.is_in_step()):
            self._shadow = None
        self._shadow = self._shadow or Shadow.of(self._game, self._live)
        return self._shadow

    def _send_as(self, made: Transaction, receipt: Receipt) -> Outcome:
        outcome = self._send(made)
        if not outcome.ok or [*_mined(outcome.logs)] != [*receipt.logs]:
            raise _Differs
        return outcome

    def _send(self, made: Transaction) -> Outcome:
        outcome = Outcome(False, b"", ())
        if made.to is not None:
            outcome = self._engine.transact(made.sender, made.to, made.data, made.value)
        self._live.moved_on()
        return outcome


def _mined(logs: Sequence[Log]) -> Iterator[Log]:
    return (each for each in logs if each.address != ETHER)
