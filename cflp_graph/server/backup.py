"""Neo4j's dump and load, arranged so that a failure of either loses nothing."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, ServerError
from .private import DATABASE, PrivateServer

DUMP = f"{DATABASE}.dump"


@contextmanager
def _stopped(server: PrivateServer) -> Iterator[None]:
    was_running = server.status() is not None
    server.start()  # a server that crashed must recover before its files can be copied
    try:
        with server.locked():
            server.stop_while_locked()
            yield
    finally:
        if was_running:
            server.start()


def backup(server: PrivateServer, file: Path) -> None:
    if file.exists():
        raise InputError(f"{file} already exists. Choose another name for the backup.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}.")
    with tempfile.TemporaryDirectory(dir=file.parent) as scratch, _stopped(server):
        server.admin("database", "dump", DATABASE, f"--to-path={Path(scratch).resolve()}")
        Path(scratch, DUMP).chmod(0o600)
        Path(scratch, DUMP).replace(file)


def restore(server: PrivateServer, file: Path) -> Path:
    """Unpack beside the live data, then swap. Gives the folder where the data from before is kept."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    live, previous = server.home / "data", server.home / "data-before-restore"
    with _stopped(server), tempfile.TemporaryDirectory(dir=server.home) as scratch:
        fresh, settings = Path(scratch, "data"), Path(scratch, "restore.conf")
        shutil.copytree(live, fresh, ignore=shutil.ignore_patterns(DATABASE))
        shutil.copyfile(file, Path(scratch, DUMP))
        settings.write_text(f"server.directories.data={Path(scratch).name}/data\n", encoding="utf-8")
        try:
            server.admin("database", "load", DATABASE, f"--from-path={scratch}", f"--additional-config={settings}")
        except ServerError as error:
            raise InputError(f"{file} is not a whole Neo4j dump, and nothing was changed. ({error})") from error
        shutil.rmtree(previous, ignore_errors=True)
        live.rename(previous)
        fresh.rename(live)
    return previous
