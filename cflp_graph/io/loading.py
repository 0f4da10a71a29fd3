"""Put together the network that a load or an append stores, and say what an append changed."""

import re
import reprlib
from collections import defaultdict
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..data.addresses import CATEGORY
from ..data.history import History
from ..data.links import FORWARD, Links
from ..data.network import Network, Role
from ..data.origins import ORIGIN
from ..data.rules import Rules
from ..data.snapshot import Snapshot
from ..data.vectors import is_vector, unpacked
from ..errors import InputError, NoContactsError
from ..messages import note, plural
from .categories import GIVEN, REASON, categorised
from .core.choosing import CoreRule, choose_core, continue_core, take_exported_roles
from .network import identities
from .network.aliases import resolved
from .network.contacts import Reading
from .network.filters import passing
from .network.nodes import NodeColumns, is_exported, read_node_table
from .network.sources import as_path, read
from .network.times import on_clock_of
from .tables.cells import text_of
from .tables.table import Table
from .tables.vocabulary import BULK, NAME

CHANGES_NAMED = 3
_EPOCH_WITHOUT_NUMBERS = "--epoch is for times that are numbers of seconds, and these are not."


class Incoming:
    """A source that has been read, with the node table and core rule still to be applied."""

    def __init__(
        self, data: Any, reading: Reading, rule: CoreRule, nodes: Any, columns: NodeColumns, may_be_empty: bool = False
    ) -> None:
        if columns and nodes is None:
            raise InputError("--node-columns describes the table of --nodes, and there is none.")
        self.rule = rule
        self.nodes = as_path(nodes)
        self.node_columns = columns
        self.has_roles = isinstance(data, Network)
        # A Network's ids are settled, as an export's are.
        is_settled = data is not None and (self.has_roles or is_exported(self.nodes))
        self.reading = replace(reading, exported=True) if is_settled else reading
        self.network: Network | None = None
        """None where a node table or aliases are appended alone, or with a source that is empty."""
        if data is None:
            _refuse_options_for_links(reading)
            return
        try:
            self.network = _filtered(data, self.reading) if self.has_roles else read(data, self.reading)
        except NoContactsError as error:
            if not may_be_empty:
                raise
            note(f"{error.message} No contact was added.")

    @property
    def may_change_vectors(self) -> bool:
        if self.nodes is not None or self.network is None:
            return True
        return any(any(map(is_vector, values)) for _, values in self.network.attributes.items())

    def fresh(self) -> Network:
        assert self.network is not None
        identified = identities.identified(self.network, self.reading, None)
        network, has_roles = take_exported_roles(self._annotated(identified))
        if has_roles:  # the rules are now the export's, to which this load may add aliases and a region
            aliases = resolved([*network.rules.aliases.items(), *identified.rules.aliases.items()])
            region = (identified if self.reading.phone_region else network).rules.phone_region
            network = replace(network, rules=replace(network.rules, aliases=aliases, phone_region=region))
        network = choose_core(self._remembering(network), self.rule, has_roles=has_roles or self.has_roles)
        return categorised(within_limits(network))

    def added_to(self, old: Network) -> Network:
        """What loading both at once would give, except that stored roles are kept and newer attributes win."""
        network = self.joined_to(old)
        _note_gaps(old, network)
        return categorised(network)

    def joined_to(self, old: Network) -> Network:
        """The steps of an append that look no further than the nodes and links that they are given."""
        new = None if self.network is None else identities.identified(self.network, self.reading, old)
        old = identities.merged_for_append(old, self.reading, new)
        joined, has_attributes = (old, False) if new is None else self._joined(old, new)
        network, _ = take_exported_roles(self._annotated(joined, old))
        before = old.roles != Role.UNLINKED
        roles = network.roles.copy()
        places = network.ids.get_indexer(old.ids[before])
        roles[places] = old.roles[before]
        network = replace(network, roles=roles, cutoff=old.cutoff, rules=joined.rules)
        network = self._remembering(network, keeps_epoch=self._is_converted_to(old))
        network = within_limits(identities.keeping_merged_members(continue_core(network, self.rule, old), old))
        if moved := int(np.sum(network.roles[network.ids.get_indexer(old.ids[before])] != old.roles[before])):
            note(f"{plural(moved, 'node')} moved between the core and the fringe.")
        if self.nodes is not None or has_attributes:
            _note_changes(old, network)
        return network

    def _joined(self, old: Network, new: Network) -> tuple[Network, bool]:
        """Both networks under the rules to remember, and whether the new one's file gave attributes."""
        assert self.network is not None
        if new.rules.two_mode != old.rules.two_mode and self.has_roles:
            raise InputError("A two-mode network cannot be joined with one that has one kind of node.")
        if not (self.has_roles or old.rules.two_mode):
            new = replace(new, roles=np.where(new.roles == Role.CORE, Role.FRINGE, new.roles).astype(np.int8))
        network = old.joined(on_clock_of(old, new))
        rules = replace(network.rules, aliases=new.rules.aliases, phone_region=new.rules.phone_region)
        declared = _declared(new, self.network)
        return _with_attributes(replace(network, rules=rules), declared), not declared.empty

    def _is_converted_to(self, old: Network) -> bool:
        """Whether `--epoch` describes the new numbers alone, because the stored times have a calendar already."""
        new = self.network
        if new is None or self.reading.epoch in (None, old.rules.epoch) or not old.clock.has_calendar:
            return False
        if new.dates:
            raise InputError(_EPOCH_WITHOUT_NUMBERS)
        if new.clock.has_calendar and new.clock != old.clock and not (old.dates or old.rules.epoch):
            raise InputError(
                "The stored times were taken for Unix times by their size, so --epoch could mean them too. "
                "If it does, load all the files again with --replace and --epoch. If not, write the new times as dates."
            )
        return new.clock.has_calendar

    def _remembering(self, network: Network, *, keeps_epoch: bool = False) -> Network:
        rules = _with_filters(network.rules, self.reading)
        if self.reading.keys is not None:
            rules = replace(rules, keys=self.reading.keys, prefixed=self.reading.prefixed or ())
        if self.reading.epoch is not None and not keeps_epoch:
            if network.dates or not network.timed:
                raise InputError(_EPOCH_WITHOUT_NUMBERS)
            rules = replace(rules, epoch=str(self.reading.epoch))
        return replace(network, rules=rules)

    def _annotated(self, network: Network, old: Network | None = None) -> Network:
        if self.nodes is None:
            return network
        attributes = read_node_table(self.nodes, self.node_columns, network)
        if old is not None:
            attributes = _named_as_stored(attributes, old.attributes.columns)
        return _with_attributes(network, attributes)


