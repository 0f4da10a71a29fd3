"""What a job that nobody watches relies on: statuses, silence, data in place of prose, and repeatable lines."""

import io
import json
import socket
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer.main
from graphs import contacts
from neo4j.exceptions import Neo4jError

import cflp_graph as cflp
from cflp_graph import messages
from cflp_graph.cli import app
from cflp_graph.server import PrivateServer

NIGHT = "from,to,time\nann,bo,2024-01-01 09:00\nbo,ann,2024-01-03 17:30\nbo,x,2024-01-02 12:00\n"
LOAD = ("load", "mail", "night.csv", "--append", "--core-match", "ann|bo|cy")


@pytest.fixture
def login(store, monkeypatch):
    """The test server, reached as a user's own. Its address is returned."""
    if isinstance(store._database.disk, PrivateServer):
        monkeypatch.setenv("NEO4J_PASSWORD", PrivateServer().start().password)
    monkeypatch.setenv("NEO4J_URI", store._database.uri)
    return store._database.uri


def test_a_server_that_is_not_there_exits_3(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("CFLP_HOME", str(tmp_path))
    assert json.loads(cli("db", "status", "--format", "json", status=3).stdout)["running"] is False
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for scheme in ("bolt", "neo4j", "bolt+s"):
            monkeypatch.setenv("NEO4J_URI", f"{scheme}://127.0.0.1:{unheard.getsockname()[1]}")
            assert "Cannot reach" in cli("health", "mail", "--quiet", status=3).stderr


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("NEO4J_PASSWORD", "a wrong guess", "refused the login"),
        ("NEO4J_DATABASE", "absent", "absent"),
        ("NEO4J_URI", "bolt+s://{}", "encryption"),
        ("NEO4J_URI", "neo4j+s://{}", "encryption"),
    ],
)
def test_a_wrong_setting_exits_2(login, cli, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value.format(login.partition("//")[2]))
    assert message in cli("list", status=2).stderr


@pytest.mark.parametrize(
    ("code", "may_pass"),
    [
        ("TransientError.General.DatabaseUnavailable", True),
        ("TransientError.Transaction.DeadlockDetected", True),
        ("TransientError.General.MemoryPoolOutOfMemoryError", True),
        ("ClientError.Transaction.Terminated", True),
        ("ClientError.Transaction.TransactionTimedOut", True),
        ("DatabaseError.Transaction.TransactionCommitFailed", True),
        ("ClientError.Security.Forbidden", False),
        ("ClientError.Security.CredentialsExpired", False),
        ("DatabaseError.Statement.ExecutionFailed", False),
    ],
)
@pytest.mark.parametrize("users_query", [False, True])
def test_only_what_may_pass_is_worth_another_try(store, code, may_pass, users_query):
    error = Neo4jError._hydrate_neo4j(code=f"Neo.{code}", message="no")
    assert isinstance(store._database._translated(error, users_query), cflp.UnavailableError) == may_pass


def test_a_crash_does_not_pass_for_an_unsound_record(cli, monkeypatch):
    monkeypatch.setattr("cflp_graph.cli.options.opened", lambda: 1 / 0)
    assert "ZeroDivisionError" in cli("health", "mail", status=2).stderr


def test_quiet_leaves_only_results_and_errors(store, cli):
    def commands(group):
        for command in group.commands.values():
            yield from commands(command) if hasattr(command, "commands") else [command]

    assert all("quiet" in [each.name for each in command.params] for command in commands(typer.main.get_command(app)))
    Path("night.csv").write_text(NIGHT)
    loaded = cli(*LOAD, "--quiet")
    assert "mail" in loaded.stdout and not loaded.stderr
    assert not cli("export", "mail", "out.csv", "--quiet").stderr
    assert cli("info", "absent", "--quiet", status=2).stderr.startswith("Error: ")
    assert "Read 3 rows" in cli(*LOAD).stderr


@pytest.mark.parametrize(("is_terminal", "is_quiet"), [(False, False), (True, True), (True, False)])
def test_progress_is_only_for_a_terminal(monkeypatch, caplog, is_terminal, is_quiet):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(messages, "QUIET_SECONDS", 0)
    monkeypatch.setattr(messages, "_bars", messages.cache(messages._bars.__wrapped__))
    monkeypatch.setenv("TERM", "xterm")
    caplog.set_level("ERROR" if is_quiet else "WARNING", "cflp_graph")
    with messages.progress("Reading", 2) as advance:
        advance(1)
    assert ("Reading" in stream.getvalue() + caplog.text) == (is_terminal and not is_quiet)


