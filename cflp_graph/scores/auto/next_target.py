"""The pipeline for the next contact: a sample of earlier messages, their shortlists, and a calibrated model."""

import numpy as np
import pandas as pd
from scipy.special import expit

from ... import workers
from ...data.arrays import Floats, Ints, Mask, is_among, key_pairs, ordered_keys, pair_keys
from ...errors import InputError
from ...messages import note
from ...splits.stream import Messages, Queries, Stream
from ...splits.task import Task
from ..next_target import Listing, TargetRanker, by_recency, ranks_within
from ..scorer import HIGHEST_PROBABILITY
from .calibration import CalibratedModel
from .features.attributes import Attributes
from .features.moment import Moment
from .features.stream import StreamFeatures
from .features.table import Feature, FeatureTable
from .models import Estimator
from .recipes import NEXT_CONTACT
from .sample import Sample

QUERIES_IN_A_BLOCK = 2_000
OFF_THE_LIST = -1.0
"""The score of every target that is not on a query's shortlist."""


def learn(
    stream: Stream, task: Task, known: int, rng: np.random.Generator, classifier: Estimator | None = None
) -> TargetRanker:
    """From the first `known` contacts. With too few, the ranking is by recency."""
    recipe = NEXT_CONTACT
    messages = stream.messages(int(recipe.warm_up * known), known)
    if len(messages.queries) < recipe.fewest_hits:
        return _fallback(stream, task, known, rng, classifier)
    describer = _Describer(stream, task, stream.times[known - 1] - stream.times[0], messages.queries.times[0])
    drawn = np.sort(rng.permutation(len(messages.queries))[: recipe.messages])
    blocks = [(block, int(rng.integers(2**32))) for block in _blocks(drawn)]
    hits = np.sort(ordered_keys(messages.of_contact, messages.targets))
    sample = Sample.concatenate(list(workers.each(_sample, (describer, messages.queries, hits), blocks, "Learning")))
    if not sample.has_each_outcome(recipe.fewest_hits):
        return _fallback(stream, task, known, rng, classifier)
    estimators = [classifier or recipe.estimator]
    model = CalibratedModel.fit(estimators, sample, int(rng.integers(2**31)), cross_validated=True)
    return _Learnt(stream, describer, model)


def _fallback(
    stream: Stream, task: Task, known: int, rng: np.random.Generator, classifier: Estimator | None
) -> TargetRanker:
    if classifier is not None:
        raise InputError("There are too few contacts to train a classifier on. Use auto, which then goes by recency.")
    note("There are too few contacts to learn from, so auto ranks by recency.")
    return by_recency(stream, task, known, rng)


def _blocks(numbers: Ints) -> list[Ints]:
    return np.split(numbers, range(QUERIES_IN_A_BLOCK, len(numbers), QUERIES_IN_A_BLOCK))


class _Describer:
    """The shortlists of any queries, and their features. It learns nothing."""

    def __init__(self, stream: Stream, task: Task, span: float, first_query: float) -> None:
        self._features = StreamFeatures(stream, task.is_evidence(stream.snapshot), max(span, 1e-9))
        # They count links, so those of every query must be left out.
        self._attributes = Attributes(Moment(stream.snapshot.before(first_query), task)) if task.features else None

    def shortlists(self, queries: Queries) -> tuple[Ints, Ints, Ints]:
        """The query, the place on its list, and the target."""
        recipe = NEXT_CONTACT
        lists = self._features.shortlist(queries, recipe.partners, recipe.callers, recipe.followers, recipe.recent)
        rows, places = np.nonzero(lists >= 0)
        return rows, places, lists[rows, places]

    def table(self, queries: Queries, rows: Ints, places: Ints, targets: Ints) -> FeatureTable:
        named = self._features.columns(queries, rows, targets) | {"place_on_the_shortlist": places}
        columns = {Feature(name): values for name, values in named.items()}
        if self._attributes is not None:
            keys, inverse = np.unique(pair_keys(queries.senders[rows], targets), return_inverse=True)
            columns |= {each: values[inverse] for each, values in self._attributes.columns(*key_pairs(keys)).items()}
        return FeatureTable.of(columns)


def _sample(shared: tuple[_Describer, Queries, Ints], job: tuple[Ints, int]) -> Sample:
    """Every hit on the shortlists, and the misses the more sparsely the further down they are."""
    (describer, queries, hits), (numbers, seed) = shared, job
    rows, places, targets = describer.shortlists(queries[numbers])
    hit = is_among(ordered_keys(numbers[rows], targets), hits)
    rates = np.where(hit, 1, np.minimum(NEXT_CONTACT.places_in_full / (places + 1), 1))
    kept = np.random.default_rng(seed).random(len(rows)) < rates
    table = describer.table(queries[numbers], rows[kept], places[kept], targets[kept])
    return Sample.of(table, hit[kept], numbers[rows[kept]], rates[kept])


class _Learnt(TargetRanker):
    gives_probabilities = True

    def __init__(self, stream: Stream, describer: _Describer, model: CalibratedModel) -> None:
        super().__init__(stream)
        self._describer, self._model = describer, model

    def _of_block(self, job: tuple[Queries, Ints]) -> Listing:
        queries, numbers = job
        rows, places, targets = self._describer.shortlists(queries)
        log_odds = self._model.log_odds(self._describer.table(queries, rows, places, targets))
        return numbers[rows], targets, HIGHEST_PROBABILITY * expit(log_odds)

    def listing(self, queries: Queries, count: int = 0, allowed: Mask | None = None) -> Listing:
        jobs = [(queries[block], block) for block in _blocks(np.arange(len(queries)))]
        listed = workers.each(_Learnt._of_block, self, jobs, "Scoring targets")
        rows, targets, scores = map(np.concatenate, zip(*listed, strict=True))
        return rows, targets, scores

    def scores(self, queries: Queries, targets: Ints) -> Floats:
        return self._look_up(queries, np.arange(len(queries)), targets)[0]

    def standings(self, messages: Messages) -> tuple[Floats, Floats]:
        return self._look_up(messages.queries, messages.of_contact, messages.targets)

    def _look_up(self, queries: Queries, of_target: Ints, targets: Ints) -> tuple[Floats, Floats]:
        rows, listed, scores = self.listing(queries)
        places = pd.Index(ordered_keys(rows, listed)).get_indexer(ordered_keys(of_target, targets))
        lengths = np.bincount(rows, minlength=len(queries))[of_target]
        ranks = np.append(ranks_within(rows, scores), 0)[places]
        ranks = np.where(places < 0, (lengths + 1 + self.stream.choices) / 2, ranks)
        return np.append(scores, OFF_THE_LIST)[places], ranks
