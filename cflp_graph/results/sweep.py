"""The curves of a sweep, and what they allow one to say."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ..data.arrays import run_starts
from ..errors import InputError
from .base import Result
from .evaluation import Evaluation

if TYPE_CHECKING:
    from ..analysis.experiment import Basis
    from ..analysis.sweep import Curve
    from ..figures.canvas import Canvas

ORDER_FINDINGS = {1: "beats a random order", 0: "no clear difference", -1: "loses to a random order"}
MOST_SAVED_POINTS = 2_000


@dataclass(frozen=True)
class DatasetSweep:
    name: str
    dates: bool
    by: str | None
    basis: "Basis"
    curves: list["Curve"]


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    datasets: tuple[DatasetSweep, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each dataset, score, order and d."""
        return pd.concat([_rows(part.name, curve) for part, curve in self._curves()], ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """A row for each curve: its landmarks, its verdict, and what they rest on."""
        return pd.DataFrame(
            [{"dataset": part.name, **_summary(curve), **asdict(part.basis)} for part, curve in self._curves()]
        )

    def influence(self, count: int = 5) -> pd.DataFrame:
        """The nodes or groups whose arrival raised and lowered the accuracy most, in hindsight."""
        rows = [
            (part.name, curve.score, curve.order, *step)
            for part, curve in self._curves()
            for step in influential_steps(curve, count)
        ]
        return pd.DataFrame(rows, columns=["dataset", "score", "order", "d", "added", "change"])

    def plot(self, file: str | Path | None = None, *, snr: bool = False) -> "Canvas":
        """Accuracy against d, a panel for each dataset and score; with `snr`, the empirical SNR beneath."""
        from ..figures.curves import plot_sweep

        return plot_sweep(self.datasets, snr).saved(file)

    def records(self) -> pd.DataFrame:
        """The summary with each curve's turning points, as a saved run keeps them."""
        points = []
        for _, curve in self._curves():
            turns = np.flatnonzero(run_starts(curve.accuracy))
            turns = np.unique(np.append(turns[:: len(turns) // MOST_SAVED_POINTS + 1], len(curve.d) - 1))
            points.append((curve.d[turns].tolist(), curve.accuracy[turns].tolist()))
        return self.summary().join(pd.DataFrame(points, columns=["curve_d", "curve_accuracy"]))

    def _curves(self) -> list[tuple[DatasetSweep, "Curve"]]:
        return [(part, curve) for part in self.datasets for curve in part.curves]


Combinable = TypeVar("Combinable", Sweep, Evaluation)


def combine(results: Iterable[Combinable]) -> Combinable:
    """Several datasets' sweeps, or evaluations, as one result, with one frame and one plot."""
    parts: list[Any] = list(results) if isinstance(results, Iterable) else []
    if {type(part) for part in parts} not in ({Sweep}, {Evaluation}):
        raise InputError("combine takes a list of one or more sweeps, or of one or more evaluations.")
    joined: Any = (
        Sweep(sum((part.datasets for part in parts), ())) if isinstance(parts[0], Sweep) else Evaluation.joined(parts)
    )
    return joined  # type: ignore[no-any-return]


def _rows(name: str, curve: "Curve") -> pd.DataFrame:
    added = None if curve.added is None else curve.added.array.take(curve.d - 1, allow_fill=True)
    return pd.DataFrame(
        {
            **{"dataset": name, "score": curve.score, "order": curve.order, "d": curve.d, "added": added},
            **{column: getattr(curve, column) for column in ("accuracy", "accuracy_std", "snr", "two_paths")},
        }
    )


def _summary(curve: "Curve") -> dict[str, Any]:
    shape, shape_d = curve.shape
    row = {
        **{"score": curve.score, "order": curve.order, "steps": int(curve.d[-1]), "points": len(curve.d)},
        **{"trials": curve.trials, "accuracy_none": curve.accuracy[0], "accuracy_all": curve.accuracy[-1]},
        **{"best_d": int(curve.d[curve.best]), "accuracy_best": curve.accuracy[curve.best]},
        **{"shape": shape, "shape_d": shape_d},
    }
    if verdict := curve.verdict:
        row |= {"recommended_d": verdict.recommended_d, "accuracy_recommended": verdict.accuracy["recommended"]}
        row["advised_d"] = verdict.advised_d(int(curve.d[-1]))
        row |= {"verdict": verdict.finding, "verdict_seen": verdict.seen_finding}
        row |= {f"accuracy_{name}_seen": value for name, value in verdict.seen_accuracy.items()}
        gains = {f"{one}_vs_{other}": gain for (one, other), gain in verdict.gains.items()}
        gains |= {f"{one}_vs_{other}_seen": gain for (one, other), gain in verdict.seen_gains.items()}
        if verdict.over_random:
            row["order_verdict"], gains["order_vs_random"] = (
                ORDER_FINDINGS[verdict.over_random.sign],
                verdict.over_random,
            )
        for name, gain in gains.items():
            row |= {name: gain.mean, f"{name}_low": gain.low, f"{name}_high": gain.high}
    return row


class Step(NamedTuple):
    d: int
    added: str
    change: float


def influential_steps(curve: "Curve", count: int) -> list[Step]:
    """The `count` steps that raised the accuracy most, and then those that lowered it most."""
    if curve.added is None or not curve.complete:
        return []
    changes = np.diff(curve.accuracy)
    highest = np.argsort(-changes, kind="stable")[:count]
    lowest = np.argsort(changes, kind="stable")[:count]
    helped = highest[changes[highest] > 0]
    hurt = lowest[changes[lowest] < 0]
    return [Step(int(place) + 1, curve.added[place], float(changes[place])) for place in (*helped, *hurt)]
