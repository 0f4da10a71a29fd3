"""Tests use a real Neo4j: by default the private server, in a folder of its own."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

import cflp_graph as cflp
from cflp_graph.server import PrivateServer
from cflp_graph.server.config import ANY_PORTS, QUICK_COMPILER
from cflp_graph.server.program import find_java
from cflp_graph.server.release import PINNED, Release

ROOT = Path(__file__).resolve().parents[1]
CURRENT = Release(
    version="2026.08.1",
    main_class="org.neo4j.server.Neo4jCommunity",
    java_versions=(21, 25),
    manifest=Path(__file__).with_name("jars-2026.tsv"),
    # Left on, these announce the server on the network.
    settings={"server.fleet_discovery.enabled": "false", "dbms.fleet_manager.enabled": "false"},
)
# Another application's data, with labels and properties that look like ours.
BYSTANDERS = """
CREATE (a:Bystander:Person {id: 'a', dataset: 'net'})
       -[:LINK {time: 1}]->(b:Bystander:Core {id: 'b', dataset: 'theirs'}),
       (b)-[:PREDICTED {rank: 1}]->(:Bystander:Fringe {id: 'c', dataset: 'theirs'})
"""
BYSTANDERS_NOW = """
MATCH (n:Bystander) OPTIONAL MATCH (n)-[r]-(m) WITH n, r, m ORDER BY n.id, m.id
RETURN labels(n), properties(n), type(r), properties(r), m.id
"""

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def add_java_option(patch, option):
    patch.setenv("JAVA_TOOL_OPTIONS", option, prepend=" ")


def share_jars(home, jars):
    """Java uses a class archive only with the very files that it was made from."""
    (home / "neo4j").mkdir(mode=0o700, parents=True)
    (home / "neo4j" / "lib").symlink_to(jars, target_is_directory=True)
    return home


def pytest_addoption(parser):
    parser.addoption(
        "--neo4j",
        choices=["private", "2026", "container"],
        default="private",
        help="the server under test: the private one, a 2026 release through NEO4J_URI, or a testcontainers one",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that start servers of their own share one process, lest they race for ports. They are slow, so go first."""
    own_servers = {item for item in items if "class_archive" in item.fixturenames or item.path.parent.name == "server"}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("servers" if item in own_servers else item.path.stem))
    items.sort(key=lambda item: item not in own_servers)


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the public datasets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """No test may reach the user's own data, whichever fixtures it asks for."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("CFLP_HOME", str(tmp_path_factory.mktemp("home")))
        add_java_option(patch, f"{QUICK_COMPILER} -Xverify:none")  # the jars' checksums are checked already
        yield patch
        PrivateServer().stop()


@pytest.fixture(scope="session")
def jars(request):
    """The jars are fetched once and kept in pytest's cache."""
    folder = request.config.cache.mkdir(f"neo4j-{PINNED.version}")
    with FileLock(f"{folder}.lock"):
        PINNED.install(folder)
    return folder


@pytest.fixture(scope="session")
def server(request, environment, tmp_path_factory):
    """Makes `connect()` and `cflp` reach the server under test."""
    kind = request.config.getoption("--neo4j")
    if kind == "private":
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CFLP_JARS", str(request.getfixturevalue("jars")))
            patch.setattr("cflp_graph.server.config.PREFERRED_PORTS", ANY_PORTS)  # other tests compete for those
            PrivateServer().start()
        yield
        return
    if kind == "container":
        from testcontainers.community.neo4j import Neo4jContainer

        running = Neo4jContainer(f"neo4j:{PINNED.version}-community").start()
        uri, password = running.get_connection_url(), running.password
    else:
        running = PrivateServer(tmp_path_factory.mktemp("current"), CURRENT)
        address = running.start()
        uri, password = address.uri, address.password
    environment.setenv("NEO4J_URI", uri)
    environment.setenv("NEO4J_PASSWORD", password)
    yield
    running.stop()


