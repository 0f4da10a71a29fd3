"""Make new networks from a stored one: with another core, or with a part of its core."""

from dataclasses import replace

import numpy as np

from ..data.filters import Filter
from ..data.network import Network, Role
from ..errors import InputError
from .loading import within_limits
from .readers.core import CoreRule, choose_core
from .readers.where import having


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
    rules = replace(
        network.rules,
        everyone=False,
        core_match=None,
        core_where=None,
        core_top=None,
        cutoff=None,
        core_recorded=False,
        all_recorded=False,
        owners=(),
        part_of_top=network.rules.by_activity,
    )
    network = replace(network, rules=rules)
    return [
        network.over(network.ids.delete(np.setdiff1d(core, part))).without_isolates(keep_core=True) for part in parts
    ]
