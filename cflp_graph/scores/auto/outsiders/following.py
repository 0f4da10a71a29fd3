"""Who takes up outsiders that other members already know, and whom they follow in that."""

import numpy as np

from ....data.arrays import Array, Floats
from ..shared.activity import SPEEDS, Activity, decayed

MEMORY = 1.5
"""The age, in horizons, at which having followed someone counts 1/e as much."""


class Following:
    """A link follows if its outsider already had a member. Only such a link can be a hit."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        outsiders, ages = activity.links.target, activity.link_ages
        self._across = ~activity.snapshot.within_core
        self._follows = self._across & (ages < activity.node_ages[outsiders])

    def node_traits(self) -> dict[str, Array]:
        activity = self._activity
        counts = {
            speed: activity.sum_by_node(self._follows * decayed(activity.link_ages, SPEEDS[speed]))
            for speed in ("medium", "slow")
        }
        return {f"log_following_links_{speed}": np.log(count + 0.3) for speed, count in counts.items()}

    def as_follower(self) -> Floats:
        """For each link, how much it shows its member to follow the outsider's earlier ones."""
        activity = self._activity
        members_of_outsider = activity.snapshot.adjacency.degrees[activity.links.target]
        weights: Floats = self._follows * decayed(activity.link_ages, MEMORY) / np.sqrt(members_of_outsider)
        return weights

    def as_leader(self) -> Floats:
        """For each link, how early it came among its outsider's: 1 for the first and 0 for the last."""
        activity = self._activity
        outsiders, ages = activity.links.target, activity.link_ages
        oldest = activity.node_ages[outsiders]
        newest = activity.least_by_node(ages, np.inf)[outsiders]
        return np.divide(
            ages - newest, oldest - newest, out=np.zeros(len(ages)), where=self._across & (newest < oldest)
        )
