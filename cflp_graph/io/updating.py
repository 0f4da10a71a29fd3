"""Let newer attributes win over those that a network has, and say what changed."""

import reprlib

import pandas as pd

from ..data.network import Network
from ..messages import note, plural
from .tables.cells import text_of

CHANGES_NAMED = 3


def with_attributes(network: Network, attributes: pd.DataFrame) -> Network:
    """With these attributes, by id, in place of its own. Rows that name no node are kept as unlinked ones."""
    network = network.including(attributes.index)
    return network.updated(attributes.set_axis(network.ids.get_indexer(attributes.index)))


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
    return reprlib.repr(value) if isinstance(value, str | list) else text_of(value)
