"""Judges a deployed game's invariants on its state at one block."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from referee.chain.ether import ETHER, TRANSFER_TOPIC
from referee.chain.rpc.node import hex_address
from referee.chain.rpc.pinned import Block, NoAnswer, Pinned
from referee.invariants.monitor import Judge
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.invariants import Invariant
from referee.spec.state import State
from referee.spec.views import Key, Row, Values, View

# A count from a contract decides how many calls follow.
_MOST_RECORDS = 1_000_000


class Target(NamedTuple):
    addresses: Mapping[str, int]
    from_block: int | None = None
    players: Sequence[int] = ()


class Audit(Judge):
    """What one block shows. A clause is in `scope`, with what was looked at, once it is judged."""

    def __init__(self) -> None:
        super().__init__()
        self.scope: dict[Clause, str] = {}
        # Why a clause could not be judged in full.
        self.gaps: dict[Clause, str] = {}
        # Set once the game is seen to have something at stake.
        self.in_use = False


class Watcher:
    """Its constructor raises `NoAnswer` if the addresses are not this game's.

    A subclass can find addresses by itself, and judge what takes the game's events.
    """

    from_events: ClassVar[tuple[Clause, ...]] = ()
    # Those of a subclass that no state can show, each with the reason.
    from_calls: ClassVar[Mapping[Clause, str]] = {}

    def __init__(
        self, spec: Spec, added: Sequence[Invariant], chain: Pinned, target: Target
    ) -> None:
        self.spec, self.target = spec, target
        self.invariants = [each for each in (*spec.invariants, *added) if not each.after]
        # Each of these must be judged in full for a pass.
        self.clauses = [*dict.fromkeys(each.clause for each in self.invariants), *self.from_events]
        self.beyond_state = {
            **{
                each.clause: f"needs the state around each call to {', '.join(sorted(each.after))}"
                for each in spec.invariants
                if each.after and each.clause not in self.clauses
            },
            spec.safety.owner: "needs the state around each of the owner's calls",
            **self.from_calls,
        }
        # The block up to which logs have been taken, and the users that they name.
        self.followed: Block | None = None
        self._found: set[int] = set()
        self.addresses = self.locate(chain)

    @classmethod
    def roles(cls, spec: Spec) -> tuple[Sequence[str], Sequence[str]]:
        """The contracts whose addresses must be given, and those that may be."""
        tokens = (symbol.lower() for symbol, each in spec.tokens.items() if each.address != ETHER)
        return [*(each.role for each in spec.contracts.values()), *tokens], ()

    @staticmethod
    def takes_players(spec: Spec) -> bool:
        return any(view.address_keys for view in spec.views.values())

    def locate(self, chain: Pinned) -> dict[str, int]:
        """The contracts and the tokens, by the names that a `State` knows."""
        given, spec = self.target.addresses, self.spec
        contracts = {each.called: given[each.role] for each in spec.contracts.values()}
        return contracts | {symbol: given.get(symbol.lower(), ETHER) for symbol in spec.tokens}

    def read(self, chain: Pinned, view: View, key: Key) -> Values:
        if view.words_each * len(view.functions) != len(view.fields):
            raise ValueError(f"the view {view.name} cannot be read from a chain")
        calls = (
            (self.addresses[self.spec.contracts[at].called], str(e)) for at, e in view.functions
        )
        return tuple(w for each in calls for w in chain.read(*each, *key, words=view.words_each))

    def named_users(self, state: State) -> Iterable[int]:
        """Those that the views name. The others are found in logs, or are given."""
        for view in (each for each in self.spec.views.values() if not each.address_keys):
            places = [place for place, each in enumerate(view.fields) if each.unit == "address"]
            for row in state.rows(view.name).values() if places else ():
                yield from (row[place] for place in places)

    def follow(self, chain: Pinned) -> bool:
        """Take the logs since `followed`, and tell whether the state must be read again now."""
        if self.takes_players(self.spec) and not self.target.players:
            own = [self.addresses[each.called] for each in self.spec.contracts.values()]
            first = self.next_block(chain, own[-1])
            tokens = {self.addresses[symbol] for symbol in self.spec.tokens}
            if tokens - {ETHER}:
                paid = chain.logs(first, tokens - {ETHER}, ([TRANSFER_TOPIC], None, own))
                self._found.update(each.log.topics[1] for each in paid)
            if ETHER in tokens:
                topics = (topic for each in chain.logs(first, own) for topic in each.log.topics)
                self._found.update(each for each in topics if 2**32 <= each < 2**160)
        self.followed = chain.block
        return False

    def judge(self, chain: Pinned, audit: Audit) -> "ChainState":
        """Judge the block that has just been followed. `NoAnswer` leaves the rest unjudged."""
        self.addresses = self.locate(chain)
        state = ChainState(self, chain, {*self._found, *self.target.players})
        for clause in dict.fromkeys(each.clause for each in self.invariants):
            own = [each for each in self.invariants if each.clause is clause]
            for each in own:
                audit.take(clause, judgements := each.judge(state))
                audit.in_use |= any(judgement.expected for judgement in judgements)
            among = f", among the addresses found ({len(state.users):,})" * state.is_partial
            audit.scope[clause] = "; ".join(each.text for each in own) + among
        if why := self._why_users_may_be_missing(state):
            audit.gaps |= dict.fromkeys(self.clauses, why)
        return state

    def _why_users_may_be_missing(self, state: State) -> str:
        if state.unaccounted:
            return (
                "the players found have less than the game's totals: either a total is wrong, "
                "or players are missing (see --player and --from-block)"
            )
        by_user = [each for each in self.spec.debts if each.view.address_keys]
        if by_user and not (self.target.players or any(each.total for each in by_user)):
            return "no total shows that every player was found: name them all with --player"
        return ""

    def forget(self) -> None:
        """Drop all that was learned from logs."""
        self.followed = None
        self._found.clear()

    def next_block(self, chain: Pinned, oldest_contract: int) -> int:
        if self.followed:
            return self.followed.number + 1
        start = self.target.from_block
        return chain.birth(oldest_contract) if start is None else start


class ChainState(State):
    """It reads each answer once, when it is first asked for, and keeps it in `answers`."""

    def __init__(self, watcher: Watcher, chain: Pinned, found: set[int]) -> None:
        super().__init__(watcher.spec, watcher.addresses)
        self._watcher, self._chain, self._found = watcher, chain, found
        self.is_partial = watcher.takes_players(self.spec)
        self.answers: dict[tuple[str, Key], Row] = {}

    @property
    def now(self) -> int:
        return self._chain.block.timestamp

    @cached_property
    def users(self) -> Sequence[int]:
        return sorted(self._found.union(self._watcher.named_users(self)) - {0})

    def rows(self, view: str) -> Mapping[Key, Row]:
        declared = self.spec.view_named(view)
        for part in (each for each in declared.key_names if each not in declared.address_keys):
            ids = self.spec.ids_of(part, self)
            if isinstance(ids, range) and (count := ids.stop - ids.start) > _MOST_RECORDS:
                raise NoAnswer(
                    f"the game counts {count:,} {part}s; at most {_MOST_RECORDS:,} are read"
                )
        keys = declared.on_chain(self) if declared.on_chain else self.keys(declared)
        return {key: self.row(view, *key) for key in keys}

    def row(self, view: str, *key: int) -> Row:
        if (view, key) not in self.answers:
            declared = self.spec.view_named(view)
            self.answers[view, key] = declared.row(self._watcher.read(self._chain, declared, key))
        return self.answers[view, key]

    def held(self, holder: int, token: int) -> int:
        if token == ETHER:
            return self._chain.balance(holder)
        return self._chain.word(token, "balanceOf(address)", holder) if token else 0

    def name(self, address: int) -> str:
        names = (name for name, each in self._addresses.items() if each == address)
        return next(names, hex_address(address))
