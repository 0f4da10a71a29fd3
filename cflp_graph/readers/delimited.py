"""Delimited text to a grid of cells, with each row's line number."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..messages import plural, progress
from . import vocabulary
from .grid import Grid, trimmed

SAMPLE_LINES = 60
ROWS_IN_A_BATCH = 50_000
COMMENT_MARKS = "#%"
SPACE, MARKS = " ", "\t;,|"
_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+\w+\s*")
_DECIMAL_COMMA = re.compile(r"[^\s,]+\s+[^\s,]+(\s+[^\s,]+)*(\s+[+-]?\d[\d.]*(,\d+)+(\s+[^\s,]+)*)+\s*")
_DATE_AND_TIME = re.compile(
    r"(?<!\S)\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4} \d{1,2}:\d\d\S*(?: [AP]M)?(?: (?:[+-]\d\d:?\d\d|UTC|GMT))?(?!\S)"
)

csv.field_size_limit(2**31 - 1)  # a mail's body or its list of recipients can be long


def read_grid(text: str, name: str, delimiter: str | None = None) -> Grid:
    """Split the text at `delimiter`, or at the one that it appears to use."""
    top = [line.strip(" \r\n") for line in islice(_lines(text[: 1 << 20]), 20 * SAMPLE_LINES) if line.strip()]
    sample = [line for line in top if line[0] not in COMMENT_MARKS][:SAMPLE_LINES] or top
    konect = _KONECT.fullmatch(top[0]) if top else None
    delimiter = delimiter or (SPACE if konect else _delimiter(sample))
    if delimiter == SPACE:
        text = re.sub(r"(?<=\S) +[#%] [^\r\n\"]*(?![^\r\n])", "", text.replace("\t", SPACE))
        if any(map(_DATE_AND_TIME.search, sample)):
            text = _DATE_AND_TIME.sub(r'"\g<0>"', text)
    batches, numbers, marked = [trimmed([])], [np.zeros(0, np.int64)], []
    records = _records(text, name, delimiter, marked)
    with progress(f"Reading {name}", max(text.count("\n"), text.count("\r"))) as advance:
        while batch := list(islice(records, ROWS_IN_A_BATCH)):
            batches.append(trimmed([cells for _, cells in batch]))
            numbers.append(np.array([number for number, _ in batch]))
            advance(len(batch))
    rows, lines = pa.concat_arrays(batches), np.concatenate(numbers)
    filled = np.zeros(len(rows), bool)
    filled[pc.list_parent_indices(rows).filter(pc.not_equal(rows.flatten(), "")).to_numpy()] = True
    grid = _with_comments(Grid(name, rows.filter(filled), lines[filled]), marked, delimiter)
    return _as_konect(grid, bipartite=konect[1] == "bip") if konect else grid


def _lines(text: str) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")


def _delimiter(sample: list[str]) -> str:
    for mark in MARKS:  # a header of usual names settles it, whatever the ids hold
        if sample and len(vocabulary.positions(sample[0].split(mark), vocabulary.EDGE | vocabulary.NODE)) > 1:
            return mark
    bare = [
        re.sub(r'"[^"]*"', "x", line) for line in sample if not _DECIMAL_COMMA.fullmatch(line) or "\t" in line
    ]
    usual = [mark for mark in MARKS if 2 * sum(mark in line for line in bare) >= max(len(sample), 1)]
    if (
        usual == ["\t"]
        and len({len(line.split()) for line in bare}) == 1
        and any("\t" not in line for line in bare)
    ):
        return SPACE  # tabs on some lines and spaces on others
    if len(usual) < 2:
        return usual[0] if usual else SPACE
    import clevercsv

    dialect = clevercsv.Detector().detect("\n".join(line[:500] for line in bare), delimiters=usual)
    return str(dialect.delimiter) if dialect and dialect.delimiter else usual[0]


def _split(lines: Iterator[str] | list[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _records(
    text: str, name: str, delimiter: str, marked: list[tuple[int, str]]
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. Lines that open with a comment mark go to `marked` instead."""
    lines = enumerate(_lines(text), 1)
    used: list[str] = []

    def rest_of_record() -> Iterator[str]:
        yield used[0]
        for _, line in lines:
            used.append(line)
            yield line
        used.append("")  # the quote never closed

    for number, line in lines:
        bare = line.strip()
        if not bare:
            continue
        if bare[0] in COMMENT_MARKS:
            marked.append((number, bare))
        elif '"' not in line:
            yield number, bare.split() if delimiter == SPACE else line.rstrip("\r\n").split(delimiter)
        else:
            used[:] = [line.lstrip() if delimiter == SPACE else line]
            cells = next(_split(rest_of_record(), delimiter))
            if len(used) > 1:  # either a cell of several lines, or a stray quote that swallows rows
                try:
                    list(_split(used, delimiter, strict=True))
                except csv.Error as error:
                    raise InputError(
                        f"{name}, line {number}: a quote opens here and is not closed."
                    ) from error
            yield number, cells[:-1] if delimiter == SPACE and cells[-1] == "" else cells


def _with_comments(grid: Grid, marked: list[tuple[int, str]], delimiter: str) -> Grid:
    """Sort the marked lines into comments, a header, and rows whose first id opens with the mark (#python)."""
    if not marked:
        return grid
    width = len(grid.rows[len(grid.rows) // 2]) if len(grid.rows) else None
    first_line = grid.lines[0] if len(grid.lines) else np.inf
    header, lookalikes = None, []
    for number, line in marked:
        cells = next(_split([line.lstrip(COMMENT_MARKS).strip()], delimiter), [])
        if number < first_line and all(
            vocabulary.positions(cells, end) for end in (vocabulary.SOURCE, vocabulary.TARGET)
        ):
            header = cells if len(cells) == width else header
        elif re.match(r".[^\s#%]", line) and len(cells) == (width or max(len(cells), 2)):
            lookalikes.append((number, next(_split([line], delimiter))))
    ends = pc.list_slice(grid.rows, 1, 2).flatten()
    ids_have_marks = pc.any(pc.match_substring_regex(ends, "^[#%][^ ]")).as_py() or len(lookalikes) > len(
        grid.rows
    )
    rows, lines, remarks = grid.rows, grid.lines, []
    if lookalikes and ids_have_marks:
        lines = np.append(lines, [number for number, _ in lookalikes])
        rows = pa.concat_arrays([rows, trimmed([cells for _, cells in lookalikes])]).take(np.argsort(lines))
        lines = np.sort(lines)
    if comments := len(marked) - (len(lines) - len(grid.lines)):
        remarks.append(plural(comments, "comment line"))
        if lookalikes and not ids_have_marks:
            remarks[0] += (
                f" (line {lookalikes[0][0]} looks like a row: if it is one, put its first id in quotes)"
            )
    return Grid(grid.name, rows, lines, header=header, remarks=remarks)


def _as_konect(grid: Grid, *, bipartite: bool) -> Grid:
    """KONECT fixes its columns, and numbers each side of a bipartite graph from 1."""
    rows, remarks = grid.rows, grid.remarks
    if bipartite:
        rows = trimmed([[row[0], *(f"b{cell}" for cell in row[1:2]), *row[2:]] for row in rows.to_pylist()])
    width = max(pc.max(pc.list_value_length(rows)).as_py() or 0, 2)
    return Grid(
        grid.name, rows, grid.lines, header=["source", "target", "weight", "time"][:width], remarks=remarks
    )
