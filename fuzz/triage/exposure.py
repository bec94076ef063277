"""Who can bring a fault about, and whether it keeps money from its owner."""

import contextlib
import copy
from typing import NamedTuple

from referee.chain.evm.engines import fastest_engine
from referee.fuzz.differential.excuses import IMPOSSIBLE_STATE
from referee.fuzz.differential.faults import Fault
from referee.fuzz.differential.replay import replay
from referee.fuzz.differential.session import OUT_OF_GAS, Session
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.setups import CHAIN, CROWD, START_BLOCK, START_TIME
from referee.fuzz.game.subject import Subject
from referee.fuzz.game.trace import Intent
from referee.spec.call import Call, Halted
from referee.spec.results.routes import ANYONE


class Exposure(NamedTuple):
    by: str = ANYONE
    locks_money: bool = False


def exposure_of(subject: Subject, fault: Fault) -> Exposure:
    locks = OUT_OF_GAS in fault.divergence.traits or (
        fault.divergence.symptom == "refused" and _would_pay(subject, fault)
    )
    named = fault.trace.setup.keys() & subject.game.setting.numbers.keys()
    if named - {CHAIN, CROWD, START_BLOCK, START_TIME}:
        return Exposure("one chosen account", locks)
    return Exposure(_role_needed(subject, fault), locks)


def _role_needed(subject: Subject, fault: Fault) -> str:
    """A role may have taken the last step by chance, so a stranger tries it too."""
    *roles, stranger = subject.game.setting.probers or [""]
    steps = list(fault.trace.steps)
    for index, step in enumerate(steps):
        if step.actor in roles and (step.action == FOREIGN or index == len(steps) - 1):
            steps[index] = step._replace(actor=stranger)
            last = replay(subject, fastest_engine(), fault.trace.setup, steps).last
            if not (last and fault.clause in (*last.clauses, *last.invariants)):
                return f"the {step.actor}"
    return ANYONE


def _would_pay(subject: Subject, fault: Fault) -> bool:
    """Whether the rules have the last step pay a user."""
    steps, paid = fault.trace.steps, list[bool]()

    def try_on_a_copy(session: Session, step: Intent) -> None:
        if len(session.steps) < len(steps) - 1:
            return
        model, deployment = copy.deepcopy(session.model), session.deployment
        model.now, model.block = model.now + step.seconds, model.block + step.blocks
        model.ledger.moves.clear()
        with contextlib.suppress(Halted, *IMPOSSIBLE_STATE):
            call = Call(step.action, deployment.actors[step.actor])
            subject.game.spec.actions[step.action].run(
                model, call, **deployment.predict(model, step)
            )
        users = deployment.actors.values()
        paid.extend(target in users and amount > 0 for _, _, target, amount in model.ledger.moves)

    replay(subject, fastest_engine(), fault.trace.setup, steps, before=try_on_a_copy)
    return any(paid)
