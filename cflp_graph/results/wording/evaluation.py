"""An evaluation in words: a short table for each dataset, and which differences between scores are real."""

from collections.abc import Sequence

import pandas as pd

from ...analysis.leads import among
from ...messages import joined, plural
from ...splits.stream import NEXT
from ...splits.task import PairKind
from ..base import Block, Spelling, summarise
from ..comparison import Entry, labels_of
from ..evaluation import DatasetEvaluation, Evaluation
from .forecast import caveats, describe_basis, figure, figures, percent

JUDGED = {"auc": "AUC", "precision": "precision"}


@summarise.register
def _summary(result: Evaluation, spell: Spelling) -> list[Block]:
    blocks: list[Block] = []
    for part in result.parts:
        basis = part.basis
        sentences = [describe_basis(part.name, basis, part.clock)]
        if basis.pairs != NEXT:
            chance = min(part.rows["chance_precision"].iloc[0], 0.99)
            sentences.append(f"Chance has AUC 0.5 and precision {chance:.2g}.")
        if basis.windows:
            sentences.append("Each window is trained on its own past, and the figures are means over the windows.")
        if part.windows_left_out:
            sentences.append(f"That leaves out {plural(part.windows_left_out, 'window')} with no hit, or only hits.")
        length = 0 if basis.end is None or basis.cutoff is None else basis.end - basis.cutoff
        sentences += caveats(part.framing, length / max(len(basis.windows), 1), part.clock, spell)
        blocks.append(" ".join(sentences))
        blocks.append(_table_of_ranks(part) if basis.pairs == NEXT else _table(part))
        if len(part.link_metrics) > 1:
            blocks.append(_leads(part))
        incomplete = part.rows[part.rows["coverage"] < 1].drop_duplicates("score")
        for row in incomplete.itertuples():
            covered = percent(row.coverage, 0)
            blocks.append(f"{row.score} scores only likely candidates here, and they cover {covered} of the hits.")
    return blocks


def describe_splits(result: Evaluation) -> list[Block]:
    """A table of each dataset's windows and trials."""
    blocks: list[Block] = []
    for part in result.parts:
        rows = part.splits
        table = pd.DataFrame({"score": labels_of(rows)})
        if rows["start"].notna().all():
            length = (rows["end"] - rows["start"]).min()
            for column in ("start", "end"):
                table[column] = [part.clock.show_briefly(time, length) for time in rows[column]]
        if rows["trial"].max() > 1:
            table["trial"] = rows["trial"]
        table["test links"] = rows["test_links"]
        headings = {"auc": "AUC", "precision": "precision", "average_precision": "avg prec", "mrr": "MRR"}
        headings["recall_at_k"] = f"recall@{rows['k'].iloc[0]}"
        for metric, heading in headings.items():
            if metric in rows:
                table[heading] = figures(rows[metric])
        blocks += [f"{part.name}, split by split:", table]
    return blocks


def _table(part: DatasetEvaluation) -> pd.DataFrame:
    rows = part.rows
    varies = (rows["trials"] > 1) | bool(part.basis.windows)
    table = pd.DataFrame(
        {
            "score": labels_of(rows),
            "d": rows["d"],
            "AUC": _with_spread(rows, "auc", varies),
            "seen": figures(rows["auc_seen"]),
            "precision": _with_spread(rows, "precision", varies),
            "avg prec": figures(rows["average_precision"]),
            f"hits@{rows['k'].iloc[0]}": figures(rows["hits_at_k"]),
            "MRR": figures(rows["mrr"]),
            "loss caught": rows["loss_caught"],
            "distance": rows["mean_distance"],
        }
    )
    if not rows["d"].any():
        table = table.drop(columns="d")
    if PairKind(part.basis.pairs).are_ties:  # both ends of a tie have been seen
        table = table.drop(columns="seen")
    return table.dropna(axis="columns", how="all")


def _table_of_ranks(part: DatasetEvaluation) -> pd.DataFrame:
    table = pd.DataFrame({"score": part.rows["score"]})
    for metric, heading in (("mrr", "MRR"), ("hits_at_k", f"hits@{part.rows['k'].iloc[0]}")):
        table[heading] = figures(part.rows[metric])
        for contacts in ("repeated", "first"):
            table[f"{heading}, {contacts}"] = figures(part.rows[f"{metric}_{contacts}"])
    return table


def _with_spread(rows: pd.DataFrame, metric: str, varies: pd.Series) -> pd.Series:
    means = rows[metric].map(figure)
    spreads = rows[f"{metric}_std"].map(" ±{:.3f}".format)
    return means.mask(varies, means + spreads)


def _leads(part: DatasetEvaluation) -> str:
    entries = part.entries
    judged = {"mrr": "MRR"} if part.basis.pairs == NEXT else JUDGED
    sentences = [f"In {title}, {_standing(entries, metric)}." for metric, title in judged.items()]
    allowing = f", allowing for {len(entries)} rows being compared" if len(entries) > 2 else ""
    return " ".join([*sentences, f"A clear lead is one at 95% confidence on the same test links{allowing}."])


def _standing(entries: Sequence[Entry], metric: str) -> str:
    best, *others = sorted(entries, key=lambda entry: -entry.row[metric])
    behind: list[str] = []
    close: list[str] = []
    for other in others:
        is_clear = among(best.lead_over(other, metric), len(entries)).sign > 0
        (behind if is_clear else close).append(other.label)
    if not behind:
        return f"{best.label} cannot be told from {joined(close, 'or')}"
    ahead = f"{best.label} is clearly ahead of {joined(behind, 'and')}"
    return f"{ahead}, but cannot be told from {joined(close, 'or')}" if close else ahead
