"""What the report's search holds is what `predict --for` lists."""

import json

import numpy as np
import pytest
from club import CORE, MARKUP, club, contents_of, models_of
from graphs import graph_of

from cflp_graph import limits
from cflp_graph.data.addresses import display_names
from cflp_graph.report import members as member_lists
from cflp_graph.report.cells import share
from cflp_graph.report.records import HEADINGS
from cflp_graph.splits.task import PairKind


@pytest.fixture(scope="module")
def contents():
    return contents_of(club(), HEADINGS)


def gather_members(contents, budget):
    return member_lists.MemberLists(contents, None).pack(None, [], budget)


def assert_lists_are_the_models(members, contents):
    data = json.loads(members.data)
    ids = data["ids"]
    contacts = {node: [] for node in range(len(ids))}
    for node, others in data["links"].items():
        for other in others:
            contacts[int(node)].append(other)
            contacts[other].append(int(node))
    lists = {kind["heading"]: kind["lists"] for kind in data["kinds"]}
    for kind, model in models_of(contents).items():
        for member, _ in data["members"][::3]:
            expected = model.predict(10, for_=ids[member]).rows
            rows = lists[HEADINGS[kind]].get(str(member), [])
            assert [ids[row[1]] for row in rows] == expected["target"].tolist()
            assert [row[2] for row in rows] == list(map(share, expected["probability"]))
            common = [[node for node in contacts[row[1]] if node in contacts[member]] for row in rows]
            common = [
                sorted(each) if row[1] in data["inside"] else each for row, each in zip(rows, common, strict=True)
            ]
            assert [[ids[node] for node in nodes] for nodes in common] == expected["via"].tolist()


def test_every_member_has_the_models_lists_and_all_the_reasons(contents):
    members = gather_members(contents, 10**6)
    assert (members.listed, members.core) == (CORE, CORE)
    assert_lists_are_the_models(members, contents)
    assert "<" not in members.data
    assert MARKUP in json.loads(members.data)["ids"]


def test_a_small_budget_keeps_the_members_with_most_contacts_whole(contents):
    members = gather_members(contents, 12_000)
    assert 0 < members.listed < CORE
    assert len(members.data.encode()) <= 12_000
    degrees = np.sort(club().adjacency.degrees[:CORE])[::-1]
    assert [degree for _, degree in json.loads(members.data)["members"]] == degrees[: members.listed].tolist()
    assert_lists_are_the_models(members, contents)


def test_a_core_too_large_to_list_whole_is_asked_member_by_member(contents, monkeypatch):
    monkeypatch.setattr(limits, "PREDICTIONS", limits.Limit(100, "rows", ""))
    monkeypatch.setattr(member_lists, "MOST_PAIRS", 1000)
    members = gather_members(contents, 10**6)
    assert 0 < members.listed < CORE
    assert_lists_are_the_models(members, contents)


@pytest.mark.parametrize("budget", [-1, 0, 500])
def test_with_no_room_nobody_is_listed(contents, budget):
    assert gather_members(contents, budget).listed == 0


def test_a_graph_too_small_for_probabilities_still_has_lists():
    members = gather_members(contents_of(graph_of(3, 3, [(0, 1), (1, 2)]), [PairKind.CORE]), 10**6)
    assert json.loads(members.data)["kinds"][0]["lists"] == {"0": [[0, 1, "–"]], "1": [[1, 0, "–"]]}


def test_names_replace_ids_and_namesakes_stay_apart():
    assert display_names(club()).tolist()[4:8] == [
        "Łukasz Weiß",
        "Sam Lee (m5@acme.com)",
        "Sam Lee (m6@acme.com)",
        "m7@acme.com",
    ]
    assert display_names(graph_of(2, 2, [(0, 1)])).to_dict() == {"0": "0", "1": "1"}
