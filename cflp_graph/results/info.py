"""A dataset's counts, and a prefix of it as a matrix."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import datetime

import pandas as pd
from scipy import sparse

from ..data.arrays import Array
from .base import Block, Result, Spelling


@dataclass(frozen=True, repr=False)
class Info(Result):
    """A dataset's counts, from `Dataset.info`.

    Attributes
    ----------
    name : str
        The dataset's name.
    core : int
        The number of members: the nodes whose contacts were recorded.
    fringe : int
        The number of outsiders: all other nodes.
    core_core : int
        The number of links between two members.
    core_fringe : int
        The number of links between a member and an outsider.
    fringe_fringe : int
        The number of links between two outsiders. They are stored, but no analysis uses them.
    contacts : int
        The number of contacts, of which a link can have many.
    timed : bool
        Whether the contacts have times.
    first_contact, last_contact : datetime, number or None
        In UTC where the data has a calendar, and else in its own unit. None without times.

    Examples
    --------
    >>> info = mail.info()
    >>> info.core, info.core_core, info.timed
    (60, 200, True)
    """

    name: str
    core: int
    fringe: int
    core_core: int
    core_fringe: int
    fringe_fringe: int
    contacts: int
    timed: bool
    first_contact: datetime | float | None = None
    last_contact: datetime | float | None = None

    @staticmethod
    def frame(infos: Sequence["Info"]) -> pd.DataFrame:
        """A row of counts for each of `infos`."""
        columns = [field.name for field in fields(Info) if field.default is MISSING]
        return pd.DataFrame(map(vars, infos), columns=columns)

    def to_frame(self) -> pd.DataFrame:
        """One row, with a column for each attribute."""
        return pd.DataFrame([vars(self)])

    def _summary(self, spell: Spelling) -> list[Block]:
        return [self.to_frame()]


@dataclass(frozen=True)
class Prefix:
    """The graph of the core and the first steps of the fringe, from `Dataset.prefix`.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array
        The adjacency matrix: symmetric, with a 1 for each link.
    nodes : numpy.ndarray of str
        The id of each row. The core comes first, by id, and the fringe follows in its order.
    core : int
        The number of members, which are the first rows.
    d : int
        The number of steps of the ordering that are included: fringe nodes or, with `by`, groups.

    Examples
    --------
    >>> prefix = mail.prefix(10)
    >>> prefix.core, prefix.d, prefix.matrix.shape
    (60, 10, (70, 70))
    >>> outsiders = prefix.nodes[prefix.core :]
    """

    matrix: sparse.csr_array
    nodes: Array
    core: int
    d: int
