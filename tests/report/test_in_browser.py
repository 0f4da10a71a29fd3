"""The report's search and tables, in Chromium at desktop and phone size."""

import csv
import io

import jinja2
import numpy as np
import pandas as pd
import pytest
from club import CORE, FORMULA, LONG_ADDRESS, MARKUP, club, models_of
from playwright.sync_api import expect

from cflp_graph.api.member_lists import gather_members
from cflp_graph.data.addresses import display_names
from cflp_graph.io.tables.cells import csv_text
from cflp_graph.report.page import write_page
from cflp_graph.splits.task import PairKind

DESKTOP, PHONE = {"width": 1200, "height": 900}, {"width": 360, "height": 740}
TEMPLATE = """
{% extends "base.html" %}{% from "table.html" import table %}
{% block body %}
<section id="table"><h2>New ties</h2>{{ table(frame) }}</section>
{{ table(frame[["Probability", "Who", "Change"]].assign(Contacts=3, Outsiders=4)) }}
{% for place, members in datasets.items() %}<section id="{{ place }}">{% include "members.html" %}</section>{% endfor %}
{% endblock %}
"""
EDGES = "all => all.map(label => label.getBoundingClientRect()).map(box => [box.left, box.right])"
AWKWARD = [MARKUP, FORMULA, LONG_ADDRESS, "Zoë", "+44 20", " @x", "-1", "\uff1d1", 'a,"b"\nc']
FRAME = pd.DataFrame(
    {
        "Who": [*AWKWARD, "m10", "m9", "m100"],
        "Probability": ["9%", "1%", "5e-05%", "–", *(f"{share}%" for share in range(10, 90, 10))],
        "Change": [1234.56789, -2.5, np.nan, *range(9)],
        "Last": ["3 hours before the end", "the end", *(f"{days} days before the end" for days in range(2, 12))],
    }
)


@pytest.fixture(scope="module")
def models():
    return models_of(club())


@pytest.fixture(scope="module")
def address(models, tmp_path_factory):
    datasets = {"whole": gather_members(models, 10**6), "part": gather_members(models, 12_000)}
    loader = jinja2.ChoiceLoader(
        [jinja2.DictLoader({"test.html": TEMPLATE}), jinja2.PackageLoader("cflp_graph.report")]
    )
    file = tmp_path_factory.mktemp("page") / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2, "PackageLoader", lambda *_: loader)
        return write_page("test.html", file, frame=FRAME, datasets=datasets).as_uri()


@pytest.fixture(scope="module")
def tab(chromium):
    tab = chromium.new_page()
    yield tab
    tab.close()


