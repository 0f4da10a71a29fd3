import re
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from graphs import contacts

from cflp_graph import limits
from cflp_graph.analysis.paired import Gain
from cflp_graph.figures.canvas import INSTALLED_FONTS, WIDER_FONTS, panels
from cflp_graph.report.contents import ReportOptions
from cflp_graph.report.outsiders import verdict
from cflp_graph.scores.registry import registered

HOSTILE = "<img src=x onerror=\"document.title='run'\">{{ 7*7 }}$x$"
LONG_ADDRESS = ".alexandra.featherstonehaugh@research.subsidiary.example.com"
SECONDS_SINCE_YEAR_0 = 63_133_485_267.2
OVERFLOWING = "[document.documentElement, ...document.querySelectorAll('.table')].some(box => box.scrollWidth > 375)"


@pytest.fixture
def page(chromium):
    page = chromium.new_page(viewport={"width": 375, "height": 700}, has_touch=True)
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    page.close()


def untimed(**sizes):
    return contacts(**sizes).drop(columns="time")


def test_the_demo_ends_with_a_report_that_stands_alone(store, cli, page):
    mine = store.load("demo", [("a", "b")])
    assert "cflp predict demo-2" in cli("demo").stderr
    assert mine.info().core == 2 and Path("cflp-demo.png").exists()
    file = Path("cflp-demo.html").resolve()
    page.goto(file.as_uri())
    assert page.locator("h1").inner_text().startswith("What will happen in demo-2")
    headings = page.locator("h2").all_inner_texts()
    assert headings[:3] == ["To watch", "People", "Teams and customers"]
    assert headings[-2:] == ["The methods", "To repeat this"]
    watched = " | ".join(" ".join(card.split()) for card in page.locator(".watched .card").all_inner_texts())
    for story in ("Sales with harbour-freight.example Down", "juniper-foods.example Up", "Engineering with Support Up"):
        assert story in watched
    summary = page.inner_text(".summary")
    assert "(since 2023-" in summary and "Some of the outsiders help" in summary
    assert re.search(r"2023-07-03 to 2023-12-30.*members: \d+ of 100 formed, where it expected \d+", summary, re.DOTALL)
    assert page.locator("tr", has_text=re.compile(r"^New ties between members.* of 100 formed")).count() == 3
    answer = page.locator(".answer").inner_text()
    assert "Some of the outsiders help, and the rest hurt." in answer
    assert answer.index("Very sure") < answer.index("95% interval")
    assert [url for url in page.requested if not url.startswith("data:")] == [file.as_uri()]
    assert not page.evaluate(OVERFLOWING)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]

    keep = re.search(r"Keep the (\d+)", answer)[1]
    assert page.locator("h3:text('to keep') ~ .table").first.locator("tbody tr").count() == int(keep)
    accuracy = re.search(rf"(0\.\d+) with the {keep} ", page.inner_text("body"))[1]
    chart = page.locator(".chart").first
    value = chart.get_by_text(f"With {keep}, the number to keep: accuracy {accuracy}")
    assert not value.is_visible()
    chart.locator(".keep").tap(force=True)
    assert value.is_visible()
    page.keyboard.press("Shift+Tab")
    assert not value.is_visible()
    page.keyboard.press("Tab")
    assert value.is_visible()
    page.emulate_media(media="print")
    assert page.locator("details table").first.is_visible()
    assert page.pdf().startswith(b"%PDF")


def test_a_comparison_keeps_users_text_as_text_and_its_commands_run(store, cli, page):
    hostile = untimed().replace({"target": "^f"}, {"target": HOSTILE}, regex=True)
    store.load(HOSTILE, hostile, core_match="^c")
    store.load("営業部", untimed(seed=1) + LONG_ADDRESS, core_match="^c")
    cli("report", HOSTILE, "営業部", "-o", "both.html")
    page.goto(Path("both.html").resolve().as_uri())
    assert page.locator(".legend li").all_inner_texts() == [f" {HOSTILE}", " 営業部"]
    assert page.locator(".chart").first.locator("polyline").count() == 2
    assert "too close to call" in page.inner_text("#comparison")
    assert page.locator("img").count() == 4 and page.title() != "run"
    assert not page.evaluate(OVERFLOWING)

    first = page.locator("#dataset-1")
    headline = re.search(r"(0\.\d+) with all the outsiders", first.inner_text())[1]
    scores = first.locator("table:has-text('Learned model')")
    assert headline in scores.locator("tr:has-text('Common neighbours')").inner_text()
    for command in first.locator("pre").inner_text().splitlines()[:-1]:
        if (
            "auto" not in command and "predict" not in command
        ):  # the same calls made the page, and they are the slow ones
            assert cli(*shlex.split(command)[1:]).stdout


