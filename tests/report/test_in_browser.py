"""The report's search and tables, in Chromium at desktop and phone size."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from club import ARABIC, CORE, FORMULA, LONG_ADDRESS, MARKUP, club, contents_of, models_of
from playwright.sync_api import expect

from cflp_graph.data.addresses import display_names
from cflp_graph.report.cells import Cell, Name, shares
from cflp_graph.report.members import MemberLists
from cflp_graph.report.page import _environment
from cflp_graph.report.sections import Layout, write_sections
from cflp_graph.splits.task import PairKind

DESKTOP, PHONE = {"width": 1200, "height": 900}, {"width": 320, "height": 740}
TABLE = '{% from "table.html" import table %}<div id="table"><h2>New ties</h2>{{ table(columns) }}</div>'
EDGES = "all => all.map(label => label.getBoundingClientRect()).map(box => [box.left, box.right])"
AWKWARD = [MARKUP, FORMULA, LONG_ADDRESS, "Zoë", "+44 20", " @x", "-1", "\uff1d1", 'a,"b"\nc']
COLUMNS = {
    "Who": [Name(text, f"id-{number}") for number, text in enumerate([*AWKWARD, "m18", "m9", "m100"], 21)],
    "Probability": shares([0.09, 0.01, 5e-7, np.nan, *np.arange(1, 9) / 10]),
    "Change": [1234.56789, Cell("+0.012", 0.012), np.nan, *range(9)],
    "Last": [Cell(f"{days} days before the end", order=-days) for days in range(2, 14)],
}


@pytest.fixture(scope="module")
def contents():
    return contents_of(club(), group=("dept", "domain"))


@pytest.fixture(scope="module")
def section(contents):
    section = Layout(contents, []).section(None)
    table = type(section.html)(_environment().from_string(TABLE).render(columns=COLUMNS))
    return replace(section, html=section.html + table)


@pytest.fixture(scope="module")
def address(section, tmp_path_factory):
    return write_sections([section], tmp_path_factory.mktemp("page") / "report.html").as_uri()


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
    tab.emulate_media(media="screen")
    tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert ({url.partition("#")[0] for url in requests if not url.startswith("data:")}, errors) == ({address}, [])
    tab.goto("about:blank")


def search(page, typed):
    page.get_by_label("Type a member's name or id").fill(typed)
    return page.locator(".view")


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
    assert page.locator(".matches a").count() == 2
    assert search(page, "nobody").text_content() == ""
    assert "No member on this page matches “nobody”" in page.locator(".finder").inner_text()


def test_a_member_has_each_list_with_all_its_reasons_and_a_picture(page, contents):
    models = models_of(contents)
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
    assert file == "club-zoë-ångström-m3-acme-com-new-ties-between-members-2023-11-14.csv"
    assert rows[1][3].lstrip("'") == "; ".join(reasons)
    assert "The probability is that the two form a tie by 2023-12-24." in view.inner_text()

    picture = view.get_by_role("img")
    assert (picture.locator("line.known").count(), picture.locator("line.likely").count()) == (10, 8)
    assert expected["target"][0] in " ".join(picture.locator("title").all_text_contents())


def test_the_keyboard_is_enough(page):
    search(page, "sam lee")
    second = page.locator(".matches a").last.text_content()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h4:focus")).to_have_text(second)
    partner = page.locator(".view td a").first
    name = partner.text_content()
    partner.press("Enter")
    expect(page.locator("h4:focus")).to_contain_text(name)


def test_markup_in_an_id_stays_text(page):
    assert search(page, "</script>").locator("h4").text_content() == MARKUP
    assert column(page.locator("#table"), 1)[0] == MARKUP
    assert page.locator("img").count() == 1  # the network


def test_a_view_has_an_address_that_back_and_reload_follow(page):
    heading = page.locator(".view h4")
    page.get_by_label("Choose a team").select_option("R&D")
    expect(heading).to_have_text("R&D")
    assert page.url.endswith("#group=R%26D")
    changes = page.locator(".view .table").first.locator("tbody tr")
    assert changes.count() > 1 and all("R&D" in row for row in changes.all_text_contents())
    member = page.locator(".view .table").nth(1).locator("td a").first
    name = member.text_content()
    member.click()
    expect(heading).to_contain_text(name)
    page.reload()
    expect(heading).to_contain_text(name)
    page.go_back()
    expect(heading).to_have_text("R&D")
    for typed in ("z", "zo", "zoe"):
        search(page, typed)
    page.go_back()
    expect(heading).to_have_text("R&D")
    page.go_back()
    expect(heading).to_have_count(0)


def test_a_large_core_says_what_was_left_out(chromium, contents, section, tmp_path):
    few = MemberLists(contents, None).pack(None, [], 12_000)
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(write_sections([replace(section, members=few)], tmp_path / "few.html").as_uri())
        assert f"leaves out the other {CORE - few.listed}." in page.inner_text(".finder")


def test_tables_sort_all_their_rows_and_filter_by_name_or_id(page):
    table = page.locator("#table")
    table.get_by_role("button", name="Probability").click()
    assert column(table, 2) == ["5e-05%", "1%", "9%", *(f"{share}%" for share in range(10, 80, 10))]
    table.get_by_label("Show all 12 rows").check()
    for _ in range(2):
        table.get_by_role("button", name="Change").press("Enter")
    changes = column(table, 3)
    assert (changes[0], changes[-3:]) == ("1,235", ["+0.012", "0", "–"])
    table.get_by_role("button", name="Last").click()
    assert column(table, 4)[0] == "13 days before the end"
    table.get_by_role("button", name="Who").click()
    assert column(table, 1)[-4:] == ["m9", "m18", "m100", "Zoë"]
    for typed, found in {"8": [], "9": ["m9"], "id-30": ["m18"], "ZOE": ["Zoë"]}.items():
        table.get_by_role("searchbox").fill(typed)
        assert column(table, 1) == found
    assert len(downloaded(page, table)[1]) == 2


def test_a_download_has_every_row_its_dataset_and_dates_and_no_formula(page):
    file, rows = downloaded(page, page.locator("#table"))
    assert file == "club-new-ties-2023-11-14.csv" and len(rows) == 13
    assert rows[0] == ["Who", "Who id", "Probability", "Change", "Last", "Dataset", "Forecast from", "Forecast until"]
    assert rows[2] == [
        f"'{FORMULA}",
        "id-22",
        "0.01",
        "0.012",
        "3 days before the end",
        "club",
        "2023-11-14",
        "2023-12-24",
    ]
    assert [row[0] for row in rows[5:10]] == ["'+44 20", "' @x", "'-1", "'\uff1d1", 'a,"b"\nc']


def test_a_download_has_all_the_reasons(page, contents):
    via = models_of(contents)[PairKind.CORE].predict(1).rows["via"][0]
    _, rows = downloaded(page, page.locator(".table").first)
    assert len(via) > 2 and rows[1][5].lstrip("'") == "; ".join(display_names(club())[via])


def test_paper_has_every_row_and_names_a_filter(page):
    page.locator("#table").get_by_role("searchbox").fill("zoe")
    page.emulate_media(media="print")
    assert len(column(page.locator(".table").first, 1)) == 100
    assert "Only the 1 of 12 rows with “zoe”" in page.inner_text("#table")


def test_a_name_keeps_to_its_own_direction_and_to_two_lines(page):
    caption = search(page, ARABIC).locator("figcaption")
    assert caption.locator("bdi").text_content() == ARABIC
    heights = page.locator("td bdi:visible", has_text=re.compile("^Long ")).evaluate_all(
        "all => all.map(n => n.offsetHeight)"
    )
    heights.append(search(page, "long long").locator("h4").bounding_box()["height"])
    assert max(heights) < 70


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_nothing_overflows_sideways(page, size):
    search(page, "zoe")
    page.set_viewport_size(size)
    expect(page.locator(".neighbourhood")).to_have_attribute("width", str(min(size["width"] - 32, 720)))
    for typed in ("bartholomew", "zoe"):
        search(page, typed)
        assert page.locator("html, .table").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
        picture = page.locator(".neighbourhood").bounding_box()
        for left, right in page.locator(".neighbourhood text").evaluate_all(EDGES):
            assert picture["x"] - 2 <= left < right <= picture["x"] + picture["width"] + 2


def test_without_scripts_every_row_can_be_read_and_no_control_is_dead(chromium, address):
    with chromium.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = context.new_page()
        page.goto(address)
        assert page.locator("button, select, input[type=search]").count() == 0
        assert "cflp predict with --for ID" in page.locator(".finder").inner_text()
        table = page.locator("#table")
        assert len(column(table, 1)) == 10
        table.get_by_text("Show all 12 rows").click()
        assert len(column(table, 1)) == 12
