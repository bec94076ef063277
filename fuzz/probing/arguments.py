"""Arguments for functions of which we know only the types, drawn from the game in play."""

from collections.abc import Sequence
from typing import Any

from referee.chain.abi.codec import Function, encode_dynamic, signatures
from referee.chain.abi.types import AbiType
from referee.chain.bytecode import Op, instructions
from referee.chain.ether import ETHER
from referee.chain.solc.artifacts import Artifact
from referee.fuzz.game.world import TRANSFER
from referee.fuzz.search.handler import Handler
from referee.spec.results.decisions import Target

_APPROVE = Function("approve(address,uint256)")
_FIRST_DIGS, _DIGS, _ENOUGH_ACCEPTED = 24, 800, 8
_COMPARISONS = (Op.SUB, Op.EQ, Op.XOR)


class ArgumentPool:
    def __init__(self, handler: Handler) -> None:
        session = handler.session
        self.random, self.deployment = handler.random, session.deployment
        answers = [row for view in session.comparison.shown.views.values() for row in view.items()]
        shown = {word for _, answer in answers for word in answer}
        self.contracts = [each.address for each in self.deployment.contracts.values()]
        held = [n for (_, at), n in session.monitor.held.items() if at in self.contracts and n > 0]
        self.users = sorted(shown.intersection(self.deployment.actors.values()))
        self.ids = sorted({int(word) for word in shown if word < 256})
        self.amounts = sorted({*held, *(word for word in shown if 256 <= word < 2**150)})
        # Each user's own numbers: the keys and words of the answers that name them.
        self.own: dict[int, set[int]] = {each: set() for each in self.deployment.actors.values()}
        for key, answer in answers:
            words = {int(word) for word in (*key, *answer) if 0 < word < 2**150}
            for user in self.own.keys() & {*key, *answer}:
                self.own[user] |= words
        self.constants = {
            name: _compared_constants(each.artifact)
            for name, each in self.deployment.contracts.items()
        }

    def most_involved(self) -> str:
        """The actor who has the most in the game, and so passes the most guards."""
        return max(
            self.deployment.actors, key=lambda name: len(self.own[self.deployment.actors[name]])
        )

    def draw(self, target: Target, kinds: Sequence[AbiType], caller: str) -> tuple[str, str]:
        """Calldata in hex, and its arguments in words."""
        self._aim(target, caller)
        if target.signature == "receive":
            return "0x", ""
        if target.signature == "fallback":
            data = self.random.choice((b"\xff", b"\xff" * 4, self._calldata()))
            return f"0x{data.hex()}", f"0x{data.hex()}"
        return self._spelt(target, [self._value(kind) for kind in kinds])

    def ether_for(self, target: Target) -> list[int]:
        """The amounts to send with each call. A game that is not played for ether is sent none."""
        abi = self.deployment.contracts[target.contract].artifact.abi
        entries = signatures(abi) | {each["type"]: each for each in abi}
        takes_it = entries[target.signature].get("stateMutability") == "payable"
        if not (takes_it and ETHER in self.deployment.tokens):
            return [0]
        return [0, self.random.choice([1, *self.amounts])]

    def dig(self, target: Target, kinds: Sequence[AbiType], caller: str) -> dict[str, str]:
        """Look for accepted calls behind several guards, by varying those that each guard refused.

        Nothing of it stays on the chain. A function that refuses everything alike is soon left.
        """
        self._aim(target, caller)
        address, engine = self.deployment.contracts[target.contract].address, self.deployment.engine
        refused: dict[bytes, list[Any]] = {}
        accepted: dict[str, str] = {}
        for attempt in range(_DIGS if kinds else 0):
            if attempt < _FIRST_DIGS:
                values = [self._value(kind) for kind in kinds]
            elif len(refused) < 2 or len(accepted) >= _ENOUGH_ACCEPTED:
                break
            else:
                parent = self.random.choice(list(refused.values()))
                redrawn = self.random.choices(range(len(kinds)), k=2)
                values = [
                    self._value(k) if n in redrawn else parent[n] for n, k in enumerate(kinds)
                ]
            data, words = self._spelt(target, values)
            engine.snapshot()
            outcome = self.deployment.world.send(self._caller, address, bytes.fromhex(data[2:]))
            engine.revert()
            if not outcome.ok:
                refused[outcome.data[:4]] = values
            elif attempt >= _FIRST_DIGS:
                accepted[data] = words
        return accepted

    def _aim(self, target: Target, caller: str) -> None:
        self._caller = self.deployment.actors[caller]
        own, constants = sorted(self.own[self._caller]), self.constants[target.contract]
        self._numbers = [0, 1, 1, 2, 3], own, self.ids, self.amounts, constants

    def _spelt(self, target: Target, values: Sequence[Any]) -> tuple[str, str]:
        data = encode_dynamic(target.signature, *values)
        return f"0x{data.hex()}", ", ".join(map(self._say, values))

    def _value(self, kind: AbiType) -> Any:
        random, text = self.random, kind.text
        if kind.element is not None:
            length = text[text.rindex("[") + 1 : -1]
            size = int(length or random.choice((0, 1, 1, 2, 3)))
            items = [self._value(kind.element) for _ in range(size)]
            # A batch is refused unless every item is good.
            return items[:1] * size if random.random() < 0.5 else items
        if text.startswith("("):
            return [self._value(part) for part in kind.parts]
        if text == "address":
            groups = ([self._caller], list(self.deployment.tokens), self.users, self.contracts)
            return random.choice(random.choices(groups, (4, 3, 2, 1))[0] or [0])
        if text == "bool":
            return random.random() < 0.7
        if text == "string":
            return "referee" * random.choice((0, 1, 5, 15))
        if text == "bytes":
            return self._calldata()
        if text == "function":
            return bytes(24)
        bits = int("".join(filter(str.isdigit, text)).lstrip("0")[:3] or 256)
        if text.startswith("bytes"):
            return self._number(8 * bits)
        return self._number(bits - text.startswith(("int", "fixed"))) * ("fixed" not in text)

    def _number(self, bits: int) -> int:
        size = 2**bits
        (group,) = self.random.choices((*self._numbers, [size - 1]), (3, 3, 2, 3, 3, 1))
        return self.random.choice([each for each in group if each < size] or [1])

    def _calldata(self) -> bytes:
        """What someone would pass to a function that makes calls for them."""
        function = self.random.choice((TRANSFER, _APPROVE))
        return function.encode(self._caller, self.random.choice((1, *self.amounts[:3])))

    def _say(self, value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self._say, value))}]"
        if isinstance(value, bytes):
            return f"0x{value.hex()}"
        return str(self.deployment.names.get(value, value))


def _compared_constants(artifact: Artifact) -> list[int]:
    """Numbers that the code tests for equality, as it would a magic value."""
    code = list(instructions(artifact.runtime))
    selectors = {int.from_bytes(Function(each).selector) for each in signatures(artifact.abi)}
    compared = {
        value
        for index, (_, _, value) in enumerate(code)
        if value and value > 255
        if any(each.opcode in _COMPARISONS for each in code[index + 1 : index + 3])
    }
    return sorted(compared - selectors)
