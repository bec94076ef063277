"""The two games on a real anvil, deployed and played with plain transactions alone."""

import shutil

from referee.chain.abi.codec import Function, decode_words, encode_dynamic, encode_words
from referee.chain.hashing import created_by, keccak
from referee.chain.rpc.node import hex_address
from referee.chain.solc.compiler import compile_folder, pool_manager
from referee.contracts import ROOT
from support.forge import ForgeProject
from support.games import ROOT as CHECKOUT
from support.mutants import MUTANTS, edit
from support.nodes import Anvil

ONE, DAY = 10**18, 86_400
OWNER, PLATFORM, HELPER = (int.from_bytes(keccak(bytes([n]))[:20]) for n in range(3))
PROXY = "TransparentUpgradeableProxy"
POOL_KEY = "(address,address,uint24,int24,address)"
# The contract and the function in which each differs, and the edit.
ONE_CONSTANT = {
    "swarmopoly": ("SwarmopolyGame", "Payouts.holdersPart", MUTANTS["rent split"]),
    "stockboard": (
        "StockboardMarket",
        "StockboardMarket.chargeRent",
        ("", "StockboardMarket.sol", "paid * 30 / 100", "paid * 31 / 100"),
    ),
}


def players(count):
    return [int.from_bytes(keccak(b"player %d" % n)[:20]) for n in range(count)]


def fixture(folder, name):
    return compile_folder(ROOT / folder).artifact(name)


class Chain(Anvil):
    """Gas is free, and anyone can send."""

    def __init__(self, folder, *options):
        free = ("--auto-impersonate", "--base-fee=0", "--gas-price=0", "--gas-limit=3000000000")
        super().__init__(folder, *free, "--timestamp=1800000000", *options)
        self.folder = folder
        self.ask("anvil_setBalance", hex_address(OWNER), hex(ONE))

    def request(self, sender, to, data, value=0):
        message = {"from": hex_address(sender), "data": f"0x{data.hex()}", "value": hex(value)}
        message |= {"gas": hex(16_000_000), "gasPrice": "0x0"}
        return message | ({"to": hex_address(to)} if to else {})

    def attempt(self, sender, to, data, value=0):
        return self.ask("eth_sendTransactionSync", self.request(sender, to, data, value))

    def send(self, sender, to, signature, *words, value=0):
        receipt = self.attempt(sender, to, Function(signature).encode(*words), value)
        assert receipt["status"] == "0x1", signature
        return receipt

    def tries(self, sender, to, signature, *words):
        return self.attempt(sender, to, Function(signature).encode(*words))["status"] == "0x1"

    def in_one_block(self, calls):
        self.ask("evm_setAutomine", False)
        for sender, to, signature, *words in calls:
            request = self.request(sender, to, Function(signature).encode(*words))
            self.ask("eth_sendTransaction", request | {"gas": hex(900_000)})
        self.ask("evm_mine")
        self.ask("evm_setAutomine", True)

    def deploy(self, artifact, *words, sender=HELPER, data=b""):
        receipt = self.attempt(sender, None, artifact.initcode + encode_words(*words) + data)
        assert receipt["status"] == "0x1", artifact.name
        return int(receipt["contractAddress"], 16)

    def read(self, to, signature, *words):
        call = {"to": hex_address(to), "data": f"0x{Function(signature).encode(*words).hex()}"}
        return decode_words(bytes.fromhex(self.ask("eth_call", call, "latest")[2:]))

    def wait(self, seconds=0, blocks=1):
        self.ask("evm_increaseTime", seconds)
        self.ask("anvil_mine", hex(blocks))

    def token(self, decimals=18):
        return self.deploy(fixture("fixtures", "TestToken"), decimals, 0)

    def run_script(self, name, contracts, edits, **addresses):
        project = ForgeProject(self.folder / "project", optimizer=True)
        project.use_contracts(contracts)
        variables = {each: hex_address(at) for each, at in addresses.items()}
        script = self.folder / f"{name}.s.sol"
        shutil.copy(CHECKOUT / "examples" / "deploy" / script.name, script)
        for each in edits:
            edit(self.folder, script.name, *each)
        return project.folder, project.script(script, self.url, hex_address(OWNER), **variables)

    @property
    def head(self):
        return int(self.ask("eth_blockNumber"), 16)


