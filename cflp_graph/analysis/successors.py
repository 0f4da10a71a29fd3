"""The likely new address of a member who went quiet. It is only ever offered: nothing is merged by a guess."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd

from ..data.arrays import Array, Ints
from ..data.links import Links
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
    if not snapshot.health.quiet_members:
        return {}
    known = addresses.dropna()
    words = {node: _words(address) for node, address in zip(known.index.tolist(), known.tolist(), strict=True)}
    bearers = defaultdict(list)
    for node, own_words in words.items():
        for word in set(own_words):
            bearers[word].append(node)
    surnames = {name[-1] for each in snapshot.health.quiet_members if (name := words.get(each.member))}
    contacts = _contacts_of([node for surname in surnames for node in bearers[surname]], snapshot.links)

    @cache
    def in_use(node: int) -> tuple[float, float]:
        """The latest times before which it was hardly used, and from which it was used enough."""
        times = np.sort(contacts[node][1])
        is_used = len(times) >= FEWEST_CONTACTS
        return (times[int(OVERLAP * len(times))], times[-FEWEST_CONTACTS]) if is_used else (-np.inf, -np.inf)

    found = {}
    for quiet in snapshot.health.quiet_members:
        if not (name := words.get(quiet.member)):
            continue
        partners, times = contacts[quiet.member]
        change = min(quiet.since, np.quantile(times, 1 - OVERLAP))
        margins = {}
        for node in bearers[name[-1]]:
            begun, used = in_use(node)
            if node != quiet.member and begun >= change and used >= quiet.since and _may_be_one_name(name, words[node]):
                domains = {addresses[each].partition("@")[2].casefold() for each in (quiet.member, node)}
                least = LEAST_COSINE if len(domains) == 1 else LEAST_COSINE_ELSEWHERE
                margins[node] = _cosine(partners, contacts[node][0], snapshot.core) - least
        if max(margins.values(), default=0) > 0:
            found[quiet.member] = max(margins, key=margins.__getitem__)
    return found


def _words(address: str) -> list[str]:
    """Those before the @, without accents or digits."""
    plain = unicodedata.normalize("NFKD", address.partition("@")[0].casefold())
    if not plain.isascii():
        plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+", plain)


def _may_be_one_name(old: list[str], new: list[str]) -> bool:
    """They share the surname. A first name may shrink to a nickname or give way to any initial, but not to another."""
    first_names = [{word[0] for word in words if len(word) > 1 and word != old[-1]} for words in (old, new)]
    return len(old[-1]) > 1 and (not all(first_names) or bool(first_names[0] & first_names[1]))


def _contacts_of(nodes: list[int], links: Links) -> dict[int, tuple[Ints, Array]]:
    """The other end and the time of each one's contacts. Thousands of addresses may share a word, so it is one pass."""
    source, target, times = links.where(np.isin(links.source, nodes) | np.isin(links.target, nodes)).contacts()
    assert times is not None
    others, times = np.append(target, source), np.tile(times, 2)
    places = defaultdict(list, pd.Series(others).groupby(np.append(source, target)).indices)
    return {node: (others[places[node]], times[places[node]]) for node in nodes}


def _cosine(partners: Ints, other_partners: Ints, core: int) -> float:
    """Among the members, since an outsider can be seen with no others."""
    one, other = (np.log1p(np.bincount(each[each < core], minlength=core)) for each in (partners, other_partners))
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-12))
