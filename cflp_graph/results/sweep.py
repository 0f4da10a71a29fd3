"""The curves of a sweep, and what they allow one to say."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from ..analysis.experiment import Basis
from ..analysis.sweep import Curve, DatasetSweep, influential_steps
from ..analysis.verdict import Verdict
from ..data.arrays import run_starts
from ..errors import InputError
from .base import Block, Result, Spelling
from .evaluation import Evaluation
from .wording.sweep import describe_sweep

if TYPE_CHECKING:
    from ..figures.canvas import Canvas

ORDER_FINDINGS = {1: "beats a random order", 0: "no clear difference", -1: "loses to a random order"}
MOST_SAVED_POINTS = 2_000
Columns = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """The accuracy of scores at each amount of fringe, from `Dataset.sweep`.

    There is a curve for each dataset, score and order. `to_frame` gives its points, and `summary` its verdict.
    With `windows`, the curve is the mean of the windows' own by their numbers of test links, and the verdict is from
    all those links.

    Attributes
    ----------
    datasets : tuple of DatasetSweep
        One for each dataset. Each has its `name`, the `clock` of its times, the attribute that its fringe
        was grouped `by`, its `curves`, and their `basis`: the kind of split, its cutoff, and the numbers of
        nodes, test links and unlinked pairs. Its `windows`, if any, each have a `number`, `start`, `end` and `basis`.

    Examples
    --------
    >>> sweep = mail.sweep(["cn", "jaccard"])
    >>> sweep.summary()["score"].tolist()
    ['cn', 'jaccard']
    >>> sweep.to_frame()["d"].head(3).tolist()
    [0, 1, 2]
    >>> figure = sweep.plot("curves.png")
    """

    datasets: tuple[DatasetSweep, ...]

    def to_frame(self, *, per_window: bool = False) -> pd.DataFrame:
        """A row for each dataset, score, order and d.

        Parameters
        ----------
        per_window : bool, default False
            Give each window's own curves in place of the pooled ones, with its `window` number, `start` and `end`.

        Returns
        -------
        pandas.DataFrame
            - `dataset`, `score`, `order`: which curve.
            - `d`: the number of steps of the fringe that are included.
            - `added`: the node or group of that step. It is missing where the trials differ, and in a pooled curve.
            - `accuracy`, `accuracy_std`: the AUC's mean and standard deviation over the trials.
            - `snr`: the empirical signal-to-noise ratio.
            - `two_paths`: the number of 2-paths between ordered pairs of core nodes.
        """
        frames = [pd.DataFrame(names | _points(curve)) for names, curve, _ in self._entries(per_window)]
        return pd.concat(frames, ignore_index=True)

    def summary(self, *, per_window: bool = False) -> pd.DataFrame:
        """A row for each curve: its landmarks, its verdict, and what they rest on.

        Parameters
        ----------
        per_window : bool, default False
            Give each window's own rows in place of the pooled ones, with its `window` number, `start` and `end`.

        Returns
        -------
        pandas.DataFrame
            - `dataset`, `score`, `order`, `trials`: which curve.
            - `steps`, `points`: the largest d, and how many values of d were evaluated.
            - `accuracy_none`, `accuracy_all`: with no fringe, and with all of it.
            - `best_d`, `accuracy_best`, `shape`, `shape_d`: the curve in hindsight.
            - `split`, `cutoff`, `core`, `fringe`, `test_links`, `unseen_test_links`, `negatives`: the split.
            - `windows`, if there are any: how many. `cutoff` is the first one's, `fringe` the last one's, and the
              numbers of pairs are sums.

            Unless `verdict=False`, also:

            - `recommended_d`, `accuracy_recommended`: the amount chosen from the training links alone. Over
              windows, the amount is the latest one's, and the accuracy is with each at its own.
            - `advised_d`: the amount to use, which is that one where the test links bear it out.
            - `verdict`, `order_verdict`: whether the fringe helps, and whether the order beats random ones.
            - `all_vs_none`, `recommended_vs_none`, `recommended_vs_all`, `order_vs_random`: differences in
              accuracy, each with its 95% interval in `_low` and `_high`.
            - Columns with `_seen`: the same among the pairs whose nodes were both seen in training.
        """
        return pd.DataFrame([names | _landmarks(curve) | basis for names, curve, basis in self._entries(per_window)])

    def influence(self, count: int = 5) -> pd.DataFrame:
        """The nodes or groups whose arrival raised and lowered the accuracy most, in hindsight.

        Parameters
        ----------
        count : int, default 5
            The most to list for each curve, of those that helped and of those that hurt.

        Returns
        -------
        pandas.DataFrame
            `dataset`, `score`, `order`, the step `d`, what it `added`, and the `change` in accuracy. A curve has
            rows only if it has every d, and its trials add the fringe in the same order. Over windows, the change
            is the mean of theirs by their test links, and `d` is the step in the latest one.
        """
        rows = [
            (part.name, curve.score, curve.order, *step)
            for part, curve in self._curves()
            for step in influential_steps(curve, count)
        ]
        return pd.DataFrame(rows, columns=["dataset", "score", "order", "d", "added", "change"])

    def plot(self, file: str | Path | None = None, *, snr: bool = False) -> "Canvas":
        """Accuracy against d, a panel for each dataset and score. A pooled curve is drawn over its windows' own.

        Parameters
        ----------
        file : str or Path, optional
            Where to save the figure, in the format that its ending names.
        snr : bool, default False
            Also draw the empirical SNR, beneath each panel.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from ..figures.curves import plot_sweep

        return plot_sweep(self.datasets, snr).saved(file)

    def records(self) -> pd.DataFrame:
        """The summary with each curve's turning points, as a saved run keeps them."""
        points = [_turning_points(curve) for _, curve in self._curves()]
        return self.summary().join(pd.DataFrame(points, columns=["curve_d", "curve_accuracy"]))

    def _summary(self, spell: Spelling) -> list[Block]:
        return describe_sweep(self.datasets, spell)

    def _curves(self) -> list[tuple[DatasetSweep, Curve]]:
        return [(part, curve) for part in self.datasets for curve in part.curves]

    def _entries(self, per_window: bool) -> Iterator[tuple[Columns, Curve, Columns]]:
        """Each curve, pooled or a window's own, between the columns that name it and those of its basis."""
        for part, curve in self._curves():
            dataset, names = {"dataset": part.name}, {"score": curve.score, "order": curve.order}
            if not per_window:
                count = {"windows": len(part.windows)} if part.windows else {}
                yield dataset | names, curve, _basis_columns(part.basis) | count
                continue
            if not part.windows:
                raise InputError(f"The sweep of {part.name!r} has no windows. Give --windows to have each one's rows.")
            for window, own in zip(part.windows, curve.windows or [curve], strict=True):
                span = {"start": part.clock.moment(window.start), "end": part.clock.moment(window.end)}
                basis = _basis_columns(window.basis)
                del basis["end"]  # the span says it
                yield dataset | {"window": window.number} | span | names, own, basis


