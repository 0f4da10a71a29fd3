"""A workbook's longest visible sheet to a grid of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

import numpy as np

from ... import limits
from ...errors import InputError, NoContactsError
from ...messages import plural
from ..tables.cells import text_of
from ..tables.files import parsing, read_bytes
from ..tables.grid import Grid, trimmed
from ..tables.header import Expected
from ..tables.layouts import laid_out
from ..tables.table import Tables
from .reader import Reader

# A cell with content. One that only has a format closes itself.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>(?!</)""")
_XLSB_ROW = 0
_XLSB_CELLS = range(2, 12)


@dataclass
class _Extent:
    """How far a sheet's filled cells reach from A1."""

    rows: int = 0
    columns: int = 0
    filled: int = 0

    def include(self, row: int, column: int, cells: int = 1) -> None:
        self.rows = max(self.rows, row)
        self.columns = max(self.columns, column)
        self.filled += cells

    def check(self, path: Path) -> None:
        subject = f"A sheet of {path.name}, which reaches to row {self.rows:,} and column {self.columns:,},"
        limits.check_filling(self.rows * self.columns, self.filled, subject)


def read(path: Path, expected: Expected) -> Tables:
    return Tables(laid_out(_longest_sheet(path), expected))


def _longest_sheet(path: Path) -> Grid:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with parsing(path, "a workbook"):
        content = read_bytes(path)
        # Calamine sets memory aside for every cell up to the last, and ends the process if it gets none.
        for extent in _extents(content, path):
            extent.check(path)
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
    return Grid(path.name, trimmed(list(rows.values())), np.array(list(rows), np.int64), "row", remarks=remarks)


def _extents(content: bytes, path: Path) -> Iterator[_Extent]:
    """Those of a zipped workbook's sheets. The older .xls is no archive, and has only 256 columns."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.FILE_BYTES.check(sum(part.file_size for part in archive.infolist()), path.name)
        for name in archive.namelist():
            if name == "content.xml":
                yield from _ods_extents(archive.read(name))
            elif re.search(r"sheets/[^/]+\.xml$", name):
                yield _xlsx_extent(archive.read(name))
            elif re.search(r"sheets/sheet[^/]*\.bin$", name):
                yield _xlsb_extent(archive.read(name))


def _xlsx_extent(sheet: bytes) -> _Extent:
    """From the cells themselves: the stated dimension counts formats too, and may be missing."""
    columns = set()
    last_row = 0
    filled = 0
    for cell in _XLSX_CELL.finditer(sheet):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
        filled += 1
    return _Extent(last_row, max(map(_column_number, columns), default=0), filled)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _xlsb_extent(sheet: bytes) -> _Extent:
    """Each record is a kind, a size and a body. That of a row or a cell opens with its number, from 0."""
    extent = _Extent()
    stream = io.BytesIO(sheet)
    row = 0
    while stream.tell() < len(sheet):
        kind = _variable_integer(stream)
        number = int.from_bytes(stream.read(_variable_integer(stream))[:4], "little") + 1
        if kind == _XLSB_ROW:
            row = number
        elif kind in _XLSB_CELLS:
            extent.include(row, number)
    return extent


def _variable_integer(stream: io.BytesIO) -> int:
    value = 0
    for shift in range(0, 28, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value


def _ods_extents(content: bytes) -> list[_Extent]:
    """Rows and cells have no address, but say how often they repeat."""
    extents: list[_Extent] = []
    row = column = height = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height
        if tag == "table:table":
            extents.append(_Extent())
            row = 0
        elif tag == "table:table-row":
            height = int(attributes.get("table:number-rows-repeated", 1))
            row = row + height
            column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            width = int(attributes.get("table:number-columns-repeated", 1))
            column += width
            if "office:value-type" in attributes:
                extents[-1].include(row, column, height * width)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(content, True)
    return extents


READER = Reader(
    title="Excel or OpenDocument", endings=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read=read, has_header_row=True
)
