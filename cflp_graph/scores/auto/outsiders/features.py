"""What the model knows of a shortlisted pair. Only `Attributes` reads node attributes, and nothing reads an id."""

import numpy as np

from ....data.arrays import Mask
from ....data.snapshot import Snapshot
from ....splits.task import Task
from ..attributes import Attributes
from ..table import FeatureFamily, FeatureTable
from .messages import MessageSizes, SharedMessages
from .shortlist import Listed, Shortlist


class Features:
    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.shortlist = Shortlist(snapshot, task)
        self._families: list[FeatureFamily] = [Attributes(snapshot, task)]
        if (activity := self.shortlist.profiles.activity) is not None:
            self._families += [SharedMessages(activity, task.is_evidence(snapshot)), MessageSizes(activity)]

    def table(self, listed: Listed, which: Mask | slice = slice(None)) -> FeatureTable:
        """A row for each of the pairs that `which` picks."""
        members, outsiders = listed.members[which], listed.outsiders[which]
        votes = listed.votes.rows(which)
        profiles = self.shortlist.profiles
        columns = dict(zip(votes.names, votes.columns, strict=True))
        for name, values in profiles.traits.items():
            columns[f"member_{name}"] = values[members]
            columns[f"outsider_{name}"] = values[outsiders]

        # Trees are slow to learn sums, and a rate is close to a product of these.
        log_member = np.log(profiles.prominence[members] + 0.1)
        log_outsider = np.log(profiles.prominence[outsiders])
        log_merits = np.log(listed.merits[which])
        columns["log_prominences"] = log_member + log_outsider
        columns["log_merit_by_member"] = log_merits + log_member
        columns["log_merit_over_outsider"] = log_merits - log_outsider
        for family in self._families:
            columns |= zip(family.names, family.columns(members, outsiders), strict=True)
        return FeatureTable(tuple(columns), np.array(list(columns.values()), np.float32))
