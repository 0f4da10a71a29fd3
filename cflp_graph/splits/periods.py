"""Tell whether given links are all that the core gained over some period."""

import numpy as np

from ..data.arrays import is_among
from ..data.links import Links
from ..data.snapshot import Snapshot
from ..errors import InputError
from ..messages import note, plural
from .splitters import GivenSplit


def period_of(given: Links, snapshot: Snapshot) -> GivenSplit:
    """The split that tests on the new ones of `given`, and trains on what came before them."""
    stored = snapshot.links.where(snapshot.within_core)
    is_given = is_among(stored.keys, given.keys)
    stored_first = np.full(len(given), np.inf)  # a link with no time anywhere comes after the data
    stored_first[is_among(given.keys, stored.keys)] = stored.first[is_given]
    first = stored_first if given.times is None else given.first
    start = float(first.min())
    new = stored_first >= start
    if not new.any():
        raise InputError("No link of --test is a new one between two members of the core.")
    end = float(np.minimum(first, stored_first)[new].max())
    lacking = ~is_given & (start <= stored.first) & (stored.first < end)
    if lacking.any():
        raise InputError(
            "The links of --test are not all that the core gained over a span of time: they start at "
            f"{snapshot.clock.show(start)}, and lack {plural(int(lacking.sum()), 'link')} from among "
            "them. Give all the new links of a period, or --split random to treat them as missing and train on "
            "later links too."
        )
    if not new.all():
        note(f"Left out {plural(int(np.sum(~new)), 'link')} of --test that the core had before.")
    return GivenSplit(given.keys[new], start, end)
