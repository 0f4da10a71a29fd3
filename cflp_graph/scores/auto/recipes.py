"""What differs between the kinds of pairs, and every number that was tuned."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from ...data.snapshot import Snapshot
from ...splits.task import PairKind, Task
from ..local_path import LOCAL_PATH
from ..neighbourhood import COMMON_NEIGHBOURS
from ..score import Score
from ..ties import DECAY
from .calibration import Caution
from .features.attributes import Attributes
from .features.messages import MessageSizes, SharedMessages
from .features.moment import Moment
from .features.neighbours import ActiveNeighbours, CommonNeighbours
from .features.nodes import Activity, Degrees
from .features.peers import Votes
from .features.rhythm import Rhythm
from .features.ridge import Ridge
from .features.table import Family
from .features.walks import Connectivity, Walks
from .folds import Folds, at_random, left_out_links, periods, windows
from .models import BoostedTrees, Estimator, LogisticRegression, NeuralNetwork, Prior
from .shortlist import MemberPairs, Outsiders, Shortlist, Sizes, Ties

MOST_CORE_FOR_ALL_PAIRS = 8_000
PLACES_ON_A_LARGE_CORE = 1_000_000
MOST_CORE_FOR_MATRICES = 2_500
MOST_ROW_WORK = 1_000_000_000
"""Members times entries of the matrix: a member's walks take a few passes over all the entries."""
LOW_MEAN_DEGREE = 5
LONG_WALKS = partial(Walks, longest=16)
"""Walks mix slowly, and cost little, where degrees are low."""
FEWEST_LINKS_TO_TRUST_A_FIT = 50
FEWEST_LINKS_FOR_DETAIL = 200
"""With fewer to learn from, more features only add noise."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    folds: Folds
    families: tuple[Callable[[Moment], Family], ...]
    shortlist: type[Shortlist]
    sizes: Sizes
    estimators: tuple[Estimator, ...]
    fallback: Score
    fewest_hits: int
    """With fewer of either outcome to learn from, the `fallback` ranks, and gives no probabilities."""
    caution: Caution = field(default_factory=Caution)
    bend_scale: float = 0.3
    most_hits_to_refit: int = 0
    """With so few, a model of all the rows is better than the mean of two models of half of them."""
    visits_every_pair: bool = True
    """Otherwise, two members with no common neighbour all score alike."""
    relevance: float = 0.5
    """Activity drifts, so a window counts for this share of one a horizon later."""

    def without(self, *families: type[Family]) -> "Recipe":
        return replace(self, families=tuple(each for each in self.families if each not in families))


NEW_CORE_LINKS = Recipe(
    folds=partial(periods, most=12, growth=0.15),
    families=(Degrees, CommonNeighbours, Activity, ActiveNeighbours, Votes, Attributes),
    shortlist=MemberPairs,
    sizes=Sizes(hits=20_000, misses=2_500, places=50_000, emphasis=0.3),
    caution=Caution(above=0.12, slope=0.68),
    bend_scale=0.1,  # its periods overlap, so a pair at the top counts several times
    estimators=(LogisticRegression(penalty=200, miss_weight=3, monotone=True), LogisticRegression(penalty=500)),
    fallback=COMMON_NEIGHBOURS,
    fewest_hits=1,
)
MISSING_CORE_LINKS = Recipe(
    folds=left_out_links,
    families=(Degrees, CommonNeighbours, Connectivity, Walks, Ridge, Attributes),
    shortlist=MemberPairs,
    sizes=Sizes(hits=20_000, misses=40_000, emphasis=0.3),
    # It has to be smooth: trees would tell a left-out link by the small change in its ends' traits.
    estimators=(NeuralNetwork(),),
    fallback=COMMON_NEIGHBOURS,
    fewest_hits=1,
)
OUTSIDERS = Recipe(
    folds=partial(windows, most=8, step=1.0),
    families=(Degrees, Activity, MessageSizes, SharedMessages, Votes, Attributes),
    shortlist=Outsiders,
    sizes=Sizes(hits=8_000, misses=8_000, places=200_000),
    caution=Caution(above=0.25, slope=0.6),
    most_hits_to_refit=3_000,
    estimators=(BoostedTrees(miss_weight=1.5), LogisticRegression(penalty=100, miss_weight=1.5)),
    fallback=LOCAL_PATH,
    fewest_hits=20,
)
TIES = Recipe(
    # Habits change, so recent windows that overlap teach more than older ones.
    folds=partial(windows, most=8, step=0.5),
    families=(Degrees, Activity, Rhythm, Attributes),
    shortlist=Ties,
    sizes=Sizes(hits=4_000, misses=4_000),
    caution=Caution(above=0.75, slope=0.6),
    estimators=(BoostedTrees(), LogisticRegression()),
    fallback=DECAY,
    fewest_hits=20,
)
FOR_FEW_LINKS = (LogisticRegression(penalty=10, monotone=True), Prior("log1p_common_neighbours", slope=2))
BACKGROUND = LogisticRegression(penalty=1, monotone=True)


class StreamRecipe(NamedTuple):
    partners: int = 40
    callers: int = 12
    followers: int = 8
    recent: int = 24
    """The shortlist's places for each of its sources."""
    messages: int = 60_000
    """How many are drawn to learn from."""
    warm_up: float = 0.2
    """The share of the contacts that only builds up a history."""
    places_in_full: float = 2
    """Further down a shortlist, a miss is drawn with a probability that falls as its place rises."""
    estimator: Estimator = BoostedTrees(fewest_hits=0, trees=120, depth=8, learning_rate=0.12, share_of_features=0.3)
    fewest_hits: int = 50


