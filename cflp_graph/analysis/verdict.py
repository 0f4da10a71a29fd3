"""What a curve lets us claim. Claims rest on three prefixes that were fixed before the test links were seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import median_low
from typing import Literal

import numpy as np

from ..data.arrays import Floats, Ints
from ..data.ordering import Ordering, spread_points
from ..scores.score import Score
from ..splits.candidates import Pairs
from ..splits.seeds import Purpose, Trial
from ..splits.split import Split
from .paired import Differences, Gain
from .probe import Probe, probe_test
from .ranking import Ranking
from .recommendation import recommend

CONTRASTS = (("all", "none"), ("recommended", "none"), ("recommended", "all"))
NEGLIGIBLE = 0.005
"""A difference in accuracy that the description of a curve's shape ignores."""
RIVAL_ORDERS = 4
"""How many random orderings an ordering is compared with."""
RIVAL_POINTS = 6
"""At how many values of d."""
COSTLY_RIVAL_ORDERS = 2
MOST_COSTLY_RIVAL_POINTS = 4
MARGIN_POINTS = 20

Gains = dict[tuple[str, str], Gain]
"""For each of the CONTRASTS, the first's gain over the second."""
Shape = Literal["flat", "none", "intermediate", "enough", "saturates", "all"]
"""How much fringe was best on one curve, in hindsight. With "enough", a little hurts and enough of it helps."""


class Finding(StrEnum):
    """What the test links show about the fringe."""

    SOME_HELPS = "some fringe helps, the rest hurts"
    HELPS = "the fringe helps"
    HURTS = "the fringe hurts"
    UNCLEAR = "no clear difference"


@dataclass(frozen=True)
class Evidence:
    """What one split's test links show, link by link, so that several windows' can be judged together."""

    recommended_d: int
    links: Pairs
    rankings: dict[str, Ranking]
    """By the amount of fringe."""
    over_random: Differences | None
    margins: dict[int, float]

    def changes(self, one: str, other: str) -> Differences:
        ours, theirs = self.rankings[one], self.rankings[other]
        return Differences(ours.placements - theirs.placements, *self.links, int(ours.negatives.sum()))

    def seen_changes(self, one: str, other: str) -> Differences:
        ours, theirs = self.rankings[one], self.rankings[other]
        first, second = (ends[ours.seen] for ends in self.links)
        return Differences(ours.seen_placements - theirs.seen_placements, first, second, int(ours.seen_negatives.sum()))


@dataclass(frozen=True)
class Verdict:
    """No fringe, the recommended amount and all of it, compared on all pairs and on the seen ones."""

    recommended_d: int
    """Chosen from the training links alone. Of several windows' choices, it is the latest."""
    accuracy: dict[str, float]
    """With `none`, the `recommended` amount and `all` of the fringe."""
    seen_accuracy: dict[str, float]
    gains: Gains
    seen_gains: Gains
    over_random: Gain | None
    """The ordering's mean lead over random ones, at log-spaced d."""
    margins: dict[int, float]
    """At log-spaced d, half the width of the interval of the gain over no fringe, for pictures of one window."""

    @staticmethod
    def of(windows: Sequence[Evidence]) -> "Verdict":
        """From the test links of all the windows, earliest first, each link at its own window's recommendation."""
        latest = windows[-1]
        accuracy, seen_accuracy = {}, {}
        for amount in latest.rankings:
            rankings = [window.rankings[amount] for window in windows]
            accuracy[amount] = _weighted([(each.auc, len(each.placements)) for each in rankings])
            seen_accuracy[amount] = _weighted([(each.auc_seen, len(each.seen_placements)) for each in rankings])
        leads = [window.over_random for window in windows if window.over_random]
        return Verdict(
            recommended_d=latest.recommended_d,
            accuracy=accuracy,
            seen_accuracy=seen_accuracy,
            gains={pair: Gain.across([window.changes(*pair) for window in windows]) for pair in CONTRASTS},
            seen_gains={pair: Gain.across([window.seen_changes(*pair) for window in windows]) for pair in CONTRASTS},
            over_random=Gain.across(leads) if leads else None,
            margins=latest.margins if len(windows) == 1 else {},
        )

    @staticmethod
    def pooled(trials: Sequence["Verdict"]) -> "Verdict":
        """Each trial is scored at its own recommendation, since the others have trained on its test links."""
        leads = [trial.over_random for trial in trials if trial.over_random]
        return Verdict(
            median_low(trial.recommended_d for trial in trials),
            {name: float(np.mean([trial.accuracy[name] for trial in trials])) for name in trials[0].accuracy},
            {name: float(np.mean([trial.seen_accuracy[name] for trial in trials])) for name in trials[0].accuracy},
            {pair: Gain.pooled([trial.gains[pair] for trial in trials]) for pair in CONTRASTS},
            {pair: Gain.pooled([trial.seen_gains[pair] for trial in trials]) for pair in CONTRASTS},
            Gain.pooled(leads) if leads else None,
            {d: float(np.mean([trial.margins[d] for trial in trials])) for d in trials[0].margins},
        )

    @property
    def finding(self) -> Finding:
        return _finding(self.gains)

    def advised_d(self, steps: int) -> int:
        """What to use from now on: the amount chosen in training, where the test links bear it out."""
        if self.finding is Finding.UNCLEAR and self.gains["recommended", "all"].sign <= 0:
            return steps
        if self.finding is Finding.HURTS:
            return 0
        if self.finding is Finding.HELPS and not self.recommended_d:
            return steps
        return self.recommended_d

    @property
    def seen_finding(self) -> Finding:
        return _finding(self.seen_gains)


