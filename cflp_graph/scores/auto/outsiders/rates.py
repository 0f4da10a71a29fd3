"""The chance of a pair that is not shortlisted: a power of each end's prominence."""

from dataclasses import dataclass

import numpy as np

from ....data.arrays import Array, Floats
from ..shared.optimum import least_loss

STEPS_IN_A_LOG = 4
"""Logarithms of prominence are rounded to such steps, so that pairs can be counted by class."""
LEAST_PROMINENCE = 0.01
LEAST_POWER = 0.05
MOST_POWER = 3.0
HIGHEST_CHANCE = 0.05
"""A pair with nothing for it but busy ends never displaces a good one from a list."""


def levels_of(prominence: Floats) -> Floats:
    levels: Floats = np.round(STEPS_IN_A_LOG * np.log(prominence + LEAST_PROMINENCE)) / STEPS_IN_A_LOG
    return levels


@dataclass(frozen=True)
class Tally:
    """For classes of pairs: the member's level, the outsider's, how many candidates there were, and how many hit."""

    member_levels: Array
    outsider_levels: Array
    candidates: Array
    hits: Array


@dataclass(frozen=True)
class Rates:
    log_scale: float
    member_power: float
    outsider_power: float

    @staticmethod
    def fit(tallies: list[Tally]) -> "Rates":
        """By Poisson's likelihood."""
        levels = np.hstack([[tally.member_levels, tally.outsider_levels] for tally in tallies])
        candidates = np.concatenate([tally.candidates for tally in tallies]) + 1e-9
        hits = np.concatenate([tally.hits for tally in tallies])
        all_hits = hits.sum() + 0.5

        def loss_and_gradient(powers: Floats) -> tuple[float, Floats]:
            """With the scale at its best, and the powers held weakly to 1."""
            expected = candidates * np.exp(powers @ levels)
            loss = hits.sum() * np.log(expected.sum()) - powers @ levels @ hits + np.sum((powers - 1) ** 2)
            return loss, levels @ (hits.sum() * expected / expected.sum() - hits) + 2 * (powers - 1)

        powers = least_loss(loss_and_gradient, np.ones(2), np.full(2, LEAST_POWER), MOST_POWER)
        return Rates(float(np.log(all_hits / (candidates @ np.exp(powers @ levels) + 1))), *powers.tolist())

    def chances(self, member_levels: Array, outsider_levels: Array) -> Floats:
        rates = np.exp(self.log_scale + self.member_power * member_levels + self.outsider_power * outsider_levels)
        chances: Floats = rates / (1 + rates / HIGHEST_CHANCE)
        return chances
