"""The stock binding: Swarmopoly's public ABI, and nothing else of the contracts."""

from collections.abc import Callable
from typing import ClassVar

from referee.chain.abi.codec import encode_words
from referee.chain.hashing import keccak, keccak_256
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.abi import Interface, Signature
from referee.fuzz.game.views import Reader
from referee.fuzz.game.world import joined
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.rehearsal import BIND_GAME, rehearse
from referee.fuzz.swarmopoly.world import KEY_TYPE, SwarmopolyWorld
from referee.invariants.monitor import Values
from referee.spec.swarmopoly.state import GAME, POT, VAULT

CONTRACT_NAMES = {GAME: "SwarmopolyGame", VAULT: "DeedVault", POT: "SeasonPot"}

CALLS = {
    action: (contract, Signature.of(signature))
    for action, contract, signature in (
        ("join", GAME, "joinSeason()"),
        ("deposit", GAME, "deposit(uint256 amount)"),
        ("withdraw", GAME, "withdraw(uint256 amount)"),
        ("fund_pot", GAME, "fundPot(uint256 amount)"),
        ("commit", GAME, "commitRoll(bytes32 commitment)"),
        ("reveal", GAME, "revealRoll(bytes32 secret)"),
        ("expire", GAME, "expireRoll(address who)"),
        ("pay_bail", GAME, "payBail()"),
        ("skip_jail_roll", GAME, "skipJailRoll()"),
        ("buy_deed", GAME, "buyDeed(uint8 slot, uint256 amount, uint256 minOut, uint8 lockDays)"),
        ("buy_unlocked_deed", GAME, "buyDeed(uint8 slot, uint256 amount, uint256 minOut)"),
        ("claim_rent", GAME, "claimRent(uint256 id)"),
        ("finalize", GAME, "finalizeSeason()"),
        ("claim_prize", GAME, "claimPrize(uint256 season)"),
        (
            "start_season",
            GAME,
            "startSeason(uint256 buyIn, uint256 duration, uint256 rollBond, uint256 maxBuy)",
        ),
        ("set_params", GAME, "setParams(uint256 salaryBps, uint256 cooldown, uint256[8] rents)"),
        ("set_paused", GAME, "setPaused(bool rolls, bool buys)"),
        ("list_tile", GAME, f"listTile(uint8 slot, {KEY_TYPE} key, uint8 tier)"),
        ("redeem", VAULT, "redeem(uint256 id)"),
        ("sponsor", VAULT, "sponsorTile(uint8 slot, uint256 amount, uint256 perLanding)"),
        ("claim_sponsor", VAULT, "claimSponsor(uint8 slot)"),
        ("withdraw_sponsor", VAULT, "withdrawSponsor(uint256 season, uint8 slot)"),
        ("quote", VAULT, "quote(uint8 slot, uint256 amount)"),
    )
}

# Each view is made of the leading words of one or more functions' answers.
VIEWS = {
    "player": [(GAME, "player(address who)", 9)],
    "roll": [(GAME, "rolls(address who)", 5)],
    "season": [(GAME, "seasons(uint256 season)", 5)],
    "score": [(GAME, "scores(uint256 season, address who)", 1)],
    "prize": [(GAME, "prizes(uint256 season, address who)", 1)],
    "leaders": [(GAME, "leaders(uint256 season)", 10)],
    "current_season": [(GAME, "currentSeason()", 1)],
    "total_balance": [(GAME, "totalPlayBalance()", 1)],
    "parameters": [(GAME, "salaryBps()", 1), (GAME, "cooldown()", 1)],
    "tier_rent": [(GAME, "tierRent(uint256 index)", 1)],
    "paused": [(GAME, "rollsPaused()", 1), (GAME, "buysPaused()", 1)],
    "owners": [(contract, "owner()", 1) for contract in CONTRACT_NAMES],
    "currencies": [(contract, "currency()", 1) for contract in CONTRACT_NAMES],
    "links": [(GAME, "vault()", 1), (GAME, "pot()", 1)],
    "tile": [(VAULT, "tileInfo(uint8 slot)", 3)],
    "deed": [(VAULT, "deeds(uint256 id)", 5)],
    "pending_rent": [(VAULT, "pendingRent(uint256 id)", 1)],
    "next_deed": [(VAULT, "nextDeed()", 1)],
    "award": [(VAULT, "sponsorClaims(uint8 slot, address who)", 1)],
    "sponsor_liability": [(VAULT, "sponsorLiability(uint8 slot)", 1)],
    "sponsorship": [(VAULT, "sponsors(uint256 season, uint8 slot)", 3)],
    "pot": [(POT, "available()", 1)],
    "reserved": [(POT, "reserved()", 1)],
}


