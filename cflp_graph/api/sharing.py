"""Store a pseudonymised dataset, and never without the table that translates it back."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..data.network import Network
from ..errors import CflpError
from ..io.deriving import pseudonymised, write_pseudonyms
from ..messages import note
from ..store import changes, records
from ..store.bolt import Database


def save_pseudonymised(
    database: Database, name: str, network: Network, file: Path, keep: Sequence[str], *, overwrite: bool
) -> None:
    records.check_name(name)
    if not overwrite:
        changes.refuse_if_taken(database, name)
    shared, table = pseudonymised(network, keep)
    before = _version(database, name)
    write_pseudonyms(table, file)
    try:
        # The runs of a dataset that this replaces name real people.
        changes.save(database, {name: shared}, overwrite=overwrite, keep_runs=False)
    except Exception:
        # A failure can follow the commit, so the table goes only if the server says that there was none.
        with suppress(CflpError, OSError):
            if _version(database, name) == before:
                file.unlink()
        raise
    note(f"Wrote the real ids to {file}. Keep it private. The links and their times can still identify people.")


def _version(database: Database, name: str) -> str | None:
    record = records.find_record(database, name)
    return record.version if record and record.exists else None