def _declared(network: Network, read: Network) -> pd.DataFrame:
    """The attributes, by id, that a graph gave its nodes. What mail merely shows must not beat a staff table."""
    # Nor may an alias take the place of the user's node that a stored one stands for.
    attributes = network.attributes.filter(read.attributes.columns.difference([ORIGIN, BULK], sort=False))
    attributes = attributes.set_axis(network.ids[attributes.index.to_numpy(np.int64)])
    if NAME in attributes:
        attributes[NAME] = attributes[NAME].mask(np.array(attributes.index.str.contains("@"), bool))
    return attributes.dropna(how="all")


def _refuse_options_for_links(reading: Reading) -> None:
    opposites = {"header": "no-header", "day_first": "month-first", "two_mode": "one-mode", "directed": "undirected"}
    for field in fields(reading):
        value = getattr(reading, field.name)
        if value is field.default or field.name == "aliases" or (field.name == "where" and not value):
            continue
        option = opposites[field.name] if value is False else field.name.replace("_", "-")
        raise InputError(f"--{option} says how to read links, and there is no file of links.")


def _with_filters(rules: Rules, reading: Reading) -> Rules:
    most = rules.max_recipients if reading.max_recipients is None else reading.max_recipients
    directed = rules.directed if reading.directed is None else reading.directed
    return replace(rules, where=list(reading.where) or rules.where, max_recipients=most, directed=directed)


def following(rules: Rules, reading: Reading) -> Reading:
    """An append keeps to the dataset's filters unless it has its own, since rows once added cannot be taken out."""
    rules = _with_filters(rules, reading)
    if rules.where and not reading.where:
        note(f"Keeping to this dataset's --where {' and '.join(rules.where)}. Give another --where to change that.")
    if reading.two_mode not in (None, rules.two_mode):
        mode = "two kinds" if rules.two_mode else "one kind"
        raise InputError(f"This dataset has {mode} of node. To change that, load all its files again with --replace.")
    epoch = reading.epoch or rules.epoch
    reading = replace(reading, where=rules.where, max_recipients=rules.max_recipients, epoch=epoch)
    return replace(reading, directed_before=rules.directed, two_mode=rules.two_mode, kinds=rules.kinds)


def within_limits(network: Network) -> Network:
    limits.NODES.check(len(network.ids), "The dataset")
    limits.LINKS.check(len(network.links), "The dataset")
    return network


