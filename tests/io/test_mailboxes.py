"""Mail as programs keep it: what is read, what is left out, lists, and owners."""

import gzip
import io
import mailbox
import shutil
import tracemalloc
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import links, load, saved

from cflp_graph.errors import InputError
from cflp_graph.io.formats import mail
from cflp_graph.io.mail import headers
from cflp_graph.io.tables.header import Expected


def message(sender="a@x", to="b@x", *more):
    lines = [f"From: {sender}", *([f"To: {to}"] if to else []), "Date: 1 Jan 2024 10:00 +0000", *more]
    return "\n".join(lines) + "\n\nHello.\n"


def mbox(*messages):
    return "".join(f"From - Mon Jan  1 10:00:00 2024\n{text}\n" for text in messages)


def emlx(text, flags):
    return f"{len(text)}   \n{text}<plist><dict><key>flags</key>\n\t<integer>{flags}</integer></dict></plist>\n"


def folder_of(tmp_path, files):
    for name, content in files.items():
        saved(tmp_path / "mail", content, name)
    return tmp_path / "mail"


def table(path):
    return mail.READER.tables(path, Expected(frozenset(), None)).rows


def pairs(path):
    rows = table(path)
    return sorted((sender, to) for sender, recipients in zip(*rows.columns[:2], strict=True) for to in recipients)


FIELDS = st.tuples(
    st.sampled_from(["From", "TO", "Cc", "bcc", "Date", "References", "X-To", "Subject", "Tone"]),
    st.lists(st.sampled_from([" a@x", ",", "\n b@x", "\n\tTo: c@x", " From d", ":"]), max_size=4).map("".join),
)
BODIES = st.lists(st.sampled_from(["\n", "text\n", "To: z@x\n", ">From z\n", " From z\n"]), max_size=5).map("".join)


@given(
    st.lists(st.tuples(st.lists(FIELDS, max_size=6), BODIES), min_size=1, max_size=4),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 200),
)
def test_the_scan_finds_what_pythons_parser_finds(tmp_path, messages, line_end, piece_bytes):
    texts = [
        "".join(f"{name}:{value}\n" for name, value in head) + f"Message-ID: <1>\n\n{body}" for head, body in messages
    ]
    content = mbox(*texts).replace("\n", line_end).encode()
    box = mailbox.mbox(saved(tmp_path, content, "a.mbox"))
    expected = []
    for parsed in box:
        values = [(name.lower(), "".join(value.splitlines()).strip()) for name, value in parsed.items()]
        fields = {
            name: value for name, value in reversed(values) if name in ("from", "date", "references", "message-id")
        }
        if recipients := [value for name, value in values if name in ("to", "cc", "bcc")]:
            fields["to"] = ", ".join(recipients)
        expected.append(fields)
    box.close()
    with mock.patch.object(headers, "PIECE_BYTES", piece_bytes):
        found = list(headers.mbox_fields(b"", io.BytesIO(content)))
    for fields in found:
        del fields[headers.ENVELOPE]
    assert found == expected


def test_a_body_line_opens_no_message_and_the_envelope_may_give_the_date(tmp_path):
    body = "\nFrom the desk of A\nTo: z@x\n\nFrom 9:00 in 2024\nwe meet.\n"
    chat = "From 17@xxx Sun Sep 09 03:46:40 +0200 2001\nFrom: c@x\nTo: d@x\n"
    rows = table(saved(tmp_path, mbox(message() + body) + chat, "a.mbox"))
    assert rows.columns[2].tolist() == [pd.Timestamp("2024-01-01 10:00Z"), pd.Timestamp("2001-09-09 01:46:40Z")]


