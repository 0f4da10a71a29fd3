"""The chance that a link is missing at random, from a blend that learnt which links a validation fold held out."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ...data.arrays import Floats, Mask
from ...splits.splitters import FOLDS

BENDS = (0.25, 0.5, 0.75)
"""The quantiles of the held-out links' answers at which the curve may change its slope."""
SLOPES = (0.5, 6.0)
PRIOR_STRENGTH = 0.5


@dataclass(frozen=True)
class MissingLinks:
    """A rising curve from the blend's answer to the log-odds of a missing link, straight between its bends.

    A fold lacks its held-out links and the missing ones, but only the former are labelled. So even a sure link is
    labelled only some of the time, the blend's answers level off there, and the curve has to be steeper.
    """

    bends: Floats
    slopes: Floats
    level: float
    top_answer: float
    """The mean answer among as many of the likeliest candidates as there are missing links."""

    @staticmethod
    def fit(answers: Floats, held_out: Mask, weights: Floats, missing_share: float) -> "MissingLinks":
        """From examples that the blend has not seen. `missing_share` is as a share of the known links."""
        labelled_share = 1 / (1 + FOLDS * missing_share)
        bends = np.quantile(answers[held_out], BENDS)
        stretches = _stretches(answers, bends)
        weights = weights / weights[held_out].mean()

        def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
            level, slopes = parameters[0], parameters[1:]
            log_odds = level + slopes @ stretches
            absent = expit(log_odds)
            labelled = labelled_share * absent
            likelihood = np.where(held_out, log_expit(log_odds), np.log1p(-labelled))
            errors = weights * (1 - absent) * (labelled - held_out) / (1 - labelled)
            loss = PRIOR_STRENGTH * np.sum((slopes - 1) ** 2) - weights @ likelihood
            return loss, np.append(errors.sum(), stretches @ errors + 2 * PRIOR_STRENGTH * (slopes - 1))

        start = np.append(bends[0] - np.log(labelled_share), np.ones(len(stretches)))
        bounds = [(None, None), *[SLOPES] * len(stretches)]
        best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B").x
        level = float(best[0] + np.log1p(-labelled_share))
        missing = FOLDS * missing_share * held_out.sum()
        return MissingLinks(bends, best[1:], level, _top_mean(answers[~held_out], weights[~held_out], missing))

    def meeting(self, top_answer: float) -> "MissingLinks":
        """For a blend that gives this `top_answer` on the whole graph.

        That blend also learnt from the missing links, as non-links, so its answers drift from those fitted here.
        """
        return replace(self, bends=self.bends + (top_answer - self.top_answer))

    def log_odds(self, answers: Floats) -> Floats:
        stretches = _stretches(answers, self.bends)
        log_odds: Floats = self.level + (self.slopes[:, None] * stretches).sum(axis=0)
        return log_odds


def _top_mean(answers: Floats, weights: Floats, count: float) -> float:
    """Of the highest answers whose weights add up to `count`."""
    order = np.argsort(-answers, kind="stable")
    reached = np.minimum(np.cumsum(weights[order]), count)
    return float(np.average(answers[order], weights=np.diff(reached, prepend=0)))


def _stretches(answers: Floats, bends: Floats) -> Floats:
    """How far each answer goes along each straight part, counting from the first bend."""
    below = np.minimum(answers - bends[0], 0)
    lengths = np.diff(bends, append=np.inf)
    return np.vstack([below, np.clip(answers - bends[:, None], 0, lengths[:, None])])
