"""Whether the probabilities of each kind of forecast come true."""

from functools import partial
from itertools import pairwise
from pathlib import Path

import accuracy_core
import accuracy_fringe
import accuracy_ties
import numpy as np
import pandas as pd
from harness import header, row, run

from cflp_graph.analysis.top import top_pairs
from cflp_graph.figures.canvas import colour, panels
from cflp_graph.scores.auto import AUTO
from cflp_graph.splits.task import PairKind

PICTURE = Path(__file__).parents[1] / "docs" / "reliability.png"
BANDS = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1]
FEWEST_IN_A_BAND = 100
LONGEST_LIST = 40_000
SPLITS = {
    "core": accuracy_core.splits,
    "fringe": accuracy_fringe.splits,
    "existing": partial(accuracy_ties.splits, kind=PairKind.EXISTING),
    "fading": partial(accuracy_ties.splits, kind=PairKind.FADING),
}


def _listed(split):
    top = top_pairs(AUTO.scorer(split.train, split.task, np.random.default_rng(0)), LONGEST_LIST)
    is_top = np.arange(len(top.keys)) < len(split.test_keys)
    return pd.DataFrame({"given": top.scores, "hit": np.isin(top.keys, split.test_keys), "is_top": is_top})


def probabilities(bench):
    """hits over the sum of probabilities, in the top L and in each band of 100 pairs or more; draws reliability.png"""
    header("pairs", "top L", *(f"{low:.0%} to {high:.0%}" for low, high in pairwise(BANDS)))
    with panels(1, len(SPLITS), width=2.7, height=2.5) as (figure, grid):
        for axes, (kind, splits) in zip(grid[0], SPLITS.items(), strict=True):
            rows = pd.concat([_listed(split) for _, split in splits(bench)], ignore_index=True)
            by_band = rows.groupby(pd.cut(rows["given"], BANDS), observed=False)
            bands = by_band[["given", "hit"]].mean().where(by_band.size() >= FEWEST_IN_A_BAND)
            top = rows[rows["is_top"]]
            ratios = [top["hit"].sum() / top["given"].sum(), *bands["hit"] / bands["given"]]
            row(kind, *("" if np.isnan(ratio) else f"{ratio:.2f}" for ratio in ratios))
            most = min(1.15 * bands.max(axis=None), 1)
            axes.plot([0, most], [0, most], color="#999999", linestyle="--", linewidth=1)
            axes.plot(bands["given"], bands["hit"], marker="o", color=colour(1))
            axes.set(title=kind, xlabel="Probability given", xlim=(0, most), ylim=(0, most))
        grid[0, 0].set_ylabel("Share that happened")
        figure.saved(PICTURE)


PARTS = [probabilities]

if __name__ == "__main__":
    run(__doc__, PARTS)
