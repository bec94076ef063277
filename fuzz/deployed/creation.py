"""Finds the code that created a contract on a chain, and the call that initialised it."""

import contextlib
from collections.abc import Iterator, Sequence
from itertools import islice

from referee.chain.engine import DeploymentError
from referee.chain.evm.fork import ForkEngine
from referee.chain.evm.recording import Frame
from referee.chain.rpc.fetching import NodeState
from referee.chain.rpc.node import Refused
from referee.chain.rpc.pinned import Pinned
from referee.chain.rpc.transactions import Transaction, receipts_of, transactions_in


def creation_code(chain: Pinned, engine: ForkEngine, address: int) -> bytes:
    """With the constructor's arguments. Empty if the node has no history of it."""
    with contextlib.suppress(Refused, DeploymentError):
        if not (number := chain.birth(address, quietly=True)):
            return b""
        made = transactions_in(chain, [number])[number]
        direct = [each for each in made if each.to is None]
        for each, receipt in zip(direct, receipts_of(chain, direct), strict=True):
            if receipt.created == address:
                return each.data
        # A contract has made it.
        for frame in _run_again(chain, engine, number, made):
            if frame.address == address and frame.code:
                return frame.code
    return b""


def initialising_call(chain: Pinned, engine: ForkEngine, address: int, selector: bytes) -> bytes:
    """Its data, if it came in the block of the contract's birth or in that of its next log."""

    def blocks() -> Iterator[int]:
        if born := chain.birth(address, quietly=True):
            yield born
            yield from (each.block for each in islice(chain.logs(born + 1, [address]), 1))

    with contextlib.suppress(Refused, DeploymentError):
        for number in blocks():
            for frame in _run_again(
                chain, engine, number, transactions_in(chain, [number])[number]
            ):
                if frame.address == address and frame.input.startswith(selector):
                    return frame.input
    return b""


def _run_again(
    chain: Pinned, engine: ForkEngine, number: int, made: Sequence[Transaction]
) -> Iterator[Frame]:
    """The calls of a block that took effect."""
    state = NodeState(Pinned(chain.node, number - 1), engine.state)
    again = ForkEngine(engine.name, state, Pinned(chain.node, number).clock)
    for _, sender, to, data, value in made:
        yield from _frames(again.trace(sender, to, data, value))
        again.deploy(sender, data) if to is None else again.transact(sender, to, data, value)


def _frames(frame: Frame) -> Iterator[Frame]:
    if frame.ok:
        yield frame
        for _, each in frame.calls:
            yield from _frames(each)
