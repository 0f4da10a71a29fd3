"""What the model knows of a shortlisted pair. Only `Attributes` reads node attributes, and nothing reads an id."""

import numpy as np

from ....data.arrays import Array
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..attributes import Attributes
from ..shared.activity import Activity, Messages
from ..table import FeatureFamily, FeatureTable
from .messages import MessageSizes, SharedMessages
from .profiles import Profiles
from .shortlist import Listed, Shortlist


class Features:
    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self._families: list[FeatureFamily] = [Attributes(snapshot, task)]
        profiles = self._profiles(snapshot, task)
        self.shortlist = Shortlist(snapshot, task, profiles)
        self.prominence = profiles.prominence
        self._traits = profiles.traits

    def _profiles(self, snapshot: Snapshot, task: Task) -> Profiles:
        """What is worked out by contact is large, and goes before the shortlist is made."""
        if not snapshot.timed:
            return Profiles.of(snapshot, task, None)
        activity = Activity(snapshot, task)
        self._families += _of_messages(activity)
        return Profiles.of(snapshot, task, activity)

    def table(self, listed: Listed) -> FeatureTable:
        members, outsiders = listed.members, listed.outsiders
        columns: dict[str, Array] = self.shortlist.votes(listed)
        for name, values in self._traits.items():
            columns[f"member_{name}"] = values.take(members)
            columns[f"outsider_{name}"] = values.take(outsiders)

        # Trees are slow to learn sums, and a rate is close to a product of these.
        log_member = np.log(self.prominence[members] + 0.1)
        log_outsider = np.log(self.prominence[outsiders])
        log_merits = np.log(listed.merits)
        columns["log_prominences"] = log_member + log_outsider
        columns["log_merit_by_member"] = log_merits + log_member
        columns["log_merit_over_outsider"] = log_merits - log_outsider
        for family in self._families:
            columns |= zip(family.names, family.columns(members, outsiders), strict=True)
        return FeatureTable(tuple(columns), np.array(list(columns.values()), np.float32))


def _of_messages(activity: Activity) -> list[FeatureFamily]:
    messages = Messages(activity)
    return [SharedMessages(activity, messages), MessageSizes(activity, messages)]
