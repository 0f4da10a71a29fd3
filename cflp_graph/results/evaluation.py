"""The metrics of scores on held-out links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..analysis.evaluation import Measured
from ..analysis.leads import Entry, among, compare, labels_of
from ..data.clock import Clock
from ..data.health import Stretch
from ..messages import joined, plural
from ..splits.stream import NEXT
from ..splits.task import PairKind
from .base import Block, Result, Spelling, plotting
from .wording.forecast import describe_basis, figure, figures, percent, thin_end

if TYPE_CHECKING:
    from ..figures.canvas import Canvas

COLUMNS = [
    "dataset",
    "score",
    "calibration",
    "test_fraction",
    "auc",
    "auc_std",
    "auc_seen",
    "precision",
    "precision_std",
    "average_precision",
    "hits_at_k",
    "mean_distance",
    "mean_similarity",
    "k",
    "d",
    "trials",
    "test_links",
    "chance_precision",
    "coverage",
    "pairs",
    "mrr",
    "recall_at_k",
    "loss_caught",
]
NEXT_COLUMNS = ["first_contacts", "mrr_repeated", "mrr_first", "hits_at_k_repeated", "hits_at_k_first"]
JUDGED = {"auc": "AUC", "precision": "precision"}
_OVER_SPLITS = ("auc_std", "precision_std", "trials")
SPLIT_COLUMNS = [*(name for name in COLUMNS if name not in _OVER_SPLITS), "trial", "start", "end"]


@dataclass(frozen=True, kw_only=True)
class Framing:
    """What a reader must know about how a forecast was posed."""

    default_horizon: bool = False
    """Whether the horizon is a round length that was chosen for the user."""
    record_end: float | None = None
    """Given where a window starts or ends there."""
    stray_contacts: int = 0
    """How many contacts trail on after that, and were set aside."""
    thin_end: Stretch | None = None
    """The end of the record, where a forecast took it to be only partly loaded."""
    features: tuple[str, ...] = ()
    """The node attributes that a score could use."""

    def caveats(self, length: float, clock: Clock, spell: Spelling) -> list[str]:
        """Sentences on what was decided for the user, for a window of this `length` if there is one."""
        sentences = []
        if self.record_end is not None:
            on = "at time" if clock.per_second is None else "on"
            ending = f"The record ends {on} {clock.show_briefly(self.record_end, length)}"
            if self.stray_contacts:
                verb = "was" if self.stray_contacts == 1 else "were"
                ending += f"; {plural(self.stray_contacts, 'stray later contact')} {verb} set aside"
            sentences.append(f"{ending}.")
        if self.thin_end is not None:
            sentences.append(thin_end(self.thin_end, clock, spell))
        if self.default_horizon:
            sentences.append(spell("The horizon is a round length that suits this history; --horizon sets another."))
        if self.features:
            sentences.append(
                f"auto used node attributes ({', '.join(self.features)}). They carry no date, so they may tell of "
                "what came later, and flatter these figures."
            )
        return sentences


@dataclass(frozen=True)
class DatasetEvaluation(Measured):
    """One dataset's rows at one test fraction, and what they rest on."""

    name: str
    clock: Clock
    framing: Framing
    windows_left_out: int

    @property
    def entries(self) -> list[Entry]:
        """The rows that can be compared. A prediction's check keeps none."""
        rows = zip(labels_of(self.rows), self.rows.to_dict("records"), self.link_metrics, strict=False)
        return [Entry(self.name, self.basis.pairs, label, row, by_link) for label, row, by_link in rows]


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How well scores rank held-out links, from `Dataset.evaluate`.

    `to_frame` gives the metrics, and explains each. `per_split` gives them for each window and trial, and `compare`
    says which differences are real.

    Attributes
    ----------
    parts : tuple of DatasetEvaluation
        One for each dataset and test fraction. Each has the dataset's `name`, the `clock` of its times,
        its `rows` of the frame, and their `basis`: the kind of split, its cutoff, and the numbers of nodes,
        test links and unlinked pairs.

    Examples
    --------
    >>> metrics = mail.evaluate(["cn", "ra"]).to_frame().set_index("score")
    >>> (metrics["auc"] > 0.5).to_dict()
    {'cn': True, 'ra': True}
    """

    parts: tuple[DatasetEvaluation, ...]

    @staticmethod
    def of(
        name: str, measured: Measured, clock: Clock, framing: Framing | None = None, windows_left_out: int = 0
    ) -> "Evaluation":
        """What was `measured` on the dataset `name`, whose times follow `clock`."""
        measured = replace(measured, rows=measured.rows.assign(d=measured.rows["d"].round().astype(int)))
        part = DatasetEvaluation(
            **vars(measured), name=name, clock=clock, framing=framing or Framing(), windows_left_out=windows_left_out
        )
        return Evaluation((part,))

    @staticmethod
    def joined(results: Sequence["Evaluation"]) -> "Evaluation":
        """The parts of all the `results`, in order."""
        return Evaluation(tuple(part for result in results for part in result.parts))

    def to_frame(self) -> pd.DataFrame:
        """A row for each dataset, test fraction, score and calibration.

        Returns
        -------
        pandas.DataFrame
            Metrics are means over the trials and windows. L is the number of test links in one.

            - `dataset`, `pairs`, `score`, `test_fraction`, `d`, `trials`: what was evaluated.
            - `calibration`: "none", "pnr" or "pnr-published".
            - `auc`: the chance that a test link outranks an unlinked pair, with a tie as half.
            - `auc_seen`: the same among the pairs whose nodes were both seen in training.
            - `precision`: the share of test links among the top L pairs.
            - `auc_std`, `precision_std`: standard deviations over the trials and windows.
            - `average_precision`: the mean of the precision at each test link's place in the ranking.
            - `hits_at_k`, `k`: the share of test links that fewer than k unlinked pairs outrank.
            - `mean_distance`, `mean_similarity`: the top L pairs' distance in training, and their plain score.
            - `test_links`, `chance_precision`: L, summed over the windows, and the precision of guessing.
            - `coverage`: the share of test links among the candidates that the score ranks.
            - `mrr`: the mean, over test links and their core ends, of 1 / rank among that end's unlinked pairs.
            - `recall_at_k`: the share of those that rank in the first k.
            - `loss_caught`: for fading ties, the contacts that the first 50 lost, over the most that any 50 did.

            For "next", a test link is a contact, which is ranked among its sender's targets. There is no precision.
            `first_contacts` counts those whose sender never had that target before, and `mrr` and `hits_at_k` are
            also given with the endings `_first` and `_repeated`.
        """
        frames = [part.rows.assign(dataset=part.name, pairs=part.basis.pairs) for part in self.parts]
        return _joined(frames, COLUMNS)

    def per_split(self) -> pd.DataFrame:
        """A row for each score and calibration in each window and trial.

        Returns
        -------
        pandas.DataFrame
            The columns of `to_frame`, without `trials` and the standard deviations, and with these.

            - `trial`: its number, from 1.
            - `start`, `end`: the period of the test links, as dates in UTC where times have a calendar. They are
              missing for a random split.

        Examples
        --------
        >>> rows = mail.evaluate("ra", windows=3).per_split()
        >>> len(rows), rows["start"].is_monotonic_increasing
        (3, True)
        """
        frames = []
        for part in self.parts:
            frame = part.splits.assign(dataset=part.name, pairs=part.basis.pairs)
            for column in ("start", "end"):
                frame[column] = frame[column].map(part.clock.moment)
            frames.append(frame)
        return _joined(frames, SPLIT_COLUMNS)

    def compare(self, baseline: str) -> pd.DataFrame:
        """Each score's lead over a baseline on the same test links, with a 95% interval.

        The interval allows for test links that share a node. More windows narrow it. More trials do not, as they
        reuse one graph. In a combined result, scores are compared wherever they had the same test links.

        Parameters
        ----------
        baseline : str
            One of the scores, as the summary names it, such as "ra" or "ra + pnr".

        Returns
        -------
        pandas.DataFrame
            A row for each dataset, test fraction, other score and metric.

            - `dataset`, `pairs`, `test_fraction`, `score`, `calibration`, `d`, `baseline`: what was compared.
            - `metric`: "auc", "precision", "average_precision" or "mrr".
            - `lead`, `low`, `high`: the score's figure less the baseline's, and the interval of that.
            - `verdict`: "better" or "worse" where the interval leaves out 0, and else "unclear".

        Raises
        ------
        InputError
            If the baseline was not evaluated on the same test links as every score, or is the only score.

        Examples
        --------
        >>> leads = mail.evaluate(["cn", "ra"], windows=3).compare("cn")
        >>> leads["metric"].tolist()
        ['auc', 'precision', 'average_precision', 'mrr']
        """
        return compare([entry for part in self.parts for entry in part.entries], baseline)

    @plotting
    def plot(self, file: str | Path | None = None) -> "Canvas":
        """AUC and precision by score or, with several test fractions, against the fraction.

        With several windows, each metric through time.
        """
        from ..figures.metrics import plot_evaluation, plot_through_time

        if all(part.basis.windows for part in self.parts):
            return plot_through_time([Evaluation((part,)).per_split() for part in self.parts]).saved(file)
        if self.parts[0].basis.pairs == NEXT:
            return plot_evaluation(self.to_frame(), ("mrr_repeated", "mrr_first")).saved(file)
        return plot_evaluation(self.to_frame()).saved(file)

    def _summary(self, spell: Spelling) -> list[Block]:
        return [block for part in self.parts for block in _describe(part, spell)]


def _joined(frames: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.concat(frames, ignore_index=True)
    return frame.reindex(columns=[*columns, *(name for name in NEXT_COLUMNS if name in frame)])


def _describe(part: DatasetEvaluation, spell: Spelling) -> Iterator[Block]:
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
    sentences += part.framing.caveats(length / max(len(basis.windows), 1), part.clock, spell)
    yield " ".join(sentences)
    yield _table_of_ranks(part) if basis.pairs == NEXT else _table(part)
    if len(part.link_metrics) > 1:
        yield _leads(part)
    incomplete = part.rows[part.rows["coverage"] < 1].drop_duplicates("score")
    for row in incomplete.itertuples():
        covered = percent(row.coverage, 0)
        yield f"{row.score} scores only likely candidates here, and they cover {covered} of the hits."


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
