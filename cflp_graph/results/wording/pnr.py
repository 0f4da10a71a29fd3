"""What PNR selects, and why, in words."""

from ..base import Block, Spelling, summarise
from ..pnr import Pnr


@summarise.register
def _summary(result: Pnr, spell: Spelling) -> list[Block]:
    bins = result.to_frame()
    filled = bins["links"] + bins["non_links"] > 0
    highest = bins["high"].iloc[-1]
    ranges = ", ".join(_range(low, high, highest) for low, high in result.ranges())
    return [
        bins.loc[filled, "low":"selected"],
        f"{result.dataset}, {result.score}: PNR selects the scores {ranges}, and expects a precision of "
        f"{result.calibration.expected_precision:.3f}. {verdict(result)}",
    ]


def verdict(result: Pnr) -> str:
    if result.calibration.published:
        return "This is the published recipe, which scores links that are present and can mislead."
    if result.calibration.reranks:
        return "Re-ranking did clearly better on held-out links, so PNR departs from the plain order."
    return "Re-ranking did not do clearly better on held-out links, so PNR keeps the plain order."


def _range(low: float, high: float, highest: float) -> str:
    if high == highest:
        return f"{low:.3g} and above"
    return f"{low:.3g} to {high:.3g}"
