"""Scores made of a pair's common neighbours and its two degrees.

N(x) is the set of x's neighbours, and k(x) its size. 0/0 is 0.
"""

import numpy as np

from ..data.arrays import Floats
from .kernels import formulas
from .score import Score
from .two_paths import Neighbourhood


def _inverse_logarithm(degrees: Floats) -> Floats:
    return 1 / np.log(degrees)


COMMON_NEIGHBOURS = Score.of_neighbours(
    Neighbourhood(),
    name="cn",
    title="Common neighbours",
    formula="|N(x) ∩ N(y)|",
    source="Newman 2001",
    aliases=("common neighbors",),
)
JACCARD = Score.of_neighbours(
    Neighbourhood(formulas.JACCARD),
    name="jaccard",
    title="Jaccard",
    formula="|N(x) ∩ N(y)| / |N(x) ∪ N(y)|",
    source="Jaccard 1901",
)
RESOURCE_ALLOCATION = Score.of_neighbours(
    Neighbourhood(weight=np.reciprocal),
    name="ra",
    title="Resource allocation",
    formula="Σ 1 / k(z), over z in N(x) ∩ N(y)",
    source="Zhou, Lü and Zhang 2009",
)
ADAMIC_ADAR = Score.of_neighbours(
    Neighbourhood(weight=_inverse_logarithm),
    name="aa",
    title="Adamic–Adar",
    formula="Σ 1 / ln k(z), over z in N(x) ∩ N(y)",
    source="Adamic and Adar 2003",
)
SALTON = Score.of_neighbours(
    Neighbourhood(formulas.SALTON),
    name="salton",
    title="Salton",
    formula="|N(x) ∩ N(y)| / √(k(x) k(y))",
    source="Salton and McGill 1983",
    in_report=False,
)
SORENSEN = Score.of_neighbours(
    Neighbourhood(formulas.SORENSEN),
    name="sorensen",
    title="Sørensen",
    formula="2 |N(x) ∩ N(y)| / (k(x) + k(y))",
    source="Sørensen 1948",
    in_report=False,
)
HUB_PROMOTED = Score.of_neighbours(
    Neighbourhood(formulas.HUB_PROMOTED),
    name="hpi",
    title="Hub promoted",
    formula="|N(x) ∩ N(y)| / min(k(x), k(y))",
    source="Ravasz et al. 2002",
    in_report=False,
)
HUB_DEPRESSED = Score.of_neighbours(
    Neighbourhood(formulas.HUB_DEPRESSED),
    name="hdi",
    title="Hub depressed",
    formula="|N(x) ∩ N(y)| / max(k(x), k(y))",
    source="Zhou, Lü and Zhang 2009",
    in_report=False,
)
LEICHT_HOLME_NEWMAN = Score.of_neighbours(
    Neighbourhood(formulas.LEICHT),
    name="lhn",
    title="Leicht–Holme–Newman",
    formula="|N(x) ∩ N(y)| / (k(x) k(y))",
    source="Leicht, Holme and Newman 2006",
    in_report=False,
)
PREFERENTIAL_ATTACHMENT = Score.of_neighbours(
    Neighbourhood(formulas.ATTACHMENT),
    name="pa",
    title="Preferential attachment",
    formula="k(x) k(y)",
    source="Barabási et al. 2002",
    in_report=False,
)
TOTAL_NEIGHBOURS = Score.of_neighbours(
    Neighbourhood(formulas.UNION),
    name="tn",
    title="Total neighbours",
    formula="|N(x) ∪ N(y)|",
    source="The denominator of Jaccard 1901",
    aliases=("total neighbors",),
    in_report=False,
)
