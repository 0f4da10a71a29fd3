"""A whole dataset in memory: what the readers and generators make, and what the store keeps."""

import hashlib
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .arrays import Array, Mask
from .clock import Clock
from .links import Links
from .rules import Rules
from .vectors import summaries, unpacked


class Role(IntEnum):
    CORE = 0
    FRINGE = 1
    UNLINKED = 2
    """A row of the node table that no link names. It counts only towards its group's size and centre."""


@dataclass(frozen=True)
class Counts:
    core: int
    fringe: int
    core_core: int
    core_fringe: int
    fringe_fringe: int
    contacts: int


@dataclass(frozen=True, repr=False)
class Network:
    """A whole dataset in memory, as the generators make it. `Store.load` takes it as it is, core included.

    Attributes
    ----------
    ids : pandas.Index
        The nodes' ids, as text and sorted. A node's number is its place here.
    roles : numpy.ndarray
        For each node, 0 in the core, 1 in the fringe, or 2 for a row of the node table that no link names.
    links : Links
        One link for each pair of node numbers, with the times of its contacts if there are any. `links.sent()` gives
        each contact's sender, recipient and time, and whether that order is known.
    attributes : pandas.DataFrame
        Python values by node number, for the nodes that have any. A vector of 16 numbers or more is a NumPy array.
    dates : bool
        Whether the times are dates, in Unix seconds.
    cutoff : float or None
        Set where the core was chosen from what happened before this time.
    rules : Rules
        The options of the load that an append keeps to.
    timed : bool
        Whether the contacts have times.
    linked : numpy.ndarray
        For each node, whether it has a link.

    Examples
    --------
    >>> network = cflp.generate.demo()
    >>> network.ids[0], network.counts().core, network.timed
    ('member-0000', 400, True)
    """

    ids: pd.Index
    roles: Array
    links: Links
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    dates: bool = False
    cutoff: float | None = None
    rules: Rules = field(default_factory=Rules)

    def __repr__(self) -> str:
        return f"Network({self.counts()}, timed={self.timed})"

    @property
    def timed(self) -> bool:
        return self.links.times is not None

    @property
    def clock(self) -> Clock:
        """How the times map to the calendar."""
        return Clock.of(self.links.times, dates=self.dates, epoch=self.rules.epoch)

    @property
    def linked(self) -> Mask:
        return self.links.degrees(len(self.ids)) > 0

    def counts(self) -> Counts:
        """The numbers of nodes in each role, of links of each kind, and of contacts."""
        is_fringe = (self.roles == Role.FRINGE).astype(np.int8)
        fringe_ends = is_fringe[self.links.source] + is_fringe[self.links.target]
        core_core, core_fringe, fringe_fringe = np.bincount(fringe_ends, minlength=3).tolist()
        return Counts(
            core=int(np.sum(self.roles == Role.CORE)),
            fringe=int(is_fringe.sum()),
            core_core=core_core,
            core_fringe=core_fringe,
            fringe_fringe=fringe_fringe,
            contacts=int(self.links.offsets[-1]),
        )

    def over(self, ids: pd.Index) -> "Network":
        """The same network on these ids: nodes not among them go, and new ones are unlinked."""
        ids = ids.sort_values()
        numbers = ids.get_indexer(self.ids)
        kept = numbers >= 0
        roles = np.full(len(ids), Role.UNLINKED, np.int8)
        roles[numbers[kept]] = self.roles[kept]
        moved = numbers[self.attributes.index.to_numpy(np.int64)]
        attributes = self.attributes.set_axis(moved)[moved >= 0]
        return replace(self, ids=ids, roles=roles, links=self.links.renumbered(numbers), attributes=attributes)

    def including(self, ids: pd.Index) -> "Network":
        """With these ids too, the new ones unlinked."""
        new = ids.difference(self.ids)
        return self.over(self.ids.append(new)) if len(new) else self

    def joined(self, other: "Network") -> "Network":
        """The links and nodes of both. Where both give a node a role or an attribute, this one's stays."""
        if (self.timed, self.dates) != (other.timed, other.dates):
            raise InputError(
                f"Links with {_kind_of_times(self)} cannot be joined by links with {_kind_of_times(other)}."
            )
        ids = self.ids.union(other.ids)
        ours = self.over(ids)
        theirs = other.over(ids)
        roles = np.where(ours.roles == Role.UNLINKED, theirs.roles, ours.roles)
        rules = replace(self.rules, owners=sorted({*self.rules.owners, *other.rules.owners}) or ())
        links = ours.links.joined(theirs.links)
        return replace(ours, roles=roles, rules=rules, links=links).described(theirs.attributes)

    def described(self, attributes: pd.DataFrame) -> "Network":
        """With these attributes, by node number, wherever it has none of that name."""
        merged = attributes if self.attributes.empty else self.attributes.combine_first(attributes)
        return replace(self, attributes=merged.astype(object).dropna(how="all").sort_index())

    def annotated(self, attributes: pd.DataFrame) -> "Network":
        """As `described`, but by id. Rows that name no node are kept as unlinked ones."""
        network = self.including(attributes.index)
        return network.described(attributes.set_axis(network.ids.get_indexer(attributes.index)))

    def updated(self, attributes: pd.DataFrame) -> "Network":
        """With these attributes, by node number, in place of its own. A gap among them changes nothing."""
        return replace(self, attributes=attributes).described(self.attributes)

    def news_in(self, attributes: pd.DataFrame) -> pd.DataFrame:
        """These attributes, by node number, with gaps wherever the node already has that value."""
        ours = self.attributes.reindex(index=attributes.index, columns=attributes.columns)
        both = ours.notna().to_numpy(bool) & attributes.notna().to_numpy(bool)
        same = np.zeros(attributes.shape, bool)
        pairs = zip(ours.to_numpy(object)[both], attributes.to_numpy(object)[both], strict=True)
        same[both] = [
            unpacked(old) == unpacked(new) and isinstance(old, bool) == isinstance(new, bool) for old, new in pairs
        ]
        return attributes.mask(same).dropna(how="all")

    def without_isolates(self, *, keep_core: bool) -> "Network":
        """Nodes left with no link become rows of the node table, or go if they have no attributes."""
        stays = self.linked | ((self.roles == Role.CORE) & keep_core)
        network = replace(self, roles=np.where(stays, self.roles, Role.UNLINKED).astype(np.int8))
        stays[self.attributes.index.to_numpy(np.int64)] = True
        return network.over(self.ids[stays])

    def observed(self) -> "Network":
        """Without the links between two fringe nodes."""
        core = self.roles == Role.CORE
        return replace(self, links=self.links.where(core[self.links.source] | core[self.links.target]))

    def fingerprint(self) -> str:
        """A digest of the nodes, roles, links, times, ways and attributes, however they were loaded."""
        digest = hashlib.sha256()
        times = np.zeros(0) if self.links.times is None else self.links.times.astype(float)
        for part in (_hashes(self.ids), self.roles, self.links.keys, self.links.offsets, times):
            digest.update(np.ascontiguousarray(part).data)
        if self.links.ways is not None and self.links.ways.any():
            digest.update(self.links.ways.astype(np.uint8).data)
        vectors = summaries(self.attributes)
        for name in sorted(self.attributes):
            values = self.attributes[name].dropna().sort_index()
            if len(values):
                digest.update(name.encode() + values.index.to_numpy(np.int64).tobytes())
                digest.update(vectors[name].digest.encode() if name in vectors else _hashes(values.map(str)).data)
        return digest.hexdigest()[:16]


def _kind_of_times(network: Network) -> str:
    if network.dates:
        return "dates"
    return "numeric times" if network.timed else "no times"


def text_index(ids: object) -> pd.Index:
    return pd.Index(ids, dtype="string[pyarrow]")


def is_one_of(ids: pd.Index | pd.Series, known: pd.Index) -> Mask:
    """As pandas' `isin`, which turns each known id into a Python object and is fifty times slower."""
    values, choices = (pa.array(text_index(each).array) for each in (ids, known))
    return np.array(pc.is_in(values, choices), bool)


def _hashes(text: pd.Index | pd.Series) -> Array:
    hashes: Array = pd.util.hash_array(text.to_numpy(object), categorize=False)
    return hashes
