"""Binds Referee's Swarmopoly to Hive, a single contract with an ABI of its own."""

from collections.abc import Callable

from referee.extending import (
    GAME,
    POOLS,
    POT,
    VAULT,
    Build,
    Contract,
    Function,
    Reader,
    SwarmopolyBinding,
    SwarmopolyWorld,
    Values,
    decode_words,
    encode_words,
    joined,
    keccak,
    require_functions,
)

# For each action: Hive's function, and which of the stock ABI's words it takes, in its own order.
CALLS = {
    "join": (Function("enter()"), ()),
    "deposit": (Function("topUp(uint256)"), (0,)),
    "withdraw": (Function("cashOut(uint256)"), (0,)),
    "fund_pot": (Function("donate(uint256)"), (0,)),
    "commit": (Function("sealTurn(bytes32)"), (0,)),
    "reveal": (Function("playTurn(bytes32)"), (0,)),
    "expire": (Function("forfeitTurn(address)"), (0,)),
    "pay_bail": (Function("postBail()"), ()),
    "skip_jail_roll": (Function("serveTime()"), ()),
    "buy_deed": (Function("acquire(uint8,uint8,uint256,uint256)"), (0, 3, 1, 2)),
    "claim_rent": (Function("harvest(uint256)"), (0,)),
    "redeem": (Function("surrender(uint256)"), (0,)),
    "quote": (Function("estimate(uint8,uint256)"), (0, 1)),
    "sponsor": (Function("promote(uint8,uint256,uint256)"), (0, 2, 1)),
    "claim_sponsor": (Function("collectPerks(uint8)"), (0,)),
    "withdraw_sponsor": (Function("reclaimPromo(uint8,uint256)"), (1, 0)),
    "finalize": (Function("settleRound()"), ()),
    "claim_prize": (Function("collectWinnings(uint256)"), (0,)),
    "start_season": (Function("openRound(uint256,uint256,uint256,uint256)"), (1, 0, 2, 3)),
    "set_params": (Function("tune(uint256[8],uint256,uint256)"), (*range(2, 10), 1, 0)),
    "set_paused": (Function("halt(bool,bool)"), (1, 0)),
    "list_tile": (Function("assignLot(uint8,address,bytes32,uint8)"), (0, 1, 2, 3)),
}
REGISTER = Function("register((address,address,uint24,int24,address))")
PODIUM = Function("podium(uint256)")


class HiveBinding(SwarmopolyBinding):
    missing_facts = frozenset(
        {"total_balance", "reserved", "sponsor_liability", "parking_day", "links"}
    )
    missing_actions = frozenset({"rehearse_deployment"})
    any_chain = True

    def __init__(self, world: SwarmopolyWorld, build: Build) -> None:
        super().__init__(world, build)
        router = world.deploy(build.artifact("PlainRouter"), world.pool_manager)
        for key in POOLS.values():
            # The router refuses the malformed keys, and so Hive will not list them.
            world.send(world.owner, router, REGISTER.encode(*key))

        self.artifact = build.artifact("Hive")
        self.hive = world.deploy(self.artifact, world.owner, world.currency, router)
        world.fund_wallets(currency_spender=self.hive, token_spender=self.hive)
        self.addresses = dict.fromkeys((GAME, VAULT, POT), self.hive)
        self.known = {function.signature: action for action, (function, _) in CALLS.items()}
        self.readers = self._readers()
        require_functions(self.artifact, self.known)
        self.contracts = {"Hive": Contract(self.hive, self.artifact, self.known)}

    def call(self, action: str, *words: int) -> tuple[int, bytes]:
        if action == "buy_unlocked_deed":
            action, words = "buy_deed", (*words, 0)
        elif action == "list_tile":
            slot, *key, tier = words
            token = key[1] if key[0] == self.world.currency else key[0]
            words = (slot, token, int.from_bytes(keccak(encode_words(*key))), tier)
        function, order = CALLS[action]
        return self.hive, function.encode(*(words[index] for index in order))

    def commitment(self, player: int, nonce: int, secret: int) -> int:
        addresses = player.to_bytes(20) + self.hive.to_bytes(20)
        chain = encode_words(self.world.engine.chain_id)
        return int.from_bytes(keccak(encode_words(secret, nonce) + addresses + chain))

    def dice(self, block_hash: bytes, player: int, nonce: int) -> Callable[[int], Values]:
        prefix = block_hash + player.to_bytes(20) + encode_words(nonce)

        def roll(secret: int) -> Values:
            seed = int.from_bytes(keccak(prefix + encode_words(secret)))
            return seed // 5 % 6 + 1, seed // 30 % 6 + 1, seed % 5

        return roll

    def _readers(self) -> dict[str, Reader]:
        view, tuning = self._view, self._view("tuning()", 10)
        pawn = joined(view("pawnOf(address)", 7), view("purseOf(address)"))
        lot = joined(view("lotInfo(uint8)", 2), view("lotWeight(uint8)"))
        title = joined(view("titleInfo(uint256)", 4), view("titleWeight(uint256)"))
        count = view("titleCount()")
        return {
            # The fifth word is the parking day, which is missing: any word will do there.
            "player": picked(pawn, 4, 7, 6, 5, 0, 0, 1, 2, 3),
            "roll": picked(view("turnOf(address)", 5), 0, 3, 4, 1, 2),
            "season": picked(view("roundInfo(uint256)", 5), 1, 0, 2, 3, 4),
            "score": swapped(view("pointsOf(address,uint256)")),
            "prize": swapped(view("winningsOf(address,uint256)")),
            "leaders": self._leaders,
            "current_season": view("roundNow()"),
            "pot": view("jackpot()"),
            "parameters": picked(tuning, 9, 8),
            "tier_rent": lambda index: picked(tuning, index)(),
            "paused": picked(view("halted()", 2), 1, 0),
            "owners": picked(view("admin()"), 0, 0, 0),
            "currencies": picked(view("money()"), 0, 0, 0),
            "tile": picked(lot, 1, 0, 2),
            "deed": picked(title, 1, 0, 3, 4, 2),
            "pending_rent": view("harvestable(uint256)"),
            "next_deed": lambda: (answer := count()) and (answer[0] + 1,),
            "award": swapped(view("perksOf(address,uint8)")),
            "sponsorship": swapped(picked(view("promoAt(uint8,uint256)", 3), 0, 2, 1)),
        }

    def _view(self, signature: str, words: int = 1) -> Reader:
        self.known[signature] = ""
        return self.world.reader(self.hive, signature, words)

    def _leaders(self, season: int) -> Values | None:
        data = self.world.engine.view(self.hive, PODIUM.encode(season))
        return None if data is None else (*decode_words(data)[2:], *[0] * 10)[:10]


def picked(read: Reader, *positions: int) -> Reader:
    return lambda *key: (answer := read(*key)) and tuple(answer[each] for each in positions)


def swapped(read: Reader) -> Reader:
    return lambda first, second: read(second, first)
