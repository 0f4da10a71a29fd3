"""The one way in which a file is written: whole, or not at all."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import InputError

SCRATCH_NAME = ".cflp-{}.partial"
SECONDS_UNTIL_ABANDONED = 3600
_DESCRIPTORS = Path("/proc/self/fd")


@contextmanager
def replacing(file: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a stream whose content takes the place of `file` if the block ends well.

    A file that exists keeps its permissions and owner. A new one is the owner's alone if `private`.
    A symbolic link is followed, and a device or a pipe is written to directly.
    """
    with replacing_together([file], private=private) as (stream,):
        yield stream


@contextmanager
def replacing_together(files: Sequence[Path], *, private: bool = False) -> Iterator[list[BinaryIO]]:
    """As `replacing`, for files that belong together: after a failure, all are as they were."""
    with _reported(*files), ExitStack() as stack:
        streams, drafts = [], []
        for file in files:
            with _reported(file):
                if device := _device(file):
                    streams.append(stack.enter_context(device))
                    continue
                drafts.append(_Draft(file, private))
            stack.callback(drafts[-1].discard)
            streams.append(drafts[-1].stream)
        yield streams
        for stream in streams:
            stream.flush()
        for draft in drafts:
            draft.make_durable()
        _put_in_place(drafts)


def write_text(file: Path, text: str, *, private: bool = False) -> None:
    """Replace `file` with the text, in UTF-8 and with its line ends as they are."""
    with replacing(file, private=private) as stream:
        stream.write(text.encode())


@contextmanager
def _reported(*files: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has seen enough
        raise
    except OSError as error:
        raise InputError(f"Cannot write {' and '.join(map(str, files))}: {error.strerror or error}.") from error


def _device(file: Path) -> BinaryIO | None:
    """A stream into what cannot be replaced: a device, a pipe, or a file that the shell has opened for us."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    for descriptor in (1, 2):
        with suppress(OSError):
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return os.fdopen(os.dup(descriptor), "wb")
    if not stat.S_ISREG(status.st_mode) or file.parent in (Path("/dev/fd"), _DESCRIPTORS):
        return file.open("ab")
    return None


class _Draft:
    """The new content of a file. On Linux it has no name until it is whole, so a kill leaves nothing."""

    def __init__(self, file: Path, private: bool) -> None:
        self.target = Path(os.path.realpath(file))
        self.old = self.target.stat() if self.target.exists() else None
        if self.old and not os.access(self.target, os.W_OK):
            raise PermissionError("it is read-only")
        folder = self.target.parent
        _remove_abandoned(folder)
        self.scratch, self.kept = (folder / SCRATCH_NAME.format(secrets.token_hex(8)) for _ in range(2))
        mode = 0o600 if private or self.old else 0o666
        nameless = _nameless_file(folder, mode)
        self.is_named = nameless is None
        self.stream = nameless or open(self.scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115

    def make_durable(self) -> None:
        if self.old and sys.platform != "win32":
            _copy_permissions(self.old, self.stream.fileno())
        os.fsync(self.stream.fileno())

    def keep_old(self) -> None:
        """Give the old content a second name, from which `undo` brings it back."""
        if self.old:
            try:
                os.link(self.target, self.kept)
            except OSError:  # FAT has no hard links
                self.target.replace(self.kept)

    def put_in_place(self) -> None:
        if not self.is_named:
            descriptor = self.stream.fileno()
            # Only with a `src_dir_fd`, which the absolute path overrides, does Python follow the link.
            os.link(_DESCRIPTORS / str(descriptor), self.scratch, src_dir_fd=descriptor)
        self.stream.close()  # Windows renames no open file
        self.scratch.replace(self.target)

    def undo(self) -> None:
        if self.old:
            self.kept.replace(self.target)
            self.kept.unlink(missing_ok=True)  # renaming does nothing where both names are one file
        else:
            self.target.unlink(missing_ok=True)

    def discard(self) -> None:
        with suppress(OSError):  # on a full disk, closing fails as the write did
            self.stream.close()
        self.scratch.unlink(missing_ok=True)


def _nameless_file(folder: Path, mode: int) -> BinaryIO | None:
    if sys.platform == "linux" and _DESCRIPTORS.is_dir():
        with suppress(OSError):  # not every file system has them
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None


def _copy_permissions(old: os.stat_result, descriptor: int) -> None:
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    mode = stat.S_IMODE(old.st_mode)
    if os.fstat(descriptor).st_gid != old.st_gid:
        mode &= ~stat.S_IRWXG  # those rights were meant for another group
    with suppress(PermissionError):  # FAT has no modes
        os.fchmod(descriptor, mode)


def _put_in_place(drafts: list[_Draft]) -> None:
    with ExitStack() as on_failure:
        for draft in drafts:
            if draft is not drafts[-1]:
                draft.keep_old()
                on_failure.callback(draft.undo)
            draft.put_in_place()
        on_failure.pop_all()
    for draft in drafts:
        draft.kept.unlink(missing_ok=True)
    for folder in {draft.target.parent for draft in drafts}:
        with suppress(OSError):  # Windows cannot open a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _remove_abandoned(folder: Path) -> None:
    """Remove what killed writers left, where files cannot be nameless. A recent one may still be in use."""
    for scratch in folder.glob(SCRATCH_NAME.format("*")):
        with suppress(OSError):
            if time.time() - scratch.stat().st_ctime > SECONDS_UNTIL_ABANDONED:
                scratch.unlink()
