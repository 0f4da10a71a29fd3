"""Choose the core: from a list, by a pattern, by an attribute, by activity or by who was recorded."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.filters import Filter
from ...data.names import listed
from ...data.network import Network, Role, is_one_of
from ...data.rules import Rules
from ...errors import InputError
from ...messages import note, plural
from ...splits.splitters import TEST_FRACTION, cutoff_of
from ..network.filters import compile_pattern, having
from ..network.identities import canonical_ids
from ..network.nodes import read_id_list
from ..network.times import read_cutoff
from ..tables.vocabulary import BOOKKEEPING, CUTOFF_COLUMN, ROLE_COLUMN, RULES_COLUMN
from .recorded import checked_for_width, find_recorded, newly_recorded, note_what_was_found, recorded_among


@dataclass(frozen=True)
class CoreRule:
    """The fields are the options that choose a core, from `--core` to `--all-recorded`."""

    listed: str | Path | Iterable[Any] | None = None
    match: str | None = None
    where: str | Filter | None = None
    top: int | None = None
    cutoff: object = None
    everyone: bool = False
    """With nothing set, nodes keep their roles, and those that an append brings are fringe."""
    recorded: bool = False
    all_recorded: bool = False
    by_label: bool = field(default=False, compare=False)
    """`where` stands for `--core-label`."""

    def __post_init__(self) -> None:
        if self.choices > 1:
            raise InputError("Give only one of --core, --core-match, --core-where and --core-top.")
        if self.cutoff is not None and self.top is None:
            raise InputError("When loading, --cutoff goes with --core-top: it ends the time in which activity counts.")
        if self.recorded and self.all_recorded:
            raise InputError("Give only one of --core-recorded and --all-recorded.")

    @property
    def test(self) -> Filter | None:
        return Filter.parse(self.where, "--core-where") if isinstance(self.where, str) else self.where

    @property
    def choices(self) -> int:
        return sum(option is not None for option in (self.listed, self.match, self.where, self.top))

    @property
    def given(self) -> bool:
        return self.everyone or self.recorded or self.choices > 0

    @property
    def is_checked(self) -> bool:
        """A pattern or an attribute tells who belongs, which need not be who was recorded."""
        return not self.recorded and (self.match is not None or self.where is not None)

    @staticmethod
    def of(rules: Rules) -> "CoreRule":
        return CoreRule(
            match=rules.core_match,
            where=Filter.loads(rules.core_where) if rules.core_where else None,
            top=rules.core_top,
            cutoff=rules.cutoff,
            everyone=rules.everyone,
            recorded=rules.core_recorded,
            all_recorded=rules.all_recorded,
        )

    def kept_in(self, rules: Rules) -> Rules:
        return replace(
            rules,
            everyone=self.everyone,
            core_match=self.match,
            core_where=self.test.dumps() if self.test else None,
            core_top=self.top,
            cutoff=self.cutoff,
            core_recorded=self.recorded and self.listed is None,  # a list is complete, so an append adds no one
            all_recorded=self.all_recorded,
        )


def choose_core(network: Network, rule: CoreRule, *, has_roles: bool) -> Network:
    """The core of a fresh load or a derivation. With `has_roles` and no option, the network keeps its own."""
    _refuse_idle_options(network, rule, has_roles=has_roles)
    if not rule.given:
        if has_roles or network.rules.two_mode:
            return network
        if not rule.all_recorded:
            note_what_was_found(network)
        rule = replace(rule, everyone=True)
    network, core = _selected(network, rule)
    if rule.recorded:
        core = recorded_among(network, core)
    elif rule.is_checked and not rule.all_recorded:
        option = "--core-label" if rule.by_label else "--core-where" if rule.match is None else "--core-match"
        if owner := checked_for_width(network, core, option):
            core = owner.members
            rule = replace(rule, recorded=True)
    return _with_core(network, rule, core)


def continue_core(network: Network, rule: CoreRule, old: Network) -> Network:
    """The core after an append to `old`, whose roles and rules `network` has. `rule` is the append's own options."""
    kept = CoreRule.of(old.rules)
    alike = replace(rule, where=rule.test, recorded=kept.recorded, all_recorded=kept.all_recorded)
    if rule.listed is not None or (rule.choices and alike != kept):
        vouched = rule.all_recorded or (kept.all_recorded and rule.is_checked)
        return choose_core(network, replace(rule, all_recorded=vouched), has_roles=True)
    if rule.recorded and not kept.recorded:  # it looks within the dataset's own choice
        choice = kept if kept.given else CoreRule(old.ids[old.roles == Role.CORE])
        return choose_core(network, replace(choice, everyone=False, recorded=True, all_recorded=False), has_roles=True)
    if rule.all_recorded:
        kept = replace(kept, recorded=False, all_recorded=True)
        _refuse_idle_options(network, kept, has_roles=True)
    if not kept.given or network.rules.two_mode:
        return network
    members = is_one_of(network.ids, old.ids[old.roles == Role.CORE])
    if kept.test is not None and not (_passing(network, kept.test) & network.linked).any():
        core = members
    else:
        network, core = _selected(network, kept)
    if kept.test is not None:
        # Someone's first contacts may come in the same append as the news that they have left.
        core = core | is_one_of(network.ids, old.ids[_passing(old, kept.test) & ~old.linked])
    if kept.recorded:
        # Another option may have kept recorded people out of the core. Their messages are no sign of a new mailbox.
        found = find_recorded(old) if kept.choices else None
        known = members | is_one_of(network.ids, old.ids[found.members]) if found else members
        core = members | (core & newly_recorded(network, old, known))
    elif kept.test is not None:
        core = core | members  # a leaver's mail was recorded
    return _with_core(network, kept, core)


