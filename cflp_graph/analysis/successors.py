"""The likely new address of a member who went quiet. It is only ever offered: nothing is merged by a guess."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ..data.arrays import Array, Ints
from ..data.snapshot import Snapshot

LEAST_COSINE = 0.15
LEAST_COSINE_ELSEWHERE = 0.5
"""For an address at another domain, which is more likely a private one, or a namesake's."""
FEWEST_CONTACTS = 5
OVERLAP = 0.2
"""Two addresses can both be in use for a while: for this share of the old one's contacts, and of the new one's."""


def successors(snapshot: Snapshot, addresses: pd.Series) -> dict[int, int]:
    """By quiet member, the node that took up its partners under a like name. `addresses` are by node number.

    Partners alone would name a stranger, such as whoever took over the job.
    """
    words = addresses.dropna().map(_words)
    bearers = words.explode()
    found = {}
    for quiet in snapshot.health.quiet_members:
        if not (name := words.get(quiet.member)):
            continue
        partners, times = _contacts(snapshot, quiet.member)
        change = min(quiet.since, np.quantile(times, 1 - OVERLAP))
        margins = {}
        for node in bearers.index[bearers == name[-1]].unique().drop(quiet.member):
            new_partners, new_times = _contacts(snapshot, node)
            is_new = np.sum(new_times >= quiet.since) >= FEWEST_CONTACTS and np.mean(new_times < change) <= OVERLAP
            if is_new and _may_be_one_name(name, words[node]):
                domains = {addresses[each].partition("@")[2].casefold() for each in (quiet.member, node)}
                least = LEAST_COSINE if len(domains) == 1 else LEAST_COSINE_ELSEWHERE
                margins[node] = _cosine(partners, new_partners, snapshot.core) - least
        if max(margins.values(), default=0) > 0:
            found[quiet.member] = max(margins, key=margins.__getitem__)
    return found


def _words(address: str) -> list[str]:
    """Those before the @, without accents or digits."""
    plain = unicodedata.normalize("NFKD", address.partition("@")[0].casefold())
    return re.findall(r"[^\W\d_]+", "".join(letter for letter in plain if not unicodedata.combining(letter)))


def _may_be_one_name(old: list[str], new: list[str]) -> bool:
    """They share the surname. A first name may shrink to a nickname or give way to any initial, but not to another."""
    first_names = [{word[0] for word in words if len(word) > 1 and word != old[-1]} for words in (old, new)]
    return len(old[-1]) > 1 and (not all(first_names) or bool(first_names[0] & first_names[1]))


def _contacts(snapshot: Snapshot, node: int) -> tuple[Ints, Array]:
    """The other end and the time of each of the node's."""
    source, target, times = snapshot.links.where(
        (snapshot.links.source == node) | (snapshot.links.target == node)
    ).contacts()
    assert times is not None
    return source + target - node, times


def _cosine(partners: Ints, other_partners: Ints, core: int) -> float:
    """Among the members, since an outsider can be seen with no others."""
    one, other = (np.log1p(np.bincount(each[each < core], minlength=core)) for each in (partners, other_partners))
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-12))
