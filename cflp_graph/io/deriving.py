"""Make new networks from a stored one: with another core, a part of its core, or pseudonyms."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.filters import Filter
from ..data.names import find_name
from ..data.network import Network, Role, text_index
from ..data.rules import Rules
from ..errors import InputError
from ..writing import replacing
from .core.choosing import CoreRule, choose_core
from .loading import within_limits
from .network.filters import having
from .tables.cells import csv_text

RANDOM_BYTES = 8


def with_other_core(network: Network, rule: CoreRule, within: str | None) -> Network:
    if not rule.given:
        raise InputError(
            "Choose the new core with --core, --core-match, --core-where, --core-top or --core-recorded. "
            "To keep the present one, give only --parts or --pseudonymise."
        )
    if within is not None:
        inside = having(network.attributes, len(network.ids), Filter.parse(within, "--within"))
        network = network.over(network.ids[inside])
    network = replace(network, rules=replace(network.rules, part_of_top=False))
    return within_limits(choose_core(network.without_isolates(keep_core=False), rule, has_roles=True))


def core_parts(network: Network, count: int, seed: int) -> list[Network]:
    """Deal the core at random into equal parts. Each part's network lacks the other parts' core nodes."""
    core = np.flatnonzero(network.roles == Role.CORE)
    if not 2 <= count <= len(core) / 2:
        raise InputError(f"--parts must be at least 2 and leave two core nodes in each part, which {count} does not.")
    parts = np.array_split(np.random.default_rng(seed).permutation(core), count)
    # A part's core is a list. Whatever chose the whole core would bring the other parts back on an append.
    rules = replace(CoreRule().kept_in(network.rules), owners=(), part_of_top=network.rules.by_activity)
    network = replace(network, rules=rules)
    return [
        network.over(network.ids.delete(np.setdiff1d(core, part))).without_isolates(keep_core=True) for part in parts
    ]


def pseudonymised(network: Network, keep: Sequence[str]) -> tuple[Network, pd.DataFrame]:
    """The network to share, and its table of `pseudonym, id`.

    It is built afresh from what may stay, so that whatever a network or its rules gain later is left out.
    """
    kept = {find_name(name, network.attributes.columns, "node attribute") for name in keep}
    network = network.over(network.ids[network.roles != Role.UNLINKED])
    pseudonyms = _random_ids(len(network.ids))
    order = pseudonyms.argsort()
    numbers = np.argsort(order)
    attributes = network.attributes[sorted(kept)].dropna(how="all")
    shared = Network(
        ids=pseudonyms[order],
        roles=network.roles[order],
        links=network.links.renumbered(numbers),
        attributes=attributes.set_axis(numbers[attributes.index.to_numpy(np.int64)]).sort_index(),
        dates=network.dates,
        cutoff=network.cutoff,
        rules=Rules(part_of_top=network.rules.by_activity, two_mode=network.rules.two_mode, epoch=network.rules.epoch),
    )
    return shared, pd.DataFrame({"pseudonym": shared.ids, "id": network.ids[order]})


def _random_ids(count: int) -> pd.Index:
    """Each is drawn alone, so their order says nothing. The letter keeps a spreadsheet from seeing a number."""
    while True:
        ids = text_index([f"p{secrets.token_hex(RANDOM_BYTES)}" for _ in range(count)])
        if ids.is_unique:
            return ids


def write_pseudonyms(table: pd.DataFrame, file: Path) -> None:
    """Write a new file that only its owner can read."""
    content = csv_text(table).encode()
    if file.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError(f"The table of pseudonyms is CSV, so {file.name} should end in .csv.")
    try:
        file.touch(mode=0o600, exist_ok=False)  # takes the name in one step, even from another command
    except FileExistsError as error:
        raise InputError(f"{file} already exists, and may be another dataset's only key. Choose a new name.") from error
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
    try:
        with replacing(file, private=True) as stream:
            stream.write(content)
    except BaseException:
        file.unlink(missing_ok=True)
        raise
