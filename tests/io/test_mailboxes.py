"""Mail as programs keep it: what is read, what is left out, lists, and owners."""

import gzip
import io
import mailbox
import shutil
import tracemalloc
import zipfile
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import links, load, saved

from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.formats import mail
from cflp_graph.io.loading import Incoming
from cflp_graph.io.mail import headers
from cflp_graph.io.network.contacts import Reading
from cflp_graph.io.tables.table import Expected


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
    st.sampled_from(["From", "TO", "Cc", "bcc", "Date", "References", "X-To", "Topic", "Tone"]),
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
            fields["to"] = "; ".join(recipients)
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
        ("Work", mbox(message("z@x", "a@x", "X-Mozilla-Status: 0009")), "1 expunged message"),
        ("Work", mbox(message("z@x", "a@x", "X-Status: D")), "1 expunged message"),
        ("Recoverable Items/Purges/mbox", mbox(message("z@x")), "1 expunged message"),
        ("Trash", mbox(message("a@x", "z@x", "X-Mozilla-Draft-Info: internal/draft")), "1 draft"),
        (".INBOX.Entw&APw-rfe/cur/1.host", message("z@x"), "1 draft"),
        ("Work", mbox(message("z@x", "a@x", "Auto-Submitted: auto-replied (vacation)")), "1 automatic response"),
        (
            "Work",
            mbox(message("z@x", "a@x", "Auto-Submitted: auto-generated", "Return-Path: <>")),
            "1 automatic response",
        ),
        ("Work", mbox(message("z@x", "a@x", "Subject: Automatic reply: plan")), "1 automatic response"),
        ("Work", mbox(message("Mail System <MAILER-DAEMON@x>")), "1 automatic response"),
        ("Junk E-mail/mbox", mbox(message("z@x")), "1 spam message"),
        (".Drafts/cur/1.host", message("z@x"), "1 draft"),
        ("cur/1.host!2,ST", message("z@x"), "1 expunged message"),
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
    tables = mail.READER.tables(saved(tmp_path, content, "a.mbox"), Expected(frozenset(), None))
    assert tables.rows.owners == ["a@x"]
    assert tables.rows.aliases == {"ada@work": "a@x", "old@x": "a@x"}
    assert tables.shown["name"].dropna().to_dict() == {"a@x": "Ada Pine", "ada@work": "Ada Pine", "b@x": "Bo"}


def test_nobody_owns_a_whole_servers_mail(tmp_path):
    texts = [message(f"{number}@x", f"{number + 1}@x", f"Delivered-To: {number + 1}@x") for number in range(40)]
    assert not table(saved(tmp_path, mbox(*texts), "a.mbox")).owners


def test_a_small_teams_deliveries_are_not_one_person(tmp_path):
    texts = [message(f"{number}@y", to, f"Delivered-To: {to}") for number in range(5) for to in ("a@x", "b@x")]
    rows = table(saved(tmp_path, mbox(*texts), "a.mbox"))
    assert (rows.owners, rows.aliases) == (["a@x", "b@x"], {})


def enron_like(tmp_path):
    def many(count, sender, to):
        return [message(sender.format(number), to.format(number)) for number in range(count)]

    folders = {
        "lee-a/_sent_mail": many(6, "ada.lee@x", "p{}@y") + many(9, "sue.roe@x", "p{}@y"),
        "lee-a/sent_items": many(4, "m..lee@x", "p{}@y")
        + many(1, "m..lee@x", "ada.lee@x")
        + many(1, "tom.lee@x", "b@x"),
        "lee-a/deleted_items": many(4, "p{}@y", "alee@x") + many(30, "news{}@x", "all.staff@x"),
        "lee-a/inbox": many(5, "p{}@y", "ada.lee@x") + many(3, "p{}@y", "sue.roe@x"),
        "chen-b/all_documents": many(4, "p{}@y", "bo.chen@x") + many(6, "news{}@x", "all.staff@x"),
    }
    files = {
        f"{folder}/{number}.": f"Message-ID: <{folder}{number}>\n{text}"
        for folder, texts in folders.items()
        for number, text in enumerate(texts, 1)
    }
    return files, folder_of(tmp_path, files)


def test_one_mailbox_is_one_member_in_a_folder_and_in_a_table(tmp_path):
    files, folder = enron_like(tmp_path)
    frame = pd.DataFrame({"file": list(files), "message": list(files.values())})
    for source in (folder, frame, saved(tmp_path, frame.to_csv(index=False))):
        network = load(source, CoreRule(recorded=True))
        assert network.rules.owners == ["ada.lee@x", "bo.chen@x"]
        assert network.rules.aliases == {"alee@x": "ada.lee@x", "m..lee@x": "ada.lee@x"}
        assert {"sue.roe@x", "tom.lee@x"} <= set(network.ids)


