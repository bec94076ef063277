"""Judges a deployed game's invariants on its state at one block."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from referee.chain.ether import ETHER, TRANSFER_TOPIC
from referee.chain.rpc.pinned import Block, NoAnswer, Pinned
from referee.invariants.monitor import Judge
from referee.invariants.reading import Read, ReadState
from referee.spec.clauses import Clause
from referee.spec.declaration import Spec
from referee.spec.invariants import Invariant
from referee.spec.state import OWNER, State
from referee.spec.unknown import Undetermined
from referee.spec.views import Key, Values, View


class Target(NamedTuple):
    """With a binding, `readers` gives its views at a block and for some addresses."""

    addresses: Mapping[str, int]
    from_block: int | None = None
    players: Sequence[int] = ()
    readers: Callable[[Pinned, Mapping[str, int]], Read] | None = None
    missing_facts: frozenset[str] = frozenset()
    deployer: int = 0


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
        self.found: set[int] = set()
        self.addresses = self.locate(chain)

    @classmethod
    def roles(cls, spec: Spec) -> tuple[Sequence[str], Sequence[str]]:
        """The contracts whose addresses must be given, and those that may be."""
        tokens = (symbol.lower() for symbol, each in spec.tokens.items() if each.address != ETHER)
        return [*(each.role for each in spec.contracts.values()), *tokens], (OWNER,)

    @staticmethod
    def takes_players(spec: Spec) -> bool:
        return any(view.address_keys for view in spec.views.values())

    def locate(self, chain: Pinned) -> dict[str, int]:
        """The contracts and the tokens, by the names that a `State` knows."""
        given, spec = self.target.addresses, self.spec
        contracts = {each.called: given[each.role] for each in spec.contracts.values()}
        tokens = {symbol: given.get(symbol.lower(), ETHER) for symbol in spec.tokens}
        return contracts | tokens | self.find(chain, OWNER, contracts.values(), "owner()")

    def find(
        self, chain: Pinned, name: str, contracts: Iterable[int], getter: str
    ) -> dict[str, int]:
        """An address by its name, as it is given or as one of the contracts answers. Or none."""
        if (role := name.removeprefix("the ")) in self.target.addresses:
            return {name: self.target.addresses[role]}
        for contract in contracts:
            with contextlib.suppress(NoAnswer):
                return {name: chain.word(contract, getter) % 2**160}
        return {}

    def state(self, chain: Pinned) -> "ChainState":
        """Of the block that has just been followed."""
        return ChainState(self, chain, {*self.found, *self.target.players})

    def read(self, chain: Pinned, view: View, key: Key) -> Values:
        if self.target.readers:
            return self.target.readers(chain, self.addresses)(view, key)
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
                self.found.update(each.log.topics[1] for each in paid)
            if ETHER in tokens:
                topics = (topic for each in chain.logs(first, own) for topic in each.log.topics)
                self.found.update(each for each in topics if 2**32 <= each < 2**160)
        self.followed = chain.block
        return False

    def judge(self, chain: Pinned, audit: Audit) -> "ChainState":
        """Judge the block that has just been followed. `NoAnswer` leaves the rest unjudged."""
        self.addresses = self.locate(chain)
        state = self.state(chain)
        for clause in dict.fromkeys(each.clause for each in self.invariants):
            texts = []
            for each in (each for each in self.invariants if each.clause is clause):
                try:
                    audit.take(clause, judgements := each.judge(state))
                except Undetermined:
                    texts.append(f"not evaluated, as the binding does not show it: {each.text}")
                    continue
                audit.in_use |= any(judgement.expected for judgement in judgements)
                texts.append(each.text)
            among = f", among the addresses found ({len(state.users):,})" * state.is_partial
            audit.scope[clause] = "; ".join(texts) + among
        if why := self.why_users_may_be_missing(state):
            audit.gaps |= dict.fromkeys(self.clauses, why)
        return state

    def why_users_may_be_missing(self, state: State) -> str:
        if state.unaccounted:
            return (
                "the players found have less than the game's totals: either a total is wrong, "
                "or players are missing (see --player and --from-block)"
            )
        by_user = [each for each in self.spec.debts if each.view.address_keys]
        totals = (self.spec.views[e.total[0]].field(e.total[1]).fact for e in by_user if e.total)
        if by_user and not (self.target.players or {*totals} - self.target.missing_facts):
            return "no total shows that every player was found: name them all with --player"
        return ""

    def forget(self) -> None:
        """Drop all that was learned from logs."""
        self.followed = None
        self.found.clear()

    def next_block(self, chain: Pinned, oldest_contract: int) -> int:
        if self.followed:
            return self.followed.number + 1
        start = self.target.from_block
        return chain.birth(oldest_contract) if start is None else start


class ChainState(ReadState):
    def __init__(self, watcher: Watcher, chain: Pinned, found: set[int]) -> None:
        super().__init__(
            watcher.spec,
            watcher.addresses,
            chain,
            chain.block.timestamp,
            partial(watcher.read, chain),
            lambda state: found.union(watcher.named_users(state)),
            watcher.target.missing_facts,
        )
