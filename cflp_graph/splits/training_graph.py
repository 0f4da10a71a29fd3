"""The training data as a user's model gets it: copies alone, with no way back to the data that they came from."""

import hashlib
import json
from copy import copy
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.arrays import Array, Ints
from ..data.snapshot import Snapshot
from ..errors import InputError
from .task import PairKind, Task

FINGERPRINT_DIGITS = 10


@dataclass(frozen=True, repr=False, eq=False)
class TrainingGraph:
    """The training data of one split, which a model of your own gets in `fit`.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array
        The adjacency matrix: symmetric, with a 1 for each link.
    nodes : numpy.ndarray of str
        The id of each row. The core comes first, by id. The outsiders with a training link follow, in the fringe's
        order for "core" pairs and otherwise by id.
    core : int
        The number of members, which are the first rows.
    contacts : pandas.DataFrame
        `source`, `target` and, where there are times, `time`, by which the rows are sorted. If any sender is known,
        `directed` marks the rows whose `source` is the sender. In all other rows it is a member.
    attributes : pandas.DataFrame
        A row for each node, indexed by id. It has only the columns that `features` names, since attributes carry no
        date and can give the future away. `numpy.stack` makes a matrix of a column of vectors, without its gaps.
    pairs : str
        The kind of pairs that will be scored: "core", "fringe", "existing" or "fading".
    start, end : datetime, number or None
        The period to forecast, where the task has a horizon.

    Examples
    --------
    >>> graph = mail.splits()[0].graph
    >>> graph.core, graph.rows(graph.contacts).shape[1]
    (60, 2)
    """

    matrix: sparse.csr_array
    nodes: Array
    core: int
    contacts: pd.DataFrame
    attributes: pd.DataFrame
    pairs: str
    start: datetime | float | None
    end: datetime | float | None

    def __repr__(self) -> str:
        return f"TrainingGraph(core={self.core}, fringe={len(self.nodes) - self.core}, links={self.matrix.nnz // 2})"

    def rows(self, pairs: pd.DataFrame) -> Ints:
        """Turn ids into row numbers of `matrix`.

        Parameters
        ----------
        pairs : pandas.DataFrame
            Ids in the columns `source` and `target`, as in `contacts`.

        Returns
        -------
        numpy.ndarray
            Two row numbers for each pair.

        Examples
        --------
        >>> graph = mail.splits()[0].graph
        >>> int(graph.matrix[*graph.rows(graph.contacts).T].min())
        1
        """
        return rows_of(pairs, pd.Index(self.nodes))

    @staticmethod
    def of(snapshot: Snapshot, task: Task) -> "TrainingGraph":
        known = snapshot.with_fringe(known_outsiders(snapshot, task))
        nodes = known.ids.to_numpy(object, copy=True)
        attributes = known.attributes[list(task.features)].reindex(range(known.nodes)).map(copy)
        window = task.window
        return TrainingGraph(
            matrix=known.adjacency.matrix.copy(),
            nodes=nodes,
            core=known.core,
            contacts=_contacts(known),
            attributes=attributes.set_axis(pd.Index(nodes, name="id", copy=True)).copy(),
            pairs=task.pairs.value,
            start=None if window is None else known.clock.moment(window.start),
            end=None if window is None else known.clock.moment(window.end),
        )


def rows_of(pairs: pd.DataFrame, ids: pd.Index) -> Ints:
    """The places among `ids` of each pair's `source` and `target`."""
    ends = pairs[["source", "target"]].astype(str)
    rows = np.column_stack([ids.get_indexer(ends["source"]), ids.get_indexer(ends["target"])])
    if (rows < 0).any():
        raise InputError(f"The training data has no node {ends.to_numpy()[rows < 0][0]!r}.")
    return rows


def known_outsiders(snapshot: Snapshot, task: Task) -> Ints:
    """The fringe of a `TrainingGraph`. An outsider with no link is in the snapshot only for what is held out."""
    outsiders = snapshot.core + np.flatnonzero(snapshot.linked[snapshot.core :])
    if task.pairs is PairKind.CORE:
        return outsiders
    # Their numbers may follow a count of links that a validation fold holds out.
    by_id: Ints = outsiders[snapshot.ids[outsiders].argsort()]
    return by_id


def _contacts(snapshot: Snapshot) -> pd.DataFrame:
    source, target, times, is_known = snapshot.links.sent()
    order = np.arange(len(source)) if times is None else np.argsort(times, kind="stable")
    contacts = pd.DataFrame({"source": snapshot.ids[source[order]], "target": snapshot.ids[target[order]]})
    if times is not None:
        contacts["time"] = snapshot.clock.moments(times[order])
    if is_known.any():
        contacts["directed"] = is_known[order]
    return contacts


def fingerprint(snapshot: Snapshot, task: Task) -> str:
    """Tells one split's training data, and what is asked of it, from any other's, whatever the fringe's order."""
    outsiders = snapshot.core + np.flatnonzero(snapshot.linked[snapshot.core :])
    known = snapshot.with_fringe(outsiders[snapshot.ids[outsiders].argsort()])
    window = task.window and [float(task.window.start), float(task.window.end)]
    described = [task.pairs.value, window, sorted(task.features), known.core, known.ids.tolist()]
    digest = hashlib.sha256(json.dumps(described).encode())
    for column in known.links.contacts():
        if column is not None:
            digest.update(column.astype("<f8").tobytes())
    return digest.hexdigest()[:FINGERPRINT_DIGITS]
