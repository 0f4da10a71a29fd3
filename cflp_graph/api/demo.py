"""Store the generated network that `cflp demo` shows."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from itertools import count

from ..analysis.experiment import Experiment
from ..analysis.method import MOST_CONNECTED, Method
from ..analysis.prediction import Predictor
from ..analysis.sweep import sweep_windows
from ..data import generate
from ..data.ordering import Ordering
from ..data.snapshot import Snapshot
from ..scores.auto import AUTO
from ..scores.registry import find_scores
from ..splits.candidates import Choice
from ..splits.seeds import Trial
from ..splits.splitters import RandomSplit
from ..splits.task import PairKind, Task
from .dataset import Dataset
from .store import Store, connect
from .task_options import TaskOptions

SWEPT_SCORES = ("cn", "jaccard")


def connect_for_demo() -> Store:
    """A first start of the server takes long, and so do the imports and the compiling. They overlap."""
    with ThreadPoolExecutor(1) as thread:
        connecting = thread.submit(connect)
        for _ in _rehearsal():
            if connecting.done():
                break
        return connecting.result()


def _rehearsal() -> Iterator[object]:
    """The demo's analyses on a tiny network, a step at a time."""
    yield import_module(".reporting", __package__)
    yield import_module("..figures.curves", __package__)
    snapshot = Snapshot.of(generate.heavy_tailed(60, 200, 400, 800, repeats=5))
    ordering = Ordering.one_by_one(MOST_CONNECTED, snapshot.ids[snapshot.core :])
    experiment = Experiment(snapshot, RandomSplit(0.2), [ordering], Task(), 1, 0)
    yield sweep_windows([experiment], find_scores(SWEPT_SCORES), None, True)
    for kind in (PairKind.CORE, PairKind.FRINGE, PairKind.FADING):
        task = Task(forecast=True, pairs=kind, window=TaskOptions().next_window(snapshot, kind))
        predictor = Predictor.fit(snapshot, task, Method(AUTO, ordering), Trial(0))
        yield predictor.top_per_member(1, Choice(snapshot.linked))


def store_demo(store: Store, seed: int = 0) -> Dataset:
    """Under the name demo or, if that holds anything else, demo-2 and so on. Nothing is overwritten."""
    network = generate.demo(seed)
    names = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    name = next(
        name for name in names if name not in store or store[name].network().fingerprint() == network.fingerprint()
    )
    return store[name] if name in store else store.load(name, network)
