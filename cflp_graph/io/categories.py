"""Give each address its domain and its category, and keep the category right as the dataset changes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.addresses import CATEGORY, DOMAIN, PUBLIC_PROVIDERS, Category, addresses_of, domains_of, in_category
from ..data.arrays import Mask
from ..data.clock import DAY
from ..data.network import Network, Role, is_one_of, text_index
from ..data.snapshot import Snapshot
from ..messages import note
from .tables.vocabulary import BULK

REASON = "category_reason"
GIVEN = "given"
CATEGORY_BY_REASON = {
    "headers": Category.AUTOMATED.value,
    "address": Category.AUTOMATED.value,
    "unanswered": Category.AUTOMATED.value,
    "own domain": Category.COLLEAGUE.value,
    "other domain": Category.EXTERNAL.value,
}
OWN_SHARE = 0.1
"""Of the members, for a domain to be the organisation's. One contractor does not bring in a whole supplier."""
STEADY_DAYS = 10
WRITING_SHARE = 0.1
"""Someone who sends less than this share of what they get may have had only their inbox recorded."""

_WORDS = (
    r"(no|do.?not|don.?t).?(reply|respond)\w*|mailer|daemon|postmaster|bounces?|majordomo|listserv|unsubscribe|robot"
    r"|auto.?(mail|reply|confirm|notify|respon)\w*|notify|alert|announce(ments?)?|digest|[a-z]*specials"
)
_PARTS_OF_WORDS = r"newsletter|notification|noreply|alerts|updates|special.?offer"
_WHOLE_NAMES = r"e?news|update|offers?|promo(tions?)?|root|cron|nobody|system|administrator|owner-.+"
_MACHINE_ADDRESS = rf"(([^@]*[._+-])?({_WORDS})([\d._+-][^@]*)?|[^@]*({_PARTS_OF_WORDS})[^@]*|{_WHOLE_NAMES})@.*"


ReadTraffic = Callable[[list[str]], pd.DataFrame]
"""By id, the stored contacts that these nodes `sent` and `received`, and the `senders` whom they never answered."""


def categorised(network: Network, rest: tuple[Mapping[str, int], Mask] | None = None) -> Network:
    """Call it once the core is chosen. A category that its stored reason does not imply is the user's, and stays.

    For a part of a dataset, `rest` is what only the whole can tell: the members' domains, and who went unanswered.
    """
    addresses = addresses_of(network)
    addresses = addresses[network.roles[addresses.index] != Role.UNLINKED]
    known = network.attributes.reindex(index=addresses.index, columns=[CATEGORY, REASON, BULK]).astype(object)
    network = replace(network, attributes=network.attributes.drop(columns=BULK, errors="ignore").dropna(how="all"))
    if addresses.empty:
        return network
    domains = domains_of(addresses)
    sent, received = _sent_and_received(network)
    members, is_unanswered = rest or (member_domains(network), _is_unanswered(network, sent, received))
    is_own = ("." + domains).str.endswith(tuple(f".{name}" for name in own_domains(members)))
    # One month's circular does not make a robot of someone who is known as a person, and written to.
    is_bulk = known[BULK].eq(True) & (known[REASON].isna() | (received[known.index] == 0))
    signs = {
        "headers": is_bulk | (known[REASON].eq("headers") & known[BULK].ne(False)),
        "address": addresses.str.fullmatch(_MACHINE_ADDRESS),
        "unanswered": is_unanswered[known.index],
        "own domain": is_own & ~domains.isin(PUBLIC_PROVIDERS.intersection(domains.unique())),
    }
    reasons = np.select([np.array(sign, bool) for sign in signs.values()], list(signs), "other domain")
    found = pd.DataFrame({REASON: reasons}, known.index, dtype=object)
    found[CATEGORY] = found[REASON].map(CATEGORY_BY_REASON)
    is_given = known[CATEGORY].notna() & (known[CATEGORY] != known[REASON].map(CATEGORY_BY_REASON))
    found.loc[is_given, [CATEGORY, REASON]] = [None, GIVEN]
    network = network.described(domains.astype(object).to_frame(DOMAIN)).updated(found.astype(object))
    counts = (f"{np.sum(in_category(network, each) & (network.roles != Role.UNLINKED)):,} {each}" for each in Category)
    if rest is None:
        note(f"The addresses by category: {', '.join(counts)}.")
    return network


