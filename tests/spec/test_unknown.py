"""Numbers of which only the bounds are known."""

import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.spec.unknown import Undetermined, nearest, rising, unknown

# The least, the true value and the most.
BOUNDED = st.lists(st.integers(-9, 9), min_size=3, max_size=3).map(sorted)
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv]
ORDER = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


@pytest.mark.parametrize("operation", ARITHMETIC + ORDER)
@given(BOUNDED, BOUNDED)
def test_an_answer_never_rules_out_the_true_one(operation, left, right):
    try:
        answer = operation(unknown(left[0], left[2]), unknown(right[0], right[2]))
    except (Undetermined, ZeroDivisionError):
        divides_by_zero = operation is operator.floordiv and right[0] <= 0 <= right[2]
        overlap = left[0] <= right[2] and right[0] <= left[2]
        assert divides_by_zero or (operation in ORDER and overlap)
    else:
        true = operation(left[1], right[1])
        assert nearest(answer, true) == true


def test_the_bounds_are_tight():
    share = unknown(100, 101) * 80 // 100
    assert [nearest(share, each) for each in (0, 80, 999)] == [80, 80, 80]
    square = rising(lambda n: n * n, unknown(2, 3))
    assert [nearest(square, each) for each in (0, 5, 99)] == [
        4,
        5,
        9,
    ]


@pytest.mark.parametrize("use", [bool, hash, range, lambda n: n % 2, lambda n: min(n, 1)])
def test_what_depends_on_it_is_undetermined(use):
    with pytest.raises(Undetermined):
        use(unknown(0, 2))
