"""Follows a deployed Stockboard's `seq` through the logs that a node gives."""

from collections.abc import Callable, Collection
from functools import cache

from referee.extending import DAY, Audit, NoAnswer, Pinned, Refused, Row, hex_address
from referee.invariants.stockboard.events import TOPICS, BadEvent, decode
from referee.invariants.stockboard.projection import Gap, Projection
from referee.spec.stockboard import clauses
from referee.spec.stockboard.parameters import Conventions


class Follower:
    """One unbroken run of events from `seq` 1. It takes no more once it has met a fault."""

    def __init__(
        self, chain: Pinned, cursor: Callable[[Pinned], Row], emitters: Collection[int]
    ) -> None:
        self._cursor, self.emitters = cursor, emitters
        genesis = (chain.block.timestamp // DAY - cursor(chain).day) * DAY
        self.state = Projection(Conventions(), genesis)
        self.fault: BadEvent | None = None
        self._last_block = 0

    def take(self, chain: Pinned, first: int) -> bool:
        """Take the events from block `first` on, and tell whether they lead to the views' `seq`."""
        time_of = cache(lambda number: chain.block_at(number).timestamp)
        try:
            for mined in () if self.fault else chain.logs(first, self.emitters):
                for event in decode([mined.log], self.emitters):
                    self.state.apply(event, mined.timestamp or time_of(mined.block))
                    self._last_block = mined.block
        except BadEvent as fault:
            self.fault = fault
        return not self.fault and self.state.seq == self._cursor(chain).seq

    def explain_break(self, chain: Pinned, audit: Audit) -> str:
        """Say why the events do not lead to the views, and blame the game only on proof."""
        fault, last, seq = self.fault, self.state.seq, self._cursor(chain).seq
        if isinstance(fault, Gap) and fault.actual <= last:
            audit.equal(clauses.GAPLESS_SEQ, "the next event's seq", fault.actual, fault.expected)
        elif fault and not isinstance(fault, Gap):
            audit.equal(clauses.EVENTS_REBUILD, f"the number of false events ({fault})", 1, 0)
        elif seq <= last:
            newest = fault.actual if isinstance(fault, Gap) else last
            audit.equal(clauses.GAPLESS_SEQ, "the seq that the views return", seq, newest)
        elif not last:
            return "the logs lack seq 1: check --from-block, the addresses and the node's history"
        else:
            return self._explain_missing(chain, audit, last + 1)
        return f"the events cannot be followed past seq {last}"

    def _explain_missing(self, chain: Pinned, audit: Audit, seq: int) -> str:
        """A node's index may lose a log. The receipts of the block that used `seq` settle it."""
        first, last = self._last_block, chain.block.number
        try:
            while first < last:
                middle = (first + last) // 2
                used = self._cursor(Pinned(chain.node, middle)).seq >= seq
                first, last = (first, middle) if used else (middle + 1, last)
            logs = chain.receipted_logs(first)
        except (Refused, NoAnswer) as error:
            return f"the logs lack seq {seq}, and the node cannot show why: {error}"
        for address, topics, _ in logs:
            if topics[1:] == (seq,) and topics[0] in TOPICS.values():
                if address in self.emitters:
                    return f"the node's logs lack seq {seq}, which is in block {first}"
                return f"seq {seq} comes from {hex_address(address)}, which no --address names"
        subject = f"the number of events with seq {seq}, which block {first} used"
        audit.equal(clauses.GAPLESS_SEQ, subject, 0, 1)
        return f"the events cannot be followed past seq {seq - 1}"
