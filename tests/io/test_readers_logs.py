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
