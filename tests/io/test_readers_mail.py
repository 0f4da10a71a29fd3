"""Mailboxes, and tables with several recipients in a cell."""

import gzip

import pandas as pd
import pytest
from reading import links, load, saved

MESSAGE = (
    'From: "Lee, Ann" <Ann@Acme.com>\nTo: =?utf-8?q?Zo=C3=AB?= <zoe@acme.com>,\n bo@x.org (Bo)\n'
    "CC: ZOE@acme.com\nDate: Sun, 9 Sep 2001 02:46:40 +0100\n\nTo: body@x.org\n"
)
MBOX = f"From ann Thu Jan  1 01:00:00 1970\n{MESSAGE}\n"
SENT = [("ann@acme.com", "bo@x.org", 10**9), ("ann@acme.com", "zoe@acme.com", 10**9)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.mbox", MBOX),
        ("Inbox", MBOX.replace("\n", "\r\n")),
        ("in.txt", MBOX),
        ("in.mbox.gz", gzip.compress(MBOX.encode(), mtime=0)),
        ("one.EML", "\ufeff" + MESSAGE),
        ("folder/year/one.eml", MESSAGE),
        ("Maildir/.Work/cur/1.host", MESSAGE),
        ("Apple.mbox/mbox", MBOX),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_mailboxes(tmp_path, caplog, name, content):
    saved(tmp_path, content, name)
    assert links(load(tmp_path / name.split("/")[0])) == SENT
    assert (
        r"acme.com (2), x.org (1). To choose one, load again with `replace=True` `core_match='@acme\\.com$'`"
        in caplog.text
    )


def test_a_bad_message_is_named_by_its_file(tmp_path, caplog):
    saved(tmp_path, MESSAGE, "good.eml")
    saved(tmp_path, "From: a@x.org\nTo: undisclosed-recipients:;\n\n", "bad.eml")
    assert links(load(tmp_path)) == SENT
    assert "bad.eml has no target" in caplog.text


@pytest.mark.parametrize(
    ("date", "kept"),
    [("2001-09-09T01:46:40Z", True), *((f"1 Jan {year} 00:00 +0000", False) for year in ("0102", 1970, 2238))],
)
def test_dates_of_a_wrong_clock_are_left_out_and_iso_dates_are_read(tmp_path, caplog, date, kept):
    saved(tmp_path, MESSAGE, "good.eml")
    saved(tmp_path, f"From: c@x.org\nTo: d@x.org\nDate: {date}\n\n", "odd.eml")
    assert links(load(tmp_path)) == SENT + [("c@x.org", "d@x.org", 10**9)] * kept
    assert ("odd.eml has no usable time" in caplog.text) != kept
    assert "Times run from 2001-09-09 01:46:40 to 2001-09-09 01:46:40" in caplog.text


@pytest.mark.parametrize(
    ("sender", "cell", "expected"),
    [
        ("z@z", "A@x, b@x;c@x d@x", ["a@x", "b@x", "c@x", "d@x"]),
        ("z@z", 'Lee, Ann <a@x>; "b@old; B" <b@x>', ["a@x", "b@x"]),
        ("z@z", "'A@x.org'; 'o'neil@x.org'", ["a@x.org", "o'neil@x.org"]),
        ("z@z", "['a@x', 'b@x']", ["a@x", "b@x"]),
        ("z@z", "a@x; Bo Roe", ["Bo Roe", "a@x"]),
        ("z", "Ann Lee, Bo", ["Ann Lee", "Bo"]),
        ("z, Z", "Lee, Ann; Roe, Bo", ["Lee, Ann", "Roe, Bo"]),
        ("z, Z", "Lee, Ann", ["Lee, Ann"]),
    ],
)
def test_recipients_in_a_cell(tmp_path, sender, cell, expected):
    file = saved(tmp_path, pd.DataFrame({"From": [sender], "To": [cell]}).to_csv(index=False))
    assert links(load(file)) == [(recipient, sender) for recipient in expected]


def test_mass_mail(caplog):
    frame = pd.DataFrame({"from": "a@x", "to": ["b@x", ",".join(f"{n}@x" for n in range(11))], "cc": None})
    assert len(load(frame).links) == 12
    assert "Split 1 row with several recipients" in caplog.text
    assert "Mass mail dominates: 92%" in caplog.text
    assert links(load(frame, max_recipients=10)) == [("a@x", "b@x")]
    assert "1 left out by `max_recipients`" in caplog.text
