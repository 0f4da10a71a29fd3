"""The score `auto`: a model trained on links held out of the training data itself."""

import numpy as np

from ...data.snapshot import Snapshot
from ...splits.task import PairKind, Task
from ..score import Score
from ..scorer import Scorer


def _fit(snapshot: Snapshot, task: Task, rng: np.random.Generator) -> Scorer:
    # scikit-learn is slow to import, and the other scores do without it.
    if task.pairs.are_ties:
        from .ties.learning import learn
    elif task.pairs is PairKind.FRINGE:
        from .outsiders.learning import learn
    else:
        from .learning import learn

    return learn(snapshot, task, rng)


AUTO = Score(
    name="auto",
    title="Learned model",
    formula="The chance of a link, by a blend of models that are fitted on validation folds",
    source="This toolkit; see docs/methods.md",
    fit=_fit,
    seeded=True,
    uses_contacts=True,
    uses_attributes=True,
    gives_chances=True,
    ranks_hits=True,
)
