"""The usual names of columns, in the form that `names.simplified` gives."""

from ..names import simplified

_ENDINGS = ("", "id", "node", "nodeid", "address", "email", "name", "user", "userid", "number")


def _variants(stems: str, *others: str) -> frozenset[str]:
    spelt = {stem + ending for stem in stems.split() for ending in _ENDINGS}
    return frozenset(spelt | {f"email{stem}" for stem in stems.split()} | set(others))


SOURCE = _variants("source src from sender caller origin", "u", "node1", "id1", "user1", "nodea", "startid")
TARGET = _variants(
    "target tgt dst dest destination to recipient recipients receiver callee called",
    *("v", "node2", "id2", "user2", "nodeb", "endid"),
)
COPIES = frozenset({"cc", "bcc"})
RECIPIENT_LISTS = COPIES | {"to", "recipients"}
TIME = frozenset(
    "time t ts timestamp date datetime when sent sentat datesent created createdat unixtime unixts epoch year".split()
)
WEIGHT = frozenset("weight rating score count value amount duration length size sign".split())
NODE = frozenset(
    "id ids node nodes nodeid core member members email address user userid name cflprole".split()
)
EDGE = SOURCE | TARGET | COPIES | TIME | WEIGHT


def positions(header: list[str] | None, names: frozenset[str]) -> list[int]:
    return [index for index, name in enumerate(header or []) if simplified(name) in names]
