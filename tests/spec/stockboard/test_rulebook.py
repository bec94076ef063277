"""The clauses cover the published rules, and the model keeps to its skeleton."""

from dataclasses import fields

import pytest

from referee.spec.call import Call, Halted
from referee.spec.clauses import CUSTODY, WALLET
from referee.spec.stockboard import SPEC
from referee.spec.stockboard.clauses import ITEMS_PER_SECTION, RULES
from referee.spec.stockboard.parameters import Conventions

CLAUSES = list(RULES.clauses.values())
ARGUMENTS = {
    "register": (1,),
    "resolve": (2, 1, 1, 0, 0),
    "buy_shares": (1, 1, 2**200, False, False),
    "sell_shares": (1, 10**18, 0, False),
    **dict.fromkeys(("build", "renew", "shop", "place_banner", "update_index", "lock"), (1,)),
    "use_item": (0,),
    "trade": (True, 100, 1),
    "donate": (900, "vault", 1),
    "set_price": (1, 1, 1, False),
    "block_wallet": (900, True),
    "give_agent_id": (1,),
}


def test_every_published_item_is_a_source_and_every_source_an_item():
    assert ITEMS_PER_SECTION == (16, 3, 6, 4, 3, 3, 3, 3, 3, 3, 4)
    items = {
        f"{section}.{item}"
        for section, count in enumerate(ITEMS_PER_SECTION, 1)
        for item in range(1, count + 1)
    }
    assert {source for each in [*CLAUSES, *RULES.assumptions] for source in each.sources} == items


def test_exactly_the_published_clauses_cite_a_source():
    assert [c.id for c in CLAUSES if c.sources] == [c.id for c in CLAUSES if c.tier == "published"]


def test_clauses_name_every_parameter_and_no_other():
    named = {parameter for clause in CLAUSES for parameter in clause.parameters}
    assert named == {field.name for field in fields(Conventions)}


@pytest.mark.parametrize("action", SPEC.actions)
def test_guards_change_nothing_even_with_upkeep_due(driver, alice, bob, action):
    driver.fund(900)
    alice.acquire(1, 5)
    alice.build(1)
    alice.shop(0)
    bob.commit()
    driver.wait(days=2, blocks=3)
    before = driver.snapshot()
    for sender in (alice, bob, driver.stranger):
        call = Call(action, sender.address, dry=True)
        with pytest.raises(Halted):
            SPEC.actions[action].run(driver.game, call, *ARGUMENTS.get(action, ()))
        assert call.effects == []
        assert driver.snapshot() == before


def test_whatever_a_clause_changes_is_compared():
    shown = {field.fact for view in SPEC.views.values() for field in view.fields}
    changed = {fact for clause in CLAUSES for fact in clause.changes}
    assert changed <= {*shown, WALLET, CUSTODY, "result"}
