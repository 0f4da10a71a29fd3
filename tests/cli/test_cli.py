import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from graphs import contacts

from cflp_graph import __version__

COLUMNS = {
    "info": "name core fringe core_core core_fringe fringe_fringe contacts timed",
    "sweep": "dataset score order d added accuracy accuracy_std snr two_paths",
    "evaluate": """dataset score calibration test_fraction auc auc_std auc_seen precision precision_std
        average_precision hits_at_k mean_distance mean_similarity""",
    "predict": "rank source target score probability via",
}


@pytest.fixture
def net(store, cli):
    contacts().replace({"target": "^f"}, {"target": "=f"}, regex=True).to_csv("net.csv", index=False)
    return cli("load", "net", "net.csv", "--core-match", "^c")


@pytest.mark.parametrize("command", COLUMNS)
def test_csv_and_json_hold_the_same_rows_under_the_fixed_columns(net, cli, command):
    rows = pd.read_csv(io.StringIO(cli(command, "net", "--format", "csv").stdout))
    parsed = json.loads(cli(command, "net", "--format", "json").stdout, parse_constant=pytest.fail)
    objects = pd.DataFrame([parsed] if command == "info" else parsed)
    names = COLUMNS[command].split()
    assert list(rows)[: len(names)] == list(objects)[: len(names)] == names
    empty = {name: float for name in rows if rows[name].isna().all()}  # JSON's nulls have no type
    pd.testing.assert_frame_equal(rows.select_dtypes("number"), objects.astype(empty).select_dtypes("number"))
    assert not rows.select_dtypes(exclude="number").map(lambda cell: str(cell).startswith("=")).any(axis=None)


def test_results_go_to_standard_output_and_notes_to_standard_error(net, cli):
    assert "Read 900 rows" in net.stderr and "core_core" in net.stdout and "Read" not in net.stdout
    summary = cli("sweep", "net").stdout
    assert all(words in summary for words in ("test links", "unseen in training", "fringe of 60", "recommended"))


@pytest.mark.parametrize(
    "command",
    [
        "sweep net net --score cn,jaccard --order random --order most-connected --snr",
        "evaluate net --score cn --score ra --pnr --test-fraction 0.1,0.3",
        "evaluate net --pnr --pnr-published",
        "pnr net --score jaccard --communities communities.png",
        "snr sbm --nc 10 --p 0.5 --q 0.3 --r 0.2 --s 0.1 --max-d 5 --simulate 100",
        "snr lattice --c 10 --v -8 --w 1 --max-d 12",
    ],
)
def test_plots_are_saved(net, cli, command):
    cli(*command.split(), "--plot", "plot.png")
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("load new empty.txt", "is empty"),
        ("load new absent.txt", "absent.txt"),
        ("load new net.csv --core-match nobody", "matches no node"),
        ("load net net.csv", "already exists"),
        ("sweep nett", "Did you mean 'net'"),
        ("sweep few", "too few core links"),
        ("sweep net --score best", "no score 'best'"),
        ("sweep net --order proximity", "--by"),
        ("sweep net --by team", "no node attribute"),
        ("sweep net --cutoff 5000", "No core link is left to test"),
        ("sweep net --cutoff soon", "neither a number nor a date"),
        ("sweep net --plot plot.doc", "plot.doc"),
        ("sweep few --split temporal", "no times"),
        ("evaluate net --d most", "--d is a whole number"),
        ("evaluate net --test-fraction 1.5", "between 0 and 1"),
        ("predict net --for nobody", "not in the core"),
        ("export net net.csv", "--overwrite"),
        ("query top-members", "--param dataset"),
        ("query nothing", "no saved query"),
        ("drop net", "--yes"),
    ],
)
def test_bad_input_exits_2_with_one_message(store, net, cli, command, message, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    Path("empty.txt").touch()
    store.load("few", [("a", "b"), ("b", "c")])
    result = cli(*command.split(), status=2)
    assert result.stderr.count("Error: ") == 1 and message in result.stderr
    assert not result.stdout.strip() and "net" in store and "new" not in store


def test_listings(net, cli):
    cli("sweep", "net", "--save")
    cli("predict", "net", "--score", "cn", "--write")
    assert all(kind in cli("runs", "net").stdout for kind in ("sweep", "predict"))
    assert "email-Enron" in cli("fetch").stdout and "bridges" in cli("query").stdout
    assert "net" in cli("query", "datasets").stdout and __version__ in cli("--version").stdout


def test_users_text_does_not_steer_the_terminal(store, cli):
    assert "\\x1b[2J[bold]" in cli("query", "RETURN $text AS text", "--param", "text=\x1b[2J[bold]").stdout


def test_help_imports_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cflp_graph", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "sweep" in run.stdout and "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "neo4j", "matplotlib", "sklearn", "pyarrow"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_call_that_python_cannot_interrupt():
    code = """
import hashlib
from cflp_graph import cli
cli.app = lambda **_: (print(flush=True), hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1, 6400))
cli.main()
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), b"Interrupted" in process.stderr.read()) == (130, True)
        finally:
            process.kill()


def test_the_analysis_needs_no_driver():
    code = "import sys, cflp_graph.analysis.prediction, cflp_graph.scores.auto.learn; print('neo4j' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("load new huge.mtx", "limit of 20,000,000 nodes"),
        ("load new bomb.txt.gz", "bytes when unpacked"),
        ("load new long.txt", "limit of 1,000 characters"),
        ("sweep star", "2-paths"),
        ("evaluate star --score spm", "GB"),
    ],
)
def test_limits_refuse_before_a_capped_memory_runs_out(star, tmp_path, command, message):
    import gzip
    import resource

    (tmp_path / "huge.mtx").write_text(
        "%%MatrixMarket matrix coordinate pattern general\n2000000000 2000000000 1\n1 2\n"
    )
    (tmp_path / "bomb.txt.gz").write_bytes(gzip.compress(b"1 2\n" * 2**22) * 200)
    (tmp_path / "long.txt").write_text(f"{'x' * 2000} y\n")
    result = subprocess.run(
        [sys.executable, "-m", "cflp_graph", *command.split()],
        cwd=tmp_path,
        env={**os.environ, "CFLP_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


@pytest.fixture(scope="module")
def star(session_store):
    yield session_store.load("star", pd.DataFrame({"source": -1, "target": range(290_000)}))
    session_store.drop("star")
