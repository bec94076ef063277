"""A fork as a trace stores it, and playing a trace on one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, cast

from referee.chain.evm.engines import fastest_engine
from referee.chain.evm.fork import ForkEngine
from referee.chain.fetched import Account, Clock, Fetched
from referee.chain.solc.artifacts import Build
from referee.fuzz.deployed.live import Live, Site
from referee.fuzz.deployed.session import ForkSession
from referee.fuzz.differential.faults import Fault
from referee.fuzz.differential.replay import Replay
from referee.fuzz.game.definition import Game
from referee.fuzz.game.trace import Fork, Intent, StoredAccount

_MOST_PLACES = 12


@dataclass(frozen=True)
class Forked:
    """A game at one block. `build` need only have its ABI."""

    game: Game
    conventions: Any
    build: Build
    fork: Fork
    state: Fetched

    def attach(self, engine: str, fork: Fork | None = None) -> Live:
        fork = fork or self.fork
        chain = ForkEngine(engine, self.state, Clock(fork.number, fork.timestamp, fork.hashes))
        site = Site(fork.addresses, lambda _: fork.users, fork.born)
        game = self.game
        live = game.live()(game.spec, chain, site, self.build, self.conventions, game.binding)
        live.see_clock(fork.number, fork.timestamp)
        return live

    def replay(self, live: Live, steps: Sequence[Intent], model_from: int | None) -> Replay:
        """All views are read before the last step, and the invariants are judged after it."""
        with ForkSession.undone(self.game, live) as session:
            session.model_from = model_from
            for index, step in enumerate(steps, 1):
                if index == len(steps):
                    session.read()
                session.play(step)
            if all(each.step < len(steps) - 1 for each in session.divergences):
                session.review()
            return Replay(steps, session.took_effect, session.divergences)

    def answers_that_show(self, fault: Fault) -> dict[tuple[int, bytes], bytes | None]:
        """After its trace: what the contracts hold and owe in all, and the views that differ."""
        live, spec = self.attach(fastest_engine(), fault.trace.fork), self.game.spec
        session, engine = ForkSession(self.game, live), cast(ForkEngine, live.engine)
        for step in fault.trace.steps:
            session.play(step)
        engine.answers = answers = dict[tuple[int, bytes], bytes | None]()
        totals = [(view.name, ()) for view in spec.views.values() if not view.key_names]
        for name, key in (*fault.divergence.places[:_MOST_PLACES], *totals):
            if name in live.readers:
                live.readers[name](*key)
        for holder, token in product(live.accounts.contracts, list(live.tokens)):
            live.held(holder, token)
        return answers


def with_state(fork: Fork, states: Sequence[Fetched]) -> Fork:
    accounts = {
        address: StoredAccount(nonce=nonce, balance=balance, code=code, storage={})
        for state in states
        for address, (nonce, balance, code) in sorted(state.accounts.items())
    }
    for (address, slot), value in sorted(
        each for state in states for each in state.storage.items()
    ):
        accounts[address].storage[slot] = value
    return fork.model_copy(update={"accounts": accounts})


def state_of(fork: Fork) -> Fetched:
    state = Fetched(fork.chain_id, fork.evm)
    for address, each in fork.accounts.items():
        state.accounts[address] = Account(each.nonce, each.balance, each.code)
        state.storage.update({(address, slot): value for slot, value in each.storage.items()})
    return state
