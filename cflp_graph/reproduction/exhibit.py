"""One figure or table of a paper as we redraw it, and the numbers that the papers print, by recipe."""

from dataclasses import dataclass

import pandas as pd

from ..figures.canvas import Canvas

# Benson and Kleinberg 2019, Tables 1 and 2: core, fringe, core-core links, core-fringe links.
CORE_FRINGE = {
    "email-Enron": (148, 18_444, 1_344, 41_883),
    "email-W3C": (1_995, 18_086, 1_777, 30_097),
    "email-Enron-1": (37, 7_511, 86, 11_862),
    "email-Enron-2": (37, 6_440, 81, 10_648),
    "email-Enron-3": (37, 6_379, 80, 10_390),
    "email-Enron-4": (37, 6_587, 95, 10_987),
    "call-Reality": (91, 8_927, 127, 10_512),
    "text-Reality": (91, 1_087, 32, 1_920),
}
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
# Where the core-fringe paper's text puts the best amount of fringe.
BEST_D = {
    (f"email-Enron-{part}", score): "mostly 10 to a few hundred" for part in range(1, 5) for score in ("cn", "jaccard")
}
BEST_D["call-Reality", "cn"] = "about 100"
BEST_D["call-Reality", "jaccard"] = "about half"
BEST_D["text-Reality", "cn"] = "about 10"


@dataclass(frozen=True)
class Exhibit:
    file: str
    """The name of its picture and its CSV file, without their endings."""
    title: str
    text: str
    figure: Canvas | None = None
    table: pd.DataFrame | None = None
