"""Smoke tests, and the hooks at work in real purchases. The fuzzer tests the rules."""

from itertools import count

import pytest

from referee.chain.abi.codec import decode_words, encode_words
from referee.chain.engine import CHAIN_ID
from referee.chain.hashing import block_hash, keccak

IMD = 10**18
DAY = 86_400
OWNER, ALICE, BOB = 0xB055, 0xA11CE, 0xB0B
HOOK = 0x4000C0
SLOT = 5


def hash_of(*words):
    return int.from_bytes(keccak(encode_words(*words)))


class Driver:
    """A game in its first season. A wallet owns it, so that a hook can act as the owner."""

    def __init__(self, chain, token_address):
        self.chain = chain
        self.block, self.now = 1_000, 1_700_000_000
        self.imd = chain.token(0x2000, style=1)
        self.token = chain.token(token_address, decimals=6, style=2)
        self.vault = chain.deploy("swarmopoly", "DeedVault", OWNER, self.imd, chain.manager)
        self.pot = chain.deploy("swarmopoly", "SeasonPot", OWNER, self.imd)
        self.game = chain.deploy(
            "swarmopoly", "SwarmopolyGame", OWNER, self.imd, self.vault, self.pot
        )
        chain.deploy("fixtures", "Wallet", at=OWNER)
        self.as_owner(self.vault, "bindGame", self.game)
        self.as_owner(self.pot, "bindGame", self.game)
        self.as_owner(self.game, "startSeason", 10 * IMD, 30 * DAY, IMD, 1_000 * IMD)

    def as_owner(self, contract, name, *args):
        request = encode_words(contract) + contract.calldata(name, *args)
        assert self.chain.engine.transact(BOB, OWNER, request).ok

    def list_tile(self, liquidity, hook=0):
        key = self.chain.open_pool((self.imd, self.token), liquidity, hook)
        self.as_owner(self.game, "listTile", SLOT, key, 4)
        return key

    def wait(self, seconds):
        self.block, self.now = self.block + 2, self.now + seconds
        self.chain.engine.set_block(self.block, self.now)

    def join_and_land(self, who):
        self.imd.call("endow", who, 1_000 * IMD, self.game)
        self.game.call("joinSeason", sender=who)
        self.game.call("deposit", 50 * IMD, sender=who)
        future_hash = int.from_bytes(block_hash(self.block + 1))
        for secret in count():
            entropy = hash_of(secret, future_hash, who, 1)
            if entropy % 6 + entropy // 6 % 6 + 2 == SLOT:
                break
        self.game.call("commitRoll", hash_of(CHAIN_ID, self.game, who, 1, secret), sender=who)
        self.wait(24)
        self.game.call("revealRoll", secret, sender=who)


@pytest.fixture(params=[0x1000, 0x3000], ids=["imd-second", "imd-first"])
def driver(request, chain):
    return Driver(chain, request.param)


@pytest.mark.parametrize("name", ["SwarmopolyGame", "DeedVault", "SeasonPot"])
def test_a_contract_fits_the_code_size_limit(game_build, name):
    assert 0 < len(game_build.artifact(name).runtime) <= 24_576


def test_a_deed_is_bought_earns_rent_wins_a_prize_and_is_redeemed(driver):
    game, vault, pot, imd = driver.game, driver.vault, driver.pot, driver.imd
    driver.list_tile(10_000 * IMD)
    driver.join_and_land(ALICE)

    shares = vault.call("quote", SLOT, 100 * IMD)
    assert not game.attempt("buyDeed", SLOT, 100 * IMD, shares + 1, 30, sender=ALICE).ok
    assert game.call("buyDeed", SLOT, 100 * IMD, shares, 30, sender=ALICE) == 1
    deed = vault.call("deeds", 1)
    assert (len(deed), deed[:5]) == (9, (ALICE, SLOT, shares, 3 * shares, driver.now + 30 * DAY))

    driver.join_and_land(BOB)
    held = [imd.call("balanceOf", holder) for holder in (game, vault, pot)]
    assert held == [90 * IMD, 4 * IMD, 26 * IMD]
    game.call("claimRent", 1, sender=ALICE)
    assert 4 * IMD - 1 <= game.call("scores", 1, ALICE) <= 4 * IMD

    driver.wait(30 * DAY)
    game.call("finalizeSeason")
    game.call("claimPrize", 1, sender=ALICE)
    vault.call("redeem", 1, sender=ALICE)
    assert imd.call("balanceOf", pot) == pot.call("available") == 26 * IMD * 85 // 100
    assert driver.token.call("balanceOf", ALICE) == shares


def test_the_rationing_hook_offers_the_same_deal_after_every_purchase(chain, driver):
    hook = chain.deploy("uniswap", "RationingHook", chain.manager, 100 * IMD, at=HOOK)
    driver.list_tile(0, hook)
    shares = driver.vault.call("quote", SLOT, 100 * IMD)

    for who in range(ALICE, ALICE + 4):
        driver.join_and_land(who)
        assert not driver.game.attempt("buyDeed", SLOT, 101 * IMD, 1, sender=who).ok
        deed = driver.game.call("buyDeed", SLOT, 100 * IMD, 1, sender=who)
        assert driver.vault.call("deeds", deed)[2] == shares


@pytest.mark.parametrize("after_swap", [False, True])
def test_a_hook_can_call_out_mid_swap_but_cannot_change_the_game(chain, driver, after_swap):
    game, vault = driver.game, driver.vault
    hook = chain.deploy("uniswap", "ReentrantHook", chain.manager, at=HOOK)
    key = driver.list_tile(10_000 * IMD, hook)
    driver.token.call("endow", hook, 1, vault)
    driver.imd.call("endow", hook, 1, game)
    buyers = count(ALICE)

    def reentries():
        who = next(buyers)
        driver.join_and_land(who)
        bought = game.attempt("buyDeed", SLOT, IMD, 1, sender=who)
        assert bought.ok
        return [decode_words(log.data) for log in bought.logs if log.address == hook]

    for target, data in [
        (OWNER, encode_words(game) + game.calldata("listTile", SLOT, key, 8)),
        (vault, vault.calldata("sponsorTile", SLOT, 1, 1)),
        (game, game.calldata("fundPot", 1)),
    ]:
        chain.engine.snapshot()
        assert chain.engine.transact(hook, target, data).ok, "legal outside a swap"
        chain.engine.revert()
        hook.call("arm", target, after_swap, data)
        assert reentries() == [(False,)]

    hook.call("arm", game, after_swap, game.calldata("currentSeason"))
    assert reentries() == [(True,)]
    assert reentries() == []
    hook.call("arm", game, after_swap, game.calldata("currentSeason"))
    hook.call("disarm")
    assert reentries() == []