Combinable = TypeVar("Combinable", Sweep, Evaluation)


def combine(results: Iterable[Combinable]) -> Combinable:
    """Join several datasets' sweeps, or evaluations, into one result with one frame and one plot.

    Parameters
    ----------
    results : iterable of Sweep, or iterable of Evaluation
        One or more, all of the same kind.

    Returns
    -------
    Sweep or Evaluation
        Their rows, in the order given.

    Raises
    ------
    InputError
        If there are none, or they are of any other kind or of both.

    Examples
    --------
    >>> other = store.load("other", cflp.generate.heavy_tailed(60, 200, 200, 600, team=10, seed=1))
    >>> both = cflp.combine(dataset.evaluate("cn") for dataset in (mail, other))
    >>> len(both.to_frame())
    2
    >>> store.drop("other")
    """
    given: list[Any] = list(results) if isinstance(results, Iterable) else []
    kinds = {type(result) for result in given}
    if kinds == {Sweep}:
        return Sweep(tuple(part for sweep in given for part in sweep.datasets))  # type: ignore[return-value]
    if kinds == {Evaluation}:
        return Evaluation.joined(given)  # type: ignore[return-value]
    raise InputError("combine takes a list of one or more sweeps, or of one or more evaluations.")


def _basis_columns(basis: Basis) -> Columns:
    columns = asdict(basis)
    del columns["windows"]  # they have rows of their own
    return columns


def _points(curve: Curve) -> Columns:
    return {
        "d": curve.d,
        "added": None if curve.added is None else curve.added.array.take(curve.d - 1, allow_fill=True),
        "accuracy": curve.accuracy,
        "accuracy_std": curve.accuracy_std,
        "snr": curve.snr,
        "two_paths": curve.two_paths,
    }


def _landmarks(curve: Curve) -> Columns:
    shape, shape_d = curve.shape
    steps = int(curve.d[-1])
    row = {
        "steps": steps,
        "points": len(curve.d),
        "trials": curve.trials,
        "accuracy_none": curve.accuracy[0],
        "accuracy_all": curve.accuracy[-1],
        "best_d": int(curve.d[curve.best]),
        "accuracy_best": curve.accuracy[curve.best],
        "shape": shape,
        "shape_d": shape_d,
    }
    return row | _verdict_columns(curve.verdict, steps) if curve.verdict else row


def _verdict_columns(verdict: Verdict, steps: int) -> Columns:
    row = {
        "recommended_d": verdict.recommended_d,
        "accuracy_recommended": verdict.accuracy["recommended"],
        "advised_d": verdict.advised_d(steps),
        "verdict": str(verdict.finding),
        "verdict_seen": str(verdict.seen_finding),
    }
    for amount, accuracy in verdict.seen_accuracy.items():
        row[f"accuracy_{amount}_seen"] = accuracy
    gains = {f"{one}_vs_{other}": gain for (one, other), gain in verdict.gains.items()}
    gains |= {f"{one}_vs_{other}_seen": gain for (one, other), gain in verdict.seen_gains.items()}
    if verdict.over_random:
        row["order_verdict"] = ORDER_FINDINGS[verdict.over_random.sign]
        gains["order_vs_random"] = verdict.over_random
    for name, gain in gains.items():
        row |= {name: gain.mean, f"{name}_low": gain.low, f"{name}_high": gain.high}
    return row


def _turning_points(curve: Curve) -> tuple[list[int], list[float]]:
    """Each d at which the accuracy changes, thinned if there are many, and the last; and the accuracy at each."""
    changes = np.flatnonzero(run_starts(curve.accuracy))
    stride = len(changes) // MOST_SAVED_POINTS + 1
    places = np.union1d(changes[::stride], len(curve.d) - 1)
    return curve.d[places].tolist(), curve.accuracy[places].tolist()
