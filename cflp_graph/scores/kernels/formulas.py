"""Every neighbourhood score, as a function of the overlap and the two degrees."""

import math

from ...data.arrays import Floats
from ...data.kernels import compiled, inlined

# A compiled loop takes a formula as a code, so that one compilation serves them all.
OVERLAP = 0
JACCARD = 1
SALTON = 2
SORENSEN = 3
HUB_PROMOTED = 4
HUB_DEPRESSED = 5
LEICHT = 6
ATTACHMENT = 7
UNION = 8
CODES = (OVERLAP, JACCARD, SALTON, SORENSEN, HUB_PROMOTED, HUB_DEPRESSED, LEICHT, ATTACHMENT, UNION)


@inlined
def neighbourhood_score(formula: int, common: float, left: float, right: float) -> float:
    """`common` is the (weighted) count of common neighbours of two nodes of degrees `left` and `right`."""
    if formula == OVERLAP:
        return common
    if formula == ATTACHMENT:
        return left * right
    if formula == UNION:
        return left + right - common
    if common == 0:  # 0/0 too
        return 0.0
    if formula == JACCARD:
        return common / (left + right - common)
    if formula == SALTON:
        return common / math.sqrt(left * right)
    if formula == SORENSEN:
        return 2 * common / (left + right)
    if formula == HUB_PROMOTED:
        return common / min(left, right)
    if formula == HUB_DEPRESSED:
        return common / max(left, right)
    if formula == LEICHT:
        return common / (left * right)
    return math.nan  # `Neighbourhood` refuses a code that has no branch here


@compiled
def apply_formula(formula: int, common: Floats, left: Floats, right: Floats, scores: Floats) -> None:
    for index in range(len(common)):
        scores[index] = neighbourhood_score(formula, common[index], left[index], right[index])
