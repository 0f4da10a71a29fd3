"""The options of a load that stay with the dataset, so that an append treats its rows alike."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import InputError


@dataclass(frozen=True)
class Rules:
    """A listed core needs no rule: its nodes are all there, and those that an append brings are fringe."""

    everyone: bool = False
    core_match: str | None = None
    core_where: str | None = None
    core_top: int | None = None
    cutoff: object = None
    where: Sequence[str] = ()
    max_recipients: int | None = None
    core_recorded: bool = False
    all_recorded: bool = False
    owners: Sequence[str] = ()
    """The ids of the people whose mailboxes were loaded, where the mail showed it."""
    two_mode: bool = False
    """Every link joins the core, which is the first kind of node, to the fringe, which is the second."""
    kinds: Sequence[str] = ()
    """In two-mode data, the words that start the ids of each side, unless the file's own ids were distinct."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Each id that stands for another, with the id at the end of its chain."""
    phone_region: str | None = None
    """The country of the phone numbers that have no country code."""
    epoch: str | None = None
    """The date that numeric times count seconds from, or `unknown`."""
    part_of_top: bool = False
    """The core is a part of one that `core_top` chose. It has the same bias, but an append does not choose anew."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """For nodes from the user's own graph, the property that identifies those of each label."""
    prefixed: Sequence[str] = ()
    """The labels whose nodes have ids such as `Person:7`, because another label has the same keys."""
    directed: bool | None = None
    """The user's word on whether rows have their sender first. Without one, each source speaks for itself."""

    @property
    def by_activity(self) -> bool:
        return self.core_top is not None or self.part_of_top

    def dumps(self) -> str:
        unset = Rules()
        given = {name: value for name, value in vars(self).items() if value != getattr(unset, name)}
        return json.dumps(given, default=str)

    @staticmethod
    def loads(text: str) -> "Rules":
        try:
            return Rules(**json.loads(text))
        except (ValueError, TypeError) as error:
            raise InputError(f"{text!r} is not a dataset's rules as an export writes them.") from error
