"""A dataset's counts speak for themselves."""

from ..base import Block, Spelling, summarise
from ..info import Info


@summarise.register
def _summary(result: Info, spell: Spelling) -> list[Block]:
    return [result.to_frame()]
