"""One score's distribution among links and non-links, and the lists that it gives with and without PNR."""

from dataclasses import dataclass

from .. import limits
from ..data.arrays import key_pairs
from ..data.snapshot import Snapshot
from ..splits.candidates import Pairs
from ..splits.seeds import Purpose, Trial
from ..splits.task import Task
from .method import Method
from .pnr import Calibration, calibrate, calibrate_as_published
from .top import top_pairs

LINKS_FOR_EACH_PREDICTION = 10


@dataclass(frozen=True)
class Lists:
    """What a picture of the predictions over the core needs."""

    core: int
    links: Pairs
    plain: Pairs
    reranked: Pairs


def distributions(
    whole: Snapshot, task: Task, method: Method, trial: Trial, bins: int | None, published: bool
) -> tuple[Calibration, Lists | None]:
    """There are no lists where the core is too large to draw."""
    _, snapshot, task = method.prefix(whole, task, trial)
    scorer = method.score.fit(snapshot, task, trial.rng(Purpose.SCORE))
    if published:
        calibration = calibrate_as_published(scorer, bins)
    else:
        calibration = calibrate(snapshot, task, method.score, trial.rng(Purpose.CALIBRATION), bins)
    if len(snapshot.core_keys) > limits.DRAWN_LINKS.most:
        return calibration, None
    count = max(len(snapshot.core_keys) // LINKS_FOR_EACH_PREDICTION, 1)
    plain = top_pairs(scorer, count, fair=True).pairs
    reranked = top_pairs(calibration.rerank(scorer), count, fair=True).pairs if calibration.reranks else plain
    return calibration, Lists(snapshot.core, key_pairs(snapshot.core_keys), plain, reranked)