def _interface(contract: int, constructor: str) -> Interface:
    calls = {call: action for action, (at, call) in CALLS.items() if at == contract}
    return Interface(
        constructor.split(),
        {call: action.replace("_unlocked", "") for call, action in calls.items()},
        [Signature.of(view) for parts in VIEWS.values() for at, view, _ in parts if at == contract],
        [] if contract == GAME else [BIND_GAME],
    )


class StockBinding(SwarmopolyBinding):
    any_chain = True
    interfaces: ClassVar = {
        CONTRACT_NAMES[GAME]: _interface(GAME, "owner currency vault pot"),
        CONTRACT_NAMES[VAULT]: _interface(VAULT, "owner currency poolManager"),
        CONTRACT_NAMES[POT]: _interface(POT, "owner currency"),
    }

    def __init__(self, world: SwarmopolyWorld, build: Build) -> None:
        super().__init__(world, build)
        self._parts = parts = {at: self._fitted(build, name) for at, name in CONTRACT_NAMES.items()}
        values = {
            "owner": world.owner,
            "currency": world.currency,
            "poolManager": world.pool_manager,
        }
        for part, name in ((VAULT, "vault"), (POT, "pot"), (GAME, "game")):
            values[name] = world.deploy(parts[part].artifact, *parts[part].arguments(values))
        self.addresses = {GAME: values["game"], VAULT: values["vault"], POT: values["pot"]}
        for part in (VAULT, POT):
            bind = parts[part].functions[BIND_GAME]
            what = f"{parts[part].artifact.name}.{bind.signature}"
            world.arrange(what, self.addresses[part], bind.encode(values["game"]), world.owner)
        world.fund_wallets(currency_spender=values["game"], token_spender=values["vault"])

        self.contracts = {e.artifact.name: e.at(self.addresses[part]) for part, e in parts.items()}
        self._calls = {action: parts[at].functions[call] for action, (at, call) in CALLS.items()}
        self.readers: dict[str, Reader] = {}
        for view, functions in VIEWS.items():
            readers = [
                parts[at].reader(world, self.addresses[at], Signature.of(function), words)
                for at, function, words in functions
            ]
            self.readers[view] = readers[0] if len(readers) == 1 else joined(*readers)
        self.readers["links"] = self._checking_links(self.readers["links"])

    def call(self, action: str, *words: int) -> tuple[int, bytes]:
        return self.addresses[CALLS[action][0]], self._calls[action].encode(*words)

    def commitment(self, player: int, nonce: int, secret: int) -> int:
        chain, game = self.world.engine.chain_id, self.addresses[GAME]
        return int.from_bytes(keccak(encode_words(chain, game, player, nonce, secret)))

    def dice(self, block_hash: bytes, player: int, nonce: int) -> Callable[[int], Values]:
        rest = block_hash + encode_words(player, nonce)

        def roll(secret: int) -> Values:
            entropy = int.from_bytes(keccak_256(secret.to_bytes(32) + rest).digest())
            return entropy % 6 + 1, entropy // 6 % 6 + 1, (entropy >> 16) % 5

        return roll

    def rehearse(self, mistake: str) -> bool:
        return rehearse(self.world, self._parts, self.call, mistake)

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
