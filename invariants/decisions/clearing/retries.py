"""Recognises a branch that only tries an approval again, by forcing it and looking."""

from collections.abc import Iterator

from referee.chain.bytecode import Op
from referee.chain.evm.recording import Frame
from referee.invariants.decisions.dataflow.evidence import World
from referee.invariants.decisions.dataflow.program import Program
from referee.invariants.decisions.dataflow.run import APPROVE, Sample
from referee.invariants.decisions.dataflow.terms import Term

_APPROVAL = APPROVE.to_bytes(4)
# The selector and the spender.
_HEAD = 36


def retries_approval(sample: Sample, world: World, program: Program) -> bool:
    """Whether the other outcome adds only approvals like those made anyway, and ends on them."""
    code, witness = program.reach.code, sample.run.witness
    if code[sample.trail[-1][1] - 3] != Op.PUSH2:
        return False
    added = program.new_effects(sample)
    if added is None or any(code[each[-1]] != Op.CALL for each in added):
        return False
    accounts = [
        (at, nonce, _forced(each, sample) if world.codes.identify(each) == program.number else each)
        for at, nonce, each in witness.accounts
    ]
    plain, forced = (
        list(_frames(world.trace(each))) for each in (witness, witness._replace(accounts=accounts))
    )
    all_ran = len(forced) - len(plain) >= max(len(added), 1)
    return forced[0].ok == plain[0].ok and all_ran and _calls(plain) == _calls(forced)


def _forced(code: bytes, sample: Sample) -> bytes:
    """Replace the push and the branch, by way of an addition to the code if it is to jump."""
    assert sample.fork and sample.other
    position, (target, known) = sample.trail[-1][1], sample.other
    # `a && b` keeps a copy of its condition on the stack, which must turn with it.
    is_copy = known and known[-1] is not None and isinstance(sample.fork.stack[-1], Term)
    drop = bytes([Op.POP, Op.ISZERO if is_copy else Op.JUMPDEST])
    code += bytes(32)
    detour = bytes([Op.PUSH2, *len(code).to_bytes(2), Op.JUMP])
    instead = drop + bytes([Op.JUMPDEST] * 2) if target == position + 1 else detour
    onward = bytes([Op.JUMPDEST, *drop, Op.PUSH2, *target.to_bytes(2), Op.JUMP])
    return code[: position - 3] + instead + code[position + 1 :] + onward


def _frames(frame: Frame) -> Iterator[Frame]:
    yield frame
    for _, each in frame.calls:
        yield from _frames(each)


def _calls(frames: list[Frame]) -> list[tuple[int, bytes]]:
    """Of approvals in a row for one spender, only the last counts."""
    calls: list[tuple[int, bytes]] = []
    for each in frames:
        head = each.address, each.input[:_HEAD]
        if each.input[:4] == _APPROVAL and calls and (calls[-1][0], calls[-1][1][:_HEAD]) == head:
            calls.pop()
        calls.append((each.address, each.input))
    return calls