@pytest.fixture
def page(tab, address):
    """Freshly loaded. Whatever a test does, the page must ask for nothing and report no error."""
    requests, errors = [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "console": lambda message: errors.append(message.text),
        "pageerror": lambda error: errors.append(error.message),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(DESKTOP)
    tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (requests, errors) == ([address], [])


def search(page, typed, place="#whole"):
    page.locator(place).get_by_label("Type a member's name or id").fill(typed)
    return page.locator(f"{place} .member")


def column(table, number):
    return table.locator(f"tbody td:nth-child({number}):visible").all_text_contents()


def downloaded(page, table):
    with page.expect_download() as waiting:
        table.get_by_role("button", name="Download CSV").click()
    text = waiting.value.path().read_bytes().decode("utf-8-sig")
    return waiting.value.suggested_filename, list(csv.reader(io.StringIO(text, newline="")))


def test_members_are_found_by_id_or_name_in_any_case_and_without_accents(page):
    for typed, heading in {
        "ANGSTROM zoe": "Zoë Ångström (m3@acme.com)",
        "lukasz weiss": "Łukasz Weiß (m4@acme.com)",
        " M3@Acme.com ": "Zoë Ångström (m3@acme.com)",
        "sam m6": "Sam Lee (m6@acme.com)",
    }.items():
        assert search(page, typed).locator("h4").text_content() == heading
    search(page, "sam lee")
    assert page.locator("#whole .matches button").count() == 2
    assert search(page, "nobody").text_content() == ""
    assert "No member on this page matches “nobody”" in page.locator("#whole").inner_text()
    assert page.locator("#part .member").text_content() == ""


def test_a_member_has_each_list_with_all_its_reasons_and_a_picture(page, models):
    view = search(page, "zoe")
    names = display_names(club())
    assert view.locator(".table").count() == len(models)
    expected = models[PairKind.CORE].predict(10, for_="m3@acme.com").rows
    reasons = names[expected["via"][0]].tolist()
    table = view.locator(".table").first
    assert column(table, 1) == names[expected["target"]].tolist()
    cell = table.locator("tbody td:last-child").first
    assert reasons[-1] not in cell.inner_text()
    cell.locator("summary").click()
    assert all(name in cell.inner_text() for name in reasons)
    file, rows = downloaded(page, table)
    assert file == "zoë-ångström-new-ties-between-members.csv"
    assert rows[1][2].lstrip("'") == "; ".join(reasons)

    picture = view.get_by_role("img")
    assert (picture.locator("line.known").count(), picture.locator("line.likely").count()) == (10, 8)
    assert expected["target"][0] in " ".join(picture.locator("title").all_text_contents())


def test_the_keyboard_is_enough(page):
    search(page, "sam lee")
    second = page.locator("#whole .matches button").last.text_content()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("h4:focus").text_content() == second
    partner = page.locator("#whole .member td button").first
    name = partner.text_content()
    partner.press("Enter")
    assert page.locator("h4:focus").text_content().startswith(name)


def test_markup_in_an_id_stays_text(page):
    assert search(page, "</script>").locator("h4").text_content() == MARKUP
    assert column(page.locator("#table"), 1)[0] == MARKUP
    assert page.locator("img").count() == 0


def test_a_large_core_says_what_was_left_out(page, models):
    left_out = CORE - gather_members(models, 12_000).listed
    assert f"leaves out the other {left_out}." in page.locator("#part").inner_text()
    assert "leaves out" not in page.locator("#whole").inner_text()


def test_tables_sort_and_filter_all_their_rows(page):
    table = page.locator("#table")
    table.get_by_role("button", name="Probability").click()
    assert column(table, 2) == ["5e-05%", "1%", "9%", *(f"{share}%" for share in range(10, 80, 10))]
    table.get_by_label("Show all 12 rows").check()
    for _ in range(2):
        table.get_by_role("button", name="Change").press("Enter")
    changes = column(table, 3)
    assert (changes[0], changes[-2:]) == ("1,235", ["-2.500", "–"])
    table.get_by_role("button", name="Last").click()
    assert column(table, 4)[-3:] == ["2 days before the end", "3 hours before the end", "the end"]
    table.get_by_role("button", name="Who").click()
    assert column(table, 1)[-4:] == ["m9", "m10", "m100", "Zoë"]
    table.get_by_role("searchbox").fill("ZOE")
    assert column(table, 1) == ["Zoë"]
    assert table.get_by_role("status").text_content() == "1 of 12 rows"
    assert len(downloaded(page, table)[1]) == 2


def test_a_download_has_every_row_and_no_formula(page):
    file, rows = downloaded(page, page.locator("#table"))
    written = list(csv.reader(io.StringIO(csv_text(FRAME), newline="")))
    assert file == "new-ties.csv"
    assert [row[0] for row in rows] == [row[0] for row in written]
    assert rows[2][0] == f"'{FORMULA}"
    assert [row[2] for row in rows[:4]] == ["Change", "1234.56789", "-2.5", ""]


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_nothing_overflows_sideways(page, size):
    search(page, "zoe")
    page.set_viewport_size(size)
    expect(page.locator("svg")).to_have_attribute("width", str(min(size["width"] - 32, 720)))
    for typed in ("bartholomew", "zoe"):
        search(page, typed)
        assert page.locator("html, .scroll").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
        picture = page.locator("svg").bounding_box()
        for left, right in page.locator("svg text").evaluate_all(EDGES):
            assert picture["x"] - 2 <= left < right <= picture["x"] + picture["width"] + 2


def test_without_scripts_every_row_can_be_read_and_no_control_is_dead(chromium, address):
    with chromium.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = context.new_page()
        page.goto(address)
        assert page.locator("button, input[type=search]").count() == 0
        assert "cflp predict with --for ID" in page.locator("#whole").inner_text()
        table = page.locator("#table")
        assert len(column(table, 1)) == 10
        table.get_by_text("Show all 12 rows").click()
        assert len(column(table, 1)) == 12