NEXT_CONTACT = StreamRecipe()


def recipe_for(snapshot: Snapshot, task: Task, classifier: Estimator | None) -> Recipe:
    """With the families that the data has, and that its size allows."""
    if task.pairs.are_ties:
        recipe = TIES
    elif task.pairs is PairKind.FRINGE:
        recipe = OUTSIDERS if task.forecast else replace(OUTSIDERS, folds=partial(at_random, most=8))
        if not snapshot.timed:
            recipe = recipe.without(Activity, MessageSizes, SharedMessages)
    elif task.forecast:
        recipe = NEW_CORE_LINKS
        if snapshot.seen.sum() > MOST_CORE_FOR_MATRICES or len(snapshot.core_keys) < FEWEST_LINKS_FOR_DETAIL:
            recipe = recipe.without(Votes)
        if len(snapshot.core_keys) < FEWEST_LINKS_TO_TRUST_A_FIT:
            recipe = replace(recipe, estimators=FOR_FEW_LINKS)
    else:
        recipe = _for_missing_links(snapshot)
        if classifier is not None:
            recipe = replace(recipe, folds=partial(at_random, most=30), sizes=replace(recipe.sizes, misses=1_000))
    if task.pairs is PairKind.CORE and snapshot.core > MOST_CORE_FOR_ALL_PAIRS:
        sizes = replace(recipe.sizes, misses=40_000, places=PLACES_ON_A_LARGE_CORE)
        recipe = replace(recipe, sizes=sizes, visits_every_pair=False)
    return recipe if classifier is None else replace(recipe, estimators=(classifier,))


def _for_missing_links(snapshot: Snapshot) -> Recipe:
    recipe = MISSING_CORE_LINKS
    if len(snapshot.core_keys) < FEWEST_LINKS_TO_TRUST_A_FIT:
        return replace(recipe.without(Walks, Ridge), estimators=FOR_FEW_LINKS)
    if snapshot.core > MOST_CORE_FOR_ALL_PAIRS or snapshot.core * len(snapshot.adjacency.indices) > MOST_ROW_WORK:
        return recipe.without(Connectivity, Walks, Ridge)
    if len(snapshot.adjacency.indices) < LOW_MEAN_DEGREE * snapshot.nodes:
        recipe = replace(recipe, families=tuple(LONG_WALKS if each is Walks else each for each in recipe.families))
    return recipe.without(Ridge) if snapshot.core > MOST_CORE_FOR_MATRICES else recipe
