"""The record as `auto` learns from it, with the findings of `cflp health` allowed for."""

from dataclasses import replace
from threading import Condition
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from ...data.arrays import Floats
from ...data.links import Links
from ...data.snapshot import Snapshot
from ...splits.task import Task, Window

SHARE_THAT_SHOWS_UP = 0.4
"""Of the links that formed unseen in a thin end. They look new when they next have a contact."""


def as_observed(snapshot: Snapshot, task: Task) -> tuple[Snapshot, Task]:
    """The same links, without the time that was not observed, and with mass mail as if it had opened the record.

    Such a message links its sender for good, but says nothing of who is active, or of how fast links come.
    """
    if not task.forecast or not snapshot.timed or not len(snapshot.links) or not (observed := _observed(snapshot)):
        return snapshot, task
    health = snapshot.health
    if (window := task.window) is not None:
        length = health.observed_length(window.start, window.end)
        if not task.pairs.are_ties and (thin := health.thin_end) and not health.is_whole:
            length += SHARE_THAT_SHOWS_UP * min((thin.end - thin.start) * (1 - thin.share), length)
        task = replace(task, window=Window(window.start, window.start + length))
    return observed, task


@cached(WeakKeyDictionary(), key=lambda snapshot: snapshot, condition=Condition())
def _observed(snapshot: Snapshot) -> Snapshot | None:
    """None where that is the snapshot itself."""
    health, links = snapshot.health, snapshot.links
    assert links.times is not None
    if health.mass_mail:
        source, target, _ = links.contacts()
        links = Links.from_contacts(source, target, np.where(health.is_mass_mail, snapshot.history.start, links.times))
    assert links.times is not None
    times = health.observed(links.times)
    return None if times is snapshot.links.times else snapshot.with_links(replace(links, times=times))


def presence(snapshot: Snapshot, task: Task) -> Floats:
    """For each node, what its probabilities of a contact are multiplied by. Too few go quiet to learn it."""
    factors = np.ones(snapshot.nodes)
    if task.forecast and (quiet := snapshot.health.quiet_members):
        factors[[each.member for each in quiet]] = snapshot.health.share_who_return
    return factors
