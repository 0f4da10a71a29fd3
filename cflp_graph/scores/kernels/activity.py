"""Sums over contacts and links, and the messages that contacts make up. The callers allocate every array.

A contact has two entries, one for each end: its own number for the source, and that plus the count for the target.
"""

from ...data.arrays import Array, Floats, Ints, Mask
from ...data.kernels import compiled, index, inlined


@compiled
def sum_runs(values: Floats, offsets: Ints, sums: Floats) -> None:
    for run in range(len(sums)):
        total = 0.0
        for at in range(index(offsets[run]), index(offsets[run + 1])):
            total += values[at]
        sums[run] = total


@compiled
def add_to_ends(source: Ints, target: Ints, is_evidence: Mask, by_link: Floats, sums: Floats) -> None:
    """A link counts for its source only if its target is evidence."""
    for link in range(len(source)):
        if is_evidence[index(target[link])]:
            sums[index(source[link])] += by_link[link]
        sums[index(target[link])] += by_link[link]


@compiled
def lower_at_ends(source: Ints, target: Ints, is_evidence: Mask, by_link: Floats, least: Floats) -> None:
    for link in range(len(source)):
        u, v = index(source[link]), index(target[link])
        if is_evidence[v]:
            least[u] = min(least[u], by_link[link])
        least[v] = min(least[v], by_link[link])


@compiled
def sort_by_sender(by_time: Ints, source: Ints, target: Ints, cursor: Ints, entries: Ints) -> None:
    """Fill each node's row of entries, which starts at `cursor`, in order of time."""
    for contact in by_time:
        u, v = index(source[contact]), index(target[contact])
        entries[cursor[u]] = contact
        entries[cursor[v]] = contact + len(by_time)
        cursor[u] += 1
        cursor[v] += 1


@inlined
def _contact_of(entry: int, contacts: int) -> int:
    return index(entry - contacts if entry >= contacts else entry)


@compiled
def find_messages(
    rows: Ints,
    entries: Ints,
    source: Ints,
    target: Ints,
    times: Array,
    recipients: Ints,
    senders: Ints,
    offsets: Ints,
    message_times: Array,
) -> int:
    """Fill in each entry's recipient, and each message's sender, first entry and time. Gives how many there are."""
    count = 0
    for node in range(len(rows) - 1):
        for at in range(rows[node], rows[node + 1]):
            contact = _contact_of(entries[at], len(times))
            recipients[at] = source[contact] + target[contact] - node
            if at == rows[node] or times[contact] != message_times[count - 1]:
                senders[count] = node
                offsets[count] = at
                message_times[count] = times[contact]
                count += 1
    offsets[count] = len(entries)
    return count


@compiled
def spread_to_entries(by_message: Ints, offsets: Ints, entries: Ints, by_entry: Ints) -> None:
    for message in range(len(by_message)):
        for at in range(offsets[message], offsets[message + 1]):
            by_entry[entries[at]] = by_message[message]
