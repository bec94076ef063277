"""The fork stage: can each real user take out what they are owed, whatever the owner does?"""

import contextlib
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, Protocol

from referee.chain.abi.codec import Function, encode_words, signatures
from referee.chain.abi.types import parse_signature
from referee.chain.ether import ETHER
from referee.chain.evm.proxies import only_delegates, proxy_at
from referee.fuzz.deployed.forks import Forked
from referee.fuzz.deployed.handler import ForkHandler
from referee.fuzz.deployed.result import ForkStage
from referee.fuzz.deployed.session import ForkSession
from referee.fuzz.deployed.triage import ForkTriage
from referee.fuzz.differential.blame import Divergence
from referee.fuzz.differential.faults import Fault
from referee.fuzz.game.foreign import ALLOWANCE
from referee.fuzz.probing.takeovers import TAKE, Takeovers
from referee.spec.liabilities import Liability
from referee.spec.state import State

log = logging.getLogger("referee")

_TRANSFER_FROM = "transferFrom(address,address,uint256)"
_PLAYERS = 8
# Sets of arguments for each unknown function and caller.
_DRAWS = 24


class Past(Protocol):
    """What only the chain's logs tell."""

    def role_holders(self) -> Iterable[int]: ...

    def approvals(self, tokens: Collection[int], holders: Collection[int]) -> set[tuple[int, ...]]:
        """Each token, holder and spender."""

    def why_users_may_be_missing(self, state: State) -> str: ...


