"""Print results as a table, CSV or JSON, and notes on standard error. Nothing is lost in silence."""

import errno
import io
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ..errors import CflpError
from ..messages import logger

if TYPE_CHECKING:
    import pandas as pd

    from ..results import Block, Result

SHOWN_ROWS = 200
ROWS_IN_A_PIECE = 50_000
"""As text, a row takes several times the memory."""
PIPE_WIDTH = 10_000
_READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class Status(IntEnum):
    UNSOUND = 1
    FAILED = 2
    TRY_AGAIN = 3
    INTERRUPTED = 130
    READER_GONE = 141


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def harmless(text: str) -> str:
    """Users' text must not steer the terminal."""
    return re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda mark: repr(mark[0])[1:-1], text)


def say(text: str) -> None:
    """A note, which --quiet silences."""
    logger.warning("%s", text)


def complain(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(getattr(record, "for_command_line", None) or record.getMessage())


def show(result: "Result", format: Format, *, single: bool = False) -> None:
    if format == Format.TABLE:
        show_blocks(result.describe())
    else:
        show_rows(result.to_frame(), format, single=single)


def save_plot(file: Path | None, draw: Callable[[Path], object]) -> None:
    if file:
        draw(file)
        say(f"Saved {file}")


def show_rows(frame: "pd.DataFrame", format: Format, *, single: bool = False, empty: str = "No rows.") -> None:
    """With `single`, JSON is the one row's object and not a list."""
    if format == Format.TABLE:
        blocks: list[Block] = [frame.head(SHOWN_ROWS) if len(frame) else empty]
        if len(frame) > SHOWN_ROWS:
            blocks.append(f"{len(frame) - SHOWN_ROWS:,} more rows are in --format csv.")
        show_blocks(blocks)
        return
    for text in _as_csv(frame) if format == Format.CSV else _as_json(frame, single):
        sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the system's encoding


def _pieces(frame: "pd.DataFrame") -> "Iterator[pd.DataFrame]":
    return (frame.iloc[start : start + ROWS_IN_A_PIECE] for start in range(0, len(frame), ROWS_IN_A_PIECE))


def _as_csv(frame: "pd.DataFrame") -> Iterator[str]:
    from ..io.tables.cells import csv_text

    header = csv_text(frame.head(0))
    yield header
    for piece in _pieces(frame):
        yield csv_text(piece).removeprefix(header)


def _as_json(frame: "pd.DataFrame", single: bool) -> Iterator[str]:
    single = single and len(frame) > 0
    yield "" if single else "["
    for number, piece in enumerate(_pieces(frame.head(1) if single else frame)):
        columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in piece.items()]
        rows = [dict(zip(frame.columns, values, strict=True)) for values in zip(*columns, strict=True)]
        yield ", " if number else ""
        yield json.dumps(rows, ensure_ascii=False, default=_jsonable)[1:-1]
    yield "\n" if single else "]\n"


def _jsonable(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def show_blocks(blocks: "list[Block]") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else PIPE_WIDTH, highlight=False)
    for index, block in enumerate(blocks):
        if index:
            console.print()
        if isinstance(block, str):
            console.print(Text(harmless(block)))
            continue
        from ..results.base import as_shown

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name, column in block.items():
            numeric = column.dtype.kind in "iuf"
            table.add_column(
                Text(harmless(str(name))), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric
            )
        for row in as_shown(block).itertuples(index=False):
            table.add_row(*(Text(harmless(cell)) for cell in row))
        console.print(table)


class _CheckedOutput(io.RawIOBase):
    """Writes everything at once, or ends the command."""

    name = "<stdout>"

    def __init__(self, stream: BinaryIO | None) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def fileno(self) -> int:
        return super().fileno() if self._stream is None else self._stream.fileno()

    def write(self, content: Any) -> int:
        rest = memoryview(content)
        if self._stream is None:
            if rest:
                raise CflpError("Cannot write to standard output: it is closed.")
            return 0
        try:
            while rest:  # an unbuffered stream may take only a part
                rest = rest[self._stream.write(rest) or 0 :]
            self._stream.flush()
        except OSError as error:
            self._drop_unwritten()
            if error.errno in _READER_GONE:
                raise SystemExit(Status.READER_GONE) from error  # quietly, for `| head`
            raise CflpError(f"Cannot write to standard output: {error.strerror or error}.") from error
        return len(content)

    def _drop_unwritten(self) -> None:
        """Python would try again on leaving, and print a second error."""
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())


@contextmanager
def checked_streams() -> Iterator[None]:
    """Within this, a failed print is a `CflpError`, and what the encoding lacks is printed as an escape."""
    output = _CheckedOutput(sys.stdout.buffer if sys.stdout else None)
    encoding = sys.stdout.encoding if sys.stdout else "utf-8"
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.TextIOWrapper(output, encoding, "backslashreplace", write_through=True)))
        if sys.stderr is None:  # `print` would put the notes among the results
            stack.enter_context(redirect_stderr(io.StringIO()))
        yield
