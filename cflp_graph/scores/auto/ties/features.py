"""What describes a tie: the rhythm of its own contacts, and how its ends are doing."""

import numpy as np

from ....data.arrays import Array, Floats, Ints, offsets_of, run_starts
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ...kernels.triangles import triangle_sums
from ..attributes import Attributes
from ..shared.activity import LEAST_AGE, SPEEDS, Activity, Messages, decayed, sum_of_runs
from ..shared.entries import link_of_each_entry
from ..table import FeatureTable

PERIODS = {"short": 0.02, "medium": 0.2, "long": 1.0}
"""In horizons. Contacts come in bursts, so the periods that had any say more than their number."""
LASTING_SPEEDS = ("medium", "slow")
LEAST_ALLOCATION = 0.001
PRIOR_TIES = 3
"""A node's share of ties that went on is shrunk to everyone's, as if it had this many more."""


class TieFeatures:
    """The features of one snapshot's links. They are worked out a few links at a time, to bound the memory."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        activity = Activity(snapshot, task)
        self._links, self._core = snapshot.links, snapshot.core
        self._contact_ages = activity.contact_ages
        self._message_sizes, self._messages_since = _from_messages(activity)
        self._traits = activity.node_traits() | _persistence(activity)
        self._traits["log1p_degree"] = np.log1p(activity.sum_by_node(np.ones(len(snapshot.links))), dtype=np.float32)
        self._triangles = _Triangles(activity)
        self._attributes = Attributes(snapshot, task)

    def table(self, places: Ints) -> FeatureTable:
        """A row for each of the links that have these places in the snapshot, which are in order."""
        links = self._links
        sizes = links.offsets[places + 1] - links.offsets[places]
        offsets = offsets_of(sizes)
        contacts = np.arange(offsets[-1]) + np.repeat(links.offsets[places] - offsets[:-1], sizes)
        columns = _rhythm(self._contact_ages[contacts], self._message_sizes[contacts], offsets)
        columns |= self._ends(places, columns)
        source, target = links.source[places], links.target[places]
        columns |= self._triangles.columns(source, target)
        columns |= zip(self._attributes.names, self._attributes.columns(source, target), strict=True)
        return FeatureTable(tuple(columns), np.array(list(columns.values()), np.float32))

    def _ends(self, places: Ints, rhythm: dict[str, Array]) -> dict[str, Array]:
        """The main end is the member or, of two members, the busier."""
        links = self._links
        ends = np.array([links.source[places], links.target[places]])
        within_core = ends[1] < self._core
        contacts = self._traits["log1p_contacts_slow"][ends]
        main_side = np.where(within_core & (contacts[1] > contacts[0]), 1, 0)
        columns: dict[str, Array] = {"within_core": within_core}
        for end, side in {"main_end": main_side, "other_end": 1 - main_side}.items():
            nodes = np.where(side, ends[1], ends[0]).astype(np.intp)
            traits = {name: values.take(nodes) for name, values in self._traits.items()}
            traits["log_share_of_contacts"] = rhythm["log1p_contacts_slow"] - traits["log1p_contacts_slow"]
            traits["trend"] = traits["log1p_contacts_fast"] - traits["log1p_contacts_medium"]
            traits["log1p_messages_since"] = np.log1p(self._messages_since[side, places])
            # A tie that shows up as soon as its end does may be older than the record.
            age_at_first_contact = np.maximum(np.exp(traits["log_age"]) - np.exp(rhythm["log_age"]), 0)
            traits["log_age_at_first_contact"] = np.log(age_at_first_contact + LEAST_AGE)
            columns |= {f"{end}_{name}": values for name, values in traits.items()}
        return columns


class _Triangles:
    """How embedded a tie is: resource allocation, with links weighted by their decayed counts."""

    def __init__(self, activity: Activity) -> None:
        graph = activity.snapshot.adjacency
        self._rows = graph.indptr, graph.indices, link_of_each_entry(activity.snapshot)
        by_link = [np.log1p(activity.link_counts[speed], dtype=np.float32) for speed in LASTING_SPEEDS]
        by_node = [activity.is_evidence / (activity.sum_by_node(weights) + 1) for weights in by_link]
        self._weights = np.column_stack(by_link), np.column_stack(by_node)

    def columns(self, source: Ints, target: Ints) -> dict[str, Array]:
        sums = np.zeros((len(source), len(LASTING_SPEEDS)))
        triangle_sums(*self._rows, *self._weights, source, target, sums)
        logs = np.log(sums.T + LEAST_ALLOCATION)
        return {f"log_resource_allocation_{speed}": row for speed, row in zip(LASTING_SPEEDS, logs, strict=True)}


def _from_messages(activity: Activity) -> tuple[Ints, Ints]:
    """The size of each contact's message, and how many messages each end of each link has had since its last."""
    messages = Messages(activity)
    last_contacts = activity.links.offsets[1:] - 1
    return messages.size_by_contact(), messages.later_by_contact()[:, last_contacts]


def _rhythm(ages: Floats, message_sizes: Ints, offsets: Ints) -> dict[str, Array]:
    """From each link's contacts, the oldest first."""
    first, last = offsets[:-1], offsets[1:] - 1

    def total(by_contact: Array) -> Array:
        return sum_of_runs(by_contact, offsets).astype(np.float32)

    idle_time = ages[last]
    gaps = -np.diff(ages, prepend=0)
    gaps[first] = 0
    decays = {speed: decayed(ages, life) for speed, life in SPEEDS.items()}
    columns = {
        "log_idle_time": np.log(idle_time + LEAST_AGE),
        "log_age": np.log(ages[first] + LEAST_AGE),
        "log_span": np.log(ages[first] - idle_time + LEAST_AGE),
        "log_contacts": np.log(np.diff(offsets)),
        "log_last_gap": np.log(gaps[last] + LEAST_AGE),
        "log_longest_gap": np.log(np.maximum.reduceat(gaps, first) + LEAST_AGE),
        "log_smallest_message": np.log(np.minimum.reduceat(message_sizes, first)),
        "log_last_message": np.log(message_sizes[last]),
    }
    columns["is_steady"] = (idle_time <= 1) & (total((ages > 1) & (ages <= 2)) > 0)
    for speed, decay in decays.items():
        columns[f"log1p_contacts_{speed}"] = np.log1p(total(decay))
        columns[f"log1p_personal_contacts_{speed}"] = np.log1p(total(decay / message_sizes))
    for period, length in PERIODS.items():
        opens_period = run_starts(np.ceil(ages / length))
        opens_period[first] = True
        columns[f"log_{period}_periods"] = np.log(total(opens_period))
        for speed in LASTING_SPEEDS:
            columns[f"log1p_{period}_periods_{speed}"] = np.log1p(total(opens_period * decays[speed]))
    return columns


def _persistence(activity: Activity) -> dict[str, Array]:
    """For each node, how its ties fared in the last horizon: the task's own question, one horizon ago."""
    ages, core = activity.contact_ages, activity.snapshot.core
    went_on = activity.link_idle_times <= 1
    groups = {
        "old_ties": activity.link_ages > 1,
        "active_ties": activity.sum_by_link((ages > 1) & (ages <= 2)) > 0,
    }
    traits: dict[str, Array] = {}
    for name, ties in groups.items():
        lasting, every = activity.sum_by_node(ties & went_on), activity.sum_by_node(ties)
        overall = (lasting[:core].sum() + 1) / (every[:core].sum() + 2)
        shares = (lasting + PRIOR_TIES * overall) / (every + PRIOR_TIES)
        traits[f"log_persistence_of_{name}"] = np.log(shares / overall).astype(np.float32)
    return traits
