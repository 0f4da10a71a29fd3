"""How much each link and each node matters, with times or without."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Array, Floats
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..shared.activity import Activity
from .following import Following


@dataclass(frozen=True)
class Profiles:
    link_weights: dict[str, Floats]
    """Ways to weigh the links. `presence` is above 0 for each, and says how likely it is to matter still."""
    traits: dict[str, Array]
    """Named features with a value for each node."""
    prominence: Floats
    """Each node's summed `presence`."""
    activity: Activity | None
    following: Following | None
    """Only for a forecast."""

    @staticmethod
    def of(snapshot: Snapshot, task: Task) -> "Profiles":
        links = snapshot.links
        counts_for_member = task.is_evidence(snapshot)[links.target]

        def by_node(by_link: Array) -> Array:
            at_members = np.bincount(links.source, by_link * counts_for_member, snapshot.nodes)
            return at_members + np.bincount(links.target, by_link, snapshot.nodes)

        ones = np.ones(len(links))
        degrees = by_node(ones)
        weights: dict[str, Floats] = {"presence": ones}
        traits: dict[str, Array] = {
            "log1p_degree": np.log1p(degrees),
            "log1p_links_with_members": np.log1p(by_node(snapshot.within_core)),
        }
        activity = Activity(snapshot, task) if snapshot.timed else None
        following = None
        if activity is not None:
            traits |= activity.node_traits()
            if task.window is None:
                weights["contacts"] = np.log1p(links.sizes)
            else:
                weights["presence"] = 1 / (1 + activity.link_idle_times) ** 2
                weights["contacts"] = np.log1p(activity.link_counts["slow"])
                weights["newness"] = np.exp(-2 * activity.link_ages)
                following = Following(activity)
                traits |= following.node_traits()
            weights["lately"] = np.log1p(activity.link_counts["medium"])
            weights["just_now"] = np.log1p(activity.link_counts["fast"])
            weights["share_of_lately"] = weights["lately"] / (by_node(weights["lately"])[links.source] + 1)

        # The outsiders of a member who has very many say little, and so do the members of such an outsider.
        member_degrees = np.maximum(degrees[links.source], 1)
        traits["mean_log_member_degree"] = by_node(np.log(member_degrees)) / np.maximum(degrees, 1)
        traits["mean_log_contact_degree"] = by_node(np.log(degrees[links.target])) / np.maximum(degrees, 1)
        weights["share"] = 1 / member_degrees
        weights["standing"] = weights["presence"] ** 0.25  # it chooses shortlists, where old links must count too
        return Profiles(weights, traits, by_node(weights["presence"]), activity, following)
