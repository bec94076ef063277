"""Trying every entry point that the binding does not know, in games with money at stake."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from referee.chain.abi.codec import signatures
from referee.chain.abi.types import parse_signature
from referee.chain.evm.proxies import Proxy, proxy_at
from referee.fuzz.differential.confirmation import JUDGE
from referee.fuzz.differential.faults import Failure, Fault
from referee.fuzz.differential.recorders import recording
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.evidence import Tally
from referee.fuzz.game.foreign import CONSTRUCTOR, FOREIGN, ForeignCall
from referee.fuzz.game.proxies import INITIALISER
from referee.fuzz.game.subject import Subject
from referee.fuzz.probing.arguments import ArgumentPool
from referee.fuzz.probing.takeovers import TAKE, Takeovers
from referee.fuzz.search.discoveries import Discovery
from referee.fuzz.search.handler import Handler
from referee.fuzz.search.shard import Shard
from referee.fuzz.triage.grouping import Triage
from referee.invariants.decisions.dataflow.evidence import Evidence
from referee.spec.results.decisions import Target

# Sets of arguments for each entry point, caller and state. Simple functions need fewer.
DRAWS = 48
_UNLIMITED = 10**9
_Step = tuple[str, ForeignCall]


@dataclass(frozen=True)
class Probing:
    """`tally` counts each target's calls under its name. `full_exits` paid everyone."""

    targets: list[Target]
    tally: Tally
    games: int
    full_exits: int
    faults: list[Fault]
    # The game with all targets, with the first call to each.
    kept: Sequence[Discovery] = ()
    evidence: Evidence = field(default_factory=Evidence)


class _Played(NamedTuple):
    shard: Shard
    paid_out: bool
    kept: Sequence[Discovery]


def unknown_entry_points(deployment: Deployment) -> list[Target]:
    targets = []
    for name, contract in deployment.contracts.items():
        abi = contract.artifact.abi
        unknown = [each for each in signatures(abi) if each not in contract.known]
        unknown += [each["type"] for each in abi if each["type"] in ("fallback", "receive")]
        targets += [Target(name, signature) for signature in sorted(unknown)]
    return targets


def run_probing(
    subject: Subject, engine: str, seed: int, interrupted: Callable[[], bool] = lambda: False
) -> Probing:
    """Play one game with all targets, and one more with each that accepted a call.

    The first finds what takes two functions. The others keep one back door from hiding another.
    """
    deployment = subject.deploy(engine, {})
    targets = unknown_entry_points(deployment)

    def new_shard() -> Shard:
        return Shard(
            subject, engine, seed, _UNLIMITED, check_in=lambda *_: interrupted(), record=True
        )

    def play(group: Sequence[Target]) -> _Played:
        shard = new_shard()
        played = _play(shard, group)
        evidence.add(shard.result().evidence)
        return played

    faults: list[Fault] = []
    evidence = Evidence()

    def triaged(shard: Shard, failure: Failure) -> list[Fault]:
        return Triage(subject, engine, shard.tally, interrupted, lambda _: None).run([failure])

    def investigate(shard: Shard) -> None:
        """Stop at the first back door: what follows it in the same game is its doing."""
        for failure in sorted(shard.failures, key=lambda each: len(each.steps)):
            ordinary = {each.clause for each in faults if not targets_in(each)}
            if failure.steps[-1:] and failure.steps[-1].action == FOREIGN:
                ordinary.clear()
            if ordinary.isdisjoint(failure.divergence.clauses):
                found = [each for each in triaged(shard, failure) if each.clause not in ordinary]
                faults.extend(found)
                if any(map(targets_in, found)):
                    return

    for name, proxy in _prone_to_takeover(deployment):
        for find in (_initialisers, _upgrade):
            _take_over(shard := new_shard(), partial(find, name, proxy))
            taken = [e for e in shard.failures if e.steps[-1:] and e.steps[-1].action == FOREIGN]
            found = (fault for each in taken for fault in triaged(shard, each) if targets_in(fault))
            faults += {tuple(targets_in(each)): each for each in found}.values()
    # What is known to be open would end each game at once.
    tried = [each for each in targets if not any(each in targets_in(fault) for fault in faults)]
    together = play(tried)
    open_doors = [each for each in targets if together.shard.tally.accepted[str(each)]]
    games = [play([each]) for each in open_doors if not _is_view(deployment, each)]
    for each in games:
        investigate(each.shard)
    if guilty := {target for fault in faults for target in targets_in(fault)} & {*tried}:
        together = play([each for each in tried if each not in guilty])
    investigate(together.shard)

    total = Tally()
    for each in (*games, together):
        total.add(each.shard.tally)
    full_exits = sum(each.paid_out for each in (*games, together))
    return Probing(targets, total, len(games) + 1, full_exits, faults, together.kept, evidence)


