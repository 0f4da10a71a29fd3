"""An id from the user's own graph gains its label when two labels come to share a key, and can lose it again."""

from collections import defaultdict
from collections.abc import Mapping

from ..data.origins import ORIGIN, Origin
from ..data.rules import Rules
from ..data.snapshot import Snapshot
from ..io.own_graph.keys import id_of


def present_ids(then: Rules, rules: Rules, now: Snapshot, start: float | None) -> Mapping[str, list[str]]:
    """For each id under the rules of a run, the ids of the nodes that it can mean now. Empty if no id has changed.

    Of two nodes that share a key, the run knew only one: that which had a contact before its `start`.
    """
    if set(then.prefixed) == set(rules.prefixed) or ORIGIN not in now.attributes:
        return {}
    bearers = defaultdict(list)
    for node, text in now.attributes[ORIGIN].dropna().items():
        origin = Origin.loads(text)
        is_aliased = now.ids[node] != id_of(origin, rules.prefixed)
        had_label = origin.label in then.keys or not then.keys  # a run on plain ids recorded no labels
        if had_label and not is_aliased:
            bearers[id_of(origin, then.prefixed)].append(node)
    past = now.before(start) if start is not None and now.timed else now
    known = {id: [node for node in nodes if past.linked[node]] or nodes for id, nodes in bearers.items()}
    return {id: sorted(now.ids[nodes]) for id, nodes in known.items()}
