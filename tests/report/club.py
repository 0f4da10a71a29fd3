"""A small timed network with awkward ids and names, and quick models of it."""

import numpy as np
import pandas as pd
from graphs import in_order, rng

from cflp_graph.analysis.method import Method
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.analysis.top import top_pairs
from cflp_graph.api.model import Model
from cflp_graph.api.report_contents import PAIRS_RANKED_AT_ONCE
from cflp_graph.data.clock import DAY, Clock
from cflp_graph.data.links import Links
from cflp_graph.data.network import text_index
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.errors import InputError
from cflp_graph.report.contents import Contents, Fit, Forecast, ReportOptions
from cflp_graph.results import Check
from cflp_graph.results.evaluation import Framing
from cflp_graph.scores.registry import find_score
from cflp_graph.splits.candidates import Choice
from cflp_graph.splits.seeds import Trial
from cflp_graph.splits.task import PairKind, Task, Window

MARKUP = "</script><img src=x onerror=alert(1)><!--"
FORMULA = '=HYPERLINK("x","y")'
LONG_ADDRESS = "bartholomew.featherstonehaugh.cholmondeley@international.accounts.example.com"
ARABIC = "ليلى حسن"
TEAMS = ["Sales", "R&D", MARKUP, "Legal"]
CORE, NODES = 40, 120
NAMES = {
    3: "Zoë Ångström",
    4: "Łukasz Weiß",
    5: "Sam Lee",
    6: "Sam Lee",
    7: " ",
    8: ARABIC,
    9: "Long " * 200,
    50: "山田 太郎",
}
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
    depts = {node: TEAMS[node // 10] for node in range(CORE)}
    domains = {node: f"firm{node // 20}.example" for node in range(CORE, NODES)}
    attributes = pd.DataFrame({"name": NAMES, "dept": depts, "domain": domains}).sort_index()
    return Snapshot(text_index(ids), CORE, links, attributes, Clock(1, 0))


def contents_of(snapshot, kinds=(PairKind.CORE, PairKind.FRINGE, PairKind.FADING), **options):
    """By a quick score, with no trial on the past."""
    method = Method(find_score("ra"), in_order(snapshot))
    window = Window(END, END + 40 * DAY) if snapshot.timed else None
    everyone = Choice(np.ones(snapshot.nodes, bool))
    forecasts = {}
    for kind in kinds:
        predictor = Predictor.fit(snapshot, Task(forecast=snapshot.timed, pairs=kind, window=window), method, Trial())
        fit = Fit(predictor, np.arange(snapshot.nodes), top_pairs(predictor.ranker, PAIRS_RANKED_AT_ONCE))
        forecasts[kind] = Forecast(fit, everyone, {}, InputError("No trial."))
    return Contents(
        name="club",
        options=ReportOptions(**options),
        snapshot=snapshot,
        window=window,
        stray_contacts=0,
        forecasts=forecasts,
        check=Check(dataset="club", runs=()),
        study=None,
    )


def models_of(contents):
    return {kind: Model("club", "ra", each.fit.predictor, Framing(), None) for kind, each in contents.fitted.items()}