def test_memory_does_not_follow_the_bodies(tmp_path):
    file = saved(tmp_path, gzip.compress(mbox(message() + "x" * 40_000_000, message("c@x")).encode(), 1), "a.mbox.gz")
    tracemalloc.start()
    found = pairs(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [("a@x", "b@x"), ("c@x", "b@x")]
    assert peak < 10_000_000


@pytest.mark.parametrize(
    ("name", "content", "remark"),
    [
        ("All.mbox", mbox(message("z@x", "a@x", "X-Gmail-Labels: Unread,Spam")), "1 spam message"),
        ("All.mbox", mbox(message("a@x", "z@x", "X-Gmail-Labels: =?UTF-8?Q?Entw=C3=BCrfe?=")), "1 draft"),
        ("Work", mbox(message("z@x", "a@x", "X-Mozilla-Status: 0009")), "1 deleted message"),
        ("Work", mbox(message("z@x", "a@x", "X-Status: D")), "1 deleted message"),
        ("Trash.sbd/Old", mbox(message("z@x")), "1 deleted message"),
        ("[Gmail].sbd/Bin", mbox(message("z@x")), "1 deleted message"),
        ("Junk E-mail/mbox", mbox(message("z@x")), "1 spam message"),
        ("deleted_items/1", message("z@x"), "1 deleted message"),
        (".Drafts/cur/1.host", message("z@x"), "1 draft"),
        ("cur/1.host!2,ST", message("z@x"), "1 deleted message"),
        ("Messages/2.emlx", emlx(message("z@x"), 1 << 24), "1 spam message"),
        ("Inbox.msf", "// an index", "1 file with no mail (Inbox.msf)"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_is_left_out_is_counted(tmp_path, name, content, remark):
    folder = folder_of(tmp_path, {"Spam policy v1.2": mbox(message()), name: content})
    assert pairs(folder) == [("a@x", "b@x")]
    assert table(folder).remarks == [remark]


@pytest.mark.parametrize("archive", [None, "zip", "gztar"])
def test_folders_and_archives_are_read_by_content(tmp_path, archive):
    files = {
        "Inbox.sbd/example.org": mbox(message("1@x")),
        "inbox/2.txt": message("2@x"),
        "Messages/3.emlx": emlx(message("3@x"), 8590195713),
        "2024-March.txt.gz": gzip.compress(mbox(message("4@x")).encode()),
        "about.html": "<p>",
    }
    path = folder_of(tmp_path, files)
    if archive:
        path = shutil.make_archive(tmp_path / "packed", archive, path)
    assert [link[0] for link in links(load(path))] == ["1@x", "2@x", "3@x", "4@x"]


def test_parquet_parts_are_not_mail(tmp_path):
    assert not mail.is_mail(folder_of(tmp_path, {"_SUCCESS": "", "year=2024/part-0": "PAR1"}))


@pytest.mark.parametrize("name", ["a.pst", "a.OST", "folder/a.pst"])
def test_outlook_files_are_refused_with_how_to_convert_them(tmp_path, name):
    saved(tmp_path, b"!BDN\0\0", name)
    with pytest.raises(InputError, match="readpst"):
        load(tmp_path / name.split("/")[0])


def thread(authors, to, *more):
    return [
        message(author, to, f"Message-ID: <{number}>", f"In-Reply-To: <{number - 1}>", *more)
        for number, author in enumerate(authors)
    ]


@pytest.mark.parametrize(
    "posts",
    [
        thread(["a at x.org (A)", "b at x.org (B)", "C <c at x.org>"], None),
        thread(["a@x.org", "b@x.org", "c@x.org"], "list@x.org"),
        thread(["a@x.org", "b@x.org", "c@x.org"], "list@x.org, a@x.org, b@x.org", "List-Id: <list.x.org>"),
    ],
    ids=["pipermail", "to the list", "to all"],
)
def test_in_an_archive_replies_are_the_links(tmp_path, posts):
    folder = folder_of(tmp_path, {"March.txt": mbox(posts[0]), "April.txt": mbox(*posts[1:])})
    assert pairs(folder) == [("b@x.org", "a@x.org"), ("c@x.org", "b@x.org")]
    assert not table(folder).owners


def test_ordinary_mail_with_some_list_mail_keeps_its_recipients(tmp_path):
    posts = thread(["a@x", "b@x"], "list@x", "List-Post: <mailto:list@x>")
    file = saved(tmp_path, mbox(*posts, message("c@x", "me@x")), "a.mbox")
    assert pairs(file) == [("a@x", "list@x"), ("b@x", "list@x"), ("c@x", "me@x")]


def test_an_inbox_is_no_archive(tmp_path):
    file = saved(tmp_path, mbox(*thread(["a@x", "b@x"], "me@x, a@x, b@x")), "a.mbox")
    assert ("a@x", "me@x") in pairs(file)


def test_each_mailbox_has_its_owner(tmp_path):
    files = {
        "staff/a/sent_items/1": message("a@x", "b@x"),
        "staff/a/project/1": message("z@y", "a@x"),
        "staff/b/_sent_mail/1": message("assistant@x", "z@y"),
        "staff/b/_sent_mail/2": message("b@x", "assistant@x"),
        "staff/b/inbox/1": message("a@x", "b@x"),
        "staff/b/inbox/2": message("z@y", "b@x"),
        "staff/c.mbox": mbox(*(message(f"{number}@y", "c@x") for number in range(5))),
    }
    assert table(folder_of(tmp_path, files)).owners == ["a@x", "b@x", "c@x"]


def test_one_person_may_have_several_addresses(tmp_path):
    content = mbox(
        message("Ada Pine <a@x>", "b@x", "X-Gmail-Labels: Sent"),
        message("Ada Pine <ada@work>", "Bo <b@x>", "X-Gmail-Labels: Sent"),
        message("c@x", "old@x", "Delivered-To: old@x"),
    )
    rows = table(saved(tmp_path, content, "a.mbox"))
    assert rows.owners == ["a@x", "ada@work", "old@x"]
    assert rows.display_names == [("a@x", "Ada Pine"), ("ada@work", "Ada Pine"), ("b@x", "Bo")]


def test_nobody_owns_a_whole_servers_mail(tmp_path):
    texts = [message(f"{number}@x", f"{number + 1}@x", f"Delivered-To: {number + 1}@x") for number in range(40)]
    assert not table(saved(tmp_path, mbox(*texts), "a.mbox")).owners
