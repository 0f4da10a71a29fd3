"""The options of a load, for a source that is already a Network."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.links import Links
from ..data.network import Network
from ..errors import InputError
from .readers.contacts import Reading
from .readers.where import passing
from .tables.table import Table


def filtered(network: Network, reading: Reading) -> Network:
    """A network in memory under the options of a load. Its contacts have the columns source, target and time."""
    untimed = isinstance(reading.time, str) and reading.time.lower() == "none"
    for option in ("source", "target", "time", "header", "day_first", "layout"):
        if getattr(reading, option) is not None and not (option == "time" and untimed):
            raise InputError(f"A Network has no columns to choose or dates to read, so {option} does not apply.")
    if reading.two_mode is not None and reading.two_mode != network.rules.two_mode:
        raise InputError("A Network has its own roles, so two_mode does not apply. Give its links as a table.")
    if not reading.where and not untimed:
        return network
    source, target, times = network.links.contacts()
    frame = pd.DataFrame({"source": network.ids[source], "target": network.ids[target]})
    if times is not None:
        frame["time"] = pd.to_datetime(times, unit="s", utc=True) if network.dates else times
    table = Table.of_frame(frame, "the network", verbatim=True)
    keep = np.ones(len(frame), bool)
    for test in reading.where:
        keep &= passing(table, test, None, reading.epoch or network.rules.epoch)
    if not keep.any():
        raise InputError(f"No contact of the network passes --where {' and '.join(reading.where)}.")
    if untimed or times is None:
        links = Links.from_contacts(source[keep], target[keep])
        network = replace(network, links=links, dates=False, cutoff=None, rules=replace(network.rules, cutoff=None))
    else:
        network = replace(network, links=Links.from_contacts(source[keep], target[keep], times[keep]))
    return network.without_isolates(keep_core=True)
