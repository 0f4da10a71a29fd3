"""What describes a tie: the rhythm of its own contacts."""

import numpy as np

from ....data.arrays import Array, Ints, offsets_of, pair_keys, places_in_runs, run_starts
from .moment import LIFETIMES, Moment, decayed, log_age
from .table import Columns, Family, Feature, falling, rising

PERIODS = {"short": 0.02, "medium": 0.2, "long": 1.0}
"""In horizons. Contacts come in bursts, so the periods that had any say more than their number."""


class Rhythm(Family):
    """For linked pairs."""

    def __init__(self, moment: Moment) -> None:
        self._links, self._core = moment.links, moment.snapshot.core
        self._keys = moment.links.keys
        self._ages, self._sizes, self._node_ages = moment.contact_ages, moment.message_sizes, moment.node_ages
        self._messages_so_far, self._message_counts = moment.messages.so_far, moment.message_counts

    def columns(self, first: Ints, second: Ints) -> Columns:
        places = np.searchsorted(self._keys, pair_keys(first, second))
        starts = self._links.offsets[places]
        counts = self._links.offsets[places + 1] - starts
        contacts = places_in_runs(counts, starts)
        columns = _rhythm(self._ages[contacts], self._sizes[contacts], offsets_of(counts))
        # A tie that shows up as soon as its end does may be older than the record.
        waits = self._node_ages[[first, second]] - self._ages[starts]
        since = np.log1p(self._message_counts[[first, second]] - self._messages_so_far[starts + counts - 1].T)
        return columns | {
            Feature("within_core"): second < self._core,
            falling("log1p_fewer_messages_since"): since.min(axis=0),
            Feature("log1p_more_messages_since"): since.max(axis=0),
            Feature("log_shorter_wait"): log_age(np.maximum(waits.min(axis=0), 0)),
            Feature("log_longer_wait"): log_age(np.maximum(waits.max(axis=0), 0)),
        }


def _rhythm(ages: Array, message_sizes: Ints, offsets: Ints) -> Columns:
    """From each link's contacts, the oldest first."""
    first, last = offsets[:-1], offsets[1:] - 1
    link = np.repeat(np.arange(len(first)), np.diff(offsets))

    def total(by_contact: Array) -> Array:
        return np.bincount(link, by_contact).astype(np.float32)

    gaps = -np.diff(ages, prepend=0)
    gaps[first] = 0
    decays = {speed: decayed(ages, lifetime) for speed, lifetime in LIFETIMES.items()}
    columns: Columns = {
        falling("log_idle_time"): log_age(ages[last]),
        Feature("log_age"): log_age(ages[first]),
        Feature("log_span"): log_age(ages[first] - ages[last]),
        Feature("log_contacts"): np.log(np.diff(offsets)),
        Feature("log_last_gap"): log_age(gaps[last]),
        Feature("log_longest_gap"): log_age(np.maximum.reduceat(gaps, first)),
        Feature("log_smallest_message"): np.log(np.minimum.reduceat(message_sizes, first)),
        Feature("log_last_message"): np.log(message_sizes[last]),
        Feature("is_steady"): (ages[last] <= 1) & (total((ages > 1) & (ages <= 2)) > 0),
    }
    for speed, decay in decays.items():
        columns[rising(f"log1p_contacts_{speed}")] = np.log1p(total(decay))
        columns[rising(f"log1p_personal_contacts_{speed}")] = np.log1p(total(decay / message_sizes))
    for period, length in PERIODS.items():
        opens_period = run_starts(np.ceil(ages / length))
        opens_period[first] = True
        columns[rising(f"log_{period}_periods")] = np.log(total(opens_period))
        for speed in ("medium", "slow"):
            columns[rising(f"log1p_{period}_periods_{speed}")] = np.log1p(total(opens_period * decays[speed]))
    return columns
