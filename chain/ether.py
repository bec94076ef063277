"""Ether as a token: what a call moves of it is told in `Transfer` logs, as for any other."""

from collections.abc import Iterator, Mapping

from referee.chain.engine import Log
from referee.chain.hashing import keccak

# The address that wallets and `eth_simulateV1` use for it.
ETHER = 0xEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEEE
TRANSFER_TOPIC = int.from_bytes(keccak(b"Transfer(address,address,uint256)"))


def ether_logs(gains: Mapping[int, int]) -> Iterator[Log]:
    """Transfers that add up to each account's net gain. What nobody gains was burned."""
    due = {address: gain for address, gain in sorted(gains.items()) if gain > 0}
    for source, gain in sorted(gains.items()):
        while gain < 0:
            target = next(iter(due), 0)
            wanted = due.pop(target, -gain)
            if wanted > (amount := min(wanted, -gain)):
                due[target] = wanted - amount
            gain += amount
            yield Log(ETHER, (TRANSFER_TOPIC, source, target), amount.to_bytes(32))
