import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from graphs import contacts

from cflp_graph import limits
from cflp_graph.scores.registry import registered

HOSTILE = "<img src=x onerror=\"document.title='run'\">{{ 7*7 }}$x$"


@pytest.fixture
def page(chromium):
    page = chromium.new_page(viewport={"width": 375, "height": 700})
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    page.close()


def test_the_demo_ends_with_a_report_that_stands_alone(store, cli, page):
    mine = store.load("demo", [("a", "b")])
    assert "cflp predict demo-2" in cli("demo").stderr
    assert mine.info().core == 2 and Path("cflp-demo.png").exists()
    file = Path("cflp-demo.html").resolve()
    page.goto(file.as_uri())
    assert "The best-connected outsiders help, and the rest add noise" in page.locator(".answer").inner_text()
    assert [url for url in page.requested if not url.startswith("data:")] == [file.as_uri()]
    assert file.stat().st_size < 250_000, "twenty such sections must fit in 5 MB"
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    spot = page.locator(".spot").nth(5)
    assert not spot.locator("text").first.is_visible()
    spot.locator("rect").hover()
    assert spot.locator("text").first.is_visible() and "accuracy 0." in spot.text_content()
    assert page.pdf().startswith(b"%PDF")


def test_a_comparison_keeps_users_text_as_text_and_its_commands_run(store, cli, page):
    store.load(HOSTILE, contacts().replace({"target": "^f"}, {"target": HOSTILE}, regex=True), core_match="^c")
    store.load("no fringe", contacts(core=12, fringe=5, rows=60))
    cli("report", HOSTILE, "no fringe", "-o", "both.html")
    page.goto(Path("both.html").resolve().as_uri())
    assert page.locator("h2").all_inner_texts() == [HOSTILE, "no fringe"]
    assert page.locator("img").count() == 4 and page.title() != "run"
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert "none to use" in page.locator(".answer").first.inner_text()
    for command in page.locator("pre").first.inner_text().splitlines()[:-1]:
        assert cli(*shlex.split(command)[1:]).stdout


def test_the_report_compares_the_registered_scores_and_names_one_that_is_past_its_limit(
    store, page, monkeypatch, tmp_path
):
    for name in ("pa", "katz"):
        monkeypatch.setitem(registered(), name, replace(registered()[name], in_report=True))
    monkeypatch.setattr(limits, "INVERSE_ROWS", 5)
    file = store.load("net", contacts(), core_match="^c").report(tmp_path / "net.html")
    page.goto(file.as_uri())
    assert page.get_by_role("cell", name="Preferential attachment").count() == 1
    assert page.get_by_role("cell", name="Katz").count() == 0
    assert "past their limit of size: Katz." in page.inner_text("body")
    assert "--score cn,jaccard,ra,aa,pa,auto " in page.inner_text("pre")
