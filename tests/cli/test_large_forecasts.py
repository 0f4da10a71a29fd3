"""Long lists are printed a piece at a time, and a dataset past a limit is refused unread."""

from dataclasses import replace

import pytest

import cflp_graph as cflp
from cflp_graph import limits
from cflp_graph.api import reading
from cflp_graph.cli import output


@pytest.fixture(scope="module")
def net(session_store):
    yield session_store.load("sizeable", cflp.generate.heavy_tailed(20, 30, 40, 80, repeats=2))
    session_store.drop("sizeable")


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_list_is_the_same_in_any_number_of_pieces(net, cli, monkeypatch, format):
    arguments = ["predict", net.name, "--score", "ra", "--per-node", 2, "--no-check", "--format", format]
    whole = cli(*arguments).stdout
    monkeypatch.setattr(output, "ROWS_IN_A_PIECE", 7)
    assert cli(*arguments).stdout == whole


@pytest.mark.parametrize(
    ("pairs", "limit"), [("fringe", "SHORTLISTS"), ("existing", "LEARNED_LINKS"), ("fading", "LEARNED_CONTACTS")]
)
def test_a_dataset_too_large_to_learn_from_is_not_read(net, monkeypatch, pairs, limit):
    monkeypatch.setattr(limits, limit, replace(getattr(limits, limit), most=19))
    assert len(net.predict(pairs=pairs, score="lp", check=False).rows)
    monkeypatch.delattr(reading, "SnapshotReader")
    with pytest.raises(cflp.LimitError, match="limit of 19"):
        net.predict(pairs=pairs)
