"""Append to just the part of a dataset that the rows touch, wherever that provably gives what the whole would."""

import json
from collections import Counter
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd

from ..data.addresses import addresses_of
from ..data.clock import Clock
from ..data.health import Pace
from ..data.network import Network, Role
from ..data.rules import Rules
from ..data.snapshot import Snapshot
from .categories import ReadTraffic, categorised, member_domains, own_domains, unanswered_after
from .loading import Incoming
from .network import phones


@dataclass(frozen=True)
class Outline:
    """What an append must know of the rest of a dataset. It is stored with the dataset."""

    clock: Clock
    pace: Pace | None
    member_domains: dict[str, int] | None
    """None where no node has an address."""

    @staticmethod
    def of(network: Network) -> "Outline":
        snapshot = Snapshot.of(network)
        pace = snapshot.health.pace if snapshot.timed and len(snapshot.links) else None
        return Outline(network.clock, pace, member_domains(network) if len(addresses_of(network)) else None)

    def dumps(self) -> str:
        return json.dumps(astuple(self))

    @staticmethod
    def loads(text: str) -> "Outline":
        clock, pace, domains = json.loads(text)
        return Outline(Clock(*clock), pace and Pace(*pace), domains)


def touched_pairs(incoming: Incoming, rules: Rules) -> pd.DataFrame | None:
    """The ids at the ends of the new links. None if the rows or the options can concern any other node."""
    new, rule = incoming.network, incoming.rule
    if new is None or incoming.nodes is not None or incoming.reading.aliases is not None:
        return None
    has_new_rule = rule.recorded or (rule.given and (rule.match is None or rule.match != rules.core_match))
    core_rests_on_others = rules.core_top or rules.core_where or rules.core_recorded
    ids_rest_on_others = phones.shaped(new.ids) or new.rules.aliases or (rules.two_mode and not rules.kinds)
    if has_new_rule or core_rests_on_others or ids_rest_on_others or not (new.attributes.empty and new.linked.all()):
        return None
    ids = new.ids.map(lambda id: rules.aliases.get(id, id))
    return pd.DataFrame({"source": ids[new.links.source], "target": ids[new.links.target]})


def added_to_part(
    incoming: Incoming, old: Network, outline: Outline, read_traffic: ReadTraffic, *, has_fringe: bool
) -> tuple[Network, Outline] | None:
    """As `Incoming.added_to`, where `old` has only the touched pairs. None if the rest might change, or matter."""
    assert incoming.network is not None
    if not old.clock == incoming.network.clock == outline.clock:
        return None
    new = incoming.joined_to(old)
    has_moved = (new.over(old.ids).roles != old.roles) & (old.roles != Role.UNLINKED)
    if has_moved.any() or new.rules.dumps() != old.rules.dumps():
        return None
    pace = outline.pace
    if (times := new.observed().links.times) is not None and not (pace := pace and pace.kept_by(times)):
        return None
    if outline.member_domains is None:
        return None if len(addresses_of(new)) else (new, Outline(outline.clock, pace, None))
    joining = new.over(new.ids.difference(old.ids[old.roles == Role.CORE]))
    domains = Counter(outline.member_domains) + Counter(member_domains(joining, has_fringe=True))
    if not has_fringe or own_domains(domains) != own_domains(outline.member_domains):
        return None
    is_unanswered = np.zeros(len(new.ids), bool)
    if new.timed and outline.clock.per_second is not None:
        if (found := unanswered_after(old.over(new.ids), new, read_traffic)) is None:
            return None
        is_unanswered = found
    return categorised(new, (domains, is_unanswered)), Outline(outline.clock, pace, dict(domains))
