"""Which members a blend has, and how much say each starts with."""

from .curves import Curves
from .members import Baseline, BoostedTrees, Logistic, Member, NeuralNetwork, Unfitted
from .shared.estimator import Classifier
from .supplied import Supplied
from .trees import LikelyPairTrees

LINKS_TO_TRUST_LINEAR = 5
LINKS_TO_TRUST_FLEXIBLE = 300
"""With this many distinct links to learn from, that kind of model starts with half the say."""
FEWEST_LINKS_FOR_FLEXIBLE = 100
FEWEST_LINKS_FOR_TREES_IN_A_FORECAST = 10_000
"""The future differs from the folds, so with fewer links trees add more noise than they find."""
FEWEST_PAIRS_FOR_TREES_IN_A_FORECAST = 50_000
"""They see as many as the core has links, if that is more."""
SAY_OF_CURVES_BESIDE_TREES = 0.1
"""It is small because the trees, and the line that is half of their answer, start from what the curves say."""


def members_for(links: int, forecast: bool, known_links: int, classifier: Classifier) -> list[Member]:
    """The more distinct `links` there are to learn from, the more of the prior weight goes to the flexible members.

    A user's `classifier` takes the place of them all.
    """
    if classifier is not None:
        return [Supplied(classifier)]
    fitted_share = links / (links + LINKS_TO_TRUST_LINEAR)
    baseline = Baseline(1 - fitted_share)
    if links < FEWEST_LINKS_FOR_FLEXIBLE:
        return [baseline, Logistic(fitted_share), Unfitted(NeuralNetwork.name), Unfitted(BoostedTrees.name)]
    if forecast and links < FEWEST_LINKS_FOR_TREES_IN_A_FORECAST:
        return [baseline, Curves(fitted_share)]
    if forecast:
        curves = Curves(fitted_share * SAY_OF_CURVES_BESIDE_TREES)
        pairs = max(FEWEST_PAIRS_FOR_TREES_IN_A_FORECAST, known_links)
        return [baseline, curves, LikelyPairTrees(fitted_share - curves.prior_weight, curves, pairs)]
    flexible_share = links / (links + LINKS_TO_TRUST_FLEXIBLE)
    return [
        baseline,
        Logistic(fitted_share * (1 - flexible_share)),
        NeuralNetwork(fitted_share * flexible_share / 2),
        BoostedTrees(fitted_share * flexible_share / 2, guide=NeuralNetwork.name),
    ]
