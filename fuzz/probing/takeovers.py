"""Looks for calls that take a contract over: an upgrade, or an initialiser that is still open."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any

from referee.chain.abi.codec import encode_dynamic, encode_words, signatures
from referee.chain.abi.types import parse_signature
from referee.chain.engine import Outcome
from referee.chain.evm.proxies import Proxy
from referee.chain.hashing import created_by
from referee.fuzz.game.deployment import Deployment
from referee.fuzz.game.foreign import CONSTRUCTOR, THIEF, THIEF_DEPLOYER, ForeignCall
from referee.fuzz.game.proxies import INITIALISER, proxy_contracts

TAKE = "takeAll(address,address)"
_TRIES = 400


class Takeovers:
    """Of one contract. Nothing that it tries stays on the chain."""

    def __init__(self, deployment: Deployment, name: str, proxy: Proxy | None) -> None:
        self._deployment, self._name, self._proxy = deployment, name, proxy
        self._contract, self._engine = deployment.contracts[name], deployment.engine

    def upgrade(
        self, callers: Iterable[int], further: Callable[[], Iterable[int]] = tuple
    ) -> tuple[int, list[ForeignCall]] | None:
        """A caller, and the calls that deploy a thief, upgrade to it, and take the funds.

        Anyone can make the first and the last. A transparent proxy refuses the last to its admin.

        `further` gives more callers to try, after each call that is refused.
        """
        if (proxy := self._proxy) is None or proxy.kind == "clone":
            return None
        code = proxy_contracts().artifact(THIEF).initcode + encode_words(proxy.implementation)
        creation = ForeignCall(
            contract=THIEF, signature=CONSTRUCTOR, arguments="", data=f"0x{code.hex()}"
        )
        with self._undone():
            thief = self._engine.deploy(THIEF_DEPLOYER, code)
            for caller in (waiting := list(callers)):
                takes = self._takes(caller)
                for upgrade in self._upgrades(proxy, thief):
                    with self._undone():
                        if not self._send(caller, upgrade).ok:
                            # They come next: an admin may be only its owner's tool.
                            at = waiting.index(caller) + 1
                            waiting[at:at] = [
                                e for e in dict.fromkeys(further()) if e not in waiting
                            ]
                        elif take := next((e for e in takes if self._hijacks(e)), None):
                            return caller, [creation, upgrade, take]
        return None

    def initialisers(self, stranger: int) -> Iterator[ForeignCall]:
        """Those that are open, on the contract and on its implementation."""
        targets = {self._name: self._contract.address}
        if self._proxy:
            targets[f"{self._name}'s implementation"] = self._proxy.implementation
        for signature, entry in signatures(self._contract.artifact.abi).items():
            if INITIALISER.fullmatch(entry["name"]) and signature not in self._contract.known:
                for name, address in targets.items():
                    draws = self._arguments(signature, stranger)
                    calls = (self._call(name, address, signature, *each) for each in draws)
                    if call := next((e for e in calls if self._is_accepted(stranger, e)), None):
                        yield call

    def _upgrades(self, proxy: Proxy, thief: int) -> Iterator[ForeignCall]:
        """As OpenZeppelin's contracts have them, in versions 4 and 5."""
        name, address, upgrader = self._name, self._contract.address, proxy.upgrader
        yield self._call(name, address, "upgradeToAndCall(address,bytes)", thief, b"")
        yield self._call(name, address, "upgradeTo(address)", thief)
        if proxy.kind == "beacon":
            yield self._call(f"{name}'s beacon", upgrader, "upgradeTo(address)", thief)
        elif proxy.kind == "transparent":
            admin = f"{name}'s admin", upgrader
            yield self._call(*admin, "upgradeAndCall(address,address,bytes)", address, thief, b"")
            yield self._call(*admin, "upgrade(address,address)", address, thief)

    def _takes(self, caller: int) -> list[ForeignCall]:
        """The last takes no token, as a contract that holds none may still give the orders."""
        address, tokens = self._contract.address, (*self._deployment.tokens, 0)
        return [self._call(self._name, address, TAKE, token, caller) for token in tokens]

    def _hijacks(self, take: ForeignCall) -> bool:
        with self._undone():
            return bool(self._send(THIEF_DEPLOYER, take).logs)

    def _arguments(self, signature: str, stranger: int) -> Iterator[Sequence[Any]]:
        """It may check them against each other, and against the other contracts."""
        deployment, random = self._deployment, Random(0)
        known = [stranger, deployment.owner, *deployment.tokens, *deployment.custodians.values()]
        kinds = parse_signature(signature).parts

        def draw(kind: Any, addresses: Sequence[int]) -> Any:
            if kind.element or kind.parts:
                length = kind.element and (kind.word_count or 0) // (kind.element.word_count or 1)
                return [draw(each, addresses) for each in kind.parts or [kind.element] * length]
            plain = {"address": random.choice(addresses), "string": "", "bytes": b""}
            return plain.get(kind.text, 1)

        for addresses in [[stranger], *[known] * _TRIES * bool(kinds)]:
            yield [draw(each, addresses) for each in kinds]

    def _is_accepted(self, caller: int, call: ForeignCall) -> bool:
        with self._undone():
            return self._send(caller, call).ok

    def _send(self, caller: int, call: ForeignCall) -> Outcome:
        return self._deployment.world.send(caller, call["to"], bytes.fromhex(call["data"][2:]))

    def _call(self, name: str, to: int, signature: str, *values: Any) -> ForeignCall:
        said = (self._said(each) for each in values if isinstance(each, int))
        data = f"0x{encode_dynamic(signature, *values).hex()}"
        return ForeignCall(
            contract=name, signature=signature, arguments=", ".join(said), data=data, to=to
        )

    def _said(self, value: int) -> str:
        if value == created_by(THIEF_DEPLOYER, 0):
            return "the thief"
        return self._deployment.name_of(value) if value > 1 else str(value)

    @contextlib.contextmanager
    def _undone(self) -> Iterator[None]:
        self._engine.snapshot()
        try:
            yield
        finally:
            self._engine.revert()
