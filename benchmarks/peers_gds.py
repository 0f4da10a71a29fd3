"""Neo4j Graph Data Science's link prediction pipelines, on a scratch server. Needs Maven and Java 17 or 21."""

import secrets
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import neo4j
import numpy as np

from cflp_graph import workers
from cflp_graph.data.arrays import pair_count, pair_keys
from cflp_graph.server import config
from cflp_graph.server.address import DATABASE, Address
from cflp_graph.server.program import Program
from cflp_graph.server.release import PINNED

POM = Path(__file__).with_suffix(".xml")
NAME = "peer"  # of the graph, the pipeline and the model
SEED = 0
DIMENSIONS = 256
TRAIN_FRACTION = 0.1
TEST_FRACTION = 0.02  # GDS learns nothing from its own test set, so that is kept small
MOST_THREADS = 4  # without a licence

PROJECT = """
UNWIND $rows AS row
WITH row[0] AS source, row[1] AS target
RETURN gds.graph.project($name, source, target, {
    sourceNodeLabels: 'Core',
    targetNodeLabels: CASE WHEN target >= $core THEN 'Fringe' ELSE 'Core' END,
    relationshipType: CASE WHEN target >= $core THEN 'OUTSIDE' ELSE 'INSIDE' END
}, {undirectedRelationshipTypes: ['*']})
"""


@dataclass(frozen=True)
class Pipeline:
    properties: dict
    """Each node property's algorithm and its settings."""
    features: list
    """How a pair's feature is made, and from which property."""
    trees: int
    negatives: int
    """For each link, where the graph has so many."""


def _fast_rp(**settings):
    return "fastRP", {"embeddingDimension": DIMENSIONS, "randomSeed": SEED, **settings}


def _from_hops(negatives):
    properties = {
        "hop1": _fast_rp(iterationWeights=[1.0]),
        "hop2": _fast_rp(iterationWeights=[0.0, 1.0]),
        "hop3": _fast_rp(iterationWeights=[0.0, 0.0, 1.0]),
        "degree": ("degree", {}),
    }
    features = [("cosine", "hop1"), ("cosine", "hop2"), ("cosine", "hop3"), ("hadamard", "degree"), ("l2", "degree")]
    return Pipeline(properties, features, trees=50, negatives=negatives)


PIPELINES = {
    "gds-10": _from_hops(negatives=10),
    "gds-100": _from_hops(negatives=100),
    "gds-manual": Pipeline(
        properties={"embedding": _fast_rp()},
        features=[("hadamard", "embedding"), ("l2", "embedding"), ("cosine", "embedding")],
        trees=10,
        negatives=1,
    ),
}


@contextmanager
def scratch_server():
    """A server on loopback that is thrown away afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        _copy_jars(home / "lib")
        _copy_jars(home / "plugins", "-DincludeGroupIds=org.neo4j.gds")
        program = Program(home, PINNED, settings={"dbms.security.procedures.unrestricted": "gds.*"})
        ports = config.free_ports(config.ANY_PORTS)
        password = secrets.token_hex()
        program.configure(ports)
        program.set_password(password)
        process = program.spawn(detached=False)
        try:
            if not program.wait_for_start(process):
                raise RuntimeError(f"Neo4j with GDS did not start. {program.last_cause()}")
            address = Address(process.pid, *ports, password)
            with neo4j.GraphDatabase.driver(address.uri, auth=address.auth, notifications_min_severity="OFF") as driver:
                yield Server(process, driver)
        finally:
            if process.poll() is None:
                process.kill()  # training outlives its client, and nothing here is worth a clean stop
                process.wait()


def _copy_jars(folder, *filters):
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={folder}", *filters]
    subprocess.run(["mvn", "--quiet", "--batch-mode", "--file", POM, *goal], check=True)


class Server:
    def __init__(self, process, driver):
        self._process = process
        self._driver = driver

    def cpu_seconds(self):
        times = self._process.cpu_times()
        return times.user + times.system

    @contextmanager
    def holding(self, train):
        """The training links, in GDS's memory."""
        links = np.column_stack([train.links.source, train.links.target]).tolist()
        unlinked = [[member, None] for member in np.flatnonzero(~train.seen).tolist()]
        self._query(PROJECT, name=NAME, rows=links + unlinked, core=train.core)
        yield
        for kind in ("model", "pipeline", "graph"):
            self._call(f"gds.{kind}.drop", NAME)

    def top_keys(self, pipeline, train, count):
        """Train on the graph that is held, and list the likeliest pairs."""
        self._configure(pipeline, train)
        common = {"modelName": NAME, "concurrency": min(workers.thread_count(), MOST_THREADS)}
        training = {
            "pipeline": NAME,
            "sourceNodeLabel": "Core",
            "targetNodeLabel": "Core",
            "targetRelationshipType": "INSIDE",
            "metrics": ["AUCPR"],
            "randomSeed": SEED,
        }
        self._call("gds.beta.pipeline.linkPrediction.train", NAME, common | training)
        rows = self._call("gds.beta.pipeline.linkPrediction.predict.stream", NAME, common | {"topN": count})
        first, second = np.array([(row["node1"], row["node2"]) for row in rows]).T
        return pair_keys(first, second)

    def _configure(self, pipeline, train):
        def step(procedure, *arguments):
            self._call(f"gds.beta.pipeline.linkPrediction.{procedure}", NAME, *arguments)

        context = {}
        if not train.within_core.all():
            context = {"contextNodeLabels": ["Fringe"], "contextRelationshipTypes": ["OUTSIDE"]}
        step("create")
        for name, (algorithm, settings) in pipeline.properties.items():
            step("addNodeProperty", algorithm, settings | context | {"mutateProperty": name})
        for kind, name in pipeline.features:
            step("addFeature", kind, {"nodeProperties": [name]})
        split = {
            "testFraction": TEST_FRACTION,
            "trainFraction": TRAIN_FRACTION,
            "validationFolds": 2,
            "negativeSamplingRatio": min(pipeline.negatives, _most_negatives(train)),
        }
        step("configureSplit", split)
        step("addLogisticRegression", {})
        step("addRandomForest", {"numberOfDecisionTrees": pipeline.trees, "maxDepth": 10})

    def _call(self, procedure, *arguments):
        parameters = {f"argument{place}": argument for place, argument in enumerate(arguments)}
        placeholders = ", ".join(f"${name}" for name in parameters)
        return self._query(f"CALL {procedure}({placeholders})", **parameters)

    def _query(self, text, **parameters):
        with self._driver.session(database=DATABASE) as session:
            return list(session.run(text, parameters))


def _most_negatives(train):
    """How many unlinked pairs there are for each link that GDS sets aside."""
    links = len(train.core_keys)
    return int((pair_count(train.core) - links) / (links * (TRAIN_FRACTION + TEST_FRACTION)))