def test_the_report_compares_the_registered_scores_and_names_one_that_is_past_its_limit(
    store, page, monkeypatch, tmp_path
):
    for name in ("pa", "katz"):
        monkeypatch.setitem(registered(), name, replace(registered()[name], in_report=True))
    monkeypatch.setattr(limits, "INVERSE_ROWS", 5)
    rows = contacts(core=12, fringe=5, rows=60)
    file = store.load("net", rows.assign(time=SECONDS_SINCE_YEAR_0 + 86_400 * rows["time"])).report(tmp_path / "n.html")
    page.goto(file.as_uri())
    assert page.get_by_role("cell", name="Preferential attachment").count() == 1
    assert page.get_by_role("cell", name="Katz").count() == 0
    assert "past their limit of size: Katz." in page.inner_text("body")
    assert "--score cn,jaccard,ra,aa,pa,auto " in page.inner_text("pre")
    # It has no fringe and no calendar.
    text = page.inner_text("main").replace(page.inner_text("pre"), "")
    assert not re.search(r"outsider|fringe|\d{7}|\d{3},\d{3}", text, re.IGNORECASE)


def test_a_core_of_one_has_its_ties_forecast_and_its_stored_list_checked(store, page, tmp_path):
    rows = contacts(rows=300).assign(source="me")
    rows["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows["time"], unit="D")
    is_early = rows["time"] < "2026-01-01"
    store.load("me", rows[is_early], core=["me"]).predict(5, horizon="90d", write=True, check=False)
    dataset = store.load("me", rows[~is_early], append=True)
    page.goto(dataset.report(tmp_path / "me.html", horizon="90d").as_uri())
    assert page.locator(".kind").all_inner_texts() == ["Ties that will go on", "Fading ties"]
    assert re.fullmatch(r"What will happen in me by 2026-12-\d\d", page.inner_text("h1"))
    assert f"as stored: {dataset.check().to_frame()['hits'][0]} of 5 went on" in page.inner_text(".latest")
    assert "Keep all the outsiders" in page.inner_text(".answer") and "Went quiet" not in page.inner_text(".summary")


@pytest.mark.parametrize(
    ("gains", "reply"),
    [
        ({"a": Gain(0.02, 0.03), "b": Gain(0.08, 0.04)}, "b gains more from its outsiders than a."),
        ({"a": Gain(0.02, 0.03), "b": Gain(0.06, 0.04)}, "It is too close to call between b and a."),
        ({"a": Gain(0.1, 0.01), "b": Gain(0.05, 0.01), "c": Gain(0, 0.2)}, "It is too close to call between a and c."),
        ({"a": Gain(0, 0.01), "b": Gain(-0.1, 0.01)}, "a does better with its outsiders than b, though it has no"),
    ],
)
def test_a_dataset_leads_only_if_it_is_clearly_ahead_of_every_other(gains, reply):
    assert verdict(gains)[0].startswith(reply)


def test_the_most_datasets_still_have_room_for_their_lists():
    assert ReportOptions(datasets=limits.REPORT_DATASETS.most).rows > 10


def test_two_mode_data_shows_no_score_that_counts_common_neighbours(store, page, tmp_path):
    rows = untimed(rows=200)
    dataset = store.load("shop", rows[rows["target"].str.startswith("f")], two_mode=True)
    page.goto(dataset.report(tmp_path / "shop.html").as_uri())
    assert page.locator(".kind").all_inner_texts() == ["New ties with outsiders"]
    assert not re.search("common neighbour|jaccard", page.inner_text("main"), re.IGNORECASE)


@pytest.mark.skipif(INSTALLED_FONTS.isdisjoint(WIDER_FONTS), reason="No font for Japanese is installed")
@pytest.mark.filterwarnings("error:Glyph")
def test_a_plot_draws_a_japanese_name():
    with panels(1, 1) as (figure, grid):
        grid[0, 0].set_title("営業部のメール")
    assert figure.image("png").startswith(b"\x89PNG")