def _is_view(deployment: Deployment, target: Target) -> bool:
    entry = signatures(deployment.contracts[target.contract].artifact.abi).get(target.signature, {})
    return entry.get("stateMutability") in ("view", "pure")


def targets_in(fault: Fault) -> list[Target]:
    calls = [step.args for step in fault.trace.steps if step.action == FOREIGN]
    own = [each for each in calls if each["signature"] not in (CONSTRUCTOR, TAKE)]
    return sorted({Target(each["contract"], each["signature"]) for each in own or calls})


def _prone_to_takeover(deployment: Deployment) -> Iterator[tuple[str, Proxy | None]]:
    engine: Any = deployment.engine
    storage = {(address, slot): value for address, slot, value in engine.storage()}
    for name, contract in deployment.contracts.items():
        proxy = proxy_at(engine, contract.address, lambda *slot: storage.get(slot, 0))
        if proxy or any(INITIALISER.fullmatch(e.get("name", "")) for e in contract.artifact.abi):
            yield name, proxy


def _initialisers(name: str, proxy: Proxy | None, handler: Handler) -> list[_Step]:
    stranger = handler.shard.game.setting.probers[-1]
    takeovers = Takeovers(handler.session.deployment, name, proxy)
    return [(stranger, each) for each in takeovers.initialisers(handler.address(stranger))]


def _upgrade(name: str, proxy: Proxy | None, handler: Handler) -> list[_Step]:
    callers = map(handler.address, reversed(handler.shard.game.setting.probers))
    found = Takeovers(handler.session.deployment, name, proxy).upgrade(callers)
    return [(handler.name(found[0]), each) for each in found[1]] if found else []


def _take_over(shard: Shard, find: Callable[[Handler], list[_Step]]) -> None:
    handler: Handler = shard.game.search.handler(shard, {})
    handler.random.seed(f"probing/{shard.seed}")
    with handler.session, handler.guarded():
        handler.sweep("in use")
        next(handler.funded_states())
        with recording(handler.session.deployment.engine, None):
            steps = find(handler)
        for actor, call in steps:
            handler.do(FOREIGN, actor, **call)


def _play(shard: Shard, targets: Sequence[Target]) -> _Played:
    handler: Handler = shard.game.search.handler(shard, {})
    handler.random.seed(f"probing/{shard.seed}")
    # Twice over if there are several, so that each also comes after each of the others.
    rounds, paid_out = 2 if len(targets) > 1 else 1, False
    with handler.session, handler.guarded():
        handler.sweep("in use")
        for state, _ in enumerate(handler.funded_states()):
            pool = ArgumentPool(handler)
            callers = dict.fromkeys([*shard.game.setting.probers, pool.most_involved()])
            for target in [*targets] * rounds:
                draws = DRAWS // rounds
                if _is_view(handler.session.deployment, target):
                    draws = int(state == 0)
                for caller in callers:
                    _probe(handler, pool, target, caller, draws)
        paid_out = handler.finish()
    return _Played(shard, paid_out, [Discovery(handler.setup, handler.session.steps, ())])


def _probe(handler: Handler, pool: ArgumentPool, target: Target, caller: str, draws: int) -> None:
    plain = target.signature in ("fallback", "receive")
    kinds = () if plain else parse_signature(target.signature).parts
    calls = dict(pool.draw(target, kinds, caller) for _ in range(draws))
    if draws > 1 and handler.shard.engine != JUDGE:
        with recording(handler.session.deployment.engine, None):
            calls |= pool.dig(target, kinds, caller)
    known = len(handler.session.divergences)
    for (data, arguments), ether in product(calls.items(), pool.ether_for(target)):
        sent = {"arguments": arguments, "data": data} | ({"value": ether} if ether else {})
        kept = handler.do(FOREIGN, caller, **target._asdict(), **sent)
        if len(handler.session.divergences) > known:
            return
        tally = handler.shard.tally
        first_try = tally.refused[str(target)] + tally.accepted[str(target)] == 1
        if not (kept or first_try):
            handler.session.forget_last_step()
