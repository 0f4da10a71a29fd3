"""What a file format declares about itself, and which format reads a file."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from ..tables.files import parsing, suffix
from ..tables.table import Expected, Table, Tables
from . import unread


@dataclass(frozen=True, kw_only=True)
class Reader:
    """One file format. Columns, ids, times and the account of each row follow from the tables that it gives.

    Attributes
    ----------
    title : str
        The format's name, in help and in errors.
    read : callable
        Takes the path and what the header is expected to hold, and returns `Tables`. Whatever it raises is
        reported as a fault of the file. `files.read_bytes` and `files.read_text` undo any compression.
    endings : tuple of str
        In lower case, with the dot, and without the ending of a compression.
    recognises : callable, optional
        Whether a path is in this format, whatever its ending. It is asked first, and about every path, so it
        must be quick, and must not read from a pipe.
    has_header_row : bool
        Whether `--header`, `--no-header` and `--layout` apply.
    is_mail : bool
        Mail has dates that name their month, and cannot serve as a node table or a core list.
    read_list : callable, optional
        For a format in which a list of ids is ambiguous: each table that the list could be. The one with the
        most known ids is taken.
    read_nodes : callable, optional
        For a format that means something else as a node table: that table.
    """

    title: str
    read: Callable[[Path, Expected], Tables]
    endings: tuple[str, ...] = ()
    recognises: Callable[[Path], bool] | None = None
    has_header_row: bool = False
    is_mail: bool = False
    read_list: Callable[[Path, Expected], list[Table]] | None = None
    read_nodes: Callable[[Path, Expected], Table] | None = None

    def tables(self, path: Path, expected: Expected) -> Tables:
        with parsing(path, self.title):
            return self.read(path, expected)


@cache
def registered() -> tuple[Reader, ...]:
    """Each `Reader` that a module in this folder defines, in order of module name."""
    package = import_module(__name__.rpartition(".")[0])
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    modules = [import_module(f"{package.__name__}.{name}") for name in names]
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Reader))


def reader_for(path: Path) -> Reader:
    """The reader that recognises the content, or else the ending. Any other file is delimited text."""
    unread.refuse_by_log(path)
    for reader in registered():
        if reader.recognises and reader.recognises(path):
            return reader
    by_ending = {ending: reader for reader in registered() for ending in reader.endings}
    if suffix(path) not in by_ending:
        unread.refuse_by_ending(path)
    return by_ending.get(suffix(path), by_ending[".txt"])
