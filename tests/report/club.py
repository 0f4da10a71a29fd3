"""A small timed network with awkward ids and names, and quick models of it."""

import numpy as np
import pandas as pd
from graphs import in_order, rng

from cflp_graph.analysis.method import Method
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.api.model import Model
from cflp_graph.data.clock import DAY, Clock
from cflp_graph.data.links import Links
from cflp_graph.data.network import text_index
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.results.framing import Framing
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.seeds import Trial
from cflp_graph.splits.task import PairKind, Task, Window

MARKUP = "</script><img src=x onerror=alert(1)><!--"
FORMULA = '=HYPERLINK("x","y")'
LONG_ADDRESS = "bartholomew.featherstonehaugh.cholmondeley@international.accounts.example.com"
CORE, NODES = 40, 120
NAMES = {3: "Zoë Ångström", 4: "Łukasz Weiß", 5: "Sam Lee", 6: "Sam Lee", 7: " ", 50: "山田 太郎"}
END = 1_700_000_000


def club():
    ids = [MARKUP, FORMULA, LONG_ADDRESS]
    ids += [f"m{node}@acme.com" for node in range(3, CORE)]
    ids += [f"o{node}@elsewhere.org" for node in range(CORE, NODES)]
    generator = rng()
    source = generator.integers(CORE, size=700)
    inside = (source + generator.integers(1, 8, size=700)) % CORE
    outside = CORE + (2 * source + generator.integers(20, size=700)) % (NODES - CORE)
    target = np.where(generator.random(700) < 0.3, inside, outside)
    times = END - generator.integers(1, 200, size=2100) * float(DAY)
    links = Links.from_contacts(np.tile(source, 3), np.tile(target, 3), times)
    return Snapshot(text_index(ids), CORE, links, pd.DataFrame({"name": NAMES}), Clock(1, 0))


def models_of(snapshot, kinds=tuple(PairKind)):
    method = Method(find_score("ra"), in_order(snapshot))
    window = Window(END, END + 40 * DAY) if snapshot.timed else None
    models = {}
    for kind in kinds:
        predictor = Predictor.fit(snapshot, Task(forecast=snapshot.timed, pairs=kind, window=window), method, Trial())
        models[kind] = Model("club", "ra", predictor, Framing(), save=None)
    return models
