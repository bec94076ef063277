import pytest

from referee.spec.results.findings import duration, in_units, moment

IMD = 10**18


@pytest.mark.parametrize(
    ("raw", "decimals", "text"),
    [
        (0, 18, "0 X"),
        (29, 18, "29 wei of X"),
        (24 * IMD // 10, 18, "2.4 X"),
        (1_000 * IMD, 18, "1,000 X"),
        (30 * IMD - 1, 18, "30 X less 1 wei"),
        (-30 * IMD - 2, 18, "-30 X less 2 wei"),
        (IMD // 3, 18, "about 0.333333 X"),
        (10**28 // 3, 18, "about 3,333,333,333.33 X"),
        (1_234_567, 6, "1.234567 X"),
        (100, 0, "100 X"),
    ],
)
def test_an_amount(raw, decimals, text):
    assert (in_units(raw, "X", decimals).raw, in_units(raw, "X", decimals).text) == (raw, text)


def test_times():
    assert (duration(274 * 86_400), duration(86_401)) == ("274 days", "1 day 1 s")
    assert (moment(1_800_000_000), moment(0)) == ("2027-01-15 08:00:00 UTC", "0")
    assert moment(2**64) == str(2**64)
