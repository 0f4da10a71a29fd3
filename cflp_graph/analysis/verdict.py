"""What a curve lets us claim. Claims rest on three prefixes that were fixed before the test links were seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from ..data.arrays import Floats, Ints
from ..data.ordering import Ordering, spread_points
from ..scores.score import Score
from ..splits.seeds import Purpose, Trial
from ..splits.split import Split
from .paired import Gain
from .probe import Probe, probe_test
from .recommendation import recommend
from .tally import Tally

CONTRASTS = (("all", "none"), ("recommended", "none"), ("recommended", "all"))
NEGLIGIBLE = 0.005
"""A difference in accuracy that the description of a curve's shape ignores."""
RIVAL_ORDERS, RIVAL_POINTS, MARGIN_POINTS = 4, 6, 20


@dataclass(frozen=True)
class Verdict:
    recommended_d: int
    accuracy: dict[str, float]
    """With `none`, the `recommended` amount and `all` of the fringe."""
    seen_accuracy: dict[str, float]
    gains: dict[tuple[str, str], Gain]
    seen_gains: dict[tuple[str, str], Gain]
    over_random: Gain | None
    """The ordering's mean lead over random ones, at log-spaced d."""
    margins: dict[int, float]
    """At log-spaced d, half the width of the interval of the gain over no fringe, for pictures."""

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
    def finding(self) -> str:
        return _finding(self.gains)

    def advised_d(self, steps: int) -> int:
        """What to use from now on: the amount chosen in training, unless the test links clearly overrule it."""
        if self.finding == "the fringe hurts":
            return 0
        if self.finding == "the fringe helps" and not self.recommended_d:
            return steps
        return self.recommended_d

    @property
    def seen_finding(self) -> str:
        return _finding(self.seen_gains)


def _finding(gains: dict[tuple[str, str], Gain]) -> str:
    """Either of two one-sided 2.5% tests can claim a gain, so a false claim has a chance of at most 5%."""
    everything, recommended = gains["all", "none"].sign, gains["recommended", "none"].sign
    if recommended > 0 and (everything < 0 or gains["recommended", "all"].sign > 0):
        return "some fringe helps, the rest hurts"
    if everything > 0 or recommended > 0:
        return "the fringe helps"
    return "the fringe hurts" if everything < 0 else "no clear difference"


def judge(split: Split, score: Score, ordering: Ordering, trial: Trial, points: int) -> Verdict:
    """One trial's verdict, at a cost in proportion to the `points` that the sweep itself evaluated."""
    graph, order = split.train, trial.order(ordering)
    chosen = recommend(graph, split.task, score, order, trial.rng(Purpose.ADVICE), points)
    places = {"none": 0, "recommended": chosen, "all": len(order)}
    by_d = {
        d: Tally.of(
            score.fit(graph.with_fringe(order.prefix(graph.core, d)), split.task, trial.rng(Purpose.SCORE)), split
        )
        for d in set(places.values())
    }
    tallies = {name: by_d[d] for name, d in places.items()}
    (first, second), seen = split.test, split.test_seen
    seen_negatives = max(int(tallies["all"].seen_negatives.sum()), 1)
    gains, seen_gains = {}, {}
    for pair in CONTRASTS:
        one, other = tallies[pair[0]], tallies[pair[1]]
        gains[pair] = Gain.of(one.placements - other.placements, first, second, split.negatives)
        differences = one.seen_placements - other.seen_placements
        seen_gains[pair] = Gain.of(differences, first[seen], second[seen], seen_negatives)
    lead, margins = None, {}
    if not ordering.shuffled and len(ordering) > 1:
        rng = trial.rng(Purpose.VERDICT)
        probe = probe_test(split, score, rng)
        rivals, count = (RIVAL_ORDERS, RIVAL_POINTS) if score.neighbourhood else (2, int(np.clip(points // 4, 1, 4)))
        lead = _lead_over_random(probe, graph.core, order, rivals, count, rng)
        margins = _margins(probe, graph.core, order) if score.neighbourhood else {}
    return Verdict(
        chosen,
        {name: tally.auc for name, tally in tallies.items()},
        {name: tally.auc_seen for name, tally in tallies.items()},
        gains,
        seen_gains,
        lead,
        margins,
    )


def _lead_over_random(
    probe: Probe, core: int, ordering: Ordering, rivals: int, points: int, rng: np.random.Generator
) -> Gain:
    inside = spread_points(len(ordering), points + 2)[1:-1]

    def level(order: Ordering) -> Floats:
        mean: Floats = np.mean([probe.placements(order.prefix(core, d)) for d in inside], axis=0)
        return mean

    return probe.gain(level(ordering) - np.mean([level(ordering.shuffle(rng)) for _ in range(rivals)], axis=0))


def _margins(probe: Probe, core: int, ordering: Ordering) -> dict[int, float]:
    start, *later = spread_points(len(ordering), MARGIN_POINTS).tolist()
    without = probe.placements(ordering.prefix(core, start))
    return {start: 0.0} | {d: probe.gain(probe.placements(ordering.prefix(core, d)) - without).margin for d in later}


def shape(d: Ints, accuracy: Floats) -> tuple[str, int]:
    """The curve in the paper's terms, and the d that the term refers to. A description, not a finding."""
    best, start, end = accuracy.max(), accuracy[0], accuracy[-1]
    if best - accuracy.min() <= NEGLIGIBLE:
        return "flat", 0
    if start >= best - NEGLIGIBLE:
        return "none", 0
    if end < best - NEGLIGIBLE:
        return "intermediate", int(d[accuracy.argmax()])
    if len(dips := np.flatnonzero(accuracy < start - NEGLIGIBLE)):
        return "enough", int(d[dips[-1] + np.argmax(accuracy[dips[-1] :] >= start)])
    settled = int(d[np.flatnonzero(accuracy < best - NEGLIGIBLE)[-1] + 1])
    return ("saturates", settled) if 2 * settled <= d[-1] else ("all", int(d[-1]))