def test_one_line_serves_every_night(store, cli):
    Path("night.csv").touch()
    assert json.loads(cli(*LOAD, "--format", "json").stdout) == [] and "mail" not in store
    Path("night.csv").write_text(NIGHT)
    assert "was created" in cli(*LOAD).stderr
    first = vars(store["mail"].info())
    assert "was created" not in cli(*LOAD).stderr and vars(store["mail"].info()) == first
    Path("night.csv").write_text("from,to,time\ncy,x,2024-01-04 08:00\n")
    cli(*LOAD)
    info = json.loads(cli("info", "mail", "--format", "json").stdout)
    assert (info["core"], info["contacts"]) == (3, 4)
    assert (info["first_contact"], info["last_contact"]) == ("2024-01-01T09:00:00+00:00", "2024-01-04T08:00:00+00:00")


@pytest.mark.parametrize(
    ("file", "content", "status"),
    [
        ("night.csv", "", 0),
        ("night.csv", "from,to,time\n", 0),
        ("night.mbox", "", 0),
        ("night.json", "[]", 0),
        ("night.csv", "Error: the export failed\n", 2),
        ("night.mbox", "Error: the export failed\n", 2),
    ],
)
def test_an_empty_night_is_no_failure_and_a_broken_one_is(store, cli, file, content, status):
    before = vars(store.load("mail", pd.read_csv(io.StringIO(NIGHT))).info())
    Path(file).write_text(content)
    cli("load", "mail", file, "--append", status=status)
    if not status:
        cli("load", "mail", file, "--replace", status=2)
    assert vars(store["mail"].info()) == before


def test_an_empty_source_hides_nothing_that_came_with_it(store, cli):
    Path("night.csv").write_text(NIGHT)
    Path("empty.csv").touch()
    assert store.load("mail", ["empty.csv", "night.csv", "empty.csv"], append=True).info().contacts == 3
    store.load("mail", "empty.csv", append=True, nodes=pd.DataFrame({"id": ["ann", "bo"], "dept": ["Sales", "Legal"]}))
    assert store["mail"].network().attributes["dept"].tolist() == ["Sales", "Legal"]
    store.load("mail", cypher="MATCH (a:Nobody)--(b) RETURN a, b", core_label="Staff", append=True)
    assert "empty.csv is empty" in cli("load", "mail", "night.csv", "--append", "--nodes", "empty.csv", status=2).stderr


@pytest.mark.parametrize(
    ("times", "span"),
    [
        ([7, 3, 9], [3, 9]),
        ([1_700_000_000_000, 1_600_000_000_000, 1_650_000_000_000], ["2020-09-13 12:26:40", "2023-11-14 22:13:20"]),
        (None, [None, None]),
    ],
)
def test_info_gives_the_first_and_last_contact(store, times, span):
    rows = pd.DataFrame({"source": ["a", "b", "a"], "target": ["b", "c", "b"]})
    info = store.load("mail", rows if times is None else rows.assign(time=times)).info()
    expected = [pd.Timestamp(time, tz="UTC") if isinstance(time, str) else time for time in span]
    assert [info.first_contact, info.last_contact] == expected


def test_a_prediction_gives_its_run_and_window_as_data(store, cli):
    rows = contacts()
    net = store.load("net", rows.assign(time=pd.to_datetime(rows["time"], unit="D")), core_match="^c")
    predict = ("predict", "net", "--score", "cn", "--no-check", "--top", "2")
    row = json.loads(cli(*predict, "--horizon", "30d", "--write", "--format", "json").stdout)[0]
    (run,) = store.runs("net").itertuples()
    assert (row["run"], pd.Timestamp(row["start"]), pd.Timestamp(row["until"])) == (run.run, run.start, run.until)
    unsaved = pd.read_csv(io.StringIO(cli(*predict, "--format", "csv").stdout))
    assert list(unsaved)[-4:] == ["run", "start", "until", "new_links"]
    assert unsaved[["run", "until"]].isna().all(axis=None) and (unsaved["new_links"] > 0).all()
    assert net.predict(2, score="cn", check=False).run is None
    results = [net.predict(2, score="cn", check=False, write=True), net.fit("cn").predict(2, write=True)]
    assert [result.run for result in results] == store.runs("net")["run"].tolist()[1:]
