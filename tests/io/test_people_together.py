"""Owners, lists, phone numbers and staff tables, in the combinations that real files bring."""

import zipfile

import pytest
from reading import attributes, links, load, saved

from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.export import Export
from cflp_graph.io.loading import Incoming, following
from cflp_graph.io.network.contacts import Reading

RECORDED = CoreRule(recorded=True)
CALLS = "from,to\n+447911123456,020 7946 0018\n07911123457,+442079460018\n"


def mbox(messages, year=2024):
    return "".join(
        f"From x\nFrom: {sender}\nTo: {to}\nDate: 1 Jan {year} {number // 60:02}:{number % 60:02} +0000\n{more}\n\n"
        for number, (sender, to, more) in enumerate(messages)
    )


def personal(*own, labelled=True):
    sent = [(me, f"p{n}@acme.com", "X-Gmail-Labels: Sent" if labelled else "") for me in own for n in range(15)]
    return sent + [(f"p{n}@acme.com", me, "") for me in own for n in range(15)]


def core(network):
    return list(network.ids[network.roles == Role.CORE])


def append(old, data, nodes=None):
    reading = Reading() if data is None else following(old.rules, Reading())
    return Incoming(data, reading, CoreRule(), nodes, None).added_to(old)


@pytest.mark.parametrize("header", ["List-Post: <mailto:dev@lists.org>", ""])
def test_a_busy_list_in_a_mailbox_was_not_recorded(tmp_path, header):
    posts = [(f"d{n}@dev.org", "dev@lists.org", header) for n in range(60)]
    busy = saved(tmp_path, mbox(personal("ann@x.org") + posts), "busy.mbox")
    network = load(busy, RECORDED)
    assert core(network) == ["ann@x.org"]
    assert [id for id, values in attributes(network).items() if "mailing_list" in values] == ["dev@lists.org"]
    file, nodes = Export(tmp_path / "export.csv", overwrite=False).write(network)
    assert core(load(file, RECORDED, nodes)) == ["ann@x.org"]
    quiet = load(saved(tmp_path, mbox(personal("ann@x.org"), 2023), "quiet.mbox"), RECORDED)
    assert core(append(quiet, busy)) == ["ann@x.org"]


def test_an_owner_with_two_addresses_is_found_without_a_sent_folder(tmp_path):
    saved(tmp_path, mbox(personal("Ann <ann@x.org>", "Ann <lee@x.org>", labelled=False)), "mail/ann.mbox")
    saved(tmp_path, mbox(personal("bo@x.org", labelled=False), 2023), "mail/bo.mbox")
    network = load(tmp_path / "mail", RECORDED, aliases={"lee@x.org": "ann@x.org"})
    assert list(network.rules.owners) == core(network) == ["ann@x.org", "bo@x.org"]


def test_a_wide_pattern_stops_though_it_misses_the_owner(tmp_path):
    with pytest.raises(InputError, match="no owner"):
        load(saved(tmp_path, mbox(personal("ann@x.org")), "all.mbox"), CoreRule(match="@acme"))


def test_an_owner_with_two_addresses_is_a_core_of_one(tmp_path):
    file = saved(tmp_path, mbox(personal("Ann <ann@x.org>", "Ann <ann@acme.com>")), "all.mbox")
    assert core(load(file, CoreRule(match="@acme"))) == ["ann@acme.com"]


@pytest.mark.parametrize("nobody", ["NULL", "None", "-", "?", "Blocked ID", "xxxxxxxxxx", "+anonymous"])
def test_what_exports_write_for_no_number_is_no_hub(tmp_path, nobody):
    assert len(load(saved(tmp_path, f"{CALLS}{nobody},+447911123456\n")).ids) == 3


def test_a_withheld_caller_among_extensions_is_no_hub(tmp_path):
    network = load(saved(tmp_path, "from,to\nAnonymous,201\n+447911123456,202\n201,203\n"))
    assert list(network.ids) == ["+447911123456", "201", "202", "203"]


def test_a_number_guarded_from_a_spreadsheet_is_that_number(tmp_path):
    guarded = load(saved(tmp_path, CALLS.replace("07911123457", '="07911123457"')))
    assert links(guarded) == links(load(saved(tmp_path, CALLS)))


def test_uid_and_iid_are_a_user_and_an_item(tmp_path):
    assert list(load(saved(tmp_path, "uid,iid\n7,7\n")).ids) == ["item:7", "user:7"]


@pytest.mark.parametrize(
    "header", ["student_id,class_id", "CustomerID,StockCode", "patient_id,doctor_id", "account_id,merchant_id"]
)
def test_a_header_that_suggests_two_kinds_is_asked_about(tmp_path, header):
    with pytest.raises(InputError, match="two kinds"):
        load(saved(tmp_path, f"{header}\n7,7\n7,8\n"))


def test_takeout_is_mail_though_many_documents_come_first(tmp_path):
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as archive:
        for number in range(150):
            archive.writestr(f"Takeout/Drive/{number}.txt", "Notes")
        archive.writestr("Takeout/Mail/All mail Including Spam and Trash.mbox", mbox(personal("ann@x.org")))
    assert core(load(tmp_path / "takeout.zip", RECORDED)) == ["ann@x.org"]


@pytest.mark.parametrize(
    "text",
    [
        "PrimarySmtpAddress,EmailAddresses\nAnn@x.org,SMTP:Ann@x.org;smtp:lee@x.org\n",
        "Name,Email,Alternate Email\nAnn Lee,ann@x.org,lee@x.org\n",
    ],
)
def test_a_directory_of_addresses_keeps_the_primary_one(tmp_path, text):
    network = load([("ann@x.org", "bo@x.org"), ("lee@x.org", "cy@x.org")], aliases=saved(tmp_path, text))
    assert list(network.ids) == ["ann@x.org", "bo@x.org", "cy@x.org"]


def test_ratings_divided_by_double_colons(tmp_path):
    ratings = saved(tmp_path, "1::2::5::978300760\n2::1::3.5::978302109\n", "ratings.dat")
    expected = [("source:1", "target:2", 978300760), ("source:2", "target:1", 978302109)]
    assert links(load(ratings, two_mode=True)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "07911 123456, 07911 123457\n",
        "Name,Mobile\nAnn,07911 123456\nBo,07911 123457\n",
        "id,phone\n1,07911 123456\n2,07911 123457\n",
    ],
)
def test_a_core_list_may_spell_numbers_its_own_way(tmp_path, text):
    network = load(saved(tmp_path, CALLS), CoreRule(saved(tmp_path, text, "core.csv")))
    assert core(network) == ["+447911123456", "+447911123457"]


@pytest.fixture
def january(tmp_path):
    staff = saved(tmp_path, "id,Job Title,Status\nann,Clerk,active\nbo,Clerk,active\ndi,Clerk,active\n", "staff.csv")
    return load([("ann", "bo"), ("bo", "x")], CoreRule(where="status=active"), staff)


def test_a_newer_table_wins_though_its_header_is_spelt_otherwise(tmp_path, january):
    network = append(january, None, saved(tmp_path, "id,job_title,STATUS\nann,Head,left\n"))
    assert attributes(network)["ann"] == {"Job Title": "Head", "Status": "left"}


def test_a_leaver_whose_first_mail_comes_with_the_news_is_core(tmp_path, january):
    network = append(january, [("di", "x")], saved(tmp_path, "id,Status\ndi,left\n"))
    assert core(network) == ["ann", "bo", "di"]
