"""Who is who: give each node one id, however the files spell it, and say what its address tells."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...data.addresses import DOMAIN, addresses_among, domains_of
from ...data.names import listed
from ...data.network import Network, Role, is_one_of, text_index
from ...errors import InputError
from ...messages import note, plural
from ..tables.vocabulary import NAME, ROLE_COLUMN
from . import phones
from .aliases import owners_pairs, read_aliases, resolved
from .contacts import Reading
from .two_mode import on_their_side


def identified(network: Network, reading: Reading, stored: Network | None) -> Network:
    """The network just read, under the ids that it is to be stored with. `stored` is the one appended to.

    Its rules hold the aliases and the region to remember, those of `stored` included. Call this before a node table
    is applied, whose `domain` and `name` then win.
    """
    if reading.two_mode and not network.rules.two_mode:
        raise InputError("This Network has one kind of node, so it cannot be loaded as two-mode data.")
    before = network.rules if stored is None else stored.rules
    settled = text_index([]) if stored is None else _ids_and_aliases(stored)
    exported = reading.exported or ROLE_COLUMN in network.attributes
    named = _given_aliases(reading.aliases, network, settled)
    region = before.phone_region if reading.phone_region is None else phones.region_named(reading.phone_region)
    if exported and stored is None and reading.phone_region is None:
        settled = network.ids
    numbers, region = phones.spellings(network.ids.append(named), settled, region)
    if reading.phone_region is not None and not numbers:
        raise InputError(f"--phone-region has no effect: no id is a phone number of {region} or an international one.")
    network, changed = _renamed(network, numbers)
    if changed:
        home = f", taking those without a country code to be in {region}" if region else ""
        note(f"Respelled {plural(changed, 'phone number')}{home}. {_what_is_left(network)}")
    if region is None and (apart := phones.alike_but_apart(network.ids)):
        note(f"{apart[0]!r} and {apart[1]!r} stay apart. If the ids are phone numbers, give --phone-region.")

    pairs = _pairs(_mapped(named, numbers))
    aliases = resolved([*(before.aliases.items() if exported or stored is not None else ()), *pairs])
    if reading.aliases is not None and stored is None:
        _check_aliases(aliases.items(), network.ids)
    if network.rules.aliases and not exported:  # what has just been read can have them only from its mailboxes
        if pairs := owners_pairs(network.rules.aliases, {*aliases, *aliases.values(), *settled.tolist()}):
            shown = listed(f"{address} as {node}" for address, node in pairs)
            note(f"A mailbox's owner is one node, so these addresses are read as one: {shown}.")
        aliases = resolved([*aliases.items(), *pairs])
    network, changed = _renamed(network, aliases)
    if changed:
        note(f"The aliases replace {plural(changed, 'id')}. {_what_is_left(network)}")
    network = replace(network, rules=replace(network.rules, aliases=aliases, phone_region=region))
    if network.rules.two_mode and stored is not None:
        _check_sides(network, stored)
    return network if exported and stored is None else _with_domains(network, stored)


def merged_for_append(stored: Network, reading: Reading, new: Network | None) -> Network:
    """The stored network under the aliases of an append. `new` is what `identified` made of its links, if any."""
    aliases = stored.rules.aliases if new is None else new.rules.aliases
    if new is None and reading.aliases is not None:
        settled = _ids_and_aliases(stored)
        named = _given_aliases(reading.aliases, stored, settled)
        numbers, _ = phones.spellings(named, settled, stored.rules.phone_region)
        pairs = _pairs(_mapped(named, numbers))
        _check_aliases(pairs, settled)
        aliases = resolved([*aliases.items(), *pairs])
    stored = replace(stored, rules=replace(stored.rules, aliases=aliases))
    ids = _mapped(stored.ids, aliases)
    is_alias = np.array(ids != stored.ids, bool)
    if not is_alias.any():
        return stored
    attributes = stored.attributes.copy()
    for node, domain in attributes.get(DOMAIN, pd.Series()).items():
        if is_alias[node] and stored.ids[node].lower().endswith(f"@{domain}"):  # it only describes the old address
            attributes.loc[node, DOMAIN] = None
    merged = _merged(replace(stored, attributes=attributes), ids)
    note(f"The aliases replace {plural(int(is_alias.sum()), 'stored id')}. {_what_is_left(merged)}")
    return _with_domains(merged, None)


def keeping_merged_members(network: Network, stored: Network) -> Network:
    """A member stays one, though the dataset's `--core-match` fitted only an address that is now an alias."""
    pattern = network.rules.core_match
    if pattern is None or pattern != stored.rules.core_match:
        return network
    members = stored.ids[stored.roles == Role.CORE].intersection(text_index(list(network.rules.aliases.values())))
    return replace(network, roles=np.where(is_one_of(network.ids, members), Role.CORE, network.roles).astype(np.int8))


def canonical_ids(ids: pd.Index, network: Network, column: str | None = None) -> pd.Index:
    """The network's id for each of a node table's or a core list's, in order. One that it lacks stays as it is.

    `column` is the header above them, which in two-mode data tells `user_id` 7 from `item_id` 7.
    """
    ids = text_index(ids)
    if network.rules.kinds:
        ids = on_their_side(ids, network, column)
    known = _ids_and_aliases(network)
    numbers, _ = phones.spellings(ids[~is_one_of(ids, known)], known, network.rules.phone_region)
    ids = _mapped(ids, {text: node for text, node in numbers.items() if node in known})
    return _mapped(ids, network.rules.aliases)


