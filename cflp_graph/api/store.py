"""`connect()` and the store of datasets."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ..errors import InputError
from ..results import Info
from ..store import changes, explore, records, runs
from ..store.bolt import Database

if TYPE_CHECKING:
    from ..io.readers.nodes import NodeColumns
    from ..io.readers.table import Column
    from .dataset import Dataset

Core = str | Path | Iterable[Any] | None


def connect(uri: str | None = None, *, auth: tuple[str, str] | None = None, database: str | None = None) -> "Store":
    """Open the server at `uri` or NEO4J_URI. With neither, open the private one, starting it if need be."""
    if uri := uri or os.environ.get("NEO4J_URI"):
        if auth is None and "NEO4J_PASSWORD" in os.environ:
            auth = os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ["NEO4J_PASSWORD"]
        return Store(Database(uri, auth, database or os.environ.get("NEO4J_DATABASE") or None))
    if auth is not None or database is not None:
        raise InputError("auth and database are for a server of your own. Give its uri too, or set NEO4J_URI.")
    from ..server import PrivateServer
    from .private_database import PrivateDatabase

    return Store(PrivateDatabase(PrivateServer()))


class Store:
    """The datasets of one database, by name. Keywords mirror the command line's options."""

    def __init__(self, database: Database) -> None:
        self._database = database
        try:
            changes.clear_leftovers(database)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({self._database.uri!r})"

    def __getitem__(self, name: str) -> "Dataset":
        from .dataset import Dataset

        return Dataset(self._database, records.existing_record(self._database, name).name)

    def __iter__(self) -> Iterator[str]:
        return (record.name for record in records.all_records(self._database) if record.exists)

    def __contains__(self, name: object) -> bool:
        return name in set(self)

    def datasets(self) -> pd.DataFrame:
        """Every dataset's counts as they were when it was last written."""
        found = [record for record in records.all_records(self._database) if record.exists]
        return Info.frame([Info(record.name, **vars(record.counts), timed=record.timed) for record in found])

    def load(
        self,
        name: str,
        data: Any = None,
        *,
        cypher: str | None = None,
        core: Core = None,
        core_match: str | None = None,
        core_where: str | None = None,
        core_top: int | None = None,
        cutoff: Any = None,
        replace: bool = False,
        append: bool = False,
        source: "Column | None" = None,
        target: "Column | None" = None,
        time: "Column | None" = None,
        where: str | Sequence[str] = (),
        max_recipients: int | None = None,
        header: bool | None = None,
        day_first: bool | None = None,
        nodes: str | Path | pd.DataFrame | None = None,
        node_columns: "NodeColumns" = None,
    ) -> "Dataset":
        """Store a file, mailbox, DataFrame, list of pairs, NetworkX graph, sparse matrix or generated network.

        With `cypher`, the links are the rows of that read-only query instead.
        """
        from ..io.loading import Incoming, following
        from ..io.readers.contacts import Reading
        from ..io.readers.core import CoreRule
        from ..io.readers.table import Table

        records.check_name(name)
        if (data is None) == (cypher is None):
            raise InputError("Give either a file to load or --cypher.")
        if replace and append:
            raise InputError("Give --replace or --append, not both.")
        rule = CoreRule(core, core_match, core_where, core_top, cutoff)
        tests = [where] if isinstance(where, str) else where
        reading = Reading(source, target, time, tests, max_recipients, header, day_first)
        if append:
            reading = following(records.existing_record(self._database, name).rules, reading)
        elif not replace:
            changes.refuse_if_taken(self._database, name)
        if cypher is not None:
            data = Table.of_frame(explore.edge_rows(self._database, cypher), "the query", verbatim=True)
        incoming = Incoming.of(data, reading, rule, nodes, node_columns)
        if append:
            changes.grow(self._database, name, incoming.added_to)
        else:
            changes.save(self._database, {name: incoming.fresh()}, overwrite=replace)
        return self[name]

    def derive(
        self,
        name: str,
        new: str,
        *,
        core: Core = None,
        core_match: str | None = None,
        core_where: str | None = None,
        core_top: int | None = None,
        cutoff: Any = None,
        within: str | None = None,
        parts: int | None = None,
        seed: int = 0,
        replace: bool = False,
    ) -> list["Dataset"]:
        """Store `name` again as `new` with another core or, with `parts`, as `new-1`, `new-2` and so on."""
        from ..io.loading import core_parts, with_other_core
        from ..io.readers.core import CoreRule

        rule = CoreRule(core, core_match, core_where, core_top, cutoff)
        if parts is not None and (rule.given or within):
            raise InputError("--parts divides the present core, so it goes with no other core and no --within.")
        network = self[name].network()
        if parts is None:
            derived = {new: with_other_core(network, rule, within)}
        else:
            each = core_parts(network, parts, seed)
            derived = {f"{new}-{index}": part for index, part in enumerate(each, 1)}
        for derived_name in derived:
            records.check_name(derived_name)
        changes.save(self._database, derived, overwrite=replace)
        return [self[derived_name] for derived_name in derived]

    def drop(self, name: str) -> None:
        """Delete a dataset with its runs and predictions."""
        changes.drop(self._database, name)

    def fetch(self, recipe: str, *, from_: str | Path | None = None, replace: bool = False) -> "Dataset":
        """Download, verify and load a public dataset, or read its files from the folder `from_`."""
        from ..io.recipes import Recipe

        found = Recipe.named(recipe)
        if not replace:
            changes.refuse_if_taken(self._database, found.name)
        return self.load(found.name, replace=replace, **found.options(None if from_ is None else Path(from_)))

    def query(self, query: str, param: Mapping[str, Any] | None = None, *, write: bool = False) -> pd.DataFrame:
        """Run Cypher, or a saved query by name. The server refuses writes unless `write` is set."""
        return explore.ask(self._database, query, param or {}, write=write)

    def runs(self, name: str | None = None) -> pd.DataFrame:
        """The saved runs. `current` is false where the data has changed since."""
        return runs.saved(self._database, None if name is None else self[name].name)

    def report(self, names: Sequence[str], file: str | Path, *, by: str | None = None, seed: int = 0) -> Path:
        """Write one HTML report that compares several datasets."""
        from .reporting import write_report

        return write_report([self[name] for name in names], Path(file), by, seed)
