"""Recognises a branch that only tries an approval again, by forcing it and looking."""

from collections.abc import Iterator

from referee.chain.bytecode import Op
from referee.chain.recording import Frame
from referee.invariants.decisions.evidence import World
from referee.invariants.decisions.reach import Reach
from referee.invariants.decisions.run import APPROVE, Sample

_APPROVAL = APPROVE.to_bytes(4)
# The selector and the spender.
_HEAD = 36


def retries_approval(sample: Sample, world: World, reach: Reach, ran: set[int]) -> bool:
    """Whether the other outcome adds only approvals like those made anyway, and ends on them."""
    (number, position), witness = sample.trail[-1], sample.run.witness
    if not (sample.other and sample.run.ok and reach.code[position - 3] == Op.PUSH2):
        return False
    region = reach.region(sample.other)
    unrun = reach.effects(region) - ran
    if region.lost or not unrun:
        return False

    accounts = [
        (at, nonce, _forced(code, sample) if world.codes.identify(code) == number else code)
        for at, nonce, code in witness.accounts
    ]
    patched = {code for _, _, code in set(accounts) - set(witness.accounts)}
    plain, forced = world.trace(witness), world.trace(witness._replace(accounts=accounts))
    added = {
        frame.positions[step]: call
        for frame in _frames(forced)
        if frame.code in patched
        for step, call in frame.calls
    }
    if not (forced.ok and unrun <= added.keys()):
        return False
    before, after = _calls(plain), _calls(forced)
    return all(added[at].input[:4] == _APPROVAL for at in unrun) and before == after


def _forced(code: bytes, sample: Sample) -> bytes:
    """Replace the push and the branch, by way of an addition to the code if it is to jump."""
    assert sample.other
    position, target = sample.trail[-1][1], sample.other[0]
    code += bytes(32)
    detour = bytes([Op.PUSH2, *len(code).to_bytes(2), Op.JUMP])
    instead = bytes([Op.POP, *[Op.JUMPDEST] * 3]) if target == position + 1 else detour
    onward = bytes([Op.JUMPDEST, Op.POP, Op.PUSH2, *target.to_bytes(2), Op.JUMP])
    return code[: position - 3] + instead + code[position + 1 :] + onward


def _frames(frame: Frame) -> Iterator[Frame]:
    yield frame
    for _, each in frame.calls:
        yield from _frames(each)


def _calls(transaction: Frame) -> list[tuple[int, bytes]]:
    """Of approvals in a row for one spender, only the last counts."""
    calls: list[tuple[int, bytes]] = []
    for each in _frames(transaction):
        head = each.address, each.input[:_HEAD]
        if each.input[:4] == _APPROVAL and calls and (calls[-1][0], calls[-1][1][:_HEAD]) == head:
            calls.pop()
        calls.append((each.address, each.input))
    return calls
