"""The stock binding: Swarmopoly's public ABI, and nothing else of the contracts."""

from collections.abc import Callable

from referee.chain.abi.codec import Function, encode_words
from referee.chain.hashing import keccak, keccak_256
from referee.chain.solc.artifacts import Build
from referee.fuzz.game.stage import joined, require_functions
from referee.fuzz.game.table import Contract
from referee.fuzz.game.views import Reader
from referee.fuzz.swarmopoly.interface import SwarmopolyBinding
from referee.fuzz.swarmopoly.rehearsal import BIND_GAME, rehearse
from referee.fuzz.swarmopoly.world import KEY_TYPE, World
from referee.invariants.monitor import Values
from referee.spec.swarmopoly.state import GAME, POT, VAULT

CONTRACT_NAMES = {GAME: "SwarmopolyGame", VAULT: "DeedVault", POT: "SeasonPot"}

CALLS = {
    action: (contract, Function(signature))
    for action, contract, signature in (
        ("join", GAME, "joinSeason()"),
        ("deposit", GAME, "deposit(uint256)"),
        ("withdraw", GAME, "withdraw(uint256)"),
        ("fund_pot", GAME, "fundPot(uint256)"),
        ("commit", GAME, "commitRoll(bytes32)"),
        ("reveal", GAME, "revealRoll(bytes32)"),
        ("expire", GAME, "expireRoll(address)"),
        ("pay_bail", GAME, "payBail()"),
        ("skip_jail_roll", GAME, "skipJailRoll()"),
        ("buy_deed", GAME, "buyDeed(uint8,uint256,uint256,uint8)"),
        ("buy_unlocked_deed", GAME, "buyDeed(uint8,uint256,uint256)"),
        ("claim_rent", GAME, "claimRent(uint256)"),
        ("finalize", GAME, "finalizeSeason()"),
        ("claim_prize", GAME, "claimPrize(uint256)"),
        ("start_season", GAME, "startSeason(uint256,uint256,uint256,uint256)"),
        ("set_params", GAME, "setParams(uint256,uint256,uint256[8])"),
        ("set_paused", GAME, "setPaused(bool,bool)"),
        ("list_tile", GAME, f"listTile(uint8,{KEY_TYPE},uint8)"),
        ("redeem", VAULT, "redeem(uint256)"),
        ("sponsor", VAULT, "sponsorTile(uint8,uint256,uint256)"),
        ("claim_sponsor", VAULT, "claimSponsor(uint8)"),
        ("withdraw_sponsor", VAULT, "withdrawSponsor(uint256,uint8)"),
        ("quote", VAULT, "quote(uint8,uint256)"),
    )
}

# Each view is made of the leading words of one or more functions' answers.
VIEWS = {
    "player": [(GAME, "player(address)", 9)],
    "roll": [(GAME, "rolls(address)", 5)],
    "season": [(GAME, "seasons(uint256)", 5)],
    "score": [(GAME, "scores(uint256,address)", 1)],
    "prize": [(GAME, "prizes(uint256,address)", 1)],
    "leaders": [(GAME, "leaders(uint256)", 10)],
    "current_season": [(GAME, "currentSeason()", 1)],
    "total_balance": [(GAME, "totalPlayBalance()", 1)],
    "parameters": [(GAME, "salaryBps()", 1), (GAME, "cooldown()", 1)],
    "tier_rent": [(GAME, "tierRent(uint256)", 1)],
    "paused": [(GAME, "rollsPaused()", 1), (GAME, "buysPaused()", 1)],
    "owners": [(contract, "owner()", 1) for contract in CONTRACT_NAMES],
    "currencies": [(contract, "currency()", 1) for contract in CONTRACT_NAMES],
    "links": [(GAME, "vault()", 1), (GAME, "pot()", 1)],
    "tile": [(VAULT, "tileInfo(uint8)", 3)],
    "deed": [(VAULT, "deeds(uint256)", 5)],
    "pending_rent": [(VAULT, "pendingRent(uint256)", 1)],
    "next_deed": [(VAULT, "nextDeed()", 1)],
    "award": [(VAULT, "sponsorClaims(uint8,address)", 1)],
    "sponsor_liability": [(VAULT, "sponsorLiability(uint8)", 1)],
    "sponsorship": [(VAULT, "sponsors(uint256,uint8)", 3)],
    "pot": [(POT, "available()", 1)],
    "reserved": [(POT, "reserved()", 1)],
}


def known_functions(contract: int) -> dict[str, str]:
    """The signatures that the binding uses on a contract, with the action of each call."""
    known = {name: "" for parts in VIEWS.values() for at, name, _ in parts if at == contract}
    for action, (at, function) in CALLS.items():
        if at == contract:
            known[function.signature] = action.replace("_unlocked", "")
    return known


class StockBinding(SwarmopolyBinding):
    any_chain = True

    def __init__(self, world: World, build: Build) -> None:
        super().__init__(world, build)
        self.artifacts = {each: build.artifact(name) for each, name in CONTRACT_NAMES.items()}
        for contract, artifact in self.artifacts.items():
            binding = [] if contract == GAME else [BIND_GAME.signature]
            require_functions(artifact, [*known_functions(contract), *binding])

        owner, currency = world.owner, world.currency
        vault = world.deploy(self.artifacts[VAULT], owner, currency, world.pool_manager)
        pot = world.deploy(self.artifacts[POT], owner, currency)
        game = world.deploy(self.artifacts[GAME], owner, currency, vault, pot)
        world.arrange("DeedVault.bindGame", vault, BIND_GAME.encode(game), owner)
        world.arrange("SeasonPot.bindGame", pot, BIND_GAME.encode(game), owner)
        world.fund_wallets(currency_spender=game, token_spender=vault)
        self.addresses = {GAME: game, VAULT: vault, POT: pot}

        self.contracts = {
            artifact.name: Contract(self.addresses[account], artifact, known_functions(account))
            for account, artifact in self.artifacts.items()
        }
        self.readers: dict[str, Reader] = {}
        for view, parts in VIEWS.items():
            readers = [world.reader(self.addresses[at], name, words) for at, name, words in parts]
            self.readers[view] = readers[0] if len(readers) == 1 else joined(*readers)
        self.readers["links"] = self._checking_links(self.readers["links"])

    def call(self, action: str, *words: int) -> tuple[int, bytes]:
        contract, function = CALLS[action]
        return self.addresses[contract], function.encode(*words)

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
        return rehearse(self.world, self.artifacts, self.call, mistake)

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
