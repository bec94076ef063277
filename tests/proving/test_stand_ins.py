"""Stand-ins mean what they replace, and leave the model as they found it."""

from types import ModuleType

import pytest

from referee.invariants.proving.prover import prove
from referee.invariants.proving.records import watch_writes
from referee.invariants.proving.stand_ins import any_root, replaced, unforked
from referee.invariants.proving.theorem import Case, Obligation, Theorem
from referee.spec.clauses import Clause
from referee.spec.model import Model

RULE = Clause("TOY-1", "published", "toys", "Stand-ins mean what they replace.")


def status_of(run):
    [proof] = prove(lambda _: [Theorem("toy", "", (RULE,), (Case("toy", run),))], None)
    return proof.status


def test_names_come_back_after_an_error():
    module = ModuleType("toy")
    module.rate = 1
    before = dict(vars(module))
    with pytest.raises(ZeroDivisionError), replaced(module, rate=0, min=max):
        _ = 1 // module.rate
    assert vars(module) == before


def test_a_name_that_the_module_lacks_is_not_replaced():
    with pytest.raises(AttributeError, match="no rate"), replaced(ModuleType("toy"), rate=0):
        pass


def test_min_and_max_keep_their_meaning():
    def run(inputs):
        module, values = ModuleType("toy"), [inputs.integer(name, None) for name in "abc"]
        with unforked([module]):
            least, greatest = module.min(*values), module.max(iter(values))
        yield Obligation("they are Python's", (least == min(values)) & (greatest == max(values)))

    assert status_of(run) == "proved"


@pytest.mark.parametrize(
    ("low", "high", "status"), [(9, 15, "proved"), (9, 16, "refuted"), (8, 15, "refuted")]
)
def test_a_root_is_rounded_down(low, high, status):
    def run(inputs):
        yield Obligation("the root is 3", any_root(inputs)(inputs.integer("x", low, high)) == 3)

    assert status_of(run) == status


def test_the_root_of_a_negative_number_is_not_assumed_away():
    def run(inputs):
        yield Obligation(
            "the root is not negative", any_root(inputs)(inputs.integer("x", -1, 4)) >= 0
        )

    assert status_of(run) == "unknown"


def test_a_watch_sees_a_write_to_the_ledger():
    model = Model()
    is_untouched = watch_writes(model)
    assert is_untouched()
    model.ledger.move(1, 2, 3, 4)
    assert not is_untouched()
