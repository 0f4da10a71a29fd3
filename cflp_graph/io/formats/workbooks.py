"""A workbook's longest visible sheet to a grid of cells."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from xml.parsers import expat

import numpy as np

from ... import limits
from ...errors import InputError, NoContactsError
from ...messages import plural
from ..tables.cells import text_of
from ..tables.files import parsing, read_bytes
from ..tables.grid import Grid, trimmed
from ..tables.layouts import laid_out
from ..tables.table import Expected, Tables
from .reader import Reader

# A cell with content. One that only has a format closes itself.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")
_XLSB_ROW = 0
_XLSB_CELLS = range(2, 12)

Filled = tuple[int, int, int]
"""The last row and the last column of a block of filled cells, from 1, and how many it has."""


def read(path: Path, expected: Expected) -> Tables:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with parsing(path, "a workbook"):
        content = read_bytes(path)
        # Calamine sets memory aside for every cell up to the last, and ends the process if it gets none.
        for cells in _filled_cells(content, path):
            _check_extent(cells, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.end]
        if not sheets:
            raise NoContactsError(f"{path} is empty.")
        shown = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
        visible = [sheet for sheet in sheets if sheet.name in shown]
        if not visible:
            raise InputError(f"Only hidden sheets of {path} hold anything. Unhide the one to load.")
        longest = max(visible, key=lambda sheet: sheet.total_height)
        numbered = enumerate(longest.to_python(skip_empty_area=False), 1)
        rows = {number: list(map(text_of, row)) for number, row in numbered if row.count("") < len(row)}
    rows = {number: row for number, row in rows.items() if "".join(row).strip()}
    remarks = [f"the sheets other than the longest, {longest.name!r}"] if len(visible) > 1 else []
    if len(visible) < len(sheets):
        remarks.append(plural(len(sheets) - len(visible), "hidden sheet"))
    grid = Grid(path.name, trimmed(list(rows.values())), np.array(list(rows), np.int64), "row", remarks=remarks)
    return Tables(laid_out(grid, expected))


def _check_extent(cells: Iterable[Filled], path: Path) -> None:
    rows = columns = filled = 0
    for row, column, count in cells:
        rows, columns = max(rows, row), max(columns, column)
        filled += count
    subject = f"A sheet of {path.name}, which reaches to row {rows:,} and column {columns:,},"
    limits.check_filling(rows * columns, filled, subject)


def _filled_cells(content: bytes, path: Path) -> Iterator[Iterable[Filled]]:
    """Those of each sheet of a zipped workbook. The older .xls is no archive, and has only 256 columns."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(part.file_size for part in archive.infolist()), path.name)
        for name in archive.namelist():
            if name == "content.xml":
                yield from _ods_cells(archive.read(name))
            elif re.search(r"sheets/[^/]+\.xml$", name):
                # The stated dimension counts formats too, and may be missing.
                yield ((int(cell[2]), _column_number(cell[1]), 1) for cell in _XLSX_CELL.finditer(archive.read(name)))
            elif re.search(r"sheets/sheet[^/]*\.bin$", name):
                yield _xlsb_cells(archive.read(name))


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _xlsb_cells(sheet: bytes) -> Iterator[Filled]:
    """Each record is a kind, a size and a body. That of a row or a cell opens with its number, from 0."""
    stream = io.BytesIO(sheet)
    row = 0
    while stream.tell() < len(sheet):
        kind = _variable_integer(stream)
        number = int.from_bytes(stream.read(_variable_integer(stream))[:4], "little") + 1
        if kind == _XLSB_ROW:
            row = number
        elif kind in _XLSB_CELLS:
            yield row, number, 1


def _variable_integer(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 28, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value


def _ods_cells(content: bytes) -> list[list[Filled]]:
    """Each sheet's, as one at their far corner. Rows and cells have no address, but say how often they repeat."""
    sheets: list[list[Filled]] = []
    row = column = height = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height
        if tag == "table:table":
            sheets.append([(0, 0, 0)])
            row = 0
        elif tag == "table:table-row":
            height = int(attributes.get("table:number-rows-repeated", 1))
            row = row + height
            column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            width = int(attributes.get("table:number-columns-repeated", 1))
            column += width
            if "office:value-type" in attributes:
                ((_, columns, filled),) = sheets[-1]
                sheets[-1] = [(row, max(columns, column), filled + height * width)]

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(content, True)
    return sheets


READER = Reader(
    title="Excel or OpenDocument", endings=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read=read, has_header_row=True
)