class Swarmopoly:
    """By forge's script, unless a `build` is given. `vault` deploys that in another way.

    The script may have another `source`, and `edits` of its own.
    """

    name = "swarmopoly"

    def __init__(self, chain, build=None, vault=None, source=None, edits=()):
        self.chain, self.players, self.rents = chain, players(5), []
        self.imd, self.hive = chain.token(), chain.token()
        self.pools = chain.deploy(pool_manager(), HELPER)
        self.key = (*sorted((self.imd, self.hive)), 3_000, 60, 0)
        desk = chain.deploy(fixture("uniswap", "LiquidityDesk"), self.pools)
        chain.send(HELPER, desk, f"open({POOL_KEY},uint160,uint128)", *self.key, 2**96, 10**27)
        if build is None:
            given = {"IMD": self.imd, "POOL_MANAGER": self.pools}
            self.source, made = chain.run_script(
                "Swarmopoly", source or ROOT / self.name, edits, **given
            )
            self.vault = made.get(PROXY, made["DeedVault"])
            self.pot, self.game = made["SeasonPot"], made["SwarmopolyGame"]
        else:
            self.deploy(build, vault)
        self.token = self.imd
        self.options = ["--rpc", chain.url, "--address", hex_address(self.game)]

    def deploy(self, build, vault):
        chain, own = self.chain, (OWNER, self.imd)
        self.vault = chain.deploy(build.artifact("DeedVault"), *own, self.pools)
        self.vault = vault(chain, self.vault) if vault else self.vault
        self.pot = chain.deploy(build.artifact("SeasonPot"), *own)
        self.game = chain.deploy(build.artifact("SwarmopolyGame"), *own, self.vault, self.pot)
        for part in (self.vault, self.pot):
            chain.send(OWNER, part, "bindGame(address)", self.game)

    def play(self):
        """Into a second season, with deeds, rent, prizes, a sponsor and a pending roll."""
        chain, game = self.chain, self.game
        for who in (OWNER, *self.players):
            chain.send(HELPER, self.imd, "endow(address,uint256,address)", who, 10**6 * ONE, game)
        chain.send(OWNER, game, "fundPot(uint256)", 10_000 * ONE)
        for slot in (3, 5, 6, 8, 9, 11, 12, 13, 14, 15, 16, 18, 19):
            chain.send(OWNER, game, f"listTile(uint8,{POOL_KEY},uint8)", slot, *self.key, 2)
        self.season(rounds=3)
        chain.wait(31 * DAY)
        chain.send(HELPER, game, "finalizeSeason()")
        self.season(rounds=2)
        sponsor = self.players[0]
        chain.send(HELPER, self.hive, "endow(address,uint256,address)", sponsor, ONE, self.vault)
        chain.send(sponsor, self.vault, "sponsorTile(uint8,uint256,uint256)", 19, ONE, ONE // 4)
        chain.wait(DAY)
        chain.tries(self.players[1], game, "commitRoll(bytes32)", 7)
        return self

    def season(self, rounds):
        chain, game = self.chain, self.game
        terms = ONE, 30 * DAY, ONE, 1_000 * ONE
        chain.send(OWNER, game, "startSeason(uint256,uint256,uint256,uint256)", *terms)
        for who in self.players:
            chain.send(who, game, "joinSeason()")
            chain.send(who, game, "deposit(uint256)", 200 * ONE)
        rents = len(self.rents)
        # The dice are the node's, so play goes on until some rent has had holders.
        while rounds > 0 or len(self.rents) == rents:
            rounds -= 1
            chain.wait(DAY)
            for who in self.players:
                self.turn(who)
        for deed in range(1, chain.read(self.vault, "nextDeed()")[0]):
            holder = chain.read(self.vault, "deeds(uint256)", deed)[0]
            if deed % 2 and chain.read(self.vault, "pendingRent(uint256)", deed)[0]:
                chain.send(holder, game, "claimRent(uint256)", deed)

    def turn(self, who):
        chain, game = self.chain, self.game
        if (player := chain.read(game, "player(address)", who))[6]:
            chain.send(who, game, "payBail()")
        sealed = keccak(encode_words(31337, game, who, player[3] + 1, 99))
        chain.send(who, game, "commitRoll(bytes32)", int.from_bytes(sealed))
        chain.wait()
        receipt = chain.send(who, game, "revealRoll(bytes32)", 99)
        to_vault = f"{self.vault:#066x}"
        if any(each["topics"][2:] == [to_vault] for each in receipt["logs"]):
            self.rents.append(receipt["transactionHash"])
        if (player := chain.read(game, "player(address)", who))[8]:
            chain.send(who, game, "buyDeed(uint8,uint256,uint256,uint8)", player[5], 9 * ONE, 1, 30)

    def crowd(self, count):
        for who in (crowd := players(count)[len(self.players) :]):
            self.players.append(who)
        endow = self.imd, "endow(address,uint256,address)"
        self.chain.in_one_block([(who, *endow, who, 100 * ONE, self.game) for who in crowd])
        self.chain.in_one_block([(who, self.game, "joinSeason()") for who in crowd])
        self.chain.in_one_block([(who, self.game, "deposit(uint256)", 50 * ONE) for who in crowd])


class Stockboard:
    name = "stockboard"
    ROLES = ("journal", "vault", "squares", "market", "rewards", "game", "reader")

    def __init__(self, chain, build=None, vault=None, source=None, edits=()):
        self.chain, self.players, self.rents = chain, players(5), []
        self.token, self.quote = chain.token(), chain.token()
        self.feed = chain.deploy(fixture("launchpad", "PriceFeed"))
        self.registry = chain.deploy(fixture("launchpad", "AgentRegistry"))
        self.set_prices()
        if build is None:
            given = {"TOKEN": self.token, "QUOTE": self.quote, "PLATFORM": PLATFORM}
            given |= {"FEED": self.feed, "REGISTRY": self.registry}
            self.source, made = chain.run_script(
                "Stockboard", source or ROOT / self.name, edits, **given
            )
            at = {role: made[f"Stockboard{role.title()}"] for role in self.ROLES}
            at["vault"] = made.get(PROXY, at["vault"])
        else:
            at = self.deploy(build, vault)
        vars(self).update(at)
        named = (f"--address={role}={hex_address(at[role])}" for role in self.ROLES[1:])
        self.options = ["--rpc", chain.url, *named]

    def deploy(self, build, vault):
        """`vault(chain, artifact, arguments)` makes one deployment as the owner, in its place."""
        at = {role: created_by(OWNER, nonce) for nonce, role in enumerate(self.ROLES)}
        known = at | {"token": self.token, "quote": self.quote, "platform": PLATFORM}
        known |= {"feed": self.feed, "registry": self.registry, "lockThreshold": 10_000 * ONE}
        for role in self.ROLES:
            artifact = build.artifact(f"Stockboard{role.title()}")
            (constructor,) = (each for each in artifact.abi if each["type"] == "constructor")
            words = [known[each["name"].rstrip("_")] for each in constructor["inputs"]]
            if vault and role == "vault":
                vault(self.chain, artifact, words)
            else:
                self.chain.deploy(artifact, *words, sender=OWNER)
        return at

    def set_prices(self):
        now = int(self.chain.ask("eth_getBlockByNumber", "latest", False)["timestamp"], 16)
        for feed, price in ((100, 3 * 10**17), (101, 3 * 10**11), (6, ONE)):
            self.chain.send(HELPER, self.feed, "set(uint256,uint256,uint256)", feed, price, now)

    def play(self):
        """Into a second season, with locks, shares, rent, rewards, prizes and a pending roll."""
        chain, game = self.chain, self.game
        self.enter(self.players)
        self.season(rounds=4)
        chain.wait(14 * DAY)
        chain.send(HELPER, game, "finalizeSeason()")
        for who in self.players:
            chain.send(who, game, "join()")
        self.season(rounds=3)
        chain.send(self.players[0], game, "requestUnlock()")
        chain.send(self.players[1], game, "commit()")
        return self

    def enter(self, wallets):
        chain, endow = self.chain, "endow(address,uint256,address)"
        chain.in_one_block(
            [(who, self.token, endow, who, 10**9 * ONE, self.vault) for who in wallets]
        )
        chain.in_one_block(
            [(who, self.registry, "mint(address,uint256)", who, who) for who in wallets]
        )
        for call in (("register(uint256)",), ("join()",), ("lock(uint256)", 10_000 * ONE)):
            agent = call[0].startswith("register")
            chain.in_one_block([(who, self.game, *call, *[who] * agent) for who in wallets])

    def season(self, rounds):
        chain, rents = self.chain, len(self.rents)
        while rounds > 0 or len(self.rents) == rents:
            rounds -= 1
            chain.wait(DAY if rounds >= 0 else DAY // 8)
            self.set_prices()
            chain.send(HELPER, self.quote, "mint(address,uint256)", self.vault, 1_000 * ONE)
            chain.tries(HELPER, self.game, "updateIndex(uint8)", 6)
            for who in self.players:
                self.turn(who)

    def turn(self, who):
        chain, game = self.chain, self.game
        (pawn,) = chain.read(self.vault, "pawnOf(address)", who)
        if not chain.tries(who, game, "commit()"):
            return
        chain.wait(blocks=2)
        receipt = chain.send(who, game, "resolve(uint256)", pawn)
        square = chain.read(self.reader, "agentSnapshot(uint256)", pawn)[8]
        stock = chain.read(self.reader, "propertySnapshot(uint8,uint256)", square, 0)
        if stock[5]:
            self.rents.append(receipt["transactionHash"])
        if stock[2]:
            chain.tries(
                who, game, "buyShares(uint8,uint256,uint256,bool,bool)", square, 1, 2**200, 0, 0
            )
            if pawn == 1:
                chain.tries(who, game, "build(uint8)", square)

    def crowd(self, count):
        self.enter(crowd := players(count)[len(self.players) :])
        self.players += crowd


GAMES = {"swarmopoly": Swarmopoly, "stockboard": Stockboard}


def behind(kind, chain, implementation, *, sender=HELPER, call=""):
    """One of OpenZeppelin's proxies, which the owner can upgrade, or a clone."""
    build = compile_folder(ROOT / "proxies")
    if kind == "clone":
        code = f"3d602d80600a3d3981f3363d3d373d3d3d363d73{implementation:040x}"
        code += "5af43d82803e903d91602b57fd5bf3"
        proxy = int(chain.attempt(sender, None, bytes.fromhex(code))["contractAddress"], 16)
    elif kind == "transparent":
        data = encode_dynamic("(address,address,bytes)", implementation, OWNER, b"")
        proxy = chain.deploy(
            build.artifact("TransparentUpgradeableProxy"), data=data, sender=sender
        )
    else:
        if kind == "beacon":
            implementation = chain.deploy(
                build.artifact("UpgradeableBeacon"), implementation, OWNER
            )
        artifact = build.artifact("BeaconProxy" if kind == "beacon" else "ERC1967Proxy")
        data = encode_dynamic("(address,bytes)", implementation, b"")
        proxy = chain.deploy(artifact, data=data, sender=sender)
    if call:
        chain.send(HELPER, proxy, call)
    return proxy
