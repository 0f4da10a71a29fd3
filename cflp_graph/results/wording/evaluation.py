"""An evaluation as a short table for each dataset."""

import pandas as pd

from ...splits.task import PairKind
from ..base import Block, Spelling, summarise
from ..evaluation import Evaluation
from ..framing import FramedBasis
from .basis import describe_basis
from .forecast import caveats, figure, figures, percent


@summarise.register
def _summary(result: Evaluation, spell: Spelling) -> list[Block]:
    blocks: list[Block] = []
    for part in result.parts:
        basis = part.basis
        chance = min(part.rows["chance_precision"].iloc[0], 0.99)
        sentences = [describe_basis(part.name, basis, part.clock), f"Chance has AUC 0.5 and precision {chance:.2g}."]
        if isinstance(basis, FramedBasis):
            length = 0 if basis.end is None or basis.cutoff is None else basis.end - basis.cutoff
            sentences += caveats(basis.framing, length, part.clock, spell)
        blocks.append(" ".join(sentences))
        blocks.append(_table(part.rows, PairKind(basis.pairs)))
        incomplete = part.rows[part.rows["coverage"] < 1].drop_duplicates("score")
        for row in incomplete.itertuples():
            covered = percent(row.coverage, 0)
            blocks.append(f"{row.score} scores only likely candidates here, and they cover {covered} of the hits.")
    return blocks


def _table(rows: pd.DataFrame, pairs: PairKind) -> pd.DataFrame:
    plain = rows["calibration"] == "none"
    table = pd.DataFrame(
        {
            "score": rows["score"].where(plain, rows["score"] + " + " + rows["calibration"]),
            "d": rows["d"],
            "AUC": _with_spread(rows, "auc"),
            "seen": figures(rows["auc_seen"]),
            "precision": _with_spread(rows, "precision"),
            "avg prec": figures(rows["average_precision"]),
            f"hits@{rows['k'].iloc[0]}": figures(rows["hits_at_k"]),
            "distance": rows["mean_distance"],
        }
    )
    if not rows["d"].any():
        table = table.drop(columns="d")
    if pairs.are_ties:  # both ends of a tie have been seen
        table = table.drop(columns="seen")
    return table.dropna(axis="columns", how="all")


def _with_spread(rows: pd.DataFrame, metric: str) -> pd.Series:
    means = rows[metric].map(figure)
    spreads = rows[f"{metric}_std"].map(" ±{:.3f}".format)
    return means.where(rows["trials"] == 1, means + spreads)
