"""Calls to entry points that the binding does not know, and that the model cannot judge."""

import copy
from collections.abc import Mapping, Sequence
from itertools import repeat, starmap
from typing import Annotated, NamedTuple, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from referee.chain.engine import Log, Outcome
from referee.chain.hashing import keccak
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.deployment import Deployment
from referee.invariants.monitor import Monitor, Observed, Violation
from referee.spec.model import Model
from referee.spec.views import Key

FOREIGN = "call"
_APPROVAL = int.from_bytes(keccak(b"Approval(address,address,uint256)"))


class ForeignCall(TypedDict):
    """`data` is what is sent, with `value` in ether. The rest says it for people."""

    contract: str
    signature: str
    arguments: str
    data: Annotated[str, Field(pattern=r"^0x([0-9a-fA-F]{2})*$")]
    value: NotRequired[Annotated[int, Field(ge=0, lt=2**256)]]


class Trial(NamedTuple):
    """`shown` has the old and the new value of each word of a view that changed."""

    changed_something: bool
    shown: list[tuple[int, int]]
    violations: list[Violation]


def try_out(
    deployment: Deployment,
    readers: Mapping[str, Reader],
    model: Model,
    monitor: Monitor,
    sender: int,
    outcome: Outcome,
) -> Trial:
    """Judge an accepted call by the invariants alone, on a copy of the monitor."""
    trial = copy.deepcopy(monitor, {id(monitor.accounts): monitor.accounts})
    views, clause = deployment.spec.views, deployment.spec.safety.owner
    trial.shown.earlier.clear()
    # Any address that could have been an argument may now have something in its name.
    accounts = [0, *deployment.names]
    unreadable = False
    for view in views.values():
        for key in view.every(model, accounts):
            if (answer := readers[view.name](*key)) is None:
                unreadable = True
            elif any(answer) or trial.shown.now(view.name, *key):
                trial.shown.record(view.name, key, answer)

    moved = deployment.net_transfers(outcome.logs)
    trial.after_foreign_call(
        Observed(FOREIGN, sender, {}, True, moved, (), model.now, outcome.logs)
    )
    for token, topics, data in _approvals(deployment, outcome.logs):
        subject = (
            f"what {deployment.name_of(topics[2])} may take from {deployment.name_of(topics[1])}"
        )
        trial.at_most(clause, subject, int.from_bytes(data), 0, token)
    trial.equal(clause, "the number of views that stopped answering", int(unreadable), 0)
    shown = [
        change
        for (name, key), old in trial.shown.earlier.items()
        for change in zip(old or repeat(0), trial.shown.now(name, *key) or (), strict=False)
        if change[0] != change[1]
    ]

    def is_its_doing(name: str, key: Key) -> bool:
        """Time alone changes some answers, and then the model knows."""
        now, old = trial.shown.now(name, *key) or (), trial.shown.earlier[name, key] or ()
        expected = views[name].expect(model, *key)
        return now != (*expected, *old[len(expected) :])

    changed = bool(moved) or any(starmap(is_its_doing, trial.shown.earlier))
    return Trial(changed, shown, trial.violations)


def _approvals(deployment: Deployment, logs: Sequence[Log]) -> list[Log]:
    game = {contract.address for contract in deployment.contracts.values()}
    return [
        log
        for log in logs
        if log.address in deployment.tokens and log.topics[0] == _APPROVAL and log.topics[1] in game
    ]
