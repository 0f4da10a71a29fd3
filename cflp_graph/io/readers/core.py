"""Choose the core: from a list, by a pattern, by an attribute or by activity."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.names import find_name, listed
from ...data.network import Network, Role, is_one_of
from ...data.rules import Rules
from ...data.times import show_time
from ...errors import InputError
from ...messages import note, plural
from ...splits.cutoffs import TEST_FRACTION, cutoff_of
from ..tables.cells import matches, text_of
from ..tables.vocabulary import BOOKKEEPING, CUTOFF_COLUMN, ROLE_COLUMN, RULES_COLUMN
from .nodes import read_id_list
from .times import read_time
from .where import compile_pattern


@dataclass(frozen=True)
class CoreRule:
    """The fields are the options `--core`, `--core-match`, `--core-where`, `--core-top` and `--cutoff`."""

    listed: str | Path | Iterable[Any] | None = None
    match: str | None = None
    where: str | None = None
    top: int | None = None
    cutoff: object = None
    everyone: bool = False
    """With nothing set, nodes keep their roles, and those that an append brings are fringe."""
    recorded: bool = False
    all_recorded: bool = False

    def __post_init__(self) -> None:
        if self._choices > 1:
            raise InputError("Give only one of --core, --core-match, --core-where and --core-top.")
        if self.cutoff is not None and self.top is None:
            raise InputError("When loading, --cutoff goes with --core-top: it ends the time in which activity counts.")

    @property
    def _choices(self) -> int:
        return sum(option is not None for option in (self.listed, self.match, self.where, self.top))

    @property
    def given(self) -> bool:
        return self.everyone or self._choices > 0

    @staticmethod
    def of(rules: Rules) -> "CoreRule":
        return CoreRule(None, rules.core_match, rules.core_where, rules.core_top, rules.cutoff, rules.everyone)

    def apply(self, network: Network) -> Network:
        if not self.given:
            return network
        cutoff = None
        if self.listed is not None:
            network, core = _listed(network, self.listed)
        elif self.match is not None:
            core = _matching(network, self.match)
        elif self.where is not None:
            core = having(network, self.where)
        elif self.top is not None:
            core, cutoff = _most_active(network, self.top, self.cutoff)
        else:
            core = np.ones(len(network.ids), bool)
        present = network.roles != Role.UNLINKED
        if not (core & network.linked).any():
            examples = listed(map(repr, network.ids[network.linked][:3]))
            raise InputError(f"The core matches no node that has a link. The ids look like {examples}.")
        roles = np.where(present, np.where(core, Role.CORE, Role.FRINGE), Role.UNLINKED).astype(np.int8)
        rules = replace(
            network.rules,
            everyone=self.everyone,
            core_match=self.match,
            core_where=self.where,
            core_top=self.top,
            cutoff=self.cutoff,
        )
        return replace(network, roles=roles, cutoff=cutoff, rules=rules)


def having(network: Network, test: str) -> Mask:
    """Which nodes pass `ATTRIBUTE=VALUE`, in any letter case."""
    name, equals, value = (part.strip() for part in test.partition("="))
    if not equals:
        raise InputError(f"{test!r} is not ATTRIBUTE=VALUE, as in country=Germany.")
    name = find_name(name, network.attributes.columns, "node attribute", also="and --nodes adds more")
    values = network.attributes[name].dropna().map(text_of)
    found = values.index[values.map(_folded) == _folded(value)]
    if not len(found):
        raise InputError(
            f"No node has {name} = {value!r}. The commonest values: {listed(values.value_counts().index[:8])}."
        )
    return np.isin(np.arange(len(network.ids)), found)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def take_exported_roles(network: Network) -> tuple[Network, bool]:
    """Turn an exported node table's bookkeeping back into roles, and say whether there was any."""
    if ROLE_COLUMN not in network.attributes:
        return network, False
    roles = np.where(network.linked, Role.FRINGE, network.roles).astype(np.int8)
    for role in (Role.CORE, Role.FRINGE):
        roles[network.attributes.index[network.attributes[ROLE_COLUMN] == role.name.lower()]] = role
    cutoffs = pd.to_numeric(network.attributes.get(CUTOFF_COLUMN, pd.Series()), errors="coerce").dropna()
    attributes = network.attributes.drop(columns=list(BOOKKEEPING), errors="ignore").dropna(how="all")
    cutoff = float(cutoffs.iloc[0]) if len(cutoffs) else None
    rules = Rules.loads(next(iter(network.attributes.get(RULES_COLUMN, pd.Series()).dropna()), "{}"))
    return replace(network, roles=roles, attributes=attributes, cutoff=cutoff, rules=rules), True


def suggest_domains(network: Network) -> None:
    ids = pd.Series(network.ids[network.linked])
    mail = ids[matches(ids, r"\S+@\S+")]
    if len(mail) > len(ids) / 2:
        domains = mail.str.replace(r".*@", "", regex=True).value_counts().head(5)
        # The name of a domain is the sender's text, and this line gets pasted into a shell.
        pattern = "@" + re.sub(r"[^\w-]", lambda mark: r"\." if mark[0] == "." else ".", domains.index[0]) + "$"
        note(
            f"No core was given, so every address is core. The commonest domains: "
            f"{', '.join(f'{name} ({count:,})' for name, count in domains.items())}. "
            f"To choose one, load again with --replace --core-match '{pattern}'"
        )


def _listed(network: Network, source: str | Path | Iterable[Any]) -> tuple[Network, Mask]:
    ids = read_id_list(Path(source) if isinstance(source, str) else source, network.ids)
    network = network.including(ids)
    core = is_one_of(network.ids, ids)
    absent = network.ids[core & ~network.linked]
    if 0 < len(absent) < len(ids):
        examples = listed(absent[:3])
        if len(absent) > 3:
            examples += ", …"
        note(f"{plural(len(absent), 'listed core member')} without any link: {examples}")
    return replace(network, roles=np.where(core, Role.CORE, network.roles)), core


def _matching(network: Network, pattern: str) -> Mask:
    exact = compile_pattern(pattern)
    any_case = compile_pattern(pattern, re.IGNORECASE)
    return np.array([bool((any_case if "@" in id else exact).search(id)) for id in network.ids.tolist()], bool)


def _most_active(network: Network, count: int, given_cutoff: object) -> tuple[Mask, float | None]:
    """The nodes with the most partners, ties by id. Only the past counts, so the test period stays unseen."""
    if count < 2:
        raise InputError(f"--core-top must be at least 2, not {count}.")
    links = network.links
    cutoff = None
    if network.timed:
        cutoff = (
            cutoff_of(links.first, TEST_FRACTION)
            if given_cutoff is None
            else read_time(given_cutoff, dates=network.dates)
        )
        links = links.before(cutoff)
        note(
            f"The core is the most active before {show_time(cutoff, dates=network.dates)}, "
            "which is now the default cutoff."
        )
    elif given_cutoff is not None:
        raise InputError("--cutoff needs times, and these links have none.")
    degrees = links.degrees(len(network.ids))
    core = np.zeros(len(degrees), bool)
    core[np.argsort(-degrees, kind="stable")[:count]] = True
    return core & (degrees > 0), cutoff
