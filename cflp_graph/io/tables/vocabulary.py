"""The usual names of columns, in the form that `names.simplified` gives, and those of time zones."""

import re

from ...data.names import simplified

_ENDINGS = ("", "id", "node", "nodeid", "address", "email", "name", "user", "userid", "number")
_ZONES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT",
    0: "UT UTC GMT WET", 1: "WEST CET MET MEZ", 2: "CEST MEST MESZ EET SAST", 3: "EEST MSK", 8: "HKT SGT AWST",
    9: "JST KST", 10: "AEST", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
ZONES = {zone: hours for hours, zones in _ZONES_BY_HOURS.items() for zone in zones.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _variants(stems: str, *others: str) -> frozenset[str]:
    spelt = {stem + ending for stem in _words(stems) for ending in _ENDINGS}
    return frozenset(spelt | {f"email{stem}" for stem in _words(stems)} | set(others))


SOURCE = _variants("source src from sender caller origin", "u", "node1", "id1", "user1", "nodea", "startid")
TARGET = _variants(
    "target tgt dst dest destination to recipient recipients receiver callee called",
    *("v", "node2", "id2", "user2", "nodeb", "endid"),
)
_PHONE_ENDINGS = ("", "number", "no", "num", "nr", "id", "phone", "phonenumber", "msisdn", "party", "partynumber")


def _phone_variants(stems: str) -> frozenset[str]:
    return frozenset(stem + ending for stem in _words(stems) for ending in _PHONE_ENDINGS)


RARER_SOURCE = _phone_variants("calling caller originating from source sender") | _words("anumber aparty msisdna")
RARER_TARGET = _phone_variants("called callee dialed dialled terminating to destination receiver receiving") | _words(
    "bnumber bparty msisdnb recipientstatus"
)
"""Those of call records and Microsoft 365's message trace. They count where a header has no commoner name."""
END_PAIRS = (("u", "i"), ("i", "j"))
"""Names that are the ends only together."""
_KNOWN_LOGS = (
    # The number that was dialled comes first, since the final one is often the voicemail's.
    ("callingpartynumber", "originalcalledpartynumber"),
    ("callingpartynumber", "finalcalledpartynumber"),
    ("senderaddress", "recipientaddress", "eventid"),
    ("sender", "recipients", "eventid"),
)
"""The source, the target and any further mark of Cisco's and Exchange's logs, whose `destNodeId` and `source` are
parts of the server."""
MESSAGE_TEXT = _words("message messages msg text content contents body messagetext messagebody comment tweet subject")
COPIES = _words("cc bcc ccaddress bccaddress ccemail bccemail")
RECIPIENT_LISTS = COPIES | {"to", "recipients", "toaddress"}
_OF_ANY_GRAPH = _words("fromnode fromnodeid tonode tonodeid")  # SNAP's undirected files have these too
SENDS = _variants("from sender caller", "anumber", "aparty", "msisdna") - _OF_ANY_GRAPH
SENDS |= _phone_variants("calling caller originating from sender")
GETS = _variants("to recipient recipients receiver callee called", "bnumber", "bparty", "msisdnb") - _OF_ANY_GRAPH
GETS |= _phone_variants("called callee dialed dialled terminating to receiver receiving") | COPIES
"""The names that say which way a contact went, as `source` and `target` do not."""
DIRECTED = "directed"
"""The column that says, true or false, whether a row's source is known to be its sender."""
OTHER_PARTY = _words("number phonenumber phone telephone address contact contactnumber")
"""In one phone's log."""
TIME = _words(
    "time t ts timestamp date datetime when sent sentat datesent created createdat unixtime unixts epoch year "
    "datetimeutc datetimeorigination"
)
WEIGHT = _words("weight rating score count value amount duration length size sign")
NODE = _words("id ids node nodes nodeid core member members email address user userid name cflprole")
EDGE = SOURCE | TARGET | RARER_SOURCE | RARER_TARGET | COPIES | TIME | WEIGHT
ACTORS = _words(
    "user customer person people member author actor student reviewer visitor buyer shopper client patient "
    "employee director editor developer contributor listener reader viewer voter player attendee participant "
    "account session"
)
THINGS = _words(
    "item product movie film book song track album game article paper publication course event tag video "
    "asin isbn sku anime joke recipe app ad repo repository bill"
)
"""What an actor can never be."""
GROUPS = _words(
    "group team club company organisation organization board project business venue place location page "
    "forum thread topic channel subreddit community category artist merchant store shop post question skill "
    "class school hashtag keyword news stock brand restaurant hotel playlist doctor physician provider drug disease"
)
"""What is seldom an actor, though some sites number both from one series."""
KINDS = ACTORS | THINGS | GROUPS
_ABBREVIATED = {"uid": "user", "iid": "item"}
MAILING_LIST = "mailing_list"
"""The attribute that marks a list's address in people's mailboxes."""
NAME = "name"
"""The attribute that holds an address's display name."""
BULK = "cflp_bulk"
"""Whether a sender's mail in this load was all bulk or machine mail. It is not stored."""
ROLE_COLUMN = "cflp_role"
CUTOFF_COLUMN = "cflp_cutoff"
RULES_COLUMN = "cflp_rules"
BOOKKEEPING = (ROLE_COLUMN, CUTOFF_COLUMN, RULES_COLUMN)
"""How an exported node table records the core."""
SURE_OPENINGS = {("source", "target"), ("from", "to"), ("id", simplified(ROLE_COLUMN))}


def positions(header: list[str] | None, names: frozenset[str]) -> list[int]:
    return [index for index, name in enumerate(header or []) if simplified(name) in names]


def names_both_ends(header: list[str]) -> bool:
    return bool(positions(header, SOURCE | RARER_SOURCE) and positions(header, TARGET | RARER_TARGET))


def ends_of_known_log(names: list[str]) -> tuple[int, int] | None:
    for source, target, *marks in _KNOWN_LOGS:
        if {source, target, *marks} <= set(names):
            return names.index(source), names.index(target)
    return None


def kind_of_node(name: str) -> str:
    """`movie`, for `movieId` or `Movie name`."""
    if simplified(name) in _ABBREVIATED:
        return _ABBREVIATED[simplified(name)]
    kind = re.sub(r"(?:id|idx|index|name|title|number|no|key|code)$", "", simplified(name))
    return kind if kind in GROUPS else kind.removesuffix("s")
