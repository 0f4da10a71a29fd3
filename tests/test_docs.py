"""The manual's commands, queries and code run, in the order in which each page shows them."""

import json
import re
import shlex
from pathlib import Path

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
    return re.findall(r"^```(sh|python|cypher)\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def commands(group=COMMAND):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


@pytest.fixture
def reader(store, cli):
    """What the pages take for granted: the demo's dataset, a mailbox, and a graph of the user's own."""
    store.load("demo", cflp.generate.heavy_tailed(100, 1_000, 300, 3_000, team=10))
    message = "From x\nFrom: a@acme.com\nTo: {}\nDate: 1 Jan 2024 10:00 +0000\n\n"
    Path("inbox.mbox").write_text("".join(map(message.format, ["b@acme.com", "c@example.org"])))
    store.query(CALLS, write=True)
    yield
    store.query("MATCH (n:Caller) DETACH DELETE n", write=True)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)])
def test_a_page_runs(page, reader, store, cli, request):
    names = {}
    for language, block in blocks_of(page):
        if language == "python":
            Path("inbox.mbox").unlink(missing_ok=True)
            exec(block, names)
        elif language == "cypher":
            assert len(store.query(block, {"dataset": "demo", "cutoff": None}))
            if file := re.match(r"// (\S+\.cypher)", block):
                Path(file[1]).write_text(block)
        else:
            for line in re.findall(r"(?:^|&& )cflp (.*)", block, re.MULTILINE):
                run_line(line, cli, request)


def run_line(line, cli, request):
    line, *file = re.split(r" > (?=\S+$)", line)
    arguments = shlex.split(line, comments=True)
    if arguments[0] == "fetch" and "--from" not in arguments:
        arguments += ["--from", "data"]
    if "--from" in arguments:
        arguments[arguments.index("--from") + 1] = request.getfixturevalue("data")
        arguments.append("--replace")
    result = cli(*arguments, *["--help"] * (arguments[0] in ONLY_PARSED))
    assert result.stdout or result.stderr
    if file:
        Path(file[0]).write_text(result.stdout)


def test_the_notebook_runs(store, cli):
    names = {}
    for cell in json.loads((ROOT / "docs" / "example.ipynb").read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    comparison = names["comparison"]
    assert comparison.plot()._repr_png_().startswith(b"\x89PNG")
    assert "Embedding" in comparison._repr_html_()
    assert len(comparison.per_split()) == 3 * 3 * 3


def test_the_reference_names_every_command_option_score_and_query():
    manual = "".join(map(text_of, PAGES))
    options = {name for command in commands() for each in command.params for name in each.opts if name[:2] == "--"}
    words = [
        *(command.name for command in commands()),
        *(options - {"--open", "--check"}),
        *registered(),
        *saved_queries(),
    ]
    assert [word for word in words if not re.search(rf"[` ]{word}[` ]", manual)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text_of(page)):
        file = PAGES[page].parent / target if target else PAGES[page]
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
