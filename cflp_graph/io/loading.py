"""Put together the network that a load, an append or a derivation stores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..data.links import Links
from ..data.network import Network, Role
from ..data.rules import Rules
from ..errors import InputError
from ..messages import note, plural
from .readers.contacts import Reading
from .readers.core import CoreRule, having, suggest_domains, take_exported_roles
from .readers.nodes import NodeColumns, annotate, read_node_table
from .readers.sources import as_path, read
from .readers.where import passing
from .tables.table import Table


@dataclass(frozen=True)
class Incoming:
    """A source that has been read, with the node table and core rule still to be applied."""

    network: Network
    reading: Reading
    rule: CoreRule
    nodes: Any
    node_columns: NodeColumns
    has_roles: bool

    @staticmethod
    def of(source: Any, reading: Reading, rule: CoreRule, nodes: Any, node_columns: NodeColumns) -> "Incoming":
        if node_columns and nodes is None:
            raise InputError("--node-columns describes the table of --nodes, and there is none.")
        has_roles = isinstance(source, Network)
        network = _filtered(source, reading) if has_roles else read(source, reading)
        return Incoming(network, reading, rule, as_path(nodes), node_columns, has_roles)

    def fresh(self) -> Network:
        network, has_roles = take_exported_roles(self._annotated(self.network))
        rule = self.rule
        if not rule.given and not (has_roles or self.has_roles):
            rule = CoreRule(everyone=True)
            suggest_domains(network)
        return _finished(self._remembering(network), rule)

    def added_to(self, old: Network) -> Network:
        """What loading both at once would give, except that roles and attributes already stored are kept."""
        new = self.network
        if not self.has_roles:
            new = replace(new, roles=np.full_like(new.roles, Role.FRINGE))
        network, _ = take_exported_roles(self._annotated(old.joined(new)))
        before = old.roles != Role.UNLINKED
        roles = network.roles.copy()
        places = network.ids.get_indexer(old.ids[before])
        roles[places] = old.roles[before]
        network = replace(network, roles=roles, cutoff=old.cutoff, rules=old.rules)
        network = _finished(self._remembering(network), self.rule if self.rule.given else CoreRule.of(old.rules))
        if moved := int(np.sum(network.roles[network.ids.get_indexer(old.ids[before])] != old.roles[before])):
            note(f"{plural(moved, 'node')} moved between the core and the fringe.")
        return network

    def _remembering(self, network: Network) -> Network:
        return replace(network, rules=_with_filters(network.rules, self.reading))

    def _annotated(self, network: Network) -> Network:
        if self.nodes is None:
            return network
        known = network.ids[network.roles != Role.UNLINKED]
        return annotate(network, read_node_table(self.nodes, self.node_columns, known))


def _filtered(network: Network, reading: Reading) -> Network:
    """A network in memory under the options of a load. Its contacts have the columns source, target and time."""
    untimed = isinstance(reading.time, str) and reading.time.lower() == "none"
    for option in ("source", "target", "time", "header", "day_first"):
        if getattr(reading, option) is not None and not (option == "time" and untimed):
            raise InputError(f"A Network has no columns to choose or dates to read, so {option} does not apply.")
    if not reading.where and not untimed:
        return network
    source, target, times = network.links.contacts()
    frame = pd.DataFrame({"source": network.ids[source], "target": network.ids[target]})
    if times is not None:
        frame["time"] = pd.to_datetime(times, unit="s", utc=True) if network.dates else times
    table = Table.of_frame(frame, "the network", verbatim=True)
    keep = np.ones(len(frame), bool)
    for test in reading.where:
        keep &= passing(table, test, None)
    if not keep.any():
        raise InputError(f"No contact of the network passes --where {' and '.join(reading.where)}.")
    if untimed or times is None:
        links = Links.from_contacts(source[keep], target[keep])
        network = replace(network, links=links, dates=False, cutoff=None, rules=replace(network.rules, cutoff=None))
    else:
        network = replace(network, links=Links.from_contacts(source[keep], target[keep], times[keep]))
    return _without_isolates(network, keep_core=True)


def _with_filters(rules: Rules, reading: Reading) -> Rules:
    most = rules.max_recipients if reading.max_recipients is None else reading.max_recipients
    return replace(rules, where=list(reading.where) or rules.where, max_recipients=most)


def following(rules: Rules, reading: Reading) -> Reading:
    """An append keeps to the dataset's filters unless it has its own, since rows once added cannot be taken out."""
    rules = _with_filters(rules, reading)
    if rules.where and not reading.where:
        note(f"Keeping to this dataset's --where {' and '.join(rules.where)}. Give another --where to change that.")
    return replace(reading, where=rules.where, max_recipients=rules.max_recipients)


def _finished(network: Network, rule: CoreRule) -> Network:
    network = rule.apply(network)
    limits.NODES.check(len(network.ids), "The dataset")
    limits.LINKS.check(len(network.links), "The dataset")
    return network


def with_other_core(network: Network, rule: CoreRule, within: str | None) -> Network:
    if not rule.given:
        raise InputError("Choose the new core with --core, --core-match, --core-where or --core-top, or give --parts.")
    if within is not None:
        network = network.over(network.ids[having(network, within)])
    network = replace(network, rules=replace(network.rules, part_of_top=False))
    return _finished(_without_isolates(network, keep_core=False), rule)


def core_parts(network: Network, count: int, seed: int) -> list[Network]:
    """Deal the core at random into equal parts. Each part's network lacks the other parts' core nodes."""
    core = np.flatnonzero(network.roles == Role.CORE)
    if not 2 <= count <= len(core) / 2:
        raise InputError(f"--parts must be at least 2 and leave two core nodes in each part, which {count} does not.")
    parts = np.array_split(np.random.default_rng(seed).permutation(core), count)
    rules = network.rules
    rules = Rules(where=rules.where, max_recipients=rules.max_recipients, part_of_top=rules.by_activity)
    network = replace(network, rules=rules)
    return [
        _without_isolates(network.over(network.ids.delete(np.setdiff1d(core, part))), keep_core=True) for part in parts
    ]


def _without_isolates(network: Network, *, keep_core: bool) -> Network:
    """Nodes left with no link become rows of the node table, or go if they have no attributes."""
    stays = network.linked | ((network.roles == Role.CORE) & keep_core)
    network = replace(network, roles=np.where(stays, network.roles, Role.UNLINKED).astype(np.int8))
    stays[network.attributes.index.to_numpy(np.int64)] = True
    return network.over(network.ids[stays])
