"""What a full disk can leave in the data folder, and how it is put right."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import ServerError
from ..messages import note
from . import room
from .address import DATABASE

CUT_AT_THE_TEAR = {"internal.dbms.tx_log.fail_on_corrupted_log_files": "false"}
SIGNS_OF_A_TEAR = (
    "Fail to read transaction log",  # Neo4j logs these two at once, and gives up only half a minute later
    "Fail to read first transaction",
    "fail_on_corrupted_log_files=",
    "data available after last readable log entry",
)
TORN_CHECKPOINT = re.compile(r"Checkpoint log file with version (\d+) has some data .*? readable position (\d+)")
LOG_OF_A_BLANK_DATABASE = 2048  # bytes, at most
ACCOUNT_FOLDERS = ("databases/system", "transactions/system", "dbms")


def make_durable(folder: Path) -> None:
    """Before a rename makes these files the only ones, a power cut must not be able to empty them."""
    for file in folder.rglob("*"):
        if file.is_file():
            with file.open("r+b") as stream:
                os.fsync(stream.fileno())


class DataFolder:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "data"
        self._store = self.path / "databases" / DATABASE
        self._log = self.path / "transactions" / DATABASE
        self._uncut_log = self.path / "uncut-log"

    def forget_accounts(self) -> None:
        """The system database holds only the account, so this costs no data."""
        for folder in ACCOUNT_FOLDERS:
            shutil.rmtree(self.path / folder, ignore_errors=True)

    def is_blank(self) -> bool:
        """Whether nothing was ever written, as when the very first start failed."""
        no_nodes = room.size_of(self._store / "neostore.nodestore.db") == 0
        return no_nodes and room.size_of(self._log) < LOG_OF_A_BLANK_DATABASE

    def begin_again(self) -> None:
        for folder in (self._store, self._log):
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def cutting_the_log(self) -> Iterator[None]:
        """Keep a copy of the log while the block lets Neo4j cut it.

        Neo4j cuts wherever its recovery fails, and a full disk fails it too. So a cut counts only if the block ends
        well; otherwise `undo_unfinished_cut` brings the log back.
        """
        room.require(self.home, room.TO_START + 2 * room.size_of(self._log))  # the copy, and the store's growth
        partial = self.path / "uncut-log.partial"
        shutil.rmtree(partial, ignore_errors=True)  # an earlier copy may hold files that the log has since lost
        try:
            shutil.copytree(self._log, partial)
            make_durable(partial)
            partial.rename(self._uncut_log)
        except OSError as error:
            shutil.rmtree(partial, ignore_errors=True)
            raise ServerError(f"Neo4j's log needs mending, and the disk took no copy of it: {error}") from error
        yield
        kept = self._uncut_log.rename(self.path / time.strftime("damaged-log-%Y%m%d-%H%M%S"))
        note(
            "Neo4j's transaction log was damaged, and has been cut at the damage. After a full disk, that drops only "
            "the write that failed; after a fault of the disk itself, later changes may be missing. "
            f"The uncut log is in {kept}. Delete it once you have checked your data."
        )

    def cut_torn_checkpoint(self, said: str) -> None:
        """Drop the half-written checkpoint that Neo4j complained of. It then recovers from the one before."""
        if found := TORN_CHECKPOINT.findall(said):
            version, position = found[-1]
            os.truncate(self._log / f"checkpoint.{version}", int(position))

    def undo_unfinished_cut(self) -> None:
        if self._uncut_log.exists():
            shutil.rmtree(self._log, ignore_errors=True)
            self._uncut_log.rename(self._log)

    def finish_swap(self) -> None:
        """A restore that was cut short is carried through if the old data has gone, and else dropped."""
        following = self.home / "data-next"
        if following.exists() and self.path.exists():
            shutil.rmtree(following)
        elif following.exists():
            following.rename(self.path)
