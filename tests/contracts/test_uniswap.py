import pytest

UNIT = 10**18
HOOK = 0x4000C0


@pytest.fixture
def tokens(chain):
    return chain.token(0x1000, style=1), chain.token(0x2000, style=2)


@pytest.mark.parametrize("zero_for_one", [True, False])
def test_the_probe_prices_a_funded_pool_without_moving_it(chain, tokens, zero_for_one):
    liquidity = 1_000 * UNIT
    key = chain.open_pool(tokens, liquidity)
    after_fee = UNIT * 997 // 1_000

    paid, received = chain.probe.call("quote", key, zero_for_one, UNIT)

    assert paid == UNIT
    assert abs(received - liquidity * after_fee // (liquidity + after_fee)) <= 1
    assert chain.probe.call("quote", key, zero_for_one, UNIT) == (paid, received)
    for token in tokens:
        assert token.call("balanceOf", chain.manager) == pytest.approx(liquidity)


def test_the_probe_reads_a_failed_swap_as_zeros(chain, tokens):
    key = chain.open_pool(tokens, UNIT)
    unopened = (*tokens, 500, 10, 0)

    assert chain.probe.call("quote", unopened, True, UNIT) == (0, 0)
    assert chain.probe.call("quote", key, True, 0) == (0, 0)
    assert chain.probe.call("quote", key, True, 2**256 - 1) == (0, 0)


@pytest.mark.parametrize("zero_for_one", [True, False])
def test_the_rationing_hook_fills_only_its_ration(chain, tokens, zero_for_one):
    hook = chain.deploy("uniswap", "RationingHook", chain.manager, 100 * UNIT, at=HOOK)
    key = chain.open_pool(tokens, 0, hook)

    assert chain.probe.call("quote", key, zero_for_one, 1) == (1, 0)
    assert chain.probe.call("quote", key, zero_for_one, 100 * UNIT)[0] == 100 * UNIT
    for amount in (101 * UNIT, 2**127 - 1):
        paid, received = chain.probe.call("quote", key, zero_for_one, amount)
        assert 0 < received < 100 * UNIT < paid < 101 * UNIT