def _ids_and_aliases(network: Network) -> pd.Index:
    aliases = network.rules.aliases
    return network.ids.append(text_index([*aliases, *aliases.values()])).unique() if aliases else network.ids


def _mapped(ids: pd.Index, names: Mapping[str, str]) -> pd.Index:
    if not names:
        return ids
    places = text_index(list(names)).get_indexer(ids)
    return ids.where(places < 0, text_index(list(names.values()))[places])


def _given_aliases(source: Any, network: Network, settled: pd.Index) -> pd.Index:
    """Each alias, and after it the id that it stands for."""
    pairs = [] if source is None else read_aliases(source, network.ids.append(settled).unique())
    named = text_index([id for pair in pairs for id in pair])
    return on_their_side(named, network, None) if pairs and network.rules.kinds else named


def _pairs(named: pd.Index) -> list[tuple[str, str]]:
    return list(zip(named[::2], named[1::2], strict=True))


def _renamed(network: Network, names: Mapping[str, str]) -> tuple[Network, int]:
    """The network under these names, and how many of its ids they replace."""
    ids = _mapped(network.ids, names)
    if not (changed := int((ids != network.ids).sum())):
        return network, 0
    merged = _merged(network, ids)
    # Whoever only wrote to their own other address goes, as any node with only self-loops does.
    lone = is_one_of(merged.ids, ids[network.linked]) & ~merged.linked
    return merged.over(merged.ids[~lone]) if lone.any() else merged, changed


def _what_is_left(network: Network) -> str:
    return f"That leaves {plural(int(network.linked.sum()), 'node')} and {plural(len(network.links), 'link')}."


def _check_aliases(pairs: Iterable[tuple[str, str]], ids: pd.Index) -> None:
    if not is_one_of(text_index([id for pair in pairs for id in pair]), ids).any():
        raise InputError(f"--aliases has no effect: it names no node. The ids look like {ids[0]!r}.")


def _check_sides(network: Network, stored: Network) -> None:
    places = stored.ids.get_indexer(network.ids)
    both = (places >= 0) & network.linked & stored.linked[places]
    crossed = both & (network.roles == Role.FRINGE) & (stored.roles[places] == Role.CORE)
    if crossed.any():
        raise InputError(
            f"{network.ids[crossed][0]!r} is of the first kind in the dataset, and of the second in the new links. "
            "Name the columns with --source and --target."
        )


def _merged(network: Network, names: pd.Index) -> Network:
    """Each node under its name. Those that share one are core if any was, and prefer the attributes of its bearer."""
    numbers, ids = names.factorize(sort=True)
    roles = np.full(len(ids), Role.UNLINKED, np.int8)
    np.minimum.at(roles, numbers, network.roles)
    if network.rules.two_mode and (crossed := network.linked & (roles[numbers] != network.roles)).any():
        raise InputError(f"The aliases make {names[crossed][0]!r} a node of both kinds.")
    links = network.links.renumbered(numbers)
    if not len(links):
        raise InputError("Once each node has one id, no link is left between two different nodes.")
    described = network.attributes.index.to_numpy(np.int64)
    order = np.argsort(np.array(names != network.ids, bool)[described], kind="stable")
    attributes = network.attributes.iloc[order].groupby(numbers[described[order]]).first().astype(object)
    owners = _mapped(text_index(network.rules.owners), dict(zip(network.ids, names, strict=True)))
    rules = replace(network.rules, owners=sorted(set(owners)) or ())
    return replace(network, ids=text_index(ids), roles=roles, links=links, attributes=attributes, rules=rules)


def _with_domains(network: Network, stored: Network | None) -> Network:
    addresses = addresses_among(network.ids.to_series())
    if addresses.empty:
        return network
    if stored is not None:
        # Stored addresses without a domain get theirs too, or groups would hold only the newcomers.
        ids = network.ids.union(stored.ids[stored.roles != Role.UNLINKED])
        ids = ids[~is_one_of(ids, _values(stored, DOMAIN).index)]
        ids = ids[~is_one_of(ids, text_index(list(network.rules.aliases)))]
        addresses = addresses_among(ids.to_series())
    _note_shared_names(network, stored)
    return network.annotated(domains_of(addresses).astype(object).to_frame(DOMAIN))


def _values(network: Network, attribute: str) -> pd.Series:
    """By id, for the nodes that have one."""
    values = network.attributes.get(attribute, pd.Series(dtype=object)).dropna()
    return values.set_axis(network.ids[values.index.to_numpy(np.int64)])


def _note_shared_names(network: Network, stored: Network | None) -> None:
    names = _values(network, NAME)
    if stored is not None and len(names):
        names = _values(stored, NAME).combine_first(names)
    folded = names.map(lambda name: str(name).lower())
    shared = folded[folded.duplicated()]
    if len(shared):
        first, second = folded.index[folded == shared.iloc[0]][:2]
        note(
            f"Several addresses share {plural(shared.nunique(), 'display name')}, as {first!r} and {second!r} do. "
            "They stay apart. For a file to review and give to --aliases, run: "
            "cflp query same-name --param dataset=NAME --format csv > aliases.csv"
        )