class ForkRun:
    def __init__(
        self,
        forked: Forked,
        engine: str,
        seed: int,
        changed: Mapping[str, Any],
        named: Sequence[int],
        stage: ForkStage,
    ) -> None:
        self._game, self._seed, self._live = forked.game, seed, forked.attach(engine)
        self._triage, self.stage = ForkTriage(forked, engine, changed, named), stage
        self._undetermined: Counter[str] = Counter()

    def run(self, past: Past, verified: Collection[int]) -> None:
        """The code at the `verified` addresses is that of the build."""
        live, stage = self._live, self.stage
        with self._game_on_fork("Judging the state") as (session, handler):
            session.review()
            claims = handler.claims()
            users = {*session.books.state.users, *(each.user for each in claims)}
            stage.users, stage.unchecked = len(users), list(live.hidden(session.books.state))
            stage.gaps += filter(None, [past.why_users_may_be_missing(session.books.state)])
            if not claims:
                stage.unchecked.append("withdrawals of real users, as nobody is owed anything yet")
            live.prepare(handler)
            self._pay_out(session, handler, "today", waits=False)
        with self._game_on_fork("Making the owner's worst moves") as (session, handler):
            live.abuse_powers(handler)
            live.wind_up(handler)
            self._pay_out(session, handler, "after the owner's worst moves", waits=True)
            self._name_unpaid(session, handler)
        if not live.owner and any(each.by_owner for each in self._game.spec.actions.values()):
            stage.gaps.append("the owner's moves were not made: give --address owner=ADDRESS")
        # What is broken already would only show again.
        if not stage.faults:
            self._play(sorted({each.user for each in claims} - {live.owner}) or sorted(users))
        self._spend_allowances(past, verified)
        suspects = list(past.role_holders())
        for name in live.contracts:
            self._take_over(name, suspects)
        self._probe(sorted(users))

    @contextlib.contextmanager
    def _game_on_fork(self, activity: str = "") -> Iterator[tuple[ForkSession, ForkHandler]]:
        if activity:
            log.info("%s of %s on the fork", activity, self._game.name)
        with ForkSession.undone(self._game, self._live) as session:
            yield session, ForkHandler(session, self._seed)
        self.stage.compared += session.compared.total()
        self._undetermined += session.undetermined
        unchecked, faults = self.stage.unchecked, self.stage.faults
        odd = (
            f"{each}, which does not follow from the other views" for each in session.unexplained
        )
        unchecked += [each for each in odd if each not in unchecked]
        actors = defaultdict[Fault, set[str]](set)
        for met in session.divergences:
            if (fault := next((each for each in faults if _is_same(each, met)), None)) is None:
                faults.append(fault := self._triage.fault(session, met))
                if actor := self._privileged(fault):
                    self.stage.needs[fault] = f"the {actor}" if actor in self._live.roles else actor
            if met.symptom != "invariant":
                actors[fault].add(session.steps[met.step].actor)
        self.stage.others |= Counter({fault: len(each) - 1 for fault, each in actors.items()})

    def _privileged(self, fault: Fault) -> str:
        """Whose powers its trace needs, if anyone's."""
        live, is_takeover = self._live, fault.clause == self._game.spec.safety.owner.id
        actors = (e.actor for e in fault.trace.steps if is_takeover or e.actor in live.roles)
        return next((e for e in actors if live.address_of(e) != ForkHandler.stranger), "")

    def _pay_out(
        self, session: ForkSession, handler: ForkHandler, when: str, *, waits: bool
    ) -> None:
        if waits:
            for due in sorted({each.due for each in handler.claims()}):
                handler.wait_until(due)
            self._live.prepare(handler)
        claims = [each for each in handler.claims() if _is_due(each, handler.now)]
        # Whoever comes last finds an insolvent contract empty.
        handler.random.shuffle(claims)
        self.stage.claims[when] = len(claims), sum(map(handler.collect, claims))
        session.review()

    def _name_unpaid(self, session: ForkSession, handler: ForkHandler) -> None:
        left = Counter(each.action for each in handler.claims())
        if unpayable := left.pop("", 0):
            self.stage.unchecked.append(f"{unpayable:,} debts that no declared action pays")
        if not (session.divergences or self.stage.faults):
            self.stage.gaps += [
                f"{count:,} claims by {action} did not fall due, so they were not tried"
                for action, count in left.items()
            ]

    def _play(self, users: Sequence[int]) -> None:
        """From the state as it is, and then from the next season on, when nothing is hidden."""
        live, random = self._live, Random(self._seed)
        for winds_up in (False, True) if live.resumes else (False,):
            players = random.sample(users, min(len(users), _PLAYERS))
            with self._game_on_fork("Playing beside the model") as (session, handler):
                if winds_up:
                    live.wind_up(handler)
                session.model_from = len(session.steps)
                live.play(handler, players)
                if winds_up:
                    live.wind_up(handler)
                due = [e for e in handler.claims() if e.user in players and _is_due(e, handler.now)]
                for claim in due:
                    handler.collect(claim)
                session.review()
        if not self.stage.compared:
            self.stage.unchecked.append("play from this state, which the model cannot take up")
        if self._undetermined:
            calls = ", ".join(f"{count:,} to {name}" for name, count in self._undetermined.items())
            self.stage.unchecked.append(f"calls whose outcome the model could not tell: {calls}")

    def _spend_allowances(self, past: Past, verified: Collection[int]) -> None:
        """A constructor or an earlier implementation may have left one, of which no code tells."""
        live, own = self._live, self._live.accounts.contracts
        for token, holder, spender in sorted(past.approvals(live.tokens.keys() - {ETHER}, own)):
            allowed = int.from_bytes(
                live.engine.view(token, ALLOWANCE.encode(holder, spender)) or b""
            )
            amount = min(allowed, live.held(holder, token))
            if not amount or spender in own or spender in verified:
                continue
            if live.engine.code(spender):
                lender, what = live.name_of(holder), live.tokens[token].symbol
                contract = live.name_of(spender)
                self.stage.gaps.append(f"{lender} has let the contract {contract} spend its {what}")
                continue
            with self._game_on_fork() as (_, handler):
                handler.call(spender, token, _TRANSFER_FROM, holder, spender, amount)

    def _take_over(self, name: str, suspects: Sequence[int]) -> None:
        live, stranger = self._live, ForkHandler.stranger
        engine: Any = live.engine
        proxy = proxy_at(engine, address := live.contracts[name].address, engine.stored)
        takeovers = Takeovers(live, name, proxy)

        def named_by_refusal() -> list[int]:
            """A check of the caller reads whom it wants."""
            words = (value >> shift for _, _, value, _ in engine.accesses() for shift in (0, 8, 16))
            return [each for word in words if (each := word % 2**160) >> 64]

        found = [(stranger, [each]) for each in takeovers.initialisers(stranger)]
        roles = [*map(live.world.address, live.roles), proxy.upgrader if proxy else 0, *suspects]
        callers = dict.fromkeys(filter(None, [stranger, *roles]))
        upgrade = takeovers.upgrade(callers, named_by_refusal)
        for caller, calls in [*found, *filter(None, [upgrade])]:
            with self._game_on_fork() as (_, handler):
                for call in calls:
                    # A transparent proxy hands none of its admin's calls on.
                    is_barred = proxy and caller == proxy.upgrader and call["signature"] == TAKE
                    handler.send(stranger if is_barred else caller, call)
        if proxy and not upgrade and proxy.kind not in ("clone", "erc1967"):
            why = f"it is a proxy ({proxy.kind}), and whoever can upgrade it was not found"
            self.stage.gaps.append(f"{name} may be upgradeable: {why}")
        elif proxy and not upgrade and not only_delegates(engine.code(address)):
            self.stage.gaps.append(f"{name}'s proxy does more than hand calls on")

    def _probe(self, users: Sequence[int]) -> None:
        """The code's other functions, with the storage that the chain has behind them."""
        live, random = self._live, Random(self._seed)
        callers = [ForkHandler.stranger, *filter(None, map(live.world.address, live.roles))]
        held = [live.held(e.address, t) for e in live.contracts.values() for t in list(live.tokens)]
        own = [each.address for each in live.contracts.values()]
        with self._game_on_fork("Trying the other functions") as (_, handler):
            for contract in live.contracts.values():
                for signature in sorted(
                    signatures(contract.artifact.abi).keys() - contract.known.keys()
                ):
                    for caller in callers:
                        addresses = [caller, caller, *live.tokens, *own, *users[:2]]
                        numbers = [0, 1, 2, *filter(None, held), *addresses]
                        draws = _draws(signature, addresses, numbers, random)
                        if words := self._that_writes(caller, contract.address, signature, draws):
                            handler.call(caller, contract.address, signature, *words[0])

    def _that_writes(
        self, caller: int, to: int, signature: str, draws: Sequence[Sequence[int]]
    ) -> list[Sequence[int]]:
        engine: Any = self._live.engine
        for words in draws:
            with engine.undone():
                outcome = engine.transact(
                    caller, to, Function(signature).selector + encode_words(*words)
                )
                if outcome.ok and any(old != new for *_, old, new in engine.accesses()):
                    return [words]
        return []


def _is_same(fault: Fault, met: Divergence) -> bool:
    known = fault.divergence
    if met.symptom == "invariant":
        return {*met.invariants} <= {fault.clause, *fault.consequences}
    return met.action == known.action and met.is_like(known) and fault.clause in met.clauses


def _is_due(claim: Liability, now: int) -> bool:
    return bool(claim.action and claim.amount and claim.due <= now)


def _draws(
    signature: str, addresses: Sequence[int], numbers: Sequence[int], random: Random
) -> list[Sequence[int]]:
    kinds = parse_signature(signature).parts
    pools = [
        addresses if e.text == "address" else numbers
        for e in kinds
        for _ in range(e.word_count or 1)
    ]
    return [*dict.fromkeys(tuple(map(random.choice, pools)) for _ in range(_DRAWS))]