def _refuse_idle_options(network: Network, rule: CoreRule, *, has_roles: bool) -> None:
    if network.rules.two_mode and (rule.given or rule.all_recorded):
        raise InputError(
            "The core of two-mode data is its first kind of node, so no core option applies. "
            "To keep only some of them, choose rows with --where."
        )
    takes_everyone = rule.everyone or not (rule.given or has_roles)
    if rule.all_recorded and not (rule.is_checked or takes_everyone):
        raise InputError("--all-recorded has no effect here. It vouches for --core-match, --core-where or every node.")


def _selected(network: Network, rule: CoreRule) -> tuple[Network, Mask]:
    """The nodes that the rule names, whether recorded or not. The network gains listed nodes, or a cutoff."""
    cutoff = None
    if rule.listed is not None:
        network, core = _listed(network, rule.listed)
    elif rule.match is not None:
        exact, any_case = compile_pattern(rule.match), compile_pattern(rule.match, re.IGNORECASE)
        core = np.array([bool((any_case if "@" in id else exact).search(id)) for id in network.ids.tolist()], bool)
    elif rule.test is not None:
        core = having(network.attributes, len(network.ids), rule.test)
    elif rule.top is not None:
        core, cutoff = _most_active(network, rule.top, rule.cutoff)
    else:
        core = np.ones(len(network.ids), bool)
    if not (core & network.linked).any():
        examples = listed(map(repr, network.ids[network.linked][:3]))
        raise InputError(f"The core matches no node that has a link. The ids look like {examples}.")
    return replace(network, cutoff=cutoff), core


def _with_core(network: Network, rule: CoreRule, core: Mask) -> Network:
    present = network.roles != Role.UNLINKED
    roles = np.where(present, np.where(core, Role.CORE, Role.FRINGE), Role.UNLINKED).astype(np.int8)
    return replace(network, roles=roles, rules=rule.kept_in(network.rules))


def _passing(network: Network, test: Filter) -> Mask:
    """No node passes a stored test of an attribute that the network lacks."""
    try:
        return having(network.attributes, len(network.ids), test)
    except InputError:
        return np.zeros(len(network.ids), bool)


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


def _listed(network: Network, source: str | Path | Iterable[Any]) -> tuple[Network, Mask]:
    ids = read_id_list(Path(source) if isinstance(source, str) else source, network)
    ids = canonical_ids(ids, network).unique()
    network = network.including(ids)
    core = is_one_of(network.ids, ids)
    absent = network.ids[core & ~network.linked]
    if 0 < len(absent) < len(ids):
        examples = listed(absent[:3])
        if len(absent) > 3:
            examples += ", …"
        note(f"{plural(len(absent), 'listed core member')} without any link: {examples}")
    return replace(network, roles=np.where(core, Role.CORE, network.roles)), core


def _most_active(network: Network, count: int, given_cutoff: object) -> tuple[Mask, float | None]:
    """The nodes with the most partners, ties by id. Only the past counts, so the test period stays unseen."""
    if count < 2:
        raise InputError(f"--core-top must be at least 2, not {count}.")
    links = network.links
    cutoff = None
    if network.timed:
        cutoff = (
            cutoff_of(links.first, TEST_FRACTION) if given_cutoff is None else read_cutoff(given_cutoff, network.clock)
        )
        links = links.before(cutoff)
        note(f"The core is the most active before {network.clock.show(cutoff)}, which is now the default cutoff.")
    elif given_cutoff is not None:
        raise InputError("--cutoff needs times, and these links have none.")
    degrees = links.degrees(len(network.ids))
    core = np.zeros(len(degrees), bool)
    core[np.argsort(-degrees, kind="stable")[:count]] = True
    return core & (degrees > 0), cutoff
