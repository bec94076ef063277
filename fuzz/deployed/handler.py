"""The hand that plays a game on a fork, as its real users and its owner."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from referee.chain.abi.codec import Function, encode_words
from referee.chain.ether import ETHER
from referee.fuzz.deployed.live import Heard
from referee.fuzz.deployed.session import APPROVE, ForkSession
from referee.fuzz.game.foreign import FOREIGN
from referee.fuzz.game.setups import address_of
from referee.fuzz.game.trace import Intent
from referee.invariants.reading import ReadState
from referee.spec.kinds import LARGEST, Kind
from referee.spec.liabilities import Liability
from referee.spec.model import DAY

# What falls due later than this is not waited for.
_LONGEST_WAIT = 100 * 365 * DAY
_SECONDS_A_BLOCK = 12


class ForkHandler:
    """Actors are addresses, and arguments are the words of the declared signature."""

    # An account with no part in the game.
    stranger = address_of("stranger")

    def __init__(self, session: ForkSession, seed: int) -> None:
        self._session, self._live, self.random = session, session.live, Random(seed)
        # The block that was forked is over.
        self._seconds, self._blocks = 1, 1

    @property
    def now(self) -> int:
        return self._live.now + self._seconds

    @property
    def block(self) -> int:
        return self._live.block + self._blocks

    def state(self) -> ReadState:
        """What the views show as of the last call, before any wait since."""
        return self._live.state()

    def wait(self, seconds: int, blocks: int) -> None:
        self._seconds, self._blocks = self._seconds + seconds, self._blocks + blocks

    def wait_until(self, time: int) -> None:
        if 0 < (seconds := time - self.now) < _LONGEST_WAIT:
            self.wait(seconds, seconds // _SECONDS_A_BLOCK + 1)

    def do(self, action: str, who: int, *words: int, value: int = 0) -> bool:
        """Send a call, and tell whether it was accepted."""
        live = self._live
        if action in live.missing_actions or not who or value > live.engine.balance(who):
            return False
        to, data = live.request(action, words)
        name, contract = next(each for each in live.contracts.items() if each[1].address == to)
        signature = next(e for e in contract.known if Function(e).selector == data[:4])
        named = live.named(Heard(action, who, words, value)).items()
        said = ", ".join(self._said(action, *each) for each in named)
        call = {"contract": name, "signature": signature, "arguments": said, "to": to}
        return self.send(
            who, call | {"data": f"0x{data.hex()}"} | ({"value": value} if value else {})
        )

    def _said(self, action: str, name: str, value: Any) -> str:
        live = self._live
        if isinstance(value, tuple):
            return f"[{', '.join(self._said(action, name, each) for each in value)}]"
        kind = live.spec.actions[action].arguments.get(
            name, Kind("hash" if value >> 200 else "number")
        )
        unit = "address" if value in live.names else kind.unit
        return live.quantity(None, live.spec.symbol_of(unit), {}, int(value)).text

    def approve(self, who: int, token: int, spender: int) -> None:
        if token != ETHER:
            self.call(who, token, APPROVE, spender, LARGEST)

    def call(self, who: int, to: int, signature: str, *words: int) -> bool:
        """Send a call that is no action of the game."""
        live, data = self._live, Function(signature).selector + encode_words(*words)
        names = (name for name, each in live.contracts.items() if each.address == to)
        said = (live.name_of(e) if e >> 128 in range(1, 2**32) else str(e) for e in words)
        call = {"contract": next(names, live.name_of(to)), "signature": signature, "to": to}
        return self.send(who, call | {"arguments": ", ".join(said), "data": f"0x{data.hex()}"})

    def send(self, who: int, call: Mapping[str, Any]) -> bool:
        step = Intent(FOREIGN, self._live.name_of(who), call, self._seconds, self._blocks)
        self._seconds = self._blocks = 0
        return self._session.play(step)

    def claims(self) -> list[Liability]:
        """What the views show as owed to anyone, as of the last call."""
        self._session.read()
        return [each for each in self._session.books.claims if each.amount + each.locked > 0]

    def collect(self, claim: Liability) -> bool:
        """Have its user make the call that should pay it."""
        spec, action = self._live.spec, self._live.spec.actions[claim.action]
        users = {
            name: claim.user for name, kind in action.arguments.items() if kind.unit == "address"
        }
        given = users | {spec.amount_of(claim.action): claim.amount} | dict(claim.arguments)
        words = action.words(given)
        is_whole = any(len(words) == len(each.types) for each in action.signatures)
        return is_whole and self.do(claim.action, claim.user, *words)

    def guesses(self, action: str, who: int) -> Iterator[list[int]]:
        """Words for a declared action: the least, some that are usual, and the most."""
        declared = self._live.spec.actions[action]

        def values(name: str, kind: Kind) -> tuple[int, int, int]:
            if kind.unit == "address":
                return who, who, who
            usual = {"time": self.now + DAY, "duration": DAY}.get(kind.unit, 1)
            if name in self._live.spec.id_ranges:
                usual = max(self._live.spec.ids_of(name, self.state()), default=0)
            return kind.least, min(usual, kind.most), 1 if kind.unit == "flag" else kind.most

        kinds = [each for each in declared.arguments.items() if each[1].unit != "value"]
        options = [values(name, kind) for name, kind in kinds for _ in range(kind.length or 1)]
        if declared.signatures and declared.steps is None:
            yield from map(list, dict.fromkeys(zip(*options, strict=True) if options else [()]))
