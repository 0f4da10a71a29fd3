"""Put together the network that a load or an append stores."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from .. import limits
from ..data.network import Network, Role
from ..data.rules import Rules
from ..errors import InputError
from ..messages import note, plural
from .in_memory import filtered
from .readers.contacts import Reading
from .readers.core import CoreRule, suggest_domains, take_exported_roles
from .readers.nodes import NodeColumns, read_node_table
from .readers.sources import as_path, read
from .updating import note_changes, with_attributes


@dataclass(frozen=True)
class Incoming:
    """A source that has been read, with the node table and core rule still to be applied."""

    network: Network | None
    """None where a node table is appended alone."""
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
        if source is None:
            _refuse_options_for_links(reading)
            network = None
        else:
            network = filtered(source, reading) if has_roles else read(source, reading)
        return Incoming(network, reading, rule, as_path(nodes), node_columns, has_roles)

    def fresh(self) -> Network:
        assert self.network is not None
        network, has_roles = take_exported_roles(self._annotated(self.network))
        rule = self.rule
        if not rule.given and not (has_roles or self.has_roles):
            rule = CoreRule(everyone=True)
            suggest_domains(network)
        return within_limits(rule.apply(self._remembering(network)))

    def added_to(self, old: Network) -> Network:
        """What loading both at once would give, except that stored roles are kept and newer attributes win."""
        network = old if self.network is None else self._joined(old, self.network)
        network, _ = take_exported_roles(self._annotated(network))
        before = old.roles != Role.UNLINKED
        roles = network.roles.copy()
        places = network.ids.get_indexer(old.ids[before])
        roles[places] = old.roles[before]
        network = replace(network, roles=roles, cutoff=old.cutoff, rules=old.rules)
        rule = self.rule if self.rule.given else CoreRule.of(old.rules)
        network = within_limits(rule.apply(self._remembering(network)))
        if moved := int(np.sum(network.roles[network.ids.get_indexer(old.ids[before])] != old.roles[before])):
            note(f"{plural(moved, 'node')} moved between the core and the fringe.")
        if self.nodes is not None or (self.network is not None and not self.network.attributes.empty):
            note_changes(old, network)
        return network

    def _joined(self, old: Network, new: Network) -> Network:
        if not self.has_roles:
            new = replace(new, roles=np.full_like(new.roles, Role.FRINGE))
        declared = new.attributes.set_axis(new.ids[new.attributes.index.to_numpy(np.int64)])
        return with_attributes(old.joined(new), declared)

    def _remembering(self, network: Network) -> Network:
        return replace(network, rules=_with_filters(network.rules, self.reading))

    def _annotated(self, network: Network) -> Network:
        if self.nodes is None:
            return network
        return with_attributes(network, read_node_table(self.nodes, self.node_columns, network))


def _refuse_options_for_links(reading: Reading) -> None:
    opposites = {"header": "no-header", "day_first": "month-first", "two_mode": "one-mode"}
    for field in fields(reading):
        value = getattr(reading, field.name)
        if value is None or (field.name == "where" and not value):
            continue
        option = opposites[field.name] if value is False else field.name.replace("_", "-")
        raise InputError(f"--{option} says how to read links, and there is no file of links.")


def _with_filters(rules: Rules, reading: Reading) -> Rules:
    most = rules.max_recipients if reading.max_recipients is None else reading.max_recipients
    return replace(rules, where=list(reading.where) or rules.where, max_recipients=most)


def following(rules: Rules, reading: Reading) -> Reading:
    """An append keeps to the dataset's filters unless it has its own, since rows once added cannot be taken out."""
    rules = _with_filters(rules, reading)
    if rules.where and not reading.where:
        note(f"Keeping to this dataset's --where {' and '.join(rules.where)}. Give another --where to change that.")
    return replace(reading, where=rules.where, max_recipients=rules.max_recipients)


def within_limits(network: Network) -> Network:
    limits.NODES.check(len(network.ids), "The dataset")
    limits.LINKS.check(len(network.links), "The dataset")
    return network
