"""Make standard output safe for whoever prints: nothing is lost in silence, and no character raises."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import CflpError
from .output import Status

_READER_GONE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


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
def checked() -> Iterator[None]:
    """Within this, a failed print is a `CflpError`, and what the encoding lacks is printed as an escape."""
    output = _CheckedOutput(sys.stdout.buffer if sys.stdout else None)
    encoding = sys.stdout.encoding if sys.stdout else "utf-8"
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.TextIOWrapper(output, encoding, "backslashreplace", write_through=True)))
        if sys.stderr is None:  # `print` would put the notes among the results
            stack.enter_context(redirect_stderr(io.StringIO()))
        yield
