"""The clauses cover the published rules, and the model keeps to its skeleton."""

import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import referee.spec
from referee.spec.call import Call, Halted
from referee.spec.clauses import Rulebook
from referee.spec.swarmopoly import SPEC
from referee.spec.swarmopoly.clauses import RULES, SENTENCES_PER_PARAGRAPH
from referee.spec.swarmopoly.owner import Pool
from referee.spec.swarmopoly.parameters import Conventions

CLAUSES = list(RULES.clauses.values())
FOLDER = Path(referee.spec.__file__).parent

ARGUMENTS = {
    "deposit": (1,),
    "withdraw": (1,),
    "fund_pot": (1,),
    "commit": (1,),
    "reveal": (True, 1, 2, 0),
    "expire": (12,),
    "buy_deed": (5, 1, 1, 0, 1, 1),
    "redeem": (1,),
    "quote": (5, 1, 1, 1),
    "claim_rent": (1,),
    "sponsor": (5, 10, 10),
    "claim_sponsor": (5,),
    "withdraw_sponsor": (1, 5),
    "claim_prize": (1,),
    "donate": (900, "pot", 1),
    "block_wallet": (900, True),
    "rehearse_deployment": ("none",),
    "start_season": (0, 86_400, 1, 1),
    "set_params": (10, 3_600, (1,) * 8),
    "set_paused": (True, True),
    "list_tile": (6, Pool(1, 901, 0, 1, True, True, True, True), 1),
}


def test_every_published_sentence_is_a_source_and_every_source_a_sentence():
    assert SENTENCES_PER_PARAGRAPH == (5, 5, 5, 4, 5, 4, 7, 4, 4)
    sentences = {
        f"{paragraph}.{sentence}"
        for paragraph, count in enumerate(SENTENCES_PER_PARAGRAPH, 1)
        for sentence in range(1, count + 1)
    }
    cited = {source for item in [*CLAUSES, *RULES.assumptions] for source in item.sources}
    assert cited == sentences


def test_exactly_the_published_clauses_cite_a_source():
    assert [c.id for c in CLAUSES if c.sources] == [c.id for c in CLAUSES if c.tier == "published"]


def test_clauses_name_every_parameter_and_no_other():
    named = {parameter for clause in CLAUSES for parameter in clause.parameters}
    assert named == {field.name for field in fields(Conventions)}


def test_ids_are_unique():
    ids = [item.id for item in [*CLAUSES, *RULES.assumptions]]
    assert len(set(ids)) == len(ids)
    book = Rulebook("X")
    book.published("A-1", "1.1", "One.")
    with pytest.raises(ValueError, match="X-A-1"):
        book.convention("A-1", "", "Another.")


@pytest.mark.parametrize("action", SPEC.actions)
def test_guards_change_nothing(driver, owner, alice, bob, carol, action):
    """A dry call stops where a refused one does, so this covers every reason to refuse."""
    owner.list(5)
    carol.sponsor(5, 100, 10)
    alice.acquire(5)
    alice.land(5)
    carol.land(30)
    bob.commit(1)
    driver.wait(blocks=2)
    before = driver.snapshot()
    for sender in (owner, alice, bob, carol, driver.stranger):
        call = Call(action, sender.address, dry=True)
        with pytest.raises(Halted):
            SPEC.actions[action].run(driver.game, call, *ARGUMENTS.get(action, ()))
        assert call.effects == []
        assert driver.snapshot() == before


def test_a_refusal_gives_every_reason(owner, stranger):
    owner.set_paused(True, False)
    assert stranger.refused("commit", 0) == {"SEASON-2", "OWNER-7", "ROLL-5"}


def test_the_models_load_only_the_standard_library_and_the_spec():
    script = (
        "import sys; before = {*sys.modules}; "
        "import referee.spec.stockboard, referee.spec.swarmopoly; print(*{*sys.modules} - before)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    others = {e for e in run.stdout.split() if e.split(".")[0] not in sys.stdlib_module_names}
    outside = {e for e in others if not e.startswith("referee.spec")}
    assert outside == {
        "referee",
        "referee.extending",
    }
