"""The one way in which a file is written: whole, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import InputError


@contextmanager
def replacing(file: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of `file` if the block ends well.

    A file that exists keeps its permissions. A new one is the owner's alone if `private`.
    """
    scratch = file.with_name(f".{file.name}.partial")
    try:
        scratch.touch(mode=0o600 if private or file.exists() else 0o666)
        with scratch.open("wb") as stream:
            yield stream
        if file.exists():
            scratch.chmod(file.stat().st_mode)
        scratch.replace(file)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)