def _weighted(windows: Sequence[tuple[float, int]]) -> float:
    """The mean of the windows' accuracies by their numbers of links. One with no link has no accuracy."""
    total = sum(links for _, links in windows)
    return sum(links / total * accuracy for accuracy, links in windows if links) if total else np.nan


def _finding(gains: Gains) -> Finding:
    """Either of two one-sided 2.5% tests can claim a gain, so a false claim has a chance of at most 5%."""
    all_helps = gains["all", "none"].sign > 0
    all_hurts = gains["all", "none"].sign < 0
    recommended_helps = gains["recommended", "none"].sign > 0
    recommended_beats_all = gains["recommended", "all"].sign > 0
    if recommended_helps and (all_hurts or recommended_beats_all):
        return Finding.SOME_HELPS
    if all_helps or recommended_helps:
        return Finding.HELPS
    if all_hurts:
        return Finding.HURTS
    return Finding.UNCLEAR


def examine(split: Split, score: Score, ordering: Ordering, trial: Trial, points: int) -> Evidence:
    """One trial's evidence, at a cost in proportion to the `points` that the sweep itself evaluated."""
    graph = split.train
    order = trial.order(ordering)
    chosen = recommend(graph, split.task, score, order, trial.rng(Purpose.ADVICE), points)
    amounts = {"none": 0, "recommended": chosen, "all": len(order)}
    by_d = {}
    for d in set(amounts.values()):
        prefix = graph.with_fringe(order.prefix(graph.core, d))
        by_d[d] = Ranking.of(score.fit(prefix, split.task, trial.rng(Purpose.SCORE)), split)
    rankings = {name: by_d[d] for name, d in amounts.items()}

    lead = None
    margins = {}
    if not ordering.shuffled and len(ordering) > 1:
        rng = trial.rng(Purpose.VERDICT)
        probe = probe_test(split, score, rng)
        if score.neighbourhood:
            lead = _lead_over_random(probe, order, RIVAL_ORDERS, RIVAL_POINTS, rng)
            margins = _margins(probe, order)
        else:
            rival_points = int(np.clip(points // 4, 1, MOST_COSTLY_RIVAL_POINTS))
            lead = _lead_over_random(probe, order, COSTLY_RIVAL_ORDERS, rival_points, rng)
    return Evidence(chosen, split.test, rankings, lead, margins)


def _lead_over_random(probe: Probe, order: Ordering, rivals: int, points: int, rng: np.random.Generator) -> Differences:
    inside = spread_points(len(order), points + 2)[1:-1]
    random_levels = [probe.along(order.shuffle(rng), inside).mean(axis=0) for _ in range(rivals)]
    leads = probe.along(order, inside).mean(axis=0) - np.mean(random_levels, axis=0)
    return Differences(leads, probe.first, probe.second, probe.negatives)


def _margins(probe: Probe, order: Ordering) -> dict[int, float]:
    points = spread_points(len(order), MARGIN_POINTS)
    without, *later = probe.along(order, points)
    margins = [Gain.of(each - without, probe.first, probe.second, max(probe.negatives, 1)).margin for each in later]
    return dict(zip(points.tolist(), [0.0, *margins], strict=True))


def shape(d: Ints, accuracy: Floats) -> tuple[Shape, int]:
    """The curve in the paper's terms, and the d that the term refers to. A description, not a finding."""
    best = accuracy.max()
    start = accuracy[0]
    if best - accuracy.min() <= NEGLIGIBLE:
        return "flat", 0
    if start >= best - NEGLIGIBLE:
        return "none", 0
    if accuracy[-1] < best - NEGLIGIBLE:
        return "intermediate", int(d[accuracy.argmax()])
    dips = np.flatnonzero(accuracy < start - NEGLIGIBLE)
    if len(dips):
        recovered = dips[-1] + np.argmax(accuracy[dips[-1] :] >= start)
        return "enough", int(d[recovered])
    short_of_best = np.flatnonzero(accuracy < best - NEGLIGIBLE)
    settled = int(d[short_of_best[-1] + 1])
    if 2 * settled <= d[-1]:
        return "saturates", settled
    return "all", int(d[-1])
