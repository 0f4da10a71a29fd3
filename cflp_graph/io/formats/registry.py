"""Find the readers in this folder, and choose the one for a file."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from ..tables.files import suffix
from . import delimited, unread
from .reader import Reader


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
    ending = suffix(path)
    for reader in registered():
        if ending in reader.endings:
            return reader
    unread.refuse_by_ending(path)
    return delimited.READER
