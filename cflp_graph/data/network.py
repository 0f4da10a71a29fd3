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
from .links import Links
from .rules import Rules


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
    ids: pd.Index
    """Text, in order. A node's number is its place here."""
    roles: Array
    links: Links
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Python values by node number, for the nodes that have any."""
    dates: bool = False
    """Whether the times are dates, in Unix seconds."""
    cutoff: float | None = None
    """Set where the core was chosen from what happened before this time."""
    rules: Rules = field(default_factory=Rules)

    def __repr__(self) -> str:
        return f"Network({self.counts()}, timed={self.timed})"

    @property
    def timed(self) -> bool:
        return self.links.times is not None

    @property
    def linked(self) -> Mask:
        return self.links.degrees(len(self.ids)) > 0

    def counts(self) -> Counts:
        fringe = (self.roles == Role.FRINGE).astype(np.int8)
        kinds = np.bincount(fringe[self.links.source] + fringe[self.links.target], minlength=3).tolist()
        core = int(np.sum(self.roles == Role.CORE))
        return Counts(core, int(fringe.sum()), kinds[0], kinds[1], kinds[2], int(self.links.offsets[-1]))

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
        new = ids.difference(self.ids)
        return self.over(self.ids.append(new)) if len(new) else self

    def joined(self, other: "Network") -> "Network":
        """The links and nodes of both. Where both give a node a role or an attribute, this one's stays."""
        if (self.timed, self.dates) != (other.timed, other.dates):
            kinds = ["dates" if each.dates else "numeric times" if each.timed else "no times" for each in (self, other)]
            raise InputError(f"Links with {kinds[0]} cannot be joined by links with {kinds[1]}.")
        ids = self.ids.union(other.ids)
        ours, theirs = self.over(ids), other.over(ids)
        roles = np.where(ours.roles == Role.UNLINKED, theirs.roles, ours.roles)
        return replace(ours, roles=roles, links=ours.links.joined(theirs.links)).described(theirs.attributes)

    def described(self, attributes: pd.DataFrame) -> "Network":
        """With these attributes, by node number, wherever it has none of that name."""
        merged = attributes if self.attributes.empty else self.attributes.combine_first(attributes)
        return replace(self, attributes=merged.astype(object).dropna(how="all").sort_index())

    def observed(self) -> "Network":
        """Without the links between two fringe nodes."""
        core = self.roles == Role.CORE
        return replace(self, links=self.links.where(core[self.links.source] | core[self.links.target]))

    def fingerprint(self) -> str:
        """A digest of the nodes, roles, links, times and attributes, however they were loaded."""
        digest = hashlib.sha256()
        times = np.zeros(0) if self.links.times is None else self.links.times.astype(float)
        for part in (_hashes(self.ids), self.roles, self.links.keys, self.links.offsets, times):
            digest.update(np.ascontiguousarray(part).data)
        for name in sorted(self.attributes):
            values = self.attributes[name].dropna().sort_index()
            if len(values):
                digest.update(name.encode() + values.index.to_numpy(np.int64).tobytes())
                digest.update(_hashes(values.map(str)).data)
        return digest.hexdigest()[:16]


def text_index(ids: object) -> pd.Index:
    return pd.Index(ids, dtype="string[pyarrow]")


def is_one_of(ids: pd.Index | pd.Series, known: pd.Index) -> Mask:
    """As pandas' `isin`, which turns each known id into a Python object and is fifty times slower."""
    values, choices = (pa.array(text_index(each).array) for each in (ids, known))
    return np.array(pc.is_in(values, choices), bool)


def _hashes(text: pd.Index | pd.Series) -> Array:
    hashes: Array = pd.util.hash_array(text.to_numpy(object), categorize=False)
    return hashes
