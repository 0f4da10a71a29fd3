"""How much each link and each node matters, with times or without."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ....data.arrays import Array, Floats
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..shared.activity import Activity, decayed, sum_by_node
from .following import Following


@dataclass(frozen=True)
class Profiles:
    link_weights: dict[str, Floats]
    """Ways to weigh the links. `presence` is above 0 for each, and says how likely it is to matter still."""
    traits: dict[str, Array]
    """Named features with a value for each node."""
    prominence: Floats
    """Each node's summed `presence`."""

    @staticmethod
    def of(snapshot: Snapshot, task: Task, activity: Activity | None) -> "Profiles":
        """`activity` is None where there are no times."""
        links = snapshot.links
        by_node = partial(sum_by_node, links, task.is_evidence(snapshot))
        degrees = by_node(np.ones(len(links))).astype(np.float32)
        weights: dict[str, Floats] = {"presence": np.ones(len(links), np.float32)}
        traits: dict[str, Array] = {
            "log1p_degree": np.log1p(degrees),
            "log1p_links_with_members": np.log1p(by_node(snapshot.within_core)),
        }
        if activity is not None:
            traits |= activity.node_traits()
            if task.window is None:
                weights["contacts"] = np.log1p(links.sizes, dtype=np.float32)
            else:
                weights["presence"] = 1 / (1 + activity.link_idle_times.astype(np.float32)) ** 2
                weights["contacts"] = np.log1p(activity.link_counts["slow"], dtype=np.float32)
                weights["newness"] = decayed(activity.link_ages, 0.5).astype(np.float32)
                following = Following(activity)
                traits |= following.node_traits()
                weights["as_follower"] = following.as_follower().astype(np.float32)
                weights["as_leader"] = following.as_leader().astype(np.float32)
            weights["lately"] = lately = np.log1p(activity.link_counts["medium"], dtype=np.float32)
            weights["just_now"] = np.log1p(activity.link_counts["fast"], dtype=np.float32)
            weights["share_of_lately"] = lately / (by_node(lately).astype(np.float32) + 1)[links.source]

        # The outsiders of a member who has very many say little, and so do the members of such an outsider.
        member_degrees = np.maximum(degrees[links.source], 1)
        traits["mean_log_member_degree"] = by_node(np.log(member_degrees)) / np.maximum(degrees, 1)
        traits["mean_log_contact_degree"] = by_node(np.log(degrees[links.target])) / np.maximum(degrees, 1)
        weights["share"] = 1 / member_degrees
        weights["standing"] = weights["presence"] ** 0.25  # it chooses shortlists, where old links must count too
        traits = {name: values.astype(np.float32, copy=False) for name, values in traits.items()}
        return Profiles(weights, traits, by_node(weights["presence"]))
