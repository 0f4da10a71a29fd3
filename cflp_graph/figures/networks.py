"""Pictures of the graph itself: its core and fringe, and predicted links over its communities."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy import sparse

from ..data.arrays import Array, Floats, Ints
from .canvas import CORE_COLOUR, FRINGE_COLOUR, Canvas, colour, panels

MOST_CORE = 400
MOST_FRINGE = 2_500
MOST_LINES = 6_000
CLOSEST = 10
"""Of each member's ties and shared outsiders. The weaker ones would only slow the search for communities."""
SMALLEST_COMMUNITY = 3
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def plot_core_fringe(matrix: sparse.csr_array, core: int) -> Canvas:
    """The core in a disc, and each fringe node outside it towards its contacts, nearer the more it has."""
    rng = np.random.default_rng(0)
    best_connected = np.argsort(-np.diff(matrix.indptr)[:core], kind="stable")
    members = np.sort(best_connected[:MOST_CORE])
    inner = matrix[members][:, members]
    outward = matrix[core:][:, members]
    linked = np.flatnonzero(np.diff(outward.indptr))
    outward = outward[np.sort(rng.permutation(linked)[:MOST_FRINGE])]
    closeness = (inner + (outward.T @ outward) * 0.1).toarray()
    np.fill_diagonal(closeness, 0)
    closeness[closeness.argsort(kind="stable").argsort() < len(members) - CLOSEST] = 0
    inside, _ = _community_layout(sparse.csr_array(closeness + closeness.T))
    outside = _fringe_layout(outward, inside, rng)
    with panels(1, 1, width=6, height=5.6) as (figure, grid):
        axes = _bare(grid[0, 0])
        rows, columns = outward.nonzero()
        _lines(axes, outside[rows], inside[columns], color=FRINGE_COLOUR, lw=0.25, alpha=0.14)
        rows, columns = sparse.triu(inner).nonzero()
        _lines(axes, inside[rows], inside[columns], color=CORE_COLOUR, lw=0.4, alpha=0.4)
        _dots(axes, inside, "core", total=core, shade=CORE_COLOUR, size=14)
        _dots(axes, outside, "fringe", total=matrix.shape[0] - core, shade=FRINGE_COLOUR, size=4)
    return figure


def plot_communities(core: int, links: tuple[Ints, Ints], lists: Mapping[str, tuple[Ints, Ints]]) -> Canvas:
    upper = sparse.csr_array((np.ones(len(links[0])), links), shape=(core, core))
    matrix = upper + upper.T
    places, communities = _community_layout(matrix)
    with panels(1, len(lists), width=5, height=4.9) as (figure, grid):
        for axes, (name, (first, second)) in zip(map(_bare, grid[0]), lists.items(), strict=True):
            across = communities[first] != communities[second]
            for chosen, shade, label in ((~across, "#777777", "within"), (across, "black", "between")):
                ends = places[first[chosen]], places[second[chosen]]
                _lines(axes, *ends, color=shade, lw=0.5, alpha=0.5, label=f"predicted {label} communities")
            axes.scatter(places[:, 0], places[:, 1], s=8, c=[colour(index) for index in communities], lw=0, zorder=3)
            axes.set_title(f"{name}: {across.mean():.0%} between communities")
    return figure


def _community_layout(matrix: sparse.csr_array) -> tuple[Floats, Ints]:
    """Places in the unit disc, with each Louvain community in a disc of its own, and each node's community."""
    graph = nx.from_scipy_sparse_array(matrix)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    found = nx.community.louvain_communities(graph, seed=0) if graph.number_of_edges() else [set(graph)]
    groups = sorted((nodes for nodes in found if len(nodes) >= SMALLEST_COMMUNITY), key=len, reverse=True)
    # Tiny communities share a disc, or they would crowd out the rest.
    if rest := {node for nodes in found if len(nodes) < SMALLEST_COMMUNITY for node in nodes}:
        groups.append(rest)
    radii = np.sqrt([len(nodes) for nodes in groups])
    turns = 2 * np.pi * (np.cumsum(radii) - radii / 2) / radii.sum()
    ring = max(1.2 * radii.sum() / np.pi, 1.25 * radii.max()) if len(groups) > 1 else 0.0
    places = np.zeros((len(graph), 2))
    communities = np.zeros(len(graph), np.int64)
    for index, nodes in enumerate(groups):
        members = sorted(nodes, key=graph.degree, reverse=True)
        steps = np.arange(len(members))
        centre = ring * np.exp(1j * turns[index])
        spiral = centre + np.sqrt(steps + 0.5) * np.exp(1j * GOLDEN_ANGLE * steps)
        places[members] = np.column_stack([spiral.real, spiral.imag])
        communities[members] = index
    return places / np.linalg.norm(places, axis=1).max(), communities


def _fringe_layout(outward: sparse.csr_array, core_places: Floats, rng: np.random.Generator) -> Floats:
    pull = outward @ core_places
    contacts = np.diff(outward.indptr)
    angles = np.arctan2(pull[:, 1], pull[:, 0]) + rng.normal(0, 0.25, len(pull))
    radii = 1.25 + rng.uniform(0.3, 1, len(pull)) / np.sqrt(contacts)
    places: Floats = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return places


def _dots(axes: Axes, places: Floats, name: str, *, total: int, shade: str, size: int) -> None:
    count = f"{len(places):,} drawn of {total:,}" if len(places) < total else f"{total:,}"
    axes.scatter(places[:, 0], places[:, 1], s=size, color=shade, lw=0, zorder=3, label=f"{name} ({count})")


def _bare(axes: Axes) -> Axes:
    axes.set_aspect("equal")
    axes.set_axis_off()
    return axes


def _lines(axes: Axes, starts: Array, ends: Array, **style: Any) -> None:
    chosen = np.random.default_rng(0).permutation(len(starts))[:MOST_LINES]
    axes.add_collection(LineCollection(list(np.stack([starts[chosen], ends[chosen]], axis=1)), **style))
