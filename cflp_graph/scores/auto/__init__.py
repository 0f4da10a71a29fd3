"""The score `auto`: a model trained on links held out of the training data itself."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ... import workers
from ...data.snapshot import Snapshot
from ...errors import InputError
from ...splits.stream import Stream
from ...splits.task import Task
from ..next_target import TargetRanker
from ..score import Score
from ..scorer import Scorer
from .models import Estimator, UsersClassifier


def _fit(snapshot: Snapshot, task: Task, rng: np.random.Generator, classifier: Estimator | None = None) -> Scorer:
    from .learn import Learner  # its recipes name other scores, which import this one

    return Learner(classifier).scorer(snapshot, task, rng)


def _fit_next(
    stream: Stream, task: Task, known: int, rng: np.random.Generator, classifier: Estimator | None = None
) -> TargetRanker:
    from .next_target import learn

    with workers.one_blas_thread():
        return learn(stream, task, known, rng, classifier)


AUTO = Score(
    name="auto",
    title="Learned model",
    formula="The chance of a link, by a model that learns from links held out of the training data",
    source="This toolkit; see docs/methods.md",
    fit=_fit,
    fit_next=_fit_next,
    seeded=True,
    uses_contacts=True,
    uses_attributes=True,
    gives_probabilities=True,
    ranks_hits=True,
)


def auto_with(classifier: Any, name: str) -> Score:
    """`auto`, with a user's scikit-learn classifier in place of its own."""
    if not hasattr(classifier, "predict_proba") and not hasattr(classifier, "decision_function"):
        raise InputError(f"{name} cannot rank pairs: it has neither predict_proba nor decision_function.")
    fit_next = partial(_fit_next, classifier=UsersClassifier(classifier))
    return replace(AUTO, name=name, title=name, fit=partial(_fit_supplied, classifier, name), fit_next=fit_next)


def _fit_supplied(classifier: Any, name: str, snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
    scorer = _fit(snapshot, task, rng, UsersClassifier(classifier))
    # A learner falls back on a plain score, which gives no probabilities. That must not go under the classifier's name.
    if np.isnan(scorer.probabilities(np.zeros(1))).any():
        raise InputError(f"There are too few links to train {name} on. Use auto, which then takes a plain score.")
    return scorer
