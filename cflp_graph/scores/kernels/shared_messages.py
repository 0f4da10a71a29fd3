"""The loop behind the messages that a member and an outsider both got."""

from ...data.arrays import Floats, Ints
from ...data.kernels import compiled, index


@compiled
def sum_shared(
    members: Ints,
    offsets: Ints,
    outsiders: Ints,
    received: tuple[Ints, Ints],
    recipients: tuple[Ints, Ints],
    weights: Floats,
    slots: Ints,
    sums: Floats,
) -> None:
    """Add up the `weights` of the messages that a member and each of its `outsiders`, from its offset on, both got.

    `received` has a row of messages for each member, and `recipients` one of nodes for each message.
    """
    first_starts, messages = received
    starts, nodes = recipients
    for row, member in enumerate(members):
        for pair in range(offsets[row], offsets[row + 1]):
            slots[outsiders[pair]] = pair + 1
        for message in messages[first_starts[member] : first_starts[member + 1]]:
            for at in range(index(starts[message]), index(starts[message + 1])):
                slot = slots[index(nodes[at])]
                if slot:
                    for kind in range(len(weights)):
                        sums[kind, slot - 1] += weights[kind, message]
        for pair in range(offsets[row], offsets[row + 1]):
            slots[outsiders[pair]] = 0
