"""The stock binding: the ABI of docs/stockboard.md, and nothing else of the contracts."""

from collections.abc import Callable, Mapping

from referee.extending import Build, Declared, Reader, Values, block_hash, encode_words, keccak
from referee.fuzz.stockboard.interface import StockboardBinding
from referee.fuzz.stockboard.world import StockboardWorld
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.parameters import CARDS, LUCKS, Conventions

DICE, CARD, LUCK = range(3)


class Roll:
    """What a target block gives a pawn. Each draw is hashed only if it is asked for."""

    def __init__(self, seed: bytes) -> None:
        self._seed = seed

    @property
    def dice(self) -> tuple[int, int]:
        draw = self._draw(DICE)
        return draw % 6 + 1, draw // 6 % 6 + 1

    @property
    def card(self) -> int:
        return self._draw(CARD) % CARDS

    @property
    def luck(self) -> int:
        return self._draw(LUCK) % LUCKS

    def _draw(self, tag: int) -> int:
        return int.from_bytes(keccak(self._seed + tag.to_bytes(32)))


class StockBinding(StockboardBinding):
    any_chain = True

    def __init__(self, world: StockboardWorld, build: Build, conventions: Conventions) -> None:
        super().__init__(world, build, conventions)
        self._declared = declared = Declared(SPEC, world, build, self.renames, conventions)
        self.addresses = {each.role: declared.addresses[at] for at, each in SPEC.contracts.items()}
        self.contracts = declared.contracts
        world.open_market(self.addresses["vault"])
        # What each answer must start with. `feedCursor` is always read first, and gives the `seq`.
        self._seq: int | None = None
        self.readers = {view: self._reader(view) for view in SPEC.views}

    def call(self, action: str, arguments: Mapping[str, int]) -> tuple[int, bytes]:
        return self._declared.call(action, SPEC.actions[action].words(arguments))

    def rolls(self, pawn: int, nonce: int) -> Callable[[int], Roll]:
        rest = encode_words(self.addresses["game"], pawn, nonce)
        return lambda target: Roll(keccak(block_hash(target) + rest))

    def roll(self, pawn: int, nonce: int, target_hash: bytes) -> Roll:
        return Roll(keccak(target_hash + encode_words(self.addresses["game"], pawn, nonce)))

    def _reader(self, view: str) -> Reader:
        read = self._declared.reader(SPEC.views[view], leading=2)

        def read_cursor() -> Values | None:
            answer = read()
            self._seq = answer[1] if answer else None
            return (*answer[2:], answer[1]) if answer and answer[0] == self.block else None

        def read_other(*key: int) -> Values | None:
            answer = read(*key)
            current = answer and answer[0] == self.block and self._seq in (None, answer[1])
            return answer[2:] if answer and current else None

        return read_cursor if view == "feedCursor" else read_other
