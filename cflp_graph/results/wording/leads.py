"""Which differences between an evaluation's scores are real, in words."""

from collections.abc import Sequence

from ...analysis.leads import among
from ..comparison import Entry
from ..evaluation import DatasetEvaluation

JUDGED = {"auc": "AUC", "precision": "precision"}


def describe_leads(part: DatasetEvaluation) -> str:
    entries = part.entries
    sentences = [f"In {title}, {_standing(entries, metric)}." for metric, title in JUDGED.items()]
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
        return f"{best.label} cannot be told from {_listed(close, 'or')}"
    ahead = f"{best.label} is clearly ahead of {_listed(behind, 'and')}"
    return f"{ahead}, but cannot be told from {_listed(close, 'or')}" if close else ahead


def _listed(names: Sequence[str], conjunction: str) -> str:
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}"
