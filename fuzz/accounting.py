"""Hands what the search and the probing saw to the analysis of decisions."""

from functools import partial

from referee.chain.code_map import CodeMap
from referee.chain.engines import fastest_engine, new_engine, trace_again
from referee.fuzz.probing import Probing, targets_in
from referee.fuzz.recorders import Recorders
from referee.fuzz.subject import Subject
from referee.invariants.decisions.accounting import account
from referee.invariants.decisions.cover import affordable
from referee.invariants.decisions.evidence import Evidence, World
from referee.spec.decisions import Accounting, Target


def account_for(subject: Subject, engine: str, searched: Evidence, probing: Probing) -> Accounting:
    evidence = Evidence()
    for each in (_deployments(subject, engine), searched, probing.evidence):
        evidence.add(each)
    evidence.compared.witnesses = affordable(
        subject.codes, subject.build.fork, evidence.compared.witnesses
    )
    table = subject.table(engine, {})
    harmful = [each for each in probing.faults if each.confirmed is not False]
    world = World(
        subject.codes,
        contracts={each.artifact.name: name for name, each in table.contracts.items()},
        known={
            Target(name, signature): action
            for name, each in table.contracts.items()
            for signature, action in each.known.items()
        },
        guilty={target for fault in harmful for target in targets_in(fault)},
        name_of=table.name_of,
        actors=set(table.actors.values()),
        has_code=lambda address: bool(table.engine.code(address % 2**160)),
        trace=partial(trace_again, fastest_engine(), subject.build.fork),
    )
    return account(world, evidence, CodeMap(subject.build))


def _deployments(subject: Subject, engine: str) -> Evidence:
    """With each choice of each part of the setup, as the search goes through them."""
    recorders, setups = Recorders(engine, subject.codes), subject.game.setups
    for turn in range(max(map(len, setups.values()), default=1)):
        chain = new_engine(engine, subject.build.fork)
        chain.recorder = recorders.compared
        subject.table(chain, {part: each[turn % len(each)] for part, each in setups.items()})
    return recorders.evidence()
