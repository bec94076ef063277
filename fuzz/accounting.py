"""Hands what the search and the probing saw to the analysis, and its leads to a directed search."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial

from referee.chain.ether import ETHER
from referee.chain.evm.engines import fastest_engine, new_engine, trace_again
from referee.chain.evm.recording import Witness
from referee.chain.solc.code_map import CodeMap
from referee.fuzz.campaign import Campaign
from referee.fuzz.differential.recorders import Recorders
from referee.fuzz.directed.ahead import Ahead
from referee.fuzz.directed.search import Directed, search_directed
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.subject import Subject
from referee.fuzz.probing.entry_points import Probing, targets_in
from referee.invariants.decisions.accounting import account
from referee.invariants.decisions.dataflow.cover import affordable
from referee.invariants.decisions.dataflow.evidence import Evidence, World
from referee.invariants.decisions.leads import Guide
from referee.spec.results.decisions import Accounting, Target


def account_for(
    subject: Subject,
    campaign: Campaign,
    probing: Probing,
    interrupted: Callable[[], bool] = lambda: False,
    abrupt: Callable[[], AbstractContextManager[object]] = nullcontext,
    ahead: Ahead | None = None,
) -> tuple[Directed, Accounting]:
    """The analysis cannot wind up when `interrupted`, so it runs inside `abrupt`."""
    with ExitStack() as analysis:
        with abrupt():
            accounting, guide = analysis.enter_context(_analysis(subject, campaign, probing))
        known = [*campaign.faults, *probing.faults]
        return search_directed(subject, campaign, known, accounting, guide, interrupted, ahead)


def _analysis(
    subject: Subject, campaign: Campaign, probing: Probing
) -> AbstractContextManager[tuple[Accounting, Guide]]:
    engine, evidence = campaign.plan.engine, Evidence()
    recorders = Recorders(engine, subject.codes)
    deployments = list(_deployments(subject, engine, recorders))
    for each in (recorders.evidence(), campaign.evidence, probing.evidence):
        evidence.add(each)
    evidence.compared.witnesses = affordable(
        subject.codes, subject.build.fork, evidence.compared.witnesses
    )
    deployment = deployments[0]
    harmful = [each for each in probing.faults if each.is_shown]
    world = World(
        subject.codes,
        contracts={each.name: each.name for each in subject.libraries.values()}
        | {each.artifact.name: name for name, each in deployment.contracts.items()},
        known={
            Target(name, signature): action
            for name, each in deployment.contracts.items()
            for signature, action in each.known.items()
        },
        guilty={target for fault in harmful for target in targets_in(fault)},
        name_of=partial(_name, deployments),
        actors=set(deployment.actors.values()),
        has_code=lambda address: any(each.engine.code(address % 2**160) for each in deployments),
        trace=partial(trace_again, fastest_engine(), subject.build.fork),
        limits=subject.limits,
        has_ether=ETHER in deployment.tokens,
    )
    return account(world, evidence, CodeMap(subject.build))


def _deployments(subject: Subject, engine: str, recorders: Recorders) -> Iterator[Deployment]:
    """With each choice of each part of the setup, as the search goes through them."""
    setting = subject.game.setting
    for turn in range(max(map(len, setting.setups.values()), default=1)):
        chain = new_engine(engine, subject.build.fork)
        chain.recorder = recorders.compared
        yield subject.deploy(chain, setting.setup_at(turn))


def _name(deployments: Sequence[Deployment], witness: Witness, address: int) -> str:
    def likeness(deployment: Deployment) -> int:
        return sum(deployment.engine.code(at) == code for at, _, code in witness.accounts)

    return max(deployments, key=likeness).name_of(address)
