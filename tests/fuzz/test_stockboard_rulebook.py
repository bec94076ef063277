from dataclasses import fields

from referee.fuzz.stockboard.views import VIEWS
from referee.spec.clauses import CUSTODY, WALLET
from referee.spec.stockboard.clauses import ITEMS_PER_SECTION, RULES
from referee.spec.stockboard.parameters import Conventions

CLAUSES = list(RULES.clauses.values())


def test_every_published_item_is_a_source_and_every_source_an_item():
    items = {
        f"{section}.{item}"
        for section, count in enumerate(ITEMS_PER_SECTION, 1)
        for item in range(1, count + 1)
    }
    assert {source for each in [*CLAUSES, *RULES.assumptions] for source in each.sources} == items


def test_clauses_name_every_parameter_and_no_other():
    named = {parameter for clause in CLAUSES for parameter in clause.parameters}
    assert named == {field.name for field in fields(Conventions)}


def test_whatever_a_clause_changes_is_compared():
    compared = {field.fact for view in VIEWS for field in view.fields} | {WALLET, CUSTODY, "result"}
    assert {fact for clause in CLAUSES for fact in clause.changes} <= compared
