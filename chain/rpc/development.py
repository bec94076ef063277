"""Borrows a development node, and hands it back as it was."""

import contextlib
import logging
from collections.abc import Iterator
from typing import NamedTuple

from referee.chain.environment import GAS_LIMIT
from referee.chain.rpc.node import Node, NodeError, Refused

log = logging.getLogger("referee")

# Each call gets the full limit, however many share its block.
_BLOCK_GAS = 1_000 * GAS_LIMIT


class UnfitNode(Exception):
    """The node is not one that a trace may be run on. Nothing has been sent to it."""


class Found(NamedTuple):
    chain_id: int
    head: int
    gas_limit: str
    next_base_fee: str
    automine: bool


def inspect(node: Node) -> Found:
    """Only asks. A real chain's node, or a busy one, is refused."""
    try:
        base_fee = node.ask("anvil_nodeInfo")["environment"]["baseFee"]
        automine, interval = node.ask("anvil_getAutomine"), node.ask("anvil_getIntervalMining")
        waiting = any(int(count, 16) for count in node.ask("txpool_status").values())
    except Refused as refusal:
        raise UnfitNode(
            f"a replay needs a development node with anvil's methods, and {refusal}"
        ) from refusal
    if interval or waiting:
        raise UnfitNode(f"{node.endpoint} mines on a timer or has transactions waiting")
    head = node.ask("eth_getBlockByNumber", "latest", False)
    chain_id = int(node.ask("eth_chainId"), 16)
    return Found(chain_id, int(head["number"], 16), head["gasLimit"], base_fee, automine)


@contextlib.contextmanager
def borrowed(node: Node, found: Found) -> Iterator[set[str]]:
    """Yields the set to which each impersonated account must be added."""
    impersonated: set[str] = set()
    start = node.ask("evm_snapshot")
    try:
        node.ask("evm_setAutomine", False)
        node.ask("evm_setBlockGasLimit", hex(_BLOCK_GAS))
        yield impersonated
    finally:
        try:
            node.ask("anvil_dropAllTransactions")
            restore(node, start)
            # A snapshot holds none of these.
            for account in impersonated:
                node.ask("anvil_stopImpersonatingAccount", account)
            node.ask("anvil_setChainId", found.chain_id)
            node.ask("evm_setBlockGasLimit", found.gas_limit)
            node.ask("anvil_setNextBlockBaseFeePerGas", found.next_base_fee)
            node.ask("evm_setAutomine", found.automine)
        except NodeError:
            log.warning("%s could not be put back as it was; restart it", node.endpoint)
            raise


def restore(node: Node, snapshot: str) -> None:
    """This uses the snapshot up, and all later ones."""
    if not node.ask("evm_revert", snapshot):
        raise NodeError(f"{node.endpoint} has lost a snapshot; is something else using it?")
