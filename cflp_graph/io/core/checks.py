"""Hold a chosen core against who was recorded, and tell the user what the data shows."""

import re

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.network import Network
from ...errors import InputError
from ...messages import note
from ..tables.cells import matches
from .recorded import PLAIN_SHARE, Recorded, find_recorded

WIDER_FACTOR = 3
"""A core with this many members for each recorded one is plainly too wide: near half its pairs cannot be seen."""
FEWEST_UNRECORDED = 10
"""Fewer could be chance, in a file of a few rows."""


def recorded_among(network: Network, chosen: Mask) -> Mask:
    found = find_recorded(network)
    if found is None:
        raise InputError(
            "--core-recorded finds no recorded group: no few people stand out as being in nearly every message. "
            "If everyone was recorded, leave the option out. If you know who was, list them with --core."
        )
    core = chosen & found.members
    if not core.any():
        raise InputError(f"{_finding(network, found)} The other core option chooses none of them.")
    within = f"the {core.sum():,} of them that the other option chooses" if core.sum() < found.size else "those alone"
    note(f"{_finding(network, found)} The core is {within}.")
    _note_core_of_one(core)
    return core


def checked_for_width(network: Network, core: Mask, option: str) -> Recorded | None:
    """Refuse a core that is plainly wider than the record. In one person's mailbox, return that person instead."""
    size = int(np.sum(core & network.linked))
    if size <= FEWEST_UNRECORDED:
        return None
    # No larger group could meet the conditions below, and the bound lets the search give up early.
    found = find_recorded(network, min(PLAIN_SHARE, 2 * size / WIDER_FACTOR / network.linked.sum()))
    if found is None:
        return None
    inside = int(np.sum(core & found.members))
    # A cover that lies mostly outside the core may be no more than popular outsiders.
    if inside <= found.size / 2 and not found.by_owners:
        return None
    if size < WIDER_FACTOR * inside or size - inside < FEWEST_UNRECORDED:
        return None
    finding = f"{option} chooses {size:,} nodes, but far fewer seem to have been recorded. {_finding(network, found)}"
    if inside == found.size == 1 and "@" in network.ids[found.members][0]:
        note(f"{finding} The core is that person alone. If all {size:,} were recorded, give --all-recorded.")
        _note_core_of_one(found.members)
        return found
    advice = f"Add --core-recorded to keep the {inside:,} recorded"
    if not inside:
        advice = f"{option} chooses no owner. Give --core-recorded in its place"
    raise InputError(
        f"{finding} Two people who were not recorded cannot be seen to link, so every accuracy would be flattered. "
        f"{advice}, or --all-recorded if all {size:,} really were."
    )


def _finding(network: Network, found: Recorded) -> str:
    if found.size == 1:
        return f"This is one person's record: {network.ids[found.members][0]!r} {found.evidence}."
    return f"{found.size:,} of the {network.linked.sum():,} nodes {found.evidence}."


def _note_core_of_one(core: Mask) -> None:
    if core.sum() == 1:
        note(
            "A core of one has no pairs of its own. For who will be in touch again, run: "
            "cflp predict NAME --pairs existing. For ties that may lapse, use --pairs fading."
        )


def note_what_was_found(network: Network) -> None:
    found = find_recorded(network, PLAIN_SHARE)
    if found and (found.by_owners or network.linked.sum() - found.size >= FEWEST_UNRECORDED):
        note(
            f"{_finding(network, found)} If no one else was recorded, with every node as core "
            "every accuracy will be flattered: load again with --replace --core-recorded"
        )
        if network.linked.sum() - found.size >= FEWEST_UNRECORDED:
            return  # the commonest domain would be too wide a core, or the wrong one
    _suggest_domains(network)


def _suggest_domains(network: Network) -> None:
    ids = pd.Series(network.ids[network.linked])
    mail = ids[matches(ids, r"\S+@\S+")]
    if len(mail) > len(ids) / 2:
        domains = mail.str.replace(r".*@", "", regex=True).value_counts().head(5)
        # The name of a domain is the sender's text, and this line gets pasted into a shell.
        pattern = "@" + re.sub(r"[^\w-]", lambda mark: r"\." if mark[0] == "." else ".", domains.index[0]) + "$"
        note(
            f"No core was given, so every address is core. The commonest domains: "
            f"{', '.join(f'{name} ({count:,})' for name, count in domains.items())}. "
            f"To choose one, load again with --replace --core-match '{pattern}'"
        )
