"""Calls to entry points that the binding does not know, and that the model cannot judge."""

import copy
from collections.abc import Mapping, Sequence
from itertools import repeat, starmap
from typing import Annotated, Any, NamedTuple, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from referee.chain.abi.codec import Function
from referee.chain.engine import DeploymentError, Log, Outcome
from referee.chain.hashing import keccak
from referee.fuzz.game.bindings.readers import Reader
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.proxies import INITIALISER
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.trace import TraceError
from referee.invariants.monitor import Judge, Monitor, Observed, Violation
from referee.spec.model import Model
from referee.spec.views import Key

FOREIGN = "call"
# A call with this `signature` deploys its `data`. A fixed sender fixes the address.
CONSTRUCTOR, THIEF, THIEF_DEPLOYER = "constructor", "Thief", address_of("thief")
_HIJACKED = (int.from_bytes(keccak(b"Hijacked()")),)
ALLOWANCE = Function("allowance(address,address)")
APPROVAL = int.from_bytes(keccak(b"Approval(address,address,uint256)"))


class ForeignCall(TypedDict):
    """`data` is sent, with `value` in ether, `to` an address or else to the game's `contract`.

    The rest says it for people.
    """

    contract: str
    signature: str
    arguments: str
    data: Annotated[str, Field(pattern=r"^0x([0-9a-fA-F]{2})*$")]
    value: NotRequired[Annotated[int, Field(ge=0, lt=2**256)]]
    to: NotRequired[Annotated[int, Field(ge=0, lt=2**160)]]


class Trial(NamedTuple):
    """`shown` has the old and the new value of each word of a view that changed."""

    changed_something: bool
    shown: list[tuple[int, int]]
    violations: list[Violation]


def send_foreign(deployment: Deployment, sender: int, call: Mapping[str, Any]) -> Outcome:
    data = bytes.fromhex(call["data"].removeprefix("0x"))
    if call["signature"] == CONSTRUCTOR:
        try:
            deployment.engine.deploy(THIEF_DEPLOYER, data)
        except DeploymentError:
            return Outcome(False, b"", ())
        return Outcome(True, b"", ())
    if "to" not in call and call["contract"] not in deployment.contracts:
        raise TraceError(f"the game has no contract named {call['contract']!r}")
    to = call["to"] if "to" in call else deployment.contracts[call["contract"]].address
    return deployment.world.send(sender, to, data, call.get("value", 0))


def takeovers(
    deployment: Deployment, call: Mapping[str, Any], logs: Sequence[Log], *, by_stranger: bool
) -> list[Violation]:
    """What an accepted call shows to be in other hands, whether or not any money moved."""
    judge, clause, name = Judge(), deployment.spec.safety.owner, call["signature"].partition("(")[0]
    hijacked = deployment.accounts.contracts & {e.address for e in logs if e.topics == _HIJACKED}
    judge.equal(clause, "the number of contracts that run a thief's code", len(hijacked), 0)
    is_open = by_stranger and bool(INITIALISER.fullmatch(name))
    judge.equal(clause, "the number of initialisers that a stranger can call", int(is_open), 0)
    return judge.violations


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
    judge_approvals(trial, deployment, outcome.logs)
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


def judge_approvals(judge: Judge, deployment: Deployment, logs: Sequence[Log]) -> None:
    for token, topics, data in logs:
        is_approval = token in deployment.tokens and len(topics) == 3 and topics[0] == APPROVAL
        if is_approval and topics[1] in deployment.accounts.contracts:
            subject = "what {1} may take from {0}".format(*map(deployment.name_of, topics[1:]))
            judge.at_most(deployment.spec.safety.owner, subject, int.from_bytes(data), 0, token)
