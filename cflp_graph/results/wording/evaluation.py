"""An evaluation as a short table for each dataset."""

import pandas as pd

from ..base import Block, Spelling, summarise
from ..evaluation import Evaluation
from .basis import describe_basis


@summarise.register
def _summary(result: Evaluation, spell: Spelling) -> list[Block]:
    blocks: list[Block] = []
    for part in result.parts:
        basis = describe_basis(part.name, part.basis, part.clock)
        chance = part.rows["chance_precision"].iloc[0]
        blocks.append(f"{basis} Chance has AUC 0.5 and precision {chance:.2g}.")
        blocks.append(_table(part.rows))
        incomplete = part.rows[part.rows["coverage"] < 1].drop_duplicates("score")
        for row in incomplete.itertuples():
            blocks.append(
                f"{row.score} scores only likely candidates here, and they cover {row.coverage:.0%} of the test links."
            )
    return blocks


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    plain = rows["calibration"] == "none"
    table = pd.DataFrame(
        {
            "score": rows["score"].where(plain, rows["score"] + " + " + rows["calibration"]),
            "d": rows["d"],
            "AUC": _with_spread(rows, "auc"),
            "seen": rows["auc_seen"],
            "precision": _with_spread(rows, "precision"),
            "avg prec": rows["average_precision"],
            f"hits@{rows['k'].iloc[0]}": rows["hits_at_k"],
            "distance": rows["mean_distance"],
        }
    )
    if not rows["d"].any():
        return table.drop(columns="d")
    return table


def _with_spread(rows: pd.DataFrame, metric: str) -> pd.Series:
    means = rows[metric].map("{:.3f}".format)
    spreads = rows[f"{metric}_std"].map(" ±{:.3f}".format)
    return means.where(rows["trials"] == 1, means + spreads)
