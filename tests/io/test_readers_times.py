"""Spellings of dates, zones and numbers."""

import pandas as pd
import pytest
from reading import load

from cflp_graph.errors import InputError
from cflp_graph.io.network.times import read_times

MIDNIGHT = 1_706_659_200  # 31 January 2024, UTC
AFTERNOON = MIDNIGHT + 15 * 3600


def times(*cells, day_first=None):
    read = read_times(pd.Series(cells), "the column", day_first)
    return [value if known else None for value, known in zip(read.values.tolist(), read.known, strict=True)]


@pytest.mark.parametrize(
    "text", ["2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31 Jan 2024", "January 31, 2024", "31-JAN-24"]
)
def test_days(text):
    assert times(text) == [MIDNIGHT]


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-31T15:00:00Z",
        "2024-01-31 16:00+01:00",
        "20240131T150000Z",
        "1/31/2024 3:00 PM",
        "31/01/2024, 15:00",
        "2024-01-31 10:00:00 EST",
        "2024-01-31 17:00 GMT+2",
        "2024-01-31 20:30 UTC+05:30",
        "2024-01-31 16:00:00 +0100 CET",
        "2024-01-31T16:00:00+01:00[Europe/Paris]",
        "Wed, 31 Jan 2024 07:00:00 -0800 (PST)",
        "Wed Jan 31 16:00:00 CET 2024",
        "Wed Jan 31 2024 16:00:00 GMT+0100 (Central European Time)",
    ],
)
def test_clocks_and_zones(text):
    assert times(text) == [AFTERNOON]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-01-31 16:00+01:00", "2024-01-31 15:00", "2024-01-31"], [AFTERNOON, AFTERNOON, MIDNIGHT]),
        (["01/02/2024", "31/01/2024"], [MIDNIGHT + 86_400, MIDNIGHT]),
        (["02/01/2024", "1/31/2024 15:00"], [MIDNIGHT + 86_400, AFTERNOON]),
        (["2024-01-31", "2024-02-30", "2024-01-31 10:00 IST", "soon"], [MIDNIGHT, None, None, None]),
        (["2024-01-31 00:00:00.25"], [MIDNIGHT + 0.25]),
        (["1700000000123456789", "", "\\N"], [1_700_000_000_123_456_789, None, None]),
        (["1.5", "1e3", "inf", "٣"], [1.5, 1000, None, None]),
        (["1,5", "1.000,25"], [1.5, 1000.25]),
        (["1,700,000", "1 800 000"], [1_700_000, 1_800_000]),
        ([pd.Timedelta(minutes=2)], [120]),
        ([pd.Timestamp("2024-01-31 16:00+01:00"), pd.NaT], [AFTERNOON, None]),
    ],
)
def test_columns(cells, expected):
    assert times(*cells) == expected


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024"], "`day_first=True` or `day_first=False`"),
        (["13/01/2024", "01/13/2024"], "has the day first but"),
        (["24-03-08", "24-03-09"], "the day or the year first"),
        (["1,234"], "decimal mark"),
    ],
)
def test_ambiguity_is_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        times(*cells)


def test_the_option_settles_the_order():
    assert times("01/02/2024", day_first=True) == times("02/01/2024", day_first=False) == [MIDNIGHT + 86_400]


@pytest.mark.parametrize(("january", "epoch"), [(1_704_067_200_000, None), (1_704_067_200, None), (0, "2024-01-01")])
def test_a_date_in_a_filter_is_compared_in_the_columns_own_unit(january, epoch):
    rows = pd.DataFrame({"source": "a", "target": ["b", "c"], "time": [january - 1, january + 1]})
    assert list(load(rows, where=["time<2024-01-01"], epoch=epoch).ids) == ["a", "b"]
