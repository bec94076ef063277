"""What both engines can report of the code that they run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from referee.chain.bytecode import ARITHMETIC, COMPARISONS, Op
from referee.chain.engine import Engine
from referee.chain.solc.artifacts import Artifact

# The instructions that have two outcomes. `outcome` tells which one they had.
DECIDING = COMPARISONS | {Op.JUMPI, Op.AND, Op.SIGNEXTEND, Op.MOD, Op.DIV, Op.SHL, Op.SHR}
MOST_REPEATS, MOST_WRITES, MOST_CALLERS = 3, 4, 2

# Gives the number of a piece of code, or None if it is not to be recorded.
Identify = Callable[[bytes], int | None]
# An address, a slot, and its value before and after a transaction.
Access = tuple[int, int, int, int]


def is_mask(word: int) -> bool:
    return word >= 255 and not word & word + 1


def outcome(opcode: int, a: int, b: int) -> bool:
    """Whether it jumped, was true, cut something off, or left something."""
    if opcode == Op.JUMPI:
        return b != 0
    if opcode == Op.ISZERO:
        return a == 0
    if opcode == Op.AND and (is_mask(a) or is_mask(b)):
        return not is_mask(max(a, b))
    if opcode == Op.SIGNEXTEND:
        return ARITHMETIC[opcode](a, b) != b
    if opcode == Op.SHL:
        return b > 0 and a + b.bit_length() > 256
    if opcode in (Op.MOD, Op.DIV):
        return a >= b
    return ARITHMETIC[opcode](a, b) != 0


class Comparison(NamedTuple):
    """How often a deciding instruction had each outcome, and the range of each operand."""

    outcomes: tuple[int, int]
    least: tuple[int, int]
    most: tuple[int, int]

    def joined(self, other: "Comparison") -> "Comparison":
        (a, b), (c, d) = self.outcomes, other.outcomes
        least = min(self.least[0], other.least[0]), min(self.least[1], other.least[1])
        most = max(self.most[0], other.most[0]), max(self.most[1], other.most[1])
        return Comparison((a + c, b + d), least, most)


class Witness(NamedTuple):
    """A transaction that showed new `features`, with all the state that it takes to run it again.

    A feature is the hash of an entry point and the number of slots that it wrote. Or it is that of
    a branch's or a comparison's outcome, the last internal calls before it, and whether a loop
    repeated it.
    """

    features: Sequence[int]
    clock: tuple[int, int]
    # The sender, the recipient or None for a deployment, the data and the ether.
    call: tuple[int, int | None, bytes, int]
    # Each with its nonce and code.
    accounts: Sequence[tuple[int, int, bytes]]
    storage: Sequence[Access]
    chain_id: int
    # Each account that had ether before or after, with both amounts.
    balances: Sequence[tuple[int, int, int]]
    # For whoever took it from the recorder, to note how it came about.
    origin: Any = None


class Frame(NamedTuple):
    """One call, step by step. `tops` has the word on top of the stack before each step."""

    address: int
    code: bytes
    input: bytes
    positions: Sequence[int]
    tops: bytes
    # Each with the step that made it.
    calls: Sequence[tuple[int, "Frame"]]
    ok: bool
    output: bytes

    def top(self, step: int) -> int:
        return int.from_bytes(self.tops[32 * step : 32 * step + 32])


class Recorder(Protocol):
    def comparisons(self) -> dict[tuple[int, int], Comparison]:
        """By the number of the code and the position in it."""

    def take_witnesses(self) -> list[Witness]: ...


class RecordingEngine(Engine, Protocol):
    # One from `new_recorder`, or None.
    recorder: Any

    @property
    def gas_used(self) -> int:
        """By the last transaction or view."""

    def accesses(self) -> list[Access]:
        """The storage that the last transaction or view read or wrote."""

    def trace(self, sender: int, to: int | None, data: bytes, value: int = 0) -> Frame:
        """Run a transaction step by step, and undo it."""

    def set_account(self, address: int, nonce: int, code: bytes) -> None: ...

    def set_storage(self, address: int, slot: int, value: int) -> None: ...

    def storage(self) -> list[tuple[int, int, int]]:
        """Every slot that is not zero, as its address, number and value."""

    def touched(self) -> list[int]:
        """The accounts that the last transaction or view looked at."""

    def preload_account(self, address: int, nonce: int, balance: int, code: bytes) -> None:
        """As if it had always been there, so that no revert takes it away."""

    def preload_storage(self, address: int, slot: int, value: int) -> None: ...

    def set_block_hashes(self, hashes: Mapping[int, int]) -> None:
        """Those of a real chain. Other blocks keep the usual formula."""


class Code(NamedTuple):
    artifact: Artifact
    creation: bool
    is_library: bool = False

    @property
    def key(self) -> tuple[Artifact, bool]:
        return self.artifact, self.creation

    @property
    def built(self) -> bytes:
        return self.artifact.initcode if self.creation else self.artifact.runtime

    def runs_as(self, code: bytes) -> bool:
        if self.creation:
            return code.startswith(self.built)
        # Deployment fills in the immutables, which the artifact has as zeros.
        return len(code) == len(self.built) and all(
            built in (0, deployed) for built, deployed in zip(self.built, code, strict=True)
        )


class Codes(list[Code]):
    """The code that is recorded, numbered by its place in this list."""

    def __init__(self, artifacts: Iterable[Artifact], libraries: Iterable[Artifact] = ()) -> None:
        deployable = [each for each in dict.fromkeys(artifacts) if each.initcode]
        super().__init__(Code(each, creation) for each in deployable for creation in (True, False))
        self += [Code(each, creation=False, is_library=True) for each in libraries]
        self._numbers: dict[bytes, int | None] = {}

    def identify(self, code: bytes) -> int | None:
        if code not in self._numbers:
            matches = (number for number, each in enumerate(self) if each.runs_as(code))
            self._numbers[code] = next(matches, None)
        return self._numbers[code]
