"""Put new times in the unit and calendar of the network that they join."""

from dataclasses import replace

import numpy as np

from ...data.arrays import Array
from ...data.clock import Clock
from ...data.links import Links
from ...data.network import Network
from ...errors import InputError
from ...messages import note
from .times import WIDEST_CLOCK_RATIO


def on_clock_of(base: Network, network: Network) -> Network:
    """`network`, ready to join `base`. Times that cannot be placed beside those of `base` are refused."""
    if base.links.times is None or network.links.times is None:
        return network
    clock = base.clock
    if not (clock.has_calendar and network.clock.has_calendar):
        if not (base.dates or network.dates):
            _refuse_other_scale(base.links.times, network.links.times)
        return network
    times = network.links.times
    if network.clock != clock:
        times = converted(times, network.clock, clock)
        note("The new times are in another unit or calendar than the earlier ones, and were converted.")
    elif base.rules.epoch and not network.dates:  # an append takes the dataset's epoch unasked
        _refuse_other_scale(base.links.times, times)
    source, target, _ = network.links.contacts()
    links = network.links if times is network.links.times else Links.from_contacts(source, target, times)
    return replace(network, links=links, dates=base.dates, rules=replace(network.rules, epoch=base.rules.epoch))


def converted(times: Array, given: Clock, wanted: Clock) -> Array:
    """Whole numbers stay exact where they can, since a float cannot hold nanoseconds."""
    assert given.per_second and wanted.per_second
    seconds, rest = np.divmod(times, given.per_second)
    seconds = seconds.astype(np.int64) + round(given.unix_seconds(0) - wanted.unix_seconds(0))
    fraction = rest * wanted.per_second / given.per_second
    if wanted.per_second == 1 and fraction.any():
        return np.array(seconds + fraction)
    return np.array(seconds * wanted.per_second + np.rint(fraction).astype(np.int64))


def _refuse_other_scale(earlier: Array, new: Array) -> None:
    """A count may grow until it looks like Unix seconds, but it does not leap there."""
    smaller, larger = sorted((earlier, new), key=np.median)
    far_apart = float(larger.min()) > WIDEST_CLOCK_RATIO * float(smaller.max())
    if far_apart and Clock.of(earlier, dates=False) != Clock.of(new, dates=False):
        raise InputError(
            f"Times such as {earlier[0]} cannot be joined by times such as {new[0]}: they seem to be in another unit "
            "or calendar. Write them alike or, if the new ones are seconds from another date, give that as --epoch."
        )
