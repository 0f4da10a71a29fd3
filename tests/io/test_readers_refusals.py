"""Tables that are too wide or too empty, and options that a source has no use for."""

import gzip
import struct
import tempfile
import zipfile

import openpyxl
import pandas as pd
import pytest
from reading import attributes, links, load, saved

from cflp_graph.data.network import Role
from cflp_graph.errors import InputError, LimitError
from cflp_graph.io.core.choosing import CoreRule

IDS = [f"n{number}" for number in range(20_000)]
PAIRS = [("n0", "n1"), ("n1", "n2")]
MBOX = "From a Mon Jan  1 00:00:00 2024\nFrom: a@x\nTo: b@x\nDate: 1 Jan 2024 00:00 +0000\n\nHello\n"


def workbook(folder, cell, value="stray"):
    book = openpyxl.Workbook()
    for row in [("source", "target"), *PAIRS]:
        book.active.append(row)
    book.active[cell] = value
    book.active[cell].number_format = "0.00"
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def archive(file, part, content):
    with zipfile.ZipFile(file, "w") as zipped:
        zipped.writestr(part, content)
    return file


@pytest.mark.parametrize(
    ("cell", "message"),
    [("XFD2000", "row 2,000 and column 16,384"), ("XFD1048576", "row 1,048,576"), ("XFD2", "1,000 columns")],
)
def test_a_far_stray_cell_is_refused(tmp_path, cell, message):
    with pytest.raises(LimitError, match=message):
        load(workbook(tmp_path, cell))


@pytest.mark.parametrize(("cell", "value"), [("XFD1048576", None), ("Z2000", "stray")])
def test_a_far_format_or_a_near_stray_cell_does_no_harm(tmp_path, cell, value):
    assert links(load(workbook(tmp_path, cell, value))) == PAIRS


def test_the_other_workbook_formats_are_measured_too(tmp_path):
    ods = """<table:table><table:table-row table:number-rows-repeated="1999"/><table:table-row>
        <table:table-cell table:number-columns-repeated="16383"/><table:table-cell office:value-type="float"/>
        </table:table-row></table:table>"""
    xlsb = struct.pack("<BBI", 0, 4, 1999) + struct.pack("<BBIId", 5, 16, 16383, 0, 1.0)
    for name, part, content in (("a.ods", "content.xml", ods), ("a.xlsb", "xl/worksheets/sheet1.bin", xlsb)):
        with pytest.raises(LimitError, match="row 2,000 and column 16,384"):
            load(archive(tmp_path / name, part, content))


@pytest.mark.parametrize("mark", ", \t")
def test_a_line_of_many_cells_is_a_core_but_no_table(tmp_path, mark):
    file = saved(tmp_path, mark.join(IDS))
    assert (load(PAIRS, CoreRule(file)).roles == Role.CORE).sum() == len(IDS)
    for options in ({"data": file}, {"data": PAIRS, "nodes": file}):
        with pytest.raises(LimitError, match="1,000 columns"):
            load(**options)


def test_a_wide_header_over_many_short_rows_is_refused(tmp_path):
    with pytest.raises(LimitError, match="for each filled one"):
        load(saved(tmp_path, ",".join(["source", "target", *IDS[:900]]) + "\n" + "a,b\n" * 5000))


def test_an_exported_node_table_may_be_wider_than_the_limit():
    nodes = pd.DataFrame([["n0", "core", *range(1001)]], columns=["id", "cflp_role", *IDS[:1001]])
    assert len(attributes(load(PAIRS, nodes=nodes))["n0"]) == 1001


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.mbox", MBOX, {"header": True}, "no header row"),
        ("a.gml", "graph [ ]", {"header": False}, "no header row"),
        ("a.parquet", "PAR1", {"header": False}, "no header row"),
        ("a.mbox", MBOX, {"day_first": True}, "no effect on mail"),
        ("a.csv", "source,target,time\na,b,1\n", {"day_first": False}, "no dates"),
        ("a.csv", "source,target,time\na,b,1/2/2024\n", {"day_first": True, "time": "none"}, "no dates"),
        ("a.csv", "a,b\n", {"nodes": pd.DataFrame({"id": ["a"]}), "node_columns": "id=1,id=2"}, "twice"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(tmp_path, name, content, options, message):
    with pytest.raises(InputError, match=message):
        load(saved(tmp_path, content, name), **options)


def test_day_first_holds_for_the_date_of_a_where(tmp_path):
    file = saved(tmp_path, "source,target,date\na,b,20/01/2024\nb,c,20/02/2024\n")
    assert [link[:2] for link in links(load(file, where=["date>01/02/2024"], day_first=True))] == [("b", "c")]


def test_compressed_mail_needs_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert links(load(saved(tmp_path, gzip.compress(MBOX.encode()), "a.mbox.gz"))) == [("a@x", "b@x", 1_704_067_200)]
