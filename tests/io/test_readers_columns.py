"""Which columns are the ends and the time, and which rows --where keeps."""

import pytest
from reading import links, load, saved

from cflp_graph.errors import InputError

DAY = 86_400
RATINGS = "from,to,rating,kind,date\na,b,5.0,Call,1970-01-02\na,c,−2,sms,1970-01-03\na,d,,call,1971-01-01\n"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Time,CALLEE,Caller\n5,b,a\n", {}, [("a", "b", 5)]),
        ("source,target,weight\na,b,1700000000\n", {}, [("a", "b")]),
        ("a b 1700000000\n", {}, [("a", "b", 1_700_000_000)]),
        ("a,b,-3,1700000000\n", {}, [("a", "b", 1_700_000_000)]),
        ("a b 1\nb c 1\n", {}, [("a", "b"), ("b", "c")]),
        ("a b 1\nb c 2\n", {"time": 3}, [("a", "b", 1), ("b", "c", 2)]),
        ("a b 1\nb c 2\n", {"time": "none"}, [("a", "b"), ("b", "c")]),
        ("% sym positive\n1 2 9 7\n", {}, [("1", "2", 7)]),
        ("% bip unweighted\n1 1\n", {}, [("1", "b1")]),
        ("1970-01-02,a,b\n", {}, [("a", "b", DAY)]),
        ("a b 1970-01-02 00:01:00\n", {}, [("a", "b", DAY + 60)]),
        ("from,to,date,time\na,b,1970-01-02,00:01\n", {}, [("a", "b", DAY + 60)]),
        ("from,to,date,time\na,b,19700102,0:01\n", {}, [("a", "b", DAY + 60)]),
        ("a -> b\n", {}, [("a", "b")]),
        ("from,to,subject\na,b,Market report 2024\n", {}, [("a", "b")]),
        ("x,My Boss,me\n1,b,a\n", {"source": "ME", "target": "my boss"}, [("a", "b")]),
        ("x,a,y,b\n", {"source": 2, "target": "4"}, [("a", "b")]),
    ],
)
def test_columns(tmp_path, text, options, expected):
    assert links(load(saved(tmp_path, text), **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a b 1\nb c 2\n", {}, "time or a weight. Give `time=3`"),
        ("a b 200000000\nb c 90000000000\n", {}, "time or a weight"),
        ("source,target,stamp\na,b,1700000000\n", {}, "time or a weight"),
        ("from,to,sent,created\na,b,1,2\n", {}, "Choose one with `time`"),
        ("from,sender,to\na,b,c\n", {}, "Choose one with `source`"),
        ("0,a,b\n1,b,c\n2,c,d\n3,d,a\n", {}, "`source` and `target`"),
        ("a knows b\nb likes c\nc knows a\n", {}, "`source` and `target`"),
        ("x,y,z\n1,2,3\n", {}, "`source` and `target`"),
        ("a,b\n", {"source": 3}, "no column 3"),
        ("from,to\na,b\n", {"time": "when"}, "Choose from: from, to"),
        ("a,b\n", {"source": 1, "target": 1}, "the same column"),
        (RATINGS, {"where": ["rating"]}, "is not COLUMN"),
        (RATINGS, {"where": ["rating>9"]}, "No row"),
        (RATINGS, {"where": ["kind>1"]}, "neither numbers nor dates"),
        (RATINGS, {"where": ["kind~("]}, "not a regular expression"),
    ],
)
def test_refusals_name_the_option(tmp_path, text, options, cause):
    with pytest.raises(InputError, match=cause):
        load(saved(tmp_path, text), **options)


@pytest.mark.parametrize(
    ("tests", "kept"),
    [
        (["rating>0"], "b"),
        (["3 <= -2"], "c"),
        (["rating=5"], "b"),
        (["kind=call"], "bd"),
        (["kind!='call'"], "c"),
        (["kind~^[cs]"], "cd"),
        (["date<1971"], "bc"),
        (["date>=19700103"], "cd"),
        (["kind=call", "date>1970-06-01"], "d"),
    ],
)
def test_where(tmp_path, caplog, tests, kept):
    assert list(load(saved(tmp_path, RATINGS), where=tests).ids) == ["a", *kept]
    assert f"{3 - len(kept)} left out by `where`" in caplog.text
