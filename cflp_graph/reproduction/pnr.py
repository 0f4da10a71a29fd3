"""The figures and tables of the PNR paper."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ..errors import InputError
from ..figures.metrics import LABELS, plot_evaluation
from .datasets import Exhibit, PublicDatasets

PNR_NETWORKS = ("arenas-email", "pdzbase", "euroroad", "celegans-neural", "us-airports", "celegans-metabolic")
# Zhang and Chen 2018, Table 1: AUC × 100 with 10% held out.
SEAL = {
    "USAir": 96.62,
    "NS": 98.85,
    "PB": 94.72,
    "Yeast": 97.91,
    "Celegans": 90.30,
    "Power": 87.61,
    "Router": 96.38,
    "Ecoli": 97.64,
}
SEAL_BASELINES = {
    "cn": (93.80, 94.42, 92.04, 89.37, 85.13, 58.80, 56.43, 93.71),
    "jaccard": (89.79, 94.43, 87.41, 89.32, 80.19, 58.79, 56.40, 81.31),
    "aa": (95.06, 94.45, 92.36, 89.43, 86.95, 58.79, 56.43, 95.36),
    "ra": (95.77, 94.45, 92.46, 89.45, 87.49, 58.79, 56.43, 95.95),
}
# Scientific Reports 6:38938: precision at L with 10% held out.
PRECISION = {
    ("celegans-neural", "cn"): 0.095,
    ("celegans-neural", "spm"): 0.171,
    ("arenas-email", "cn"): 0.139,
    ("arenas-email", "spm"): 0.144,
}
SCORES = ["cn", "jaccard", "ra", "lp", "spm"]
AIRPORTS = "us-airports"


def exhibits(public: PublicDatasets) -> Iterator[Exhibit]:
    counts = public.counts(PNR_NETWORKS)
    yield Exhibit(
        "pnr-table-1",
        "Table 1: the networks, with arenas-email as a stand-in",
        "A university's mail stands in for the paper's. The paper's text was available to this project without its "
        "tables, so its claims, and not its numbers, stand beside ours below. The figures use each giant component "
        "with 10% of the links held out. Figure 1 is a diagram of the method.",
        table=counts[["name", "core", "core_core"]].set_axis(["network", "nodes", "links"], axis=1),
    )
    evaluations = [
        public.evaluate(name, SCORES, pnr=True, pnr_published=True, giant_component=True) for name in PNR_NETWORKS
    ]
    frame = pd.concat(evaluations, ignore_index=True)
    plain = frame[frame["calibration"] == "none"]
    yield Exhibit(
        "pnr-figure-2",
        "Figure 2: AUC and precision disagree",
        "As the paper says, scores of similar AUC can differ greatly in precision. Here it is Jaccard, and not "
        "resource allocation as the paper's text has it, whose precision is low.",
        plot_evaluation(plain[plain["dataset"] == AIRPORTS]),
    )
    yield Exhibit(
        "pnr-figure-3",
        "Figure 3: the two distributions and their ratio",
        "Common neighbours on US airports, by the paper's recipe. The ratio jumps about at high scores, where a bin "
        "holds few pairs.",
        replace(public.dataset(AIRPORTS).pnr("cn", published=True), dataset=AIRPORTS).plot(),
    )
    by_fraction = public.evaluate(
        AIRPORTS, SCORES, test_fraction=[0.05, 0.1, 0.2, 0.4], pnr_published=True, giant_component=True
    )
    yield Exhibit(
        "pnr-figure-4",
        "Figure 4: the size of the probe set",
        "The paper finds PNR ahead of the plain scores while the probe set is small. By its recipe, we find that for "
        "Jaccard alone.",
        plot_evaluation(by_fraction, ("precision",)),
    )
    yield Exhibit(
        "pnr-figure-5",
        "Figure 5: predicted links over the communities",
        "The paper finds that PNR predicts more links between communities than Jaccard does. Ours are Louvain's.",
        public.dataset(AIRPORTS).pnr("jaccard").plot_communities(),
    )
    table = frame.pivot_table("precision", ["dataset", "score"], "calibration", sort=False).rename(columns=LABELS)
    compared = table.reset_index()
    compared["plain, published elsewhere"] = [PRECISION.get(key, float("nan")) for key in table.index]
    yield Exhibit(
        "pnr-figure-6",
        "Figure 6: precision, plain and re-ranked",
        "The paper reports gains in most cases. Its recipe takes the links' distribution from training links, whose "
        "own presence inflates lp and spm, and here it often loses. Our default uses held-out training links, and "
        "keeps the plain order unless they show a gain. The last column is from Scientific Reports 6:38938.",
        plot_evaluation(frame, ("precision",)),
        compared,
    )
    yield Exhibit(
        "pnr-table-2",
        "Table 2: the best precision of any score",
        "The paper has PNR ahead on all six networks. PNR lifts a poor score much more than it lifts the best one.",
        table=table.groupby("dataset", sort=False).max().reset_index(),
    )
    yield Exhibit(
        "pnr-figure-7",
        "Figure 7: mean distance of the predicted links",
        "The paper finds PNR's pairs farther apart. Here most lists stay at 2, the least possible, since a pair with "
        "a common neighbour is that close whatever its score. The distance rises mainly where the published recipe "
        "fails, as with spm.",
        plot_evaluation(frame, ("mean_distance",)),
    )
    of_plain = frame.groupby(["dataset", "score"])["mean_similarity"].transform("first")
    yield Exhibit(
        "pnr-figure-8",
        "Figure 8: mean similarity of the predicted links, over the plain score's",
        "The paper finds PNR's pairs less similar. That must hold wherever PNR departs from the plain order, whose "
        "list has the highest scores.",
        plot_evaluation(frame.assign(mean_similarity=frame["mean_similarity"] / of_plain), ("mean_similarity",)),
    )
    yield from _baselines(public)


def _baselines(public: PublicDatasets) -> Iterator[Exhibit]:
    title = "A check of the scores against Zhang and Chen 2018, Table 1"
    rows = []
    try:
        for index, name in enumerate(SEAL):
            aucs = 100 * public.evaluate(f"seal-{name}", list(SEAL_BASELINES)).set_index("score")["auc"]
            row = {"graph": name}
            for score, theirs in SEAL_BASELINES.items():
                row[score] = f"{aucs[score]:.2f} ({theirs[index]:.2f})"
            rows.append(row)
    except InputError as error:  # these graphs can come only from a local folder
        yield Exhibit("baselines", title, f"Left out. {error.message}")
        return
    text = "AUC × 100, with the published value in brackets. The differences come from the random splits."
    yield Exhibit("baselines", title, text, table=pd.DataFrame(rows))
