"""A score that is fitted once, and answers many questions."""

from ..analysis.prediction import Predictor
from ..data.names import find_node
from ..errors import InputError
from ..limits import PREDICTIONS
from ..results.prediction import Prediction
from ..splits.task import PairKind


class Model:
    """A fitted score, from `Dataset.fit`. It holds the data as it was then.

    Attributes
    ----------
    dataset : str
        The name of the dataset that it was fitted on.

    Examples
    --------
    >>> model = mail.fit("ra", horizon="180d")
    >>> len(model.predict(3, for_="member-007").to_frame())
    3
    """

    def __init__(self, dataset: str, score: str, predictor: Predictor) -> None:
        self.dataset = dataset
        self._score = score
        self._predictor = predictor

    def predict(self, top: int = 20, *, for_: str | None = None) -> Prediction:
        """List the likeliest hits.

        Parameters
        ----------
        top : int, default 20
            How many pairs.
        for_ : str, optional
            A node's id, to list only its pairs.
        """
        if top < 1:
            raise InputError(f"--top must be at least 1, not {top}.")
        PREDICTIONS.check(top, "--top")
        predictor = self._predictor
        snapshot, task = predictor.snapshot, predictor.task
        ends = snapshot.ids[: snapshot.core] if task.pairs is PairKind.CORE else snapshot.ids
        node = None if for_ is None else find_node(str(for_), ends, self.dataset)
        return Prediction(
            dataset=self.dataset,
            score=self._score,
            pnr=predictor.pnr,
            rows=predictor.top(top, node),
            d=predictor.d,
            new_links=predictor.new_links,
            pairs=task.pairs.value,
            window=task.window,
            start=predictor.start,
            candidates=predictor.plain.candidates.count
            if node is None
            else len(predictor.plain.candidates.of_node(node)),
            clock=snapshot.clock,
            features=task.features,
        )
