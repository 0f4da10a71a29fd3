"""Appending and deriving, before anything is stored."""

import pandas as pd
import pytest
from reading import links, load

from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.deriving import core_parts, with_other_core
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading

CALLS = pd.DataFrame({"from": list("abacdbe"), "to": list("bcbdeea"), "time": range(7)})
NODES = pd.DataFrame({"id": list("abcdez"), "town": list("xxyyxx"), "state": list("ssstss")})


def incoming(rows, rule=None, nodes=None):
    return Incoming(rows, Reading(), rule or CoreRule(), nodes, None)


@pytest.mark.parametrize(
    "rule", [CoreRule(), CoreRule(["a", "e"]), CoreRule(match="[ae]"), CoreRule(where="town=x"), CoreRule(top=2)]
)
def test_appending_in_parts_equals_loading_at_once(rule):
    parts = incoming(CALLS[:3], rule, NODES).fresh()
    for _ in range(2):
        parts = incoming(CALLS[3:]).added_to(parts)
        assert parts.fingerprint() == load(CALLS, rule, NODES).fingerprint()


def test_untimed_links_cannot_join_timed_ones():
    with pytest.raises(InputError, match="numeric times cannot be joined by links with no times"):
        incoming([("a", "b")]).added_to(incoming(CALLS).fresh())


def test_another_core_within_a_region():
    network = with_other_core(load(CALLS, nodes=NODES), CoreRule(where="town=x"), "state=s")
    assert list(network.ids) == list("abcez")
    assert (network.counts().core, network.counts().fringe) == (3, 1)
    assert links(network) == [("a", "b", 0), ("a", "b", 2), ("a", "e", 6), ("b", "c", 1), ("b", "e", 5)]


def test_parts_share_no_core_node():
    parts = core_parts(load(CALLS, CoreRule(match="[a-d]")), 2, seed=0)
    assert sorted(id for part in parts for id in part.ids if id != "e") == list("abcd")
