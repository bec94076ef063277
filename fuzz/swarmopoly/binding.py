"""The stock binding: Swarmopoly's public ABI, and nothing else of the contracts."""

from collections.abc import Callable

from referee.extending import Build, Declared, Reader, Values, encode_words, keccak
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.rehearsal import rehearse
from referee.fuzz.swarmopoly.world import SwarmopolyWorld
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.state import GAME, POT, VAULT


class StockBinding(SwarmopolyBinding):
    any_chain = True

    def __init__(self, world: SwarmopolyWorld, build: Build) -> None:
        super().__init__(world, build)
        self._declared = declared = Declared(SPEC, world, build, self.renames)
        self.addresses, self.contracts = declared.addresses, declared.contracts
        world.fund_wallets(self.addresses[GAME], token_spender=self.addresses[VAULT])
        self.readers: dict[str, Reader] = {n: declared.reader(e) for n, e in SPEC.views.items()}
        self.readers["links"] = self._checking_links(self.readers["links"])

    def call(self, action: str, *words: int) -> tuple[int, bytes]:
        return self._declared.call(action.replace("_unlocked", ""), words)

    def commitment(self, player: int, nonce: int, secret: int) -> int:
        chain, game = self.world.engine.chain_id, self.addresses[GAME]
        return int.from_bytes(keccak(encode_words(chain, game, player, nonce, secret)))

    def dice(self, block_hash: bytes, player: int, nonce: int) -> Callable[[int], Values]:
        rest = block_hash + encode_words(player, nonce)

        def roll(secret: int) -> Values:
            entropy = int.from_bytes(keccak(secret.to_bytes(32) + rest))
            return entropy % 6 + 1, entropy // 6 % 6 + 1, (entropy >> 16) % 5

        return roll

    def rehearse(self, mistake: str) -> bool:
        return rehearse(self.world, self._declared.parts, self.call, mistake)

    def _checking_links(self, read: Callable[[], Values | None]) -> Callable[[], Values | None]:
        def check() -> Values | None:
            links = read()
            ninth_tier = self.readers["tier_rent"](8)
            return links and (
                links[0] == self.addresses[VAULT],
                links[1] == self.addresses[POT],
                ninth_tier is None,
            )

        return check
