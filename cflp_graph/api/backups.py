"""Back up, restore and purge the private database.

Neo4j's files keep what was deleted, so a backup and a purge both start from a copy of the graph in a new database.
"""

from contextlib import closing
from pathlib import Path

from ..errors import InputError, ServerError
from ..messages import note
from ..server import backup as folders
from ..server.backup import TemporaryServer
from ..server.private import PrivateServer
from ..store import changes, copying, erasing
from ..store.bolt import Database, Rows
from ..store.records import FORMAT


def backup(server: PrivateServer, file: Path) -> None:
    """Write all that the database holds, and nothing that it once held, to the new `file`."""
    if file.exists():
        raise InputError(f"{file} already exists. Choose another name for the backup.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}.")
    with folders.stopped(server) as scratch:
        fresh, _ = _clean_copy(server, scratch, forget_the_absent=False)
        folders.dump(server, fresh, scratch, file)


def restore(server: PrivateServer, file: Path, *, unmarked: bool = False) -> Path:
    """Replace the database with the dump in `file`. Gives the folder where the data from before is kept.

    With `unmarked`, the dump need not show that the toolkit wrote it.
    """
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    previous = server.home / folders.BEFORE_RESTORE
    with folders.stopped(server, reads_data=False) as scratch:
        fresh = folders.empty_data(server, scratch)
        folders.load(server, file, fresh, scratch)
        try:
            with closing(TemporaryServer(server, fresh)) as new, copying.opened(*new.login()) as session:
                marked = copying.MARK in [name for name, _ in copying.ask(session, "constraints")]
                ((format,),) = copying.ask(session, "newest_format")
                copying.ask(session, "renew_versions")
        except ServerError as error:
            raise InputError(
                f"Neo4j Community {server.release.version} cannot open {file}, and nothing was changed. ({error})"
            ) from error
        if not marked and not unmarked:
            raise InputError(
                f"{file} is not a backup of cflp's, and nothing was changed. If it is one of a database "
                "that never held a dataset, give --unmarked."
            )
        if format > FORMAT:
            raise InputError(
                f"{file} holds datasets of format {format}, and nothing was changed. Upgrade cflp-graph to restore it."
            )
        folders.swap(server, fresh, previous, scratch)
    return previous


def purge(server: PrivateServer) -> None:
    """Erase from the server's folder every trace of what was deleted from the database."""
    if (server.home / "data").is_symlink():
        raise InputError(
            f"{server.home / 'data'} is a link, and a purge would leave its target. Set CFLP_HOME instead."
        )
    with folders.stopped(server) as scratch:
        fresh, size = _clean_copy(server, scratch, forget_the_absent=True)
        # The copy is about to be the only one, and the disk may have filled while it closed.
        with closing(TemporaryServer(server, fresh)) as new, copying.opened(*new.login()) as session:
            _require_size(copying.ask(session, "size"), size)
            copying.ask(session, "renew_versions")
        folders.discard_history(server, scratch)
        folders.swap(server, fresh, scratch / "purged", scratch)


def _clean_copy(server: PrivateServer, scratch: Path, *, forget_the_absent: bool) -> tuple[Path, Rows]:
    """A closed data folder with a copy of the graph, and the graph's size."""
    note("Copying the graph into a new database. Other commands wait meanwhile.")
    fresh = folders.empty_data(server, scratch)
    with closing(TemporaryServer(server, server.home / "data")) as old, closing(TemporaryServer(server, fresh)) as new:
        with closing(Database(*old.login())) as database:
            changes.clear_leftovers(database)
            if forget_the_absent:
                erasing.forget_the_absent(database)
        with copying.opened(*old.login()) as source, copying.opened(*new.login()) as target:
            copying.copy(source, target, scratch / "ids")
            size = copying.ask(source, "size")
            _require_size(copying.ask(target, "size"), size)
        old.close()  # a kill, since it is thrown away
        new.stop()
    return fresh, size


def _require_size(found: Rows, size: Rows) -> None:
    if found != size:
        raise ServerError("The copy of the graph is not whole, and nothing was changed. Check the free disk space.")
