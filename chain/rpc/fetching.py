"""Fetches a block's state from a node as it is needed, and caches it by the block's hash."""

import json
from collections.abc import Collection

from referee.chain.bytecode import Op
from referee.chain.cache import cache_folder, read_sealed, write_sealed
from referee.chain.fetched import Account, Fetched, Slot
from referee.chain.hashing import keccak
from referee.chain.rpc.node import NodeError, from_hex, hex_address
from referee.chain.rpc.pinned import Pinned

# Nitro gives its precompiles this code, and runs something else.
_STUB, _PRECOMPILES = bytes([Op.INVALID]), range(0x100)


class NotEmulated(NodeError):
    """A call needs a part of the chain that is no EVM code."""


class NodeState(Fetched):
    def __init__(self, chain: Pinned, like: Fetched | None = None) -> None:
        """It is `like` another block of the same chain."""
        super().__init__((like or chain).chain_id, (like or chain).fork)
        self.chain = chain

    def fetch(self, addresses: Collection[int], slots: Collection[Slot]) -> None:
        tag, methods = self.chain.tag, ("eth_getTransactionCount", "eth_getBalance", "eth_getCode")
        asked = [(method, (hex_address(at), tag)) for at in addresses for method in methods]
        numbers = [each for each in asked if each[0] != "eth_getCode"]
        words = [("eth_getStorageAt", (hex_address(at), f"{n:#066x}", tag)) for at, n in slots]
        values = iter(self.chain.each([*numbers, *words], lambda text: int(text, 16)))
        for address, code in zip(addresses, self.chain.each(asked[2::3], from_hex), strict=True):
            if code == _STUB and address in _PRECOMPILES:
                raise NotEmulated(
                    f"the game calls the chain's own precompile at {address:#x}, such as Arbitrum "
                    "has, and Referee cannot run that"
                )
            self.accounts[address] = Account(next(values), next(values), code)
        self.storage.update(zip(slots, values, strict=True))


class CachedState(NodeState):
    """A development node can change a block's state and keep its hash.

    So a contract is taken from the cache only if the node's digest of it is the same.
    """

    def __init__(self, chain: Pinned) -> None:
        super().__init__(chain)
        self._entry = cache_folder("chains") / f"{self.chain_id}-{chain.block.hash:064x}"
        stored = json.loads(read_sealed(self._entry) or "[]")
        self._digests = self._digests_of([each["address"] for each in stored if each["code"]])
        for each in stored:
            if each["digest"] == self._digests.get(address := each["address"]):
                code = bytes.fromhex(each["code"])
                self.accounts[address] = Account(each["nonce"], each["balance"], code)
                self.storage.update({(address, slot): value for slot, value in each["storage"]})

    def fetch(self, addresses: Collection[int], slots: Collection[Slot]) -> None:
        super().fetch(addresses, slots)
        self._digests |= self._digests_of([at for at in addresses if self.accounts[at].code])

    def save(self) -> None:
        """Only once the block is known to stand."""
        slots: dict[int, list[Slot]] = {}
        for (address, slot), value in self.storage.items():
            slots.setdefault(address, []).append((slot, value))
        stored = [
            account._asdict()
            | {"address": at, "code": account.code.hex(), "storage": slots.get(at, [])}
            | {"digest": self._digests.get(at)}
            for at, account in self.accounts.items()
        ]
        write_sealed(self._entry, json.dumps(stored).encode())

    def _digests_of(self, contracts: list[int]) -> dict[int, str]:
        asked = [("eth_getProof", (hex_address(each), (), self.chain.tag)) for each in contracts]
        parts = ("storageHash", "codeHash", "balance")
        return {
            # Hashed, as the node's text may hold anything.
            address: keccak(repr([proof.get(each) for each in parts]).encode()).hex()
            for address, proof in zip(contracts, self.chain.node.ask_all(asked), strict=True)
            if isinstance(proof, dict)
        }
