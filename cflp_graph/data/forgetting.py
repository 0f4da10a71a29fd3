"""Take people out of a dataset's rules, so that these name nobody whom it does not hold."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

import pandas as pd

from ..messages import note
from .network import Network, is_one_of, text_index
from .rules import Rules

ADDRESS = re.compile(r"\w[\w.+'-]*@[\w-]+(\.[\w-]+)+")
IsGone = Callable[[str], bool]


def terms(option: str) -> list[str]:
    """What a filter or a pattern spells out, in lower case. A bare number is taken for a quantity."""
    parts = re.split(r"\(\?:|[|()^$=!<>~,]", option.replace("\\", "").casefold())
    return [part.strip() for part in parts if not part.strip().isdigit()]


def among(ids: Collection[str]) -> IsGone:
    """A test for terms that are one of these ids."""
    return {id.casefold() for id in ids}.__contains__


def address_outside(ids: pd.Index) -> IsGone:
    """A test for terms that name someone else. Only an address shows that it is a person's."""
    return lambda term: bool(ADDRESS.fullmatch(term)) and not ids.str.contains(term, case=False, regex=False).any()


def without_strangers(network: Network) -> Network:
    """With rules that name only its own nodes, as it must be to leave the dataset that it came from."""
    return replace(network, rules=naming_only(network.rules, network.ids))


def naming_only(rules: Rules, ids: pd.Index) -> Rules:
    rules = keeping_people(rules, ids)
    return without_options(rules, address_outside(ids.append(text_index(list(rules.aliases)))))


def keeping_people(rules: Rules, ids: pd.Index) -> Rules:
    """With only the owners and the aliases of these ids."""
    named = text_index([*rules.owners, *rules.aliases.values()])
    held = set(named[is_one_of(named, ids)])
    owners = [owner for owner in rules.owners if owner in held]
    aliases = {alias: id for alias, id in rules.aliases.items() if id in held}
    return replace(rules, owners=owners or (), aliases=aliases)


def without_options(rules: Rules, is_gone: IsGone) -> Rules:
    """Without the filters and the core option that spell out someone who is gone. The core is then a list."""
    where = [test for test in rules.where if not any(map(is_gone, terms(test)))]
    if len(where) < len(rules.where):
        note("Left out a --where that names someone who is not in the data, so an append will not keep to it.")
        rules = replace(rules, where=where or ())
    if any(map(is_gone, terms(rules.core_match or rules.core_where or ""))):
        note("Left out a core option that names someone who is not in the data, so an append will add no members.")
        rules = replace(rules, core_match=None, core_where=None, core_recorded=False, all_recorded=False)
    return rules
