"""Each row of tests/cases/expected.csv."""

import csv
import re
from pathlib import Path

import pytest
from reading import links, load, saved

from cflp_graph.data.network import Role
from cflp_graph.errors import InputError
from cflp_graph.io.core.choosing import CoreRule

CASES = Path(__file__).parents[1] / "cases"
ROWS = list(csv.DictReader((CASES / "expected.csv").read_text(encoding="utf-8").splitlines()))


def one_file_each(folder):
    message = "From: {}\nTo: {}\nDate: {} Jan 2024 10:00:00 +0000\n\nHello.\n\n"
    saved(folder, message.format("bo@example.com", "ada@example.com", 1), "pine-a/inbox/1.")
    saved(folder, message.format("ada@example.com", "cy@example.org", 2), "pine-a/sent/2.")
    return folder


def options_of(text):
    options = dict(re.findall(r"--(\S+) ?((?!--)\S*)", text))
    if "core" in options:
        options["core"] = CoreRule(listed=CASES / options["core"])
    if options.pop("core-recorded", None) is not None:
        options["core"] = CoreRule(recorded=True)
    return options


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['file']} {row['options']}".strip())
def test_case(row, tmp_path):
    path = one_file_each(tmp_path) if row["file"] == "one-file-each" else CASES / row["file"]
    options = options_of(row["options"])
    if row["message"]:
        with pytest.raises(InputError) as refusal:
            load(path, **options)
        assert row["message"] in refusal.value.message.replace(path.name, "")
        return
    network = load(path, **options)
    assert (network.roles != Role.UNLINKED).sum() == int(row["nodes"])
    assert len(network.links) == int(row["links"])
    if row["contacts"]:
        assert network.timed
        assert len(links(network)) == int(row["contacts"])
