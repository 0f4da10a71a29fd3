"""Delimited text to a grid of cells, with each row's line number."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ... import limits
from ...data.arrays import Ints, Mask
from ...data.network import is_one_of
from ...errors import InputError
from ...messages import plural, progress
from ..tables import vocabulary
from ..tables.cells import NO_BREAK_SPACE, TEXT, containing
from ..tables.files import read_text, suffix
from ..tables.grid import Grid, has_text, table_of, trimmed
from ..tables.layouts import laid_out
from ..tables.table import Expected, Table, Tables
from .reader import Reader
from .unread import refuse_by_opening

SAMPLE_LINES = 60
SAMPLE_CHARACTERS = 1 << 20
LINES_IN_A_BATCH = 200_000
COMMENT_MARKS = "#%"
SPACE = " "
MARKS = "\t;,|"
NO_DELIMITER = "\x1f"
_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+(\w+)\s*")
_KONECT_WITHOUT_SIGNS = ("positive", "unweighted", "dynamic", "posweighted", "multiposweighted")
_WHOLE = r"(?:0|[1-9]\d*)"
FEWEST_PHONE_DIGITS = 7
_MOVIELENS_ROW = re.compile(r"\d+(?:::[\d.]+){2,}")
_MARKED_ID = rf"[{COMMENT_MARKS}][^\s{COMMENT_MARKS}]"
_DECIMAL_COMMA = re.compile(r"[^\s,]+\s+[^\s,]+(\s+[^\s,]+)*(\s+[+-]?\d[\d.]*(,\d+)+(\s+[^\s,]+)*)+\s*")
_TRAILING_COMMENT = re.compile(r"(?<=\S) +[#%] [^\r\n\"]*(?![^\r\n])")
# Cells that hold spaces though spaces separate cells: a date with its time, and NetworkX's attributes.
_DATE_AND_TIME = re.compile(
    r"(?<!\S)\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4} \d{1,2}:\d\d\S*(?: [AP]M)?(?: (?:[+-]\d\d:?\d\d|UTC|GMT))?(?!\S)"
)
_ATTRIBUTES = re.compile(r"(?<= )\{'[^\r\n]*\}(?![^\r\n])")
_QUOTED_CELL = rf'(?<![^\s{MARKS}])"(?:[^"]++|"")*+"(?![^\s{MARKS}])'
_RECORD = re.compile(rf'[ \t]*[{COMMENT_MARKS}][^\r\n]*|(?:[^"\r\n]++|{_QUOTED_CELL}|")++')

csv.field_size_limit(2**31 - 1)  # a mail's body or its list of recipients can be long

Marked = dict[int, str]
"""The lines that open with a comment mark, by number."""


def read(path: Path, expected: Expected) -> Tables:
    text = read_text(path)
    refuse_by_opening(path, text)
    if expected.layout is None and suffix(path) == ".adjlist":
        expected = replace(expected, layout="adjacency")
    delimiter = _list_delimiter(text) if expected.layout == "adjacency" else None
    return Tables(laid_out(read_grid(text, path.name, delimiter, expected.ids), expected))


def _list_delimiter(text: str) -> str:
    """The commonest mark, however rare: most rows of an adjacency list may be too short to hold one."""
    rows = [line for line in _top_records(text) if line.lstrip()[:1] not in COMMENT_MARKS]
    rows_with = {mark: sum(mark in row for row in rows) for mark in MARKS}
    return max(MARKS, key=rows_with.__getitem__) if any(rows_with.values()) else SPACE


def read_list(path: Path, expected: Expected) -> list[Table]:
    """An id may hold spaces or commas, so whole lines compete with cells."""
    text = read_text(path)
    cells = read_grid(text, path.name, None, expected.ids)
    every_cell = pd.DataFrame({"id": cells.rows.flatten().to_pylist()}, dtype=TEXT)
    # Ids that run on along the lines form no columns.
    ragged = len(set(cells.sizes)) > 1 or cells.width > limits.COLUMNS.most
    runs_on = len(cells) == 1 or (ragged and is_one_of(every_cell["id"], expected.ids).mean() > 0.8)
    split = Table.of_frame(every_cell, path.name) if runs_on else table_of(cells, expected)
    if containing(every_cell["id"], "[\r\n]").any():  # a cell of several lines, so a line is no row
        return [split]
    lines = read_grid(text, path.name, NO_DELIMITER, expected.ids)
    if (lines.column(0).str.len() > limits.ID_LENGTH.most).any():
        return [split]
    return [table_of(lines, expected), split]


def read_grid(text: str, name: str, delimiter: str | None = None, ids: pd.Index | None = None) -> Grid:
    """Split the text at `delimiter`, or at the one that it appears to use. `ids` are never comments."""
    top = _top_records(text)
    sample = list(islice((line for line in top if line[0] not in COMMENT_MARKS), SAMPLE_LINES))
    konect = _KONECT.fullmatch(top[0]) if top else None
    if delimiter is None and sample and all(map(_MOVIELENS_ROW.fullmatch, sample)):
        text, delimiter = text.replace("::", "\t"), "\t"
    delimiter = delimiter or (SPACE if konect else _delimiter(sample or top[:SAMPLE_LINES]))
    if delimiter == SPACE:
        text = _ready_for_spaces(text, sample)
    grid, marked = _split_lines(_lines(text), name, delimiter)
    if marked:
        grid = _with_comments(grid, marked, delimiter, ids)
    return _as_konect(grid, konect[1], konect[2]) if konect else grid


def _top_records(text: str) -> list[str]:
    """The first rows and comments, each as one line: the lines inside a quoted cell say nothing of the layout."""
    found = takewhile(lambda record: record.start() < SAMPLE_CHARACTERS, _RECORD.finditer(text))
    records = (record[0][:SAMPLE_CHARACTERS] for record in found)
    return [record.replace("\r", " ").replace("\n", " ").strip(" ") for record in records if record.strip()]


def _delimiter(sample: list[str]) -> str:
    for mark in MARKS:  # a header of usual names settles it, whatever the ids hold
        names = sample[0].split(mark) if sample else []
        if len(vocabulary.positions(names, vocabulary.EDGE | vocabulary.NODE)) > 1:
            return mark
    bare = [re.sub(r'"[^"]*"', "x", _ATTRIBUTES.sub("x", line)) for line in sample]
    bare = [re.sub(NO_BREAK_SPACE, "x", line) for line in bare]  # Python would split at it
    bare = [line for line in bare if "\t" in line or not _DECIMAL_COMMA.fullmatch(line)]
    usual = [mark for mark in MARKS if 2 * sum(mark in line for line in bare) >= max(len(sample), 1)]
    evenly_spaced = len({len(line.split()) for line in bare}) == 1
    if usual == ["\t"] and evenly_spaced and any("\t" not in line for line in bare):
        return SPACE  # tabs on some lines and spaces on others
    if usual == ["\t"] and _spaces_divide_ends(bare[1:] or bare):
        return SPACE
    if len(usual) < 2:
        return usual[0] if usual else SPACE
    # A comma is the likeliest mark to be part of a cell, so another that divides every line alike wins.
    for mark in usual:
        if mark != "," and len({line.count(mark) for line in bare}) == 1:
            return mark
    import clevercsv

    dialect = clevercsv.Detector().detect("\n".join(line[:500] for line in bare), delimiters=usual)
    return str(dialect.delimiter) if dialect and dialect.delimiter else usual[0]


def _spaces_divide_ends(lines: list[str]) -> bool:
    """Whether lines with tabs are like `1 2<TAB>1 500`, and not like `Ann Lee<TAB>Bo Reed`."""
    rows = [line.split("\t") for line in lines]
    if min(map(len, rows)) < 2:
        return False
    firsts, seconds = ([row[index].split() for row in rows] for index in (0, 1))
    groupings = {tuple(map(len, words)) for words in firsts + seconds}
    if len(groupings) == 1 and sum(min(groupings)) >= FEWEST_PHONE_DIGITS:
        return False  # phone numbers, as in 98765 43210
    if all(re.match(rf"{_WHOLE}(?: +{_WHOLE}(?: +[\d.+-]+)* *\t| *\t{_WHOLE} +[\d.+-])", line) for line in lines):
        return True
    if any(len(words) != 2 for words in firsts) or not all(re.fullmatch(r"[\d\s.:/TZ+-]+", row[1]) for row in rows):
        return False
    # A source is often a target too, as a first name seldom is a surname.
    sources, targets = (set(words) for words in zip(*firsts, strict=True))
    return len(sources) > 1 and len(targets) > 1 and 3 * len(sources & targets) >= len(sources)


def _ready_for_spaces(text: str, sample: list[str]) -> str:
    """Without tabs and trailing comments, and with quotes around the cells that hold spaces."""
    text = text.replace("\t", SPACE)
    if any(f" {mark} " in text for mark in COMMENT_MARKS):
        text = _TRAILING_COMMENT.sub("", text)
    if " {'" in text:
        return _ATTRIBUTES.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', text)
    return _DATE_AND_TIME.sub(r'"\g<0>"', text) if any(map(_DATE_AND_TIME.search, sample)) else text


def _lines(text: str) -> pa.Array:
    """The lines, each with its own line end, which may belong to a quoted cell."""
    content = text.encode()
    codes = np.frombuffer(content, np.uint8)
    feeds, returns = (np.flatnonzero(codes == ord(end)) for end in "\n\r")
    lone_returns = returns[codes.take(returns + 1, mode="clip") != ord("\n")]
    offsets = np.sort(np.concatenate([[0], feeds + 1, lone_returns + 1, [len(codes)]]), kind="stable")
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))


def _split_lines(lines: pa.Array, name: str, delimiter: str) -> tuple[Grid, Marked]:
    """Arrow splits the lines without quotes, which is many times faster, and the csv module the others."""
    marked: Marked = {}
    grids: list[Grid] = []
    in_quotes = np.zeros(len(lines), bool)
    with progress(f"Reading {name}", len(lines)) as advance:
        for start in range(0, len(lines), LINES_IN_A_BATCH):
            batch = lines[start : start + LINES_IN_A_BATCH]
            has_mark = containing(batch, rf"^\s*[{COMMENT_MARKS}]")
            with_quotes = start + np.flatnonzero(containing(batch, '"') & ~has_mark)
            quoted = _quoted_rows(lines, with_quotes, name, delimiter, in_quotes)
            left = ~in_quotes[start : start + len(batch)]
            for index in (start + np.flatnonzero(left & has_mark)).tolist():
                marked[index + 1] = lines[index].as_py().strip()
            plain = left & ~has_mark
            rows = trimmed(_plain_rows(batch.filter(plain), delimiter))
            grid = Grid(name, rows, start + 1 + np.flatnonzero(plain)).including(quoted)
            filled = has_text(grid.rows)
            grids.append(Grid(name, grid.rows.filter(filled), grid.lines[filled]))
            advance(len(batch))
    rows = pa.concat_arrays([grid.rows for grid in grids])
    return Grid(name, rows, np.concatenate([grid.lines for grid in grids])), marked


def _plain_rows(lines: pa.Array, delimiter: str) -> pa.Array:
    if delimiter == SPACE:
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    return pc.split_pattern(pc.ascii_rtrim(lines, "\r\n"), delimiter)


def _quoted_rows(lines: pa.Array, starts: Ints, name: str, delimiter: str, used: Mask) -> dict[int, list[str]]:
    """The rows that begin at these lines, by line number. The lines that they take are set in `used`."""
    rows = {}
    for start, line in zip(starts.tolist(), lines.take(starts).to_pylist(), strict=True):
        if used[start]:
            continue
        later = (lines[index].as_py() for index in range(start + 1, len(lines)))
        # With one more line, a quote left open on the last also runs on.
        record = csv.reader(chain([line], later, [""]), delimiter=delimiter, skipinitialspace=True)
        cells = next(record)
        end = start + record.line_num
        # Several lines are either one long cell, or rows that a stray quote has swallowed.
        if record.line_num > 1 and not _is_well_quoted(lines[start:end].to_pylist(), delimiter):
            raise InputError(f"{name}, line {start + 1}: a quote opens here and is not closed.")
        used[start:end] = True
        rows[start + 1] = cells[:-1] if delimiter == SPACE and cells[-1] == "" else cells
    return rows


def _is_well_quoted(lines: Iterable[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _with_comments(grid: Grid, marked: Marked, delimiter: str, ids: pd.Index | None) -> Grid:
    """Sort the marked lines into comments, a header, and rows whose first id opens with the mark."""
    header = _commented_header(grid, marked, delimiter)
    # A line such as `#python,#rust` looks like a row: it has no space after the mark, and a cell for each column.
    split = {number: _cells(line, delimiter) for number, line in marked.items() if re.match(_MARKED_ID, line)}
    width = grid.width
    lookalikes = {
        number: cells
        for number, cells in split.items()
        if width in (0, len(cells)) and not (header and vocabulary.names_both_ends(cells))
    }
    if ids is not None:
        rows = {number: cells for number, cells in lookalikes.items() if cells[0].strip() in ids}
    else:
        targets_have_marks = containing(pc.list_slice(grid.rows, 1, 2).flatten(), "^" + _MARKED_ID).any()
        rows = lookalikes if targets_have_marks or len(lookalikes) > len(grid.rows) else {}
    remarks = [plural(len(marked) - len(rows), "comment line")] if len(marked) > len(rows) else []
    if lookalikes and not rows:
        remarks[0] += f" (line {min(lookalikes)} looks like a row: if it is one, put its first id in quotes)"
    return replace(grid.including(rows), header=header, remarks=remarks)


def _commented_header(grid: Grid, marked: Marked, delimiter: str) -> list[str] | None:
    """The names in a comment above the rows, such as SNAP's `# FromNodeId ToNodeId`."""
    if not len(grid.rows) or vocabulary.names_both_ends(grid.rows[0].as_py()):
        return None
    for line in [line for number, line in marked.items() if number < grid.lines[0]][::-1]:
        line = line.lstrip(COMMENT_MARKS).removeprefix("Fields:").strip()
        for names in (_cells(line, delimiter), re.split(r"[\s,;]+", line)):
            if len(names) == grid.width and vocabulary.names_both_ends(names):
                return [name.strip() for name in names]
    return None


def _as_konect(grid: Grid, structure: str, weights: str) -> Grid:
    """KONECT fixes its columns, numbers each side of a bipartite graph from 1, and marks a link's removal with -1."""
    rows = grid.rows
    if structure == "bip":
        rows = trimmed([[row[0], *(f"b{cell}" for cell in row[1:2]), *row[2:]] for row in rows.to_pylist()])
    width = max(pc.max(pc.list_value_length(rows)).as_py() or 0, 2)
    header = ["source", "target", "weight", "time"][:width]
    grid = replace(grid, rows=rows, header=header, two_mode=structure == "bip", directed=structure == "asym")
    removals = grid.column(2).isin(["-1"]).to_numpy(bool)
    if weights not in _KONECT_WITHOUT_SIGNS or not removals.any():
        return grid
    remarks = [*grid.remarks, f"{plural(int(removals.sum()), 'removal')} of a link"]
    return replace(grid, rows=rows.filter(~removals), lines=grid.lines[~removals], remarks=remarks)


READER = Reader(
    title="delimited text", endings=(".csv", ".tsv", ".txt"), read=read, read_list=read_list, has_header_row=True
)
