"""Which members a blend has, and how much say each starts with."""

from ..shared.supplied import Supplied
from .curves import Curves
from .members import Baseline, Logistic, Member
from .supplied import SuppliedMember
from .trees import LikelyPairTrees

LINKS_TO_TRUST_A_FIT = 5
"""With this many distinct links to learn from, the fitted members start with half the say."""
FEWEST_LINKS_FOR_CURVES = 100
FEWEST_LINKS_FOR_TREES = 10_000
"""The future differs from the folds, so with fewer links trees add more noise than they find."""
FEWEST_PAIRS_FOR_TREES = 50_000
"""They see as many as the core has links, if that is more."""
SAY_OF_CURVES_BESIDE_TREES = 0.1
"""It is small because the trees, and the line that is half of their answer, start from what the curves say."""


def members_for(links: int, known_links: int, supplied: Supplied | None) -> list[Member]:
    """The more distinct `links` there are to learn from, the more flexible the members.

    A user's classifier, if one is `supplied`, takes the place of them all.
    """
    if supplied is not None:
        return [SuppliedMember(supplied)]
    fitted_share = links / (links + LINKS_TO_TRUST_A_FIT)
    baseline = Baseline(1 - fitted_share)
    if links < FEWEST_LINKS_FOR_CURVES:
        return [baseline, Logistic(fitted_share)]
    if links < FEWEST_LINKS_FOR_TREES:
        return [baseline, Curves(fitted_share)]
    curves = Curves(fitted_share * SAY_OF_CURVES_BESIDE_TREES)
    pairs = max(FEWEST_PAIRS_FOR_TREES, known_links)
    return [baseline, curves, LikelyPairTrees(fitted_share - curves.prior_weight, curves, pairs)]
