"""Neo4j Browser on the private server, and the queries that are written for it."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from graphs import contacts

import cflp_graph as cflp
from cflp_graph.server import config
from cflp_graph.server.config import STYLE
from cflp_graph.store.bolt import cypher
from cflp_graph.store.explore import saved_queries

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "cypher.md").read_text(encoding="utf-8")
AWKWARD = 'it\'s "Zoë"; $limit // \\ \\u0022 `}\n日本'
ROWS = pd.DataFrame(
    [("a", "b", "2024-01-01"), ("a", "x", "2024-02-01"), ("c", "x", "2024-03-01"), ("b", "c", "2024-04-01")],
    columns=["source", "target", "time"],
)


def run(page, query=None):
    """Run what is in the editor, or else this query, and give the frame of its result."""
    frames = page.locator("[data-testid=frame]")
    before = frames.count()
    if query:
        page.locator("#monaco-main-editor").click()
        page.keyboard.insert_text(query)
    page.locator("[data-testid=editor-Run]").click()
    frames.nth(before).wait_for()
    return frames.first


def captions(frame):
    frame.locator("g.node text").first.wait_for()
    return frame.locator("g.node").all_text_contents()


def arrows(frame):
    return frame.locator(f"g.relationship path[fill='{STYLE['relationship.PREDICTED']['color']}']").count()


def are_ids(captions):
    return all(re.fullmatch(r"(member|outsider)-\d{4}", caption.strip()) for caption in captions)


@pytest.fixture
def predicted_demo(own_server):
    with cflp.connect() as store:
        network = cflp.generate.heavy_tailed(100, 1_000, 300, 3_000, team=10)
        links = replace(network.links, ways=np.ones(len(network.links), np.uint8))
        demo = store.load("demo", replace(network, links=links), replace=True)
        demo.predict(3, score="cn", check=False, write=True)
        demo.predict(per_node=20, score="cn", check=False, write=True)
        store.load("later", ROWS, replace=True).predict(1, score="cn", check=False, write=True)
        yield
        store.drop("demo")
        store.drop("later")


def test_browser_draws_from_a_fresh_profile_and_calls_nobody_else(own_server, predicted_demo, chromium, cli, tmp_path):
    page = chromium.new_page()
    addresses = []
    page.on("response", lambda response: addresses.append(urlsplit(response.url)))
    page.goto(cli("db", "browser", "--no-open", "--param", "dataset=demo").stdout.strip())
    page.locator("[data-testid=password]").fill(own_server.status().password)
    page.locator("[data-testid=connect]").click()
    page.get_by_text("Successfully set your parameters").wait_for()

    picture = run(page)
    assert are_ids(captions(picture))
    assert arrows(picture) == 5
    assert all(rank.isdecimal() for rank in picture.locator("g.relationship").all_text_contents() if rank)
    page.screenshot(path=tmp_path / "predictions.png")

    *drawings, senders, ordering = re.findall(r"^```cypher\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)
    one_node = cli("db", "browser", "--print", "--param", "node=member-0001").stdout
    for query, predicted in zip([*drawings, one_node], [3, 0, 5], strict=True):
        picture = run(page, query)
        assert are_ids(captions(picture)) and arrows(picture) == predicted
    mending = run(page, cli("db", "browser", "mend-roles", "--print").stdout)
    mending.get_by_text("Started streaming 1 record").wait_for()
    for query in (senders, ordering, saved_queries()["top-outsiders"].text):
        run(page, query).get_by_text("outsider-").first.wait_for()
    page.close()
    assert {address.hostname for address in addresses if address.scheme.startswith("http")} == {config.HOST}


def test_browser_is_given_every_parameter_of_the_saved_queries(store):
    (examples,) = store.query(cypher("browser/examples")).to_dict("records")
    assert {name for saved in saved_queries().values() for name in saved.parameters} <= set(examples)
    assert f"[{{{', '.join(examples)}}}]" in config.settings(1, 2)["browser.post_connect_cmd"]


@pytest.mark.parametrize(
    ("name", "given"),
    [("neighbourhood", {"node": "a", "at": "2024-01-15"}), ("top-members", {"limit": 2}), ("draw-core", {})],
)
def test_a_printed_query_answers_as_the_saved_one_and_a_name_stays_text(store, cli, name, given):
    store.load(AWKWARD, ROWS, core=["a", "b", "c"])
    given = given | {"dataset": AWKWARD}
    options = [f"--param={key}={value}" for key, value in given.items()]
    answer = store.query(cli("db", "browser", name, "--print", *options).stdout)
    assert len(answer)
    assert answer.equals(store.query(name, given))


def test_the_first_picture_is_of_the_predictions_or_else_of_the_core(store, cli):
    dataset = store.load("lone", ROWS, core=["a", "b", "c"])
    command = ("db", "browser", "--print", "--param", "dataset=lone")
    assert {member["id"] for member in store.query(cli(*command).stdout)["member"]} == {"a", "b", "c"}
    dataset.predict(1, score="cn", check=False, write=True)
    (reasons,) = store.query(cli("db", "browser", "--print").stdout)["reasons"]
    assert [between["id"] for _, between, _ in reasons] == ["b", "x"]


def test_a_pair_is_drawn_once_and_a_run_of_groups_is_no_list_of_pairs(store, cli):
    rows = contacts().assign(time=lambda rows: pd.to_datetime(rows["time"], unit="D"))
    staff = pd.DataFrame({"id": rows["source"].unique()}).assign(dept=lambda staff: staff["id"].str[-1])
    dataset = store.load("net", rows, core_match="^c", nodes=staff)
    pairs = dataset.predict(per_node=3, score="cn", check=False, write=True)
    groups = dataset.predict(group="dept", pairs="existing", score="cn", check=False, write=True)
    drawn = store.query("draw-predictions", {"dataset": "net", "limit": 1000})["predicted"]
    listed = set(map(frozenset, pairs.rows[["source", "target"]].to_numpy().tolist()))
    assert len(listed) < len(pairs.rows) and len(drawn) == len(listed)
    assert set(store.query("predictions", {"dataset": "net"})["run"]) == {pairs.run}
    assert "groups" in cli("query", "predictions", "--param=dataset=net", f"--param=run={groups.run}", status=2).stderr


def test_one_nodes_picture_is_of_an_outsider_or_of_the_users_own_nodes(store):
    def picture(node):
        (row,) = store.query("draw-predictions-for", {"dataset": "drawn", "node": node}).itertuples()
        return row.a["id"], row.b["id"], [path[1]["id"] for path in row.reasons], "dataset" not in row.a

    store.query(
        "CREATE (a:Drawn {id: 'a'})-[:CALLED]->(b:Drawn {id: 'b'})-[:CALLED]->(:Drawn {id: 'x'}), (a)-[:CALLED]->(b)",
        write=True,
    )
    try:
        dataset = store.load("drawn", cypher="MATCH (a:Drawn)-->(b) RETURN a, b", key="id", core=["a", "b"])
        for is_own in (False, True):
            dataset.predict(per_node=1, pairs="fringe", score="cn", check=False, write=True, write_back=is_own)
            assert picture("a") == picture("x") == ("a", "x", ["b"], is_own)
    finally:
        store.query("MATCH (n:Drawn) DETACH DELETE n", write=True)


def test_what_cannot_be_opened_is_explained(store, cli):
    assert "no dataset named 'nobody'" in cli("db", "browser", "--print", "--param", "dataset=nobody", status=2).stderr
    assert "for a saved query" in cli("db", "browser", "RETURN $x", "--print", "--param", "x=1", status=2).stderr
    assert "no effect" in cli("db", "browser", "--print", "--no-open", status=2).stderr
