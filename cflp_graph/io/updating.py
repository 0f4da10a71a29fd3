"""Let newer attributes win over those that a network has, and say what an append changed."""

import re
import reprlib
from collections import defaultdict

import numpy as np
import pandas as pd

from ..data.history import History
from ..data.network import Network
from ..data.snapshot import Snapshot
from ..data.vectors import unpacked
from ..messages import note, plural
from .tables.cells import text_of

CHANGES_NAMED = 3


def with_attributes(network: Network, attributes: pd.DataFrame) -> Network:
    """With these attributes, by id, in place of its own. Rows that name no node are kept as unlinked ones."""
    network = network.including(attributes.index)
    return network.updated(attributes.set_axis(network.ids.get_indexer(attributes.index)))


def named_as_stored(attributes: pd.DataFrame, stored: pd.Index) -> pd.DataFrame:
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


def note_changes(old: Network, new: Network) -> None:
    """A line for each attribute in which nodes that were already stored differ now."""
    news = old.news_in(new.over(old.ids).attributes).dropna(axis=1, how="all")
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


def note_gaps(old: Network, new: Network) -> None:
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
