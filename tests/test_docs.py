"""The manual's commands, queries and code run in each page's order, and do what the page says and shows."""

import io
import json
import re
import shlex
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
import typer.main

import cflp_graph as cflp
from cflp_graph.cli import app
from cflp_graph.scores.registry import registered
from cflp_graph.store.explore import saved_queries

ROOT = Path(__file__).resolve().parents[1]
PAGES = {file.name: file for file in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
COMMAND = typer.main.get_command(app)
# Other tests run these: they stop the server, or are slow.
ONLY_PARSED = ("db", "demo")
FIGURE = re.compile(r"\(?\d[\d.,%)]*|[0-9a-f]{8}")
CALLS = """
UNWIND range(0, 59) AS number
CREATE (person:Person:Caller {phone: CASE WHEN number < 30 THEN '+44' ELSE '+33' END + toString(number)})
FOREACH (_ IN CASE WHEN number < 30 THEN [1] END | SET person:Staff)
WITH collect(person) AS people
UNWIND range(1, 300) AS call
WITH call, people[call % 30] AS a, people[(call * call / 7) % 60] AS b
CREATE (a)-[:CALLED {at: datetime('2024-01-01') + duration({days: call})}]->(b)
"""


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks_of(page):
    """Each block's language and code, and the output that is shown right after it, if any."""
    block = r"^```(sh|python|cypher)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?"
    return re.findall(block, text_of(page), re.MULTILINE | re.DOTALL)


def commands(group=COMMAND):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


@pytest.fixture
def reader(page, store, cli):
    """What the pages take for granted: the demo's dataset, a mailbox, and a graph of the user's own."""
    smaller = cflp.generate.heavy_tailed(100, 1_000, 300, 3_000, team=10)
    store.load("demo", cflp.generate.demo() if page in ("tutorial.md", "cypher.md") else smaller)
    message = "From x\nFrom: a@acme.com\nTo: b{}@example.org\nDate: {:%d %b %Y} 10:00 +0000\n\n"
    days = pd.date_range("2024-01-01", "2024-12-31")
    Path("inbox.mbox").write_text("".join(message.format(day.day, day) for day in days))
    store.query(CALLS, write=True)
    yield
    store.query("MATCH (n:Caller) DETACH DELETE n", write=True)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)])
def test_a_page_does_what_it_says(page, reader, store, cli, request):
    names = {}
    for language, block, shown in blocks_of(page):
        if language == "python":
            Path("inbox.mbox").unlink(missing_ok=True)
            exec(block, names)
        elif language == "cypher":
            assert len(store.query(block, {"dataset": "demo", "cutoff": None}))
            if file := re.match(r"// (\S+\.cypher)", block):
                Path(file[1]).write_text(block)
        else:
            for line in re.findall(r"(?:^|&& )cflp (.*)", block, re.MULTILINE):
                printed = run_line(line, store, cli, request)
            if shown:
                check_shown(shown, printed, is_learned=line.startswith(("predict", "check")))


def run_line(line, store, cli, request):
    line, *file = re.split(r" > (?=\S+$)", line)
    arguments = shlex.split(line, comments=True)
    if arguments[0] in ONLY_PARSED:
        assert f"Usage: cflp {arguments[0]}" in cli(*arguments, "--help").stdout
        return ""
    if arguments[0] == "fetch" and "--from" not in arguments:
        arguments += ["--from", "data"]
    if "--from" in arguments:
        arguments[arguments.index("--from") + 1] = str(request.getfixturevalue("data"))
        arguments.append("--replace")
    earlier_runs = set(store.runs().get("run", ()))
    printed = cli(*arguments).stdout
    options = dict(pairwise(arguments))
    check_stored(arguments, options, store, earlier_runs)
    check_files(arguments, options)
    check_printed(arguments, options, printed)
    if file:
        Path(file[0]).write_text(printed)
    return printed


def check_stored(arguments, options, store, earlier_runs):
    command, name, *rest = arguments
    if command in ("load", "fetch"):
        assert store[name].info().contacts > 0
    elif command == "derive":
        assert store[f"{rest[0]}-{options['--parts']}" if "--parts" in options else rest[0]].info().core > 0
    elif command == "drop":
        assert name not in store
    elif command == "predict" and {"--write", "--write-back"} & set(rest):
        (run,) = [run for run in store.runs(name).itertuples() if run.run not in earlier_runs]
        assert run.rows_kept == int(options.get("--top", run.rows_kept)) > 0
        assert run.links_now == (0 if "--group" in options else run.rows_kept)


def check_files(arguments, options):
    for option in options.keys() & {"--plot", "--communities"}:
        assert Path(options[option]).read_bytes().startswith(b"\x89PNG")
    if "--pseudonymise" in options:
        assert list(pd.read_csv(options["--pseudonymise"])) == ["pseudonym", "id"]
    if arguments[0] == "export":
        read = pd.read_csv if arguments[2].endswith(".csv") else pd.read_parquet
        assert len(read(arguments[2])[["source", "target"]])
    elif arguments[0] == "report":
        assert "What will happen" in Path(f"{arguments[1]}-report.html").read_text(encoding="utf-8")


def check_printed(arguments, options, printed):
    if options.get("--format") == "csv":
        rows = pd.read_csv(io.StringIO(printed))
        assert len(rows)
        if "--per-node" in options:
            assert rows.groupby("source").size().max() == int(options["--per-node"])
        if "--show" in options:
            assert f"target_{options['--show']}" in rows
    elif "--top" in options:
        assert re.findall(r"^ *(\d+)  ", printed, re.MULTILINE)[-1] == options["--top"]
    if arguments[0] in ("sweep", "evaluate", "pnr"):
        asked = [value for option, value in pairwise(arguments) if option in ("--score", "--order")]
        for name in [arguments[1], *",".join(asked).split(",")]:
            assert re.search(rf"\b{name.removesuffix('.cypher')}\b", printed)


def check_shown(shown, printed, is_learned):
    """Word for word, where … stands for anything. A learner's figures and a run's id differ between machines."""
    printed = " ".join(printed.replace("─", "").split())
    for passage in shown.split("…"):
        words = [r"\S+" if is_learned and FIGURE.fullmatch(word) else re.escape(word) for word in passage.split()]
        assert re.search(" ".join(words), printed), passage


def test_the_notebook_runs(store, cli):
    names = {}
    for cell in json.loads((ROOT / "docs" / "example.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    comparison = names["comparison"]
    assert comparison.plot()._repr_png_().startswith(b"\x89PNG")
    assert "Embedding" in comparison._repr_html_()
    assert len(comparison.per_split()) == 3 * 3 * 3


def test_the_reference_explains_every_command_option_query_and_score():
    """The product explains all but the scores itself, in `--help` and in the list of `cflp query`."""
    for command in commands():
        assert command.help, command.name
        assert [each.name for each in command.params if not each.help] == [], command.name
    assert [name for name, query in saved_queries().items() if not query.question.endswith(("?", "."))] == []
    assert [name for name in registered() if f"| `{name}` |" not in text_of("methods.md")] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text_of(page)):
        file = PAGES[page].parent / target if target else PAGES[page]
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
