"""A team's page has the organisation's figures, and nothing of anyone else's pairs."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from club import club, contents_of, models_of
from graphs import rng

from cflp_graph.api.reporting import page_name
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.report.contents import Team
from cflp_graph.report.groups import GroupForecasts, found_groups
from cflp_graph.splits.task import PairKind

TEAMS = {"s": "Sales", "r": "../R&D", "z": "Secret"}
START = pd.Timestamp("2024-01-01")


def office():
    """Sales knows R&D and its own customers. The third team knows R&D alone, and its first member goes quiet."""
    generator = rng()
    rows = []
    for ours, theirs in ("ss", "sr", "rr", "rz", "zz", "sc", "zk"):
        first, second = (generator.zipf(1.5, (2, 1500)) - 1) % 12
        days = generator.uniform(0, 360, 1500)
        rows += [(f"id-{ours}{a}", f"id-{theirs}{b}", day) for a, b, day in zip(first, second, days, strict=True)]
    rows = [
        (a, b, START + pd.Timedelta(days=day)) for a, b, day in rows if a != b and (day < 300 or "id-z0" not in (a, b))
    ]
    nodes = [(f"id-{letter}{n}", TEAMS.get(letter), f"firm-{letter}.example") for letter in "srzck" for n in range(12)]
    return pd.DataFrame(rows, columns=["source", "target", "time"]), pd.DataFrame(
        nodes, columns=["id", "dept", "domain"]
    )


def test_each_teams_page_holds_its_own_pairs_alone_and_stored_lists_keep_their_place(store, cli):
    rows, nodes = office()
    mail = store.load("mail", rows, nodes=nodes, core_match="^id-[srz]")
    stored = {"score": "decay", "pairs": "existing", "horizon": "30d", "as_of": "2024-11-01", "check": False}
    mail.predict(40, write=True, **stored)
    mail.predict(7, for_="id-z1", write=True, **stored)
    mail.predict(9, for_="dept=Secret", write=True, **stored)
    assert cli("report", "mail", "--for", "dept=*", "--horizon", "30d").stdout.strip() == "mail-report"
    pages = {file.name: file.read_text(encoding="utf-8") for file in Path("mail-report").iterdir()}
    assert set(pages) == {"sales.html", "secret.html", page_name("../R&D")}

    sales, secret = pages["sales.html"], pages["secret.html"]
    assert re.search(r"Went quiet</dt>\s*<dd><bdi[^>]*>id-z0<", secret) and re.search(r"<dd>Nobody", sales)
    assert re.search(r"will go on, as stored: \d+ of 9 ", secret) and ", as stored" not in sales
    assert "for id-z1" in secret and "this page’s rows of it" in sales
    assert not re.search("for id-z1|dept=secret|<img", sales, re.IGNORECASE)
    for row in re.findall(r"<tr><td.*?</tr>", sales):
        ends = re.findall(r'data-(?:member|group)="([^"]*)"', row)
        assert not ends or any(end.startswith(("id-s", "Sales")) for end in ends[:2])
        if len(ends) > 2 and "data-group" not in row and not all(end.startswith("id-s") for end in ends[:2]):
            assert all(name.startswith("id-s") for name in re.search('data-whole="([^"]*)', row)[1].split("; "))
    data = json.loads(re.search(r'application/json"[^>]*>(.*?)</script>', sales)[1])
    is_ours = [id.startswith("id-s") for id in data["ids"]]
    pairs = [(int(node), other) for node, others in data["links"].items() for other in others]
    pairs += [row[:2] for kind in data["kinds"] for rows in kind["lists"].values() for row in rows]
    assert len(pairs) > 100 and all(is_ours[one] or is_ours[other] for one, other in pairs)
    assert all(is_ours[member] for member, _ in data["members"])

    listed = mail.predict(100, for_="dept=Sales", horizon="30d", check=False).rows
    shown = re.findall(r'<tr><td class="long"><bdi data-member="(.*?)".*?member="(.*?)".*?data-number="(.*?)"', sales)
    assert [row[:2] for row in shown[:100]] == list(zip(listed["source"], listed["target"], strict=True))
    assert [float(row[2]) for row in shown[:100]] == pytest.approx(listed["probability"], rel=1e-3)

    whole = mail.report("whole.html", horizon="30d").read_text(encoding="utf-8")
    assert re.search(r"will go on, as stored: \d+ of 40 ", whole)
    assert "needs a folder" in cli("report", "mail", "--for", "dept=*", "-o", "whole.html", status=2).stderr
    assert "No node has dept" in cli("report", "mail", "--for", "dept=Nope", status=2).stderr


def test_a_record_that_is_not_sound_comes_first(store, tmp_path):
    rows, _ = office()
    is_kept = (rows["time"] < START + pd.Timedelta(days=330)) | (np.arange(len(rows)) % 4 == 0)
    page = store.load("thin", rows[is_kept], core_match="^id-[srz]").report(tmp_path / "thin.html", for_="id-s1")
    assert re.search(
        r'</h1>\s*<div class="warning"><p><b>The record may not be sound', page.read_text(encoding="utf-8")
    )


@pytest.mark.parametrize("test", ["dept=Sales", "domain=firm3.example", "m3@acme.com"])
def test_a_teams_groups_have_the_figures_of_predict(test):
    contents = contents_of(club(), [PairKind.FADING], group=("dept", "domain"))
    model = models_of(contents)[PairKind.FADING]
    team = Team("team", test, model._directory.choice([], test).wanted)
    table = GroupForecasts(contents, contents.fitted[PairKind.FADING]).section(team)["rows"]
    shown = zip(table["Group"], table["With"], table["Expected"], table["Range"], strict=True)
    assert {(one.text, other.text, expected.number, span.content) for one, other, expected, span in shown} == {
        (row.source, row.target, round(row.expected, 2), f"{row.low:.0f} to {row.high:.0f}")
        for row in model.predict(100, for_=test, group="dept,domain").rows.itertuples()
    }


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        ({"dept": 4, "site": 2, "domain": 1}, ("dept", "domain")),
        ({"site": 2, "name": 40, "firm": 1}, ("site",)),
        ({"site": 2, "gender": 2}, ()),
    ],
)
def test_groups_are_found_where_one_attribute_plainly_makes_them(columns, found):
    whole = club()
    attributes = pd.DataFrame({name: [f"v{node % count}" for node in range(40)] for name, count in columns.items()})
    assert found_groups(Snapshot(whole.ids, whole.core, whole.links, attributes)) == found


def test_every_team_has_a_safe_file_of_its_own():
    names = ["R&D", "R D", "r-d", "../x", "CON", "営業", "経理", ".", "x" * 300, "x" * 301, "-rf", "Sales"]
    files = [page_name(name) for name in names]
    assert len(set(files)) == len(names) and files[-1] == "sales.html" and "con.html" not in files
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,70}\.html", file) for file in files)
