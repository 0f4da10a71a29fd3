"""A dataset in words: its counts, and the health of its record."""

import pandas as pd

from ...messages import plural
from ..base import Block, Spelling, summarise
from ..health import Health
from ..info import Info
from .forecast import thin_end

SHOWN_OF_EACH_KIND = 10


@summarise.register
def _counts(result: Info, spell: Spelling) -> list[Block]:
    return [result.to_frame()]


@summarise.register
def _health(result: Health, spell: Spelling) -> list[Block]:
    clock = result.clock

    def brief(times: pd.Series) -> list[str]:
        return [clock.show_briefly(time, result.end - result.start) for time in times]

    start, end = brief(pd.Series([result.start, result.end]))
    verdict = "Its end is sound." if result.thin_end is None else thin_end(result.thin_end, clock, spell)
    volume = result.volume.drop(columns="end")
    volume["start"] = brief(volume["start"].map(clock.time_of_moment))
    blocks: list[Block] = [f"The record of {result.dataset!r} runs from {start} to {end}. {verdict}", volume]
    if result.findings.empty:
        return [*blocks, "There is no gap, thin stretch or mass mail, and no member went quiet."]
    shown = result.findings.groupby("finding").head(SHOWN_OF_EACH_KIND)
    blocks.append(shown.assign(start=brief(shown["start"]), end=brief(shown["end"])))
    if more := len(result.findings) - len(shown):
        blocks.append(spell(f"--format csv has {plural(more, 'more finding')}."))
    if len(result.aliases):
        advice = "Check these likely new addresses, save them as a file, and merge them with load --append --aliases:"
        blocks += [spell(advice), result.aliases.to_csv(index=False, lineterminator="\n").strip()]
    return blocks
