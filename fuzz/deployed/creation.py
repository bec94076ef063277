"""Finds the code that created a contract on a chain."""

from collections.abc import Iterator

from referee.chain.engine import DeploymentError
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.recording import Frame
from referee.chain.rpc.fetching import NodeState
from referee.chain.rpc.node import Refused
from referee.chain.rpc.pinned import Pinned
from referee.chain.rpc.transactions import receipts_of, transactions_in


def creation_code(chain: Pinned, engine: ForkEngine, address: int) -> bytes:
    """With the constructor's arguments. Empty if the node has no history of it."""
    try:
        if not (number := chain.birth(address, quietly=True)):
            return b""
        made = transactions_in(chain, [number])[number]
        direct = [each for each in made if each.to is None]
        for each, receipt in zip(direct, receipts_of(chain, direct), strict=True):
            if receipt.created == address:
                return each.data
        # A contract has made it, so the block is run again.
        state = NodeState(Pinned(chain.node, number - 1), engine.state)
        again = ForkEngine(engine.name, state, Pinned(chain.node, number).clock)
        for _, sender, to, data, value in made:
            for frame in _frames(again.trace(sender, to, data, value)):
                if frame.address == address and frame.code:
                    return frame.code
            again.deploy(sender, data) if to is None else again.transact(sender, to, data, value)
    except (Refused, DeploymentError):
        pass
    return b""


def _frames(frame: Frame) -> Iterator[Frame]:
    yield frame
    for _, each in frame.calls:
        yield from _frames(each)
