"""Write a folder of tests/released from invented data: python -P tools/write_released_data.py FOLDER.

Run it with the release installed. What it wrote is never written again: each release gets a new folder.
Commit 6c4814a wrote format-1, with this file as it was then, and f51d754 wrote format-1-f51d754.
"""

import json
import os
import random
import subprocess
import sys
import tarfile
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path

import pandas as pd

import cflp_graph as cflp
from cflp_graph.server import PrivateServer

MEMBERS = [f"m{number}@inside.example" for number in range(14)]
OUTSIDERS = [f"o{number}@outside.example" for number in range(16)] + ["007", "Zoë, 李"]
QUERIES = {
    "predicted": "MATCH (a)-[p:PREDICTED]->(b) RETURN a.dataset AS dataset, a.id AS a, b.id AS b, p.rank AS rank, "
    "p.score AS score, p.probability AS probability, p.run AS run ORDER BY dataset, run, rank",
    "own": "MATCH (a:Person)-[k:KNOWS]->(b) RETURN a.name AS a, toString(k.since) AS since, b.name AS b",
}


def contacts():
    draw = random.Random(0)
    pairs = [draw.sample(MEMBERS, 2) for _ in range(60)]
    pairs += [(draw.choice(MEMBERS), draw.choice(OUTSIDERS)) for _ in range(70)]
    pairs += [draw.sample(OUTSIDERS, 2) for _ in range(5)]
    draw.shuffle(pairs)
    frame = pd.DataFrame(map(tuple, pairs), columns=["source", "target"])
    return frame.assign(time=range(len(frame)), kind=[draw.choice(["mail"] * 9 + ["spam"]) for _ in pairs])


def repeated(rows):
    """Ties that go on for a while, so that every kind of pairs has something to predict."""
    draw = random.Random(1)
    again = [
        (row.source, row.target, 6 * row.time + draw.randrange(300)) for row in rows.itertuples() for _ in range(6)
    ]
    return pd.DataFrame(again, columns=["source", "target", "time"]).query("time < 800")


def people():
    ids = [*MEMBERS, *OUTSIDERS, "unlinked-1", "unlinked-2"]
    rows = [
        {"id": id, "group": "abc"[at % 3], "age": 20 + at, "height": 1.5 + at / 64, "staff": id in MEMBERS}
        for at, id in enumerate(ids)
    ]
    return pd.DataFrame(rows).assign(joined=[date(2020, 1, 1) + timedelta(at) for at in range(len(ids))])


def fill(store):
    rows = contacts()
    dated = rows.assign(time=[datetime(2024, 1, 1) + timedelta(days=day) for day in rows.time])
    store.load("timed", rows, core_top=12, cutoff=100, nodes=people())
    store.load("dated", dated, core_match="@inside", where="kind=mail", nodes=people())
    store.load("untimed", rows[["source", "target"]], core_where="staff=true", nodes=people())
    store.load("busy", repeated(rows), core_match="@inside", nodes=people(), aliases={"old@inside.example": MEMBERS[0]})
    store["timed"].sweep(["cn", "jaccard"], save=True)
    store["untimed"].evaluate("ra", trials=2, save=True)
    store["dated"].predict(5, score="cn", write=True)
    for pairs in ("core", "fringe", "existing", "fading"):
        store["busy"].predict(3, pairs=pairs, horizon=100, write=True)
    store["busy"].predict(2, for_=MEMBERS[0], score="cn", horizon=100, write=True)
    store.query(
        "CREATE (:Person {name: 'Ada'})-[:KNOWS {since: date('2020-02-29')}]->(:Person {name: 'Bo'})", write=True
    )


def records(frame):
    return json.loads(frame.to_json(orient="records", double_precision=15, default_handler=str))


def described(dataset):
    network = dataset.network()
    return {
        "info": records(dataset.info().to_frame())[0],
        "ids": list(network.ids),
        "roles": network.roles.tolist(),
        "source": network.links.source.tolist(),
        "target": network.links.target.tolist(),
        "sizes": network.links.sizes.tolist(),
        "times": network.links.times.tolist() if network.timed else None,
        "attributes": network.attributes.map(str).to_dict("list"),
        "dates": network.dates,
        "cutoff": network.cutoff,
        "rules": json.loads(network.rules.dumps()),
    }


def anonymous(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def main(folder):
    folder.mkdir(parents=True)
    server = PrivateServer()
    try:
        with cflp.connect() as store:
            fill(store)
            expected = {name: records(store.query(query)) for name, query in QUERIES.items()}
            expected["queries"] = QUERIES
            expected["runs"] = records(store.runs())
            expected["run_properties"] = records(store.query("MATCH (r:CflpRun) RETURN properties(r) AS run"))
            expected["datasets"] = {name: described(store[name]) for name in store}
            for name in store:
                for ending in ("csv", "parquet", "graphml"):
                    store[name].export(folder / f"{name}.{ending}")
        (folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
        subprocess.run([sys.executable, "-P", "-m", "cflp_graph", "db", "backup", folder / "backup.dump"], check=True)
    finally:
        server.stop()
    with tarfile.open(folder / "database.tar.xz", "w:xz") as archive:
        for part in ("databases/neo4j", "transactions/neo4j"):  # without the account
            archive.add(server.home / "data" / part, f"data/{part}", filter=anonymous)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CFLP_HOME"] = home
        os.environ.pop("NEO4J_URI", None)
        main(Path(sys.argv[1]))