def as_known_then(past: Snapshot) -> pd.DataFrame:
    """The attributes of a record that was cut short. Who went unanswered must not rest on what came later."""
    attributes = past.attributes
    if REASON not in attributes or past.links.ways is None:
        return attributes
    reasons = attributes[REASON]
    own = attributes[DOMAIN][reasons == "own domain"]
    then = pd.Series(np.where(attributes[DOMAIN].isin(own), "own domain", "other domain"), attributes.index)
    then[_is_unanswered(past, *_sent_and_received(past))[attributes.index]] = "unanswered"
    is_open = reasons.isin(["unanswered", "own domain", "other domain"]) & (
        attributes[CATEGORY] == reasons.map(CATEGORY_BY_REASON)
    )
    changed = then[is_open & ((then == "unanswered") != (reasons == "unanswered"))]
    attributes = attributes.copy()
    attributes.loc[changed.index, REASON] = changed
    attributes.loc[changed.index, CATEGORY] = changed.map(CATEGORY_BY_REASON)
    return attributes


def member_domains(network: Network, *, has_fringe: bool = False) -> dict[str, int]:
    """Where every node is core, the mailboxes' owners stand for the members, or else the busiest domain does."""
    addresses = addresses_of(network)
    members = domains_of(addresses[network.roles[addresses.index] == Role.CORE])
    if len(members) and not (has_fringe or (network.roles == Role.FRINGE).any()):
        owners = members[is_one_of(network.ids[members.index], text_index(network.rules.owners))]
        links = pd.Series(network.links.degrees(len(network.ids)))[members.index]
        members = owners if len(owners) else members[members == links.groupby(members).sum().idxmax()]
    return {domain: int(count) for domain, count in members.value_counts().items()}


def own_domains(members: Mapping[str, int]) -> set[str]:
    total, most = sum(members.values()), max(members.values(), default=0)
    return {name for name, count in members.items() if count / total >= OWN_SHARE or count == most} - PUBLIC_PROVIDERS


def _sent_and_received(network: Network | Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Each node's contacts. One whose way is unknown counts as received at both ends."""
    nodes = len(network.ids)
    senders, recipients, _, is_known = network.links.sent()
    received = np.bincount(recipients, minlength=nodes) + np.bincount(senders[~is_known], minlength=nodes)
    return np.bincount(senders[is_known], minlength=nodes), received


def _writes(sent: np.ndarray, received: np.ndarray) -> Mask:
    return np.asarray(sent >= WRITING_SHARE * received)


def unanswered_after(old: Network, new: Network, read_traffic: ReadTraffic) -> Mask | None:
    """In a part of a dataset, with the same nodes before and after an append. None if only the whole can tell."""
    reasons = old.attributes.reindex(index=range(len(old.ids)), columns=[REASON])[REASON]
    is_unanswered: Mask = np.array(reasons == "unanswered")
    gained = np.subtract(_sent_and_received(new), _sent_and_received(old))
    active = np.flatnonzero(gained.any(axis=0))
    stored = read_traffic(new.ids[active].tolist()).reindex(new.ids[active])
    before = stored[["sent", "received"]].astype(float).fillna(0).to_numpy().T
    sent, received = before + gained[:, active]
    is_settled = reasons.isin(["headers", "address", "unanswered", GIVEN]).to_numpy()[active]
    if ((received == 0) & (sent >= STEADY_DAYS) & ~is_settled).any():
        return None
    # Mail to someone who has begun or ceased to write counts anew for its sender.
    senders = stored["senders"][_writes(*before) != _writes(sent, received)].explode().dropna()
    others = read_traffic(senders.unique().tolist())
    if ((others["received"] == 0) & (others["sent"] >= STEADY_DAYS)).any():
        return None
    is_unanswered[active] &= received == 0
    return is_unanswered


def _is_unanswered(network: Network | Snapshot, sent: np.ndarray, received: np.ndarray) -> Mask:
    """It wrote on many days to people who do write, which a list's address does not, and nobody ever wrote to it."""
    per_second = network.clock.per_second
    if network.links.ways is None or not network.timed or per_second is None:
        return np.zeros(len(sent), bool)
    senders, recipients, times, _ = network.links.sent()
    assert times is not None
    counts = (received == 0)[senders] & _writes(sent, received)[recipients]
    days = pd.DataFrame({"sender": senders[counts], "day": times[counts] // (DAY * per_second)}).drop_duplicates()
    is_steady: Mask = np.bincount(days["sender"], minlength=len(sent)) >= STEADY_DAYS
    return is_steady