def test_the_users_aliases_and_stored_ids_choose_the_owners_id(tmp_path):
    _, folder = enron_like(tmp_path)
    assert load(folder, aliases={"ada.lee@x": "m..lee@x"}).rules.owners == ["bo.chen@x", "m..lee@x"]
    earlier = saved(tmp_path, mbox(message("m..lee@x", "z@y", "X-Gmail-Labels: Sent")), "earlier.mbox")
    appended = Incoming(folder, Reading(), CoreRule(), None, None).added_to(load(earlier))
    assert appended.rules.owners == ["bo.chen@x", "m..lee@x"]
    assert load([earlier, folder]).rules.owners == ["ada.lee@x", "bo.chen@x"]


@pytest.mark.parametrize("label", ["=?UTF-8?Q?Envoy=C3=A9,Ouvert?=", "Enviado", '"\\\\Sent"', "Trash,Sent"])
def test_labels_of_sent_mail(tmp_path, label):
    assert table(saved(tmp_path, mbox(message("a@x", "b@x", f"X-Gmail-Labels: {label}")), "a.mbox")).owners == ["a@x"]


@pytest.mark.parametrize("piece_bytes", [7, 1 << 18])
@pytest.mark.parametrize(("error", "senders"), [(0, "aca"), (9, "azcaz"), (-9, "azcaz"), (10**6, "azcaz")])
def test_a_true_content_length_hides_the_messages_in_a_body(piece_bytes, error, senders):
    body = "See below.\n\n" + mbox(message("z@x"))
    outer = message("a@x", "b@x", f"Content-Length: {len(body) + error}").replace("Hello.\n", body)
    content = io.BytesIO(mbox(outer, message("c@x"), outer).encode())
    with mock.patch.object(headers, "PIECE_BYTES", piece_bytes):
        assert "".join(fields["from"][0] for fields in headers.mbox_fields(b"", content)) == senders


def test_readpst_names_become_addresses(tmp_path):
    def internal(name, to):
        sender = f"X-libpst-forensic-sender: /O=X/OU=Y/CN={name[:2]}"
        return message(f'"{name}" <MAILER-DAEMON>', to, sender)

    files = {
        "Sent Items/mbox": mbox(internal("Ada Lind", "Chen, Bo; 'di@y'; Cy Roe; Ed (ed@y); Flo Ray")),
        "Inbox/mbox": mbox(internal("Cy Roe", "Ada Lind"), message("Bo Chen <bo@x>", "ada@x")),
    }
    network = load(folder_of(tmp_path, files))
    assert network.rules.owners == ["ada@x"]
    assert set(network.ids) == {"ada@x", "bo@x", "di@y", "ed@y", "/o=x/ou=y/cn=cy", "Flo Ray"}


@pytest.mark.parametrize(
    ("authors", "people"),
    [
        (["lisa at x.org (L)", "bo at x.org (B)", "||@@ @end|ng |rom x@org (L)", "li@@ @ending from x@org"], 2),
        (["Jo Lee <jo...@x.org>", "Jo Roe <jo...@x.org>", "Jo Lee <jo...@x.org>"], 2),
        (["dev at x.org (Bo Chen via dev)", "dev at x.org (Cy via dev)", "bo at x.org (Bo Chen)"], 2),
    ],
    ids=["masked", "cut short", "via the list"],
)
def test_an_archives_hidden_authors_are_neither_merged_nor_split(tmp_path, authors, people):
    assert len(load(saved(tmp_path, mbox(*thread(authors, None)), "a.txt")).ids) == people


@pytest.mark.parametrize("name", ["Data/1/Attachments/12/2/secret.zip", "secret.zip"])
def test_an_encrypted_attachment_stops_nothing(tmp_path, name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.eml", message("z@x"))
        archive.infolist()[0].flag_bits |= 1
    assert pairs(folder_of(tmp_path, {name: packed.getvalue(), "1.emlx": emlx(message(), 0)})) == [("a@x", "b@x")]


@pytest.mark.parametrize("zone", ["CEST", "MET DST", "GMT+2", "GMT+0200", "+02:00", "+0200 (CET)", "+0200 CEST"])
def test_zones(tmp_path, zone):
    file = saved(tmp_path, f"From: a@x\nTo: b@x\nDate: Mon, 1 Jul 2024 10:00:00 {zone}\n\n", "a.eml")
    assert table(file).columns[2].tolist() == [pd.Timestamp("2024-07-01 08:00Z")]


def test_a_sender_with_the_folders_name_is_no_owner(tmp_path):
    texts = [message(f"{number}@y", "a@x") for number in range(5)] + [message("mail@shop", "a@x")]
    assert table(folder_of(tmp_path, {"Inbox": mbox(*texts)})).owners == ["a@x"]