def _filtered(network: Network, reading: Reading) -> Network:
    """A network in memory under the options of a load. Its contacts have the columns source, target and time."""
    untimed = isinstance(reading.time, str) and reading.time.lower() == "none"
    for option in ("source", "target", "time", "header", "day_first", "layout"):
        if getattr(reading, option) is not None and not (option == "time" and untimed):
            raise InputError(f"A Network has no columns to choose or dates to read, so {option} does not apply.")
    if reading.two_mode is not None and reading.two_mode != network.rules.two_mode:
        raise InputError("A Network has its own roles, so two_mode does not apply. Give its links as a table.")
    if reading.directed and network.links.ways is None:
        raise InputError("This Network does not know who sent each contact. Give its links as a table.")
    if False in (reading.directed, reading.directed_before):
        network = replace(network, links=replace(network.links, ways=None))
    if not reading.where and not untimed:
        return network
    source, target, times, is_known = network.links.sent()
    frame = pd.DataFrame({"source": network.ids[source], "target": network.ids[target]})
    if times is not None:
        frame["time"] = pd.to_datetime(times, unit="s", utc=True) if network.dates else times
    table = Table.of_frame(frame, "the network", verbatim=True)
    keep = np.ones(len(frame), bool)
    for test in reading.where:
        keep &= passing(table, test, None, reading.epoch or network.rules.epoch)
    if not keep.any():
        raise InputError(f"No contact of the network passes --where {' and '.join(reading.where)}.")
    times = None if untimed or times is None else times[keep]
    if times is None:
        network = replace(network, dates=False, cutoff=None, rules=replace(network.rules, cutoff=None))
    links = Links.from_contacts(source[keep], target[keep], times, is_known[keep] * FORWARD)
    return replace(network, links=links).without_isolates(keep_core=True)


def _with_attributes(network: Network, attributes: pd.DataFrame) -> Network:
    """With these attributes, by id, in place of its own. Rows that name no node are kept as unlinked ones."""
    if CATEGORY in attributes and REASON not in attributes:  # an export says itself which categories are the user's
        attributes = attributes.assign(**{REASON: attributes[CATEGORY].map(lambda _: GIVEN, na_action="ignore")})
    network = network.including(attributes.index)
    return network.updated(attributes.set_axis(network.ids.get_indexer(attributes.index)))


def _named_as_stored(attributes: pd.DataFrame, stored: pd.Index) -> pd.DataFrame:
    """This month's `dept` is last month's `Dept`."""
    spellings = defaultdict(list)
    for name in stored.difference(attributes.columns):
        spellings[_loosely(name)].append(name)
    names = {}
    for name in attributes.columns.difference(stored):
        if len(spellings[_loosely(name)]) == 1:
            names[name] = spellings[_loosely(name)].pop()
    return attributes.rename(columns=names)


def _loosely(name: str) -> str:
    """Other marks may be all that tells two columns apart, as in `Sales %` and `Sales $`."""
    return re.sub(r"[\s_-]+", "", name.casefold())


def _note_changes(old: Network, new: Network) -> None:
    """A line for each attribute in which nodes that were already stored differ now."""
    now = new.over(old.ids).attributes.drop(columns=[BULK, REASON], errors="ignore")
    news = old.news_in(now).dropna(axis=1, how="all")
    before = old.attributes.reindex(index=news.index, columns=news.columns)
    for name in news:
        values = news[name].dropna()
        replaced = before[name][values.index].dropna()
        changes = []
        if len(replaced):
            examples = [
                f"{old.ids[node]!r} from {_shown(value)} to {_shown(values[node])}"
                for node, value in replaced.head(CHANGES_NAMED).items()
            ]
            if len(replaced) > CHANGES_NAMED:
                examples.append("…")
            changes.append(f"changed for {plural(len(replaced), 'node')} ({', '.join(examples)})")
        if added := len(values) - len(replaced):
            changes.append(f"is new for {plural(added, 'node')}")
        note(f"The attribute {name!r} {' and '.join(changes)}.")
    if news.empty:
        note("No stored node's attributes changed.")


def _shown(value: object) -> str:
    return reprlib.repr(unpacked(value)) if isinstance(value, str | list | np.ndarray) else text_of(value)


def _note_gaps(old: Network, new: Network) -> None:
    """Point out a gap that an append leaves after the stored contacts."""
    if old.links.times is None or new.links.times is None or not len(old.observed().links):
        return
    record = Snapshot.of(new)
    earlier_end = History.of(old.links.times).end
    length = record.history.length
    for gap in record.health.stretches:
        if gap.is_gap and gap.end > earlier_end:
            start, end = (new.clock.show_briefly(time, length) for time in (gap.start, gap.end))
            note(f"The record now has a gap from {start} to {end}. If a file is missing, append it too.")