@pytest.fixture(scope="session")
def session_store(server):
    with cflp.connect() as store:
        store.query(BYSTANDERS, write=True)
        before = store.query(BYSTANDERS_NOW)
        yield store
        assert store.query(BYSTANDERS_NOW).equals(before), "the toolkit touched data that it does not own"


@pytest.fixture
def store(session_store):
    """The store, cleared afterwards of the datasets that the test made."""
    before = set(session_store)
    yield session_store
    for name in set(session_store) - before:
        session_store.drop(name)


@pytest.fixture(scope="session")
def public(session_store, data):
    """`public(recipe)` is that dataset, loaded once."""
    return lambda name: session_store[name] if name in session_store else session_store.fetch(name, from_=data)


@pytest.fixture
def cli(capsysbinary, monkeypatch, tmp_path):
    """Runs `cflp` in this process, in a scratch folder."""
    from cflp_graph.cli import main
    from cflp_graph.messages import logger

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["cflp", *map(str, arguments)])
        capsysbinary.readouterr()
        try:
            with pytest.raises(SystemExit) as ending:
                main()
        finally:
            logger.handlers.clear()
        out, err = (stream.decode() for stream in capsysbinary.readouterr())
        assert ending.value.code == status, err
        return subprocess.CompletedProcess(arguments, status, out, err)

    return run


@pytest.fixture(scope="session")
def class_archive(request, environment, jars, tmp_path_factory):
    """The classes of a server at work, ready parsed, which nearly halve a launch. Java ignores a stale archive."""
    made_from = [Path(find_java(PINNED.java_versions)), *sorted(jars.iterdir())]
    key = hashlib.sha256(str([(file, file.stat().st_mtime) for file in made_from]).encode()).hexdigest()
    archive = request.config.cache.mkdir("class-archive") / f"{key}.jsa"
    if archive.exists():
        return archive
    for stale in archive.parent.iterdir():
        stale.unlink()
    partial_archive = archive.with_suffix(".partial")
    trainee = PrivateServer(share_jars(tmp_path_factory.mktemp("training"), jars))
    trainee.prepare()
    with pytest.MonkeyPatch.context() as patch:
        add_java_option(patch, f'-XX:ArchiveClassesAtExit="{partial_archive}"')
        # Otherwise the probe, `java -version`, would write an archive too.
        patch.setattr("cflp_graph.server.program.find_java", lambda _: str(made_from[0]))
        address = trainee.start()
    try:
        with cflp.connect(address.uri, auth=address.auth, database="neo4j") as store:
            for _ in range(2):
                store.load("training", [("a", "b")], replace=True).network()
    finally:
        trainee.stop()
    if partial_archive.exists():  # not every Java writes one
        partial_archive.rename(archive)
    return archive


@pytest.fixture
def use_home(jars, class_archive, monkeypatch):
    """`use_home(folder)` gives the private server there, and makes `connect()` and `cflp` reach it."""

    def use(home):
        monkeypatch.setenv("CFLP_HOME", str(home))
        return PrivateServer()

    monkeypatch.setenv("CFLP_JARS", str(jars))
    monkeypatch.delenv("NEO4J_URI", raising=False)
    add_java_option(monkeypatch, f'-XX:SharedArchiveFile="{class_archive}" -Xlog:cds*=off')
    return use


@pytest.fixture(scope="session")
def spare_home(tmp_path_factory, jars):
    home = share_jars(tmp_path_factory.mktemp("spare"), jars)
    yield home
    PrivateServer(home).stop()


@pytest.fixture
def own_server(use_home, spare_home):
    """A second private server, which a test may stop, kill or damage. Its jars are shared, and must stay whole."""
    return use_home(spare_home)


@pytest.fixture
def fresh_server(use_home, tmp_path, jars):
    """As `own_server`, but never yet started, and for one test alone."""
    server = use_home(share_jars(tmp_path / "home", jars))
    yield server
    server.stop()


@pytest.fixture
def web_folder(tmp_path):
    """A folder, and the loopback address that serves it."""
    folder = tmp_path / "served"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{web.server_port}"
        web.shutdown()
