"""The seven items, and the shop."""

from fractions import Fraction as F

FEE_REBATE, GAS_REBATE, FAST_BLOCK, LIMIT_ORDER, OTC_DESK, EXCHANGE_PASS, UNJAIL = range(7)


def test_a_fee_rebate_halves_the_next_rent_that_is_due(alice, bob):
    bob.develop(1, 1)
    alice.shop(FEE_REBATE)
    assert alice.change("land", 1) == F("-12.5")
    alice.use_item(FEE_REBATE)
    assert [alice.change("land", square) for square in (2, 1, 1)] == [0, F("-6.25"), F("-12.5")]


def test_one_fee_rebate_is_armed_at_a_time(alice):
    alice.items[FEE_REBATE] = 2
    alice.use_item(FEE_REBATE)
    assert alice.refused("use_item", FEE_REBATE) == {"ITEM-8"}


def test_a_gas_rebate_makes_one_tax_free_but_is_not_spent_on_nothing(alice):
    alice.shop(GAS_REBATE)
    alice.set_coins(0)
    alice.land(6)
    alice.set_coins(1_000)
    assert [alice.change("land", 6) for _ in range(2)] == [0, -100]


def test_a_fast_block_adds_a_roll_up_to_three(alice):
    alice.items[FAST_BLOCK] = 3
    alice.use_item(FAST_BLOCK)
    alice.use_item(FAST_BLOCK)
    assert (alice.saved_rolls, alice.next_refill, alice.fast_blocks) == (3, 0, 1)
    assert alice.refused("use_item", FAST_BLOCK) == {"ROLL-1"}


def test_a_limit_order_takes_a_tenth_off_the_cost_and_the_book(alice):
    alice.shop(LIMIT_ORDER)
    alice.stand(1)
    assert alice.change("buy", 1, 21, limit_order=True) == F("-207.9") == -alice.book
    assert alice.refused("buy", 1, 1, limit_order=True) == {"ITEM-10"}


def test_an_otc_desk_allows_one_purchase_from_afar(alice):
    alice.shop(OTC_DESK)
    assert alice.change("buy", 39, 1, otc_desk=True) == -64
    assert alice.refused("buy", 39, 1, otc_desk=True) == {"ITEM-11"}


def test_an_exchange_pass_allows_one_sale_in_full(alice):
    alice.shop(EXCHANGE_PASS)
    alice.acquire(1, 2)
    assert alice.change("sell", 1, 1, exchange_pass=True) == F("10.05")
    assert alice.refused("sell", 1, 1, exchange_pass=True) == {"ITEM-12"}


def test_an_unjail_cancels_one_halt(driver, alice):
    alice.shop(UNJAIL)
    waits = []
    for _ in range(3):
        alice.land(10)
        waits.append(alice.next_refill - driver.game.now)
    assert waits == [7_200, 14_400, 21_600]


def test_only_two_items_are_used_by_hand(alice):
    alice.items[:] = [1] * 7
    assert [item for item in range(8) if not alice.refused("use_item", item)] == [0, 2]


def test_three_shop_buys_a_day_at_a_shop_ticket_each(driver, alice):
    for item in (0, 3, 6):
        alice.shop(item)
    assert (alice.refused("shop", 0), alice.gained()) == ({"ITEM-2"}, -50)
    driver.wait(days=1)
    assert (alice.refused("shop", 7), alice.refused("shop", 0)) == ({"ITEM-6"}, set())


def test_an_eleventh_item_cannot_be_bought_and_is_lost_if_drawn(alice):
    alice.items[:2] = [4, 5]
    alice.shop(UNJAIL)
    assert alice.refused("shop", UNJAIL) == {"ITEM-1"}
    alice.land(3, card=15)
    alice.land(12, luck=0)
    assert (alice.items, alice.coins) == ([4, 5, 0, 0, 0, 0, 1], 1_650)
