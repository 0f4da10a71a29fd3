"""The list of likely links, and how far to trust it."""

from dataclasses import dataclass

import pandas as pd

from ..messages import plural
from .base import Block, Result
from .evaluation import Evaluation

NAMED_NEIGHBOURS = 2
SHOWN_ROWS = 100


@dataclass(frozen=True, repr=False)
class Prediction(Result):
    dataset: str
    method: str
    rows: pd.DataFrame
    d: int
    new_links: int
    """The probabilities are for the time until the core has gained this many links."""
    check: Evaluation | str
    """The same method on held-out links, or why there is no such trial."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair. `via` lists its common neighbours, the most particular first."""
        return self.rows.copy()

    def record(self, score: str) -> pd.DataFrame:
        """The one row that a saved run keeps."""
        trial = {} if isinstance(self.check, str) else self.check.to_frame().iloc[0][["auc", "precision"]].to_dict()
        return pd.DataFrame([{"score": score, "d": self.d, "predictions": len(self.rows), **trial}])

    def reasons(self) -> list[str]:
        return [_reason(row.via, row.via_core, row.via_fringe) for row in self.rows.head(SHOWN_ROWS).itertuples()]

    def trust(self) -> str:
        if isinstance(self.check, str):
            return self.check and f"The method could not be tried on held-out links. {self.check}"
        row = self.check.to_frame().iloc[0]
        covered = f" Its candidates covered {row['coverage']:.0%} of them." if row["coverage"] < 1 else ""
        seen = "" if pd.isna(row["auc_seen"]) else f"{row['auc_seen']:.3f} on seen pairs; "
        return (
            f"On {plural(row['test_links'], 'held-out link')}, {self.method} had an AUC of {row['auc']:.3f} "
            f"({seen}chance 0.5), and {row['precision']:.1%} of its top "
            f"{row['test_links']:,} were right (chance {100 * row['chance_precision']:.2g}%).{covered}"
        )

    def horizon(self) -> str:
        if self.rows["probability"].isna().all():
            return "There are too few core links to estimate probabilities."
        return f"A probability is the chance of being among the core's next {plural(self.new_links, 'new link')}."

    def describe(self) -> list[Block]:
        if self.rows.empty:
            return ["No unlinked pair is left to predict."]
        table = self.rows.head(SHOWN_ROWS).loc[:, "rank":"probability"].assign(via=self.reasons())
        more = f"{len(self.rows) - SHOWN_ROWS:,} more rows are in --format csv. " * (len(self.rows) > SHOWN_ROWS)
        return [table, f"{more}{self.horizon()} {self.trust()}".strip()]


def _reason(via: list[str], core: int, fringe: int) -> str:
    if not via:
        return "no common neighbour"
    return (
        f"{core:,} core, {fringe:,} fringe: {', '.join(via[:NAMED_NEIGHBOURS])}{', …' * (len(via) > NAMED_NEIGHBOURS)}"
    )
