"""Whether the probabilities of each kind of forecast come true."""

from functools import partial
from pathlib import Path

import accuracy_core
import accuracy_fringe
import accuracy_ties
import numpy as np
from harness import header, row, run

from cflp_graph.figures.canvas import colour, panels
from cflp_graph.splits.task import PairKind

PICTURE = Path(__file__).parents[1] / "docs" / "reliability.png"
BINS = 8
TOP_LISTS = {
    PairKind.CORE: accuracy_core.reliability,
    PairKind.FRINGE: accuracy_fringe.reliability,
    PairKind.EXISTING: partial(accuracy_ties.reliability, kinds=[PairKind.EXISTING]),
    PairKind.FADING: partial(accuracy_ties.reliability, kinds=[PairKind.FADING]),
}


def _draw(axes, kind, chances, hits):
    """Pairs go into equal bins by their probability. An honest bin's share of hits lies on the diagonal."""
    bins = np.array_split(np.argsort(chances, kind="stable"), BINS)
    said = np.array([chances[each].mean() for each in bins])
    happened = np.array([hits[each].mean() for each in bins])
    top = min(1.15 * max(said.max(), happened.max()), 1)
    axes.plot([0, top], [0, top], color="#999999", linestyle="--", linewidth=1)
    axes.plot(said, happened, marker="o", color=colour(1))
    axes.set(title=f"{kind}: {len(hits):,} pairs", xlabel="Probability given", xlim=(0, top), ylim=(0, top))


def probabilities(bench):
    """the top L's probabilities beside its hits, over three windows of five datasets; draws docs/reliability.png"""
    header("pairs", "sum of probabilities", "hits", "ratio", "lowest and highest ratio of a dataset")
    with panels(1, len(TOP_LISTS), width=2.7, height=2.5) as (figure, grid):
        for axes, (kind, top_lists) in zip(grid[0], TOP_LISTS.items(), strict=True):
            names, chances, hits = zip(*top_lists(bench), strict=True)
            datasets = np.repeat(names, [len(each) for each in hits])
            chances, hits = np.concatenate(chances), np.concatenate(hits)
            ratios = [chances[datasets == name].sum() / hits[datasets == name].sum() for name in set(names)]
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            row(kind, chances.sum(), f"{hits.sum():,}", f"{chances.sum() / hits.sum():.2f}", spread)
            _draw(axes, kind, chances, hits)
        grid[0, 0].set_ylabel("Share that happened")
        figure.saved(PICTURE)


PARTS = [probabilities]

if __name__ == "__main__":
    run(__doc__, PARTS)
