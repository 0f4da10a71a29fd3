"""Call records, mail servers' logs and chats, as their programs write them."""

import pytest
from reading import links, load, saved

from cflp_graph.errors import InputError

NEW_YEAR = 1704067200


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/24, 9:00\u202fAM - ",
        "14.03.24, 09:00 - ",
        "14/03/2024 à 09:00 - ",
        "14/3/24, 9:00 p.\xa0m. - ",
        "14.3.2024 klo 9.00 - ",
        "2024/3/14 上午9:00 - ",
        "\u200e[14.03.24, 09:00:11] ",
        "[3/14/24, 9:00:11\u202fPM] ",
        "[09:00, 14/03/2024] ",
        "14/03/2024, 9:00 in the afternoon - ",
        "\u200f14\u200f/3\u200f/2024، 9:00 م - ",
        "14/03/2014, 09:00:01: ",
        "Mar 14, 2015, 9:00 PM - ",
        "9:00PM, Mar 14 - ",
    ],
)
def test_whatsapp_is_refused_in_any_locale(tmp_path, stamp):
    text = f"{stamp}Messages are encrypted.\n{stamp}Ada Lind: one line\nand another\n{stamp}+44 7700 900123: hi\n"
    with pytest.raises(InputError, match="WhatsApp"):
        load(saved(tmp_path, text, "chat.txt"))


@pytest.mark.parametrize("header", ["date,sender,text\n", "Datum,Autor,Nachricht\n", ""])
def test_message_texts_are_nodes_only_if_named(tmp_path, header):
    rows = ["Ada,morning all", "Bo,who has the key", "Ada,ok", "Cy,I have it"]
    file = saved(tmp_path, header + "".join(f"2024-03-14 09:00,{row}\n" for row in rows))
    with pytest.raises(InputError, match="chat log"):
        load(file)
    assert len(load(file, source=2, target=3).links) == 4


def test_a_dash_and_a_colon_in_later_cells_are_no_chat(tmp_path):
    text = "2024-03-14 09:00,Ada - HR,Bo,Re: keys\n2024-03-14 10:00,Bo,Cy,keys\n"
    assert len(load(saved(tmp_path, text), time=1, source=2, target=3).links) == 2


def test_cisco_s_escaped_numbers_and_conference_bridges_are_no_further_people(tmp_path):
    calls = [("\\+14085550101", "2001"), ("+14085550101", "2002"), ("2001", "b00105401002")]
    text = "cdrRecordType,callingPartyNumber,originalCalledPartyNumber\n" + "".join(f"1,{a},{b}\n" for a, b in calls)
    assert list(load(saved(tmp_path, text)).ids) == ["+14085550101", "2001", "2002"]


@pytest.mark.parametrize(
    "form", ["{0} em example.com ({0})", "{0} på example.com ({0})", "{0} <a***@example.com>", "{0} <a@xxxxxxx>"]
)
def test_an_archive_s_masks_neither_lose_nor_merge_authors(tmp_path, form):
    post = "From x Mon Jan 1 10:00:00 2024\nFrom: {}\nIn-Reply-To: <{}@x>\nMessage-ID: <{}@x>\n\nHello.\n\n"
    posts = [post.format(form.format(name), number, number + 1) for number, name in enumerate(["ada", "al", "amy"])]
    assert len(load(saved(tmp_path, "".join(posts), "list.mbox")).ids) == 3


def test_names_of_several_words_are_no_chat():
    assert len(load([("Ada", "Ludwig van Beethoven"), ("Bo", "Cy"), ("Cy", "Di Marsh")]).links) == 3


def test_times_before_names_are_no_ends(tmp_path):
    file = saved(tmp_path, "20 ada bo\n40 bo cy\n40 di ed\n60 fay gil\n", "contacts.dat")
    with pytest.raises(InputError, match="two ends"):
        load(file)
    assert links(load(file, time=1))[0] == ("ada", "bo", 20)


def test_a_cisco_call_goes_to_the_number_dialled(tmp_path, caplog):
    text = (
        "cdrRecordType,dateTimeOrigination,callingPartyNumber,destNodeId,originalCalledPartyNumber,"
        "finalCalledPartyNumber,dateTimeDisconnect\n"
        "INTEGER,INTEGER,VARCHAR(50),INTEGER,VARCHAR(50),VARCHAR(50),INTEGER\n"
        f'1,{NEW_YEAR},"2001",2,"2002","8000",{NEW_YEAR + 9}\n'
    )
    assert links(load(saved(tmp_path, text))) == [("2001", "2002", NEW_YEAR)]
    assert "0 unusable rows" in caplog.text


@pytest.mark.parametrize(
    "header",
    [
        "date_time_utc,source,event_id,message_id,recipient_address,sender_address",
        "#Version: 15\n#Fields: date-time,source,event-id,message-id,recipient-address,sender-address",
        "Timestamp,Source,EventId,MessageId,Recipients,Sender",
    ],
)
def test_the_events_of_a_message_are_one_contact(tmp_path, header):
    events = [
        "02Z,STOREDRIVER,DELIVER,<1@x>,bo@x.org,ada@x.org",
        "05Z,SMTP,RECEIVE,<2@x>,di@x.org,bo@x.org",
        "01Z,SMTP,FAIL,<1@x>,cy@x.org,ada@x.org",
        "00Z,SMTP,RECEIVE,<1@x>,bo@x.org;cy@x.org,ada@x.org",
    ]
    file = saved(tmp_path, header + "".join(f"\n2024-01-01T00:00:{event}" for event in events))
    personal = ("bo@x.org", "di@x.org", NEW_YEAR + 5)
    assert links(load(file)) == [("ada@x.org", "bo@x.org", NEW_YEAR), ("ada@x.org", "cy@x.org", NEW_YEAR), personal]
    assert links(load(file, max_recipients=1)) == [personal]
    assert links(load(file, where=["event_id=DELIVER"])) == [("ada@x.org", "bo@x.org", NEW_YEAR + 2)]


def test_a_short_keypad_code_may_be_an_ordinary_id():
    assert len(load([(2562533, 2562534), (2562535, 2562534)]).links) == 2
    assert len(load([(2562533, 12025550100), (12025550101, 12025550100)]).links) == 1


@pytest.mark.parametrize("abroad", [["+49 30 901820"], ["+49 30 901820", "0049 30 901820"]])
def test_a_call_abroad_does_not_move_a_log_there(abroad):
    home = [f"0207946000{digit}" for digit in range(6)]
    calls = [(home[0], number) for number in home[1:] + abroad]
    assert list(load(calls).ids) == ["+4930901820", *home]
    assert load([*calls, ("+442079460001", home[2])]).rules.phone_region == "GB"
