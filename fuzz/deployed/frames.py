"""What the frames of a transaction tell: its calls to the game, and who refused it."""

from collections.abc import Iterator

from referee.chain.bytecode import Op
from referee.chain.evm.recording import Frame
from referee.fuzz.deployed.live import Heard, Live
from referee.spec.unknown import unknown


def calls_to_game(live: Live, frame: Frame, sender: int, value: int) -> list[Heard | None]:
    """Those from outside that took effect. None is one that the model cannot follow."""
    if not frame.ok:
        return []
    inner = [
        each
        for step, each in frame.calls
        if frame.code[frame.positions[step]] != Op.STATICCALL and each.ok
    ]
    if frame.address not in live.accounts.contracts:
        calls = (calls_to_game(live, each, frame.address, unknown()) for each in inner)
        return [call for each in calls for call in each]
    heard = live.hear(sender, frame.address, frame.input, value)
    return [None if any(_re_entries(live, frame)) else heard]


def _re_entries(live: Live, frame: Frame) -> Iterator[Heard | None]:
    own = live.accounts.contracts
    for _, each in (each for each in frame.calls if each[1].ok):
        if each.address in own and frame.address not in own:
            yield live.hear(frame.address, each.address, each.input, 0)
        yield from _re_entries(live, each)


def refuser(frame: Frame) -> Frame:
    """The innermost call that failed, or that answered false, on the way to a revert."""
    _, last = frame.calls[-1] if frame.calls else (0, None)
    if last is None or frame.ok:
        return frame
    is_static = frame.code[frame.positions[frame.calls[-1][0]]] == Op.STATICCALL
    return refuser(last) if not last.ok or (last.output == bytes(32) and not is_static) else frame


def why_refused(live: Live, frame: Frame) -> str:
    """As in "by IMD: Blocked()"."""
    last = refuser(frame)
    reason = "it answers false" if last.ok else live.revert_reason(last.output)
    return f"by {live.name_of(last.address)}: {reason}"
