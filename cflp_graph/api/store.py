"""`connect()` and the store of datasets."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from ..data.forgetting import without_strangers
from ..data.network import Network
from ..errors import CflpError, InputError
from ..io.network.contacts import Reading
from ..messages import note
from ..results import Info
from ..store import changes, erasing, explore, records, runs
from ..store.bolt import Database
from .dataset import Dataset
from .help import explained, passing_on_to

if TYPE_CHECKING:
    from ..io.network.nodes import NodeColumns

Core = str | Path | Iterable[Any] | None


def connect(uri: str | None = None, *, auth: tuple[str, str] | None = None, database: str | None = None) -> "Store":
    """Open a Neo4j server. With no address, that is the private one, which is started if need be.

    Parameters
    ----------
    uri : str, optional
        Such as "bolt://localhost:7687". The default is the variable NEO4J_URI.
    auth : (str, str), optional
        User and password. The default is NEO4J_USERNAME and NEO4J_PASSWORD.
    database : str, optional
        The default is NEO4J_DATABASE, or else the server's own default.

    Examples
    --------
    >>> with cflp.connect() as store:
    ...     "mail" in store
    True
    """
    if uri := uri or os.environ.get("NEO4J_URI"):
        if auth is None and "NEO4J_PASSWORD" in os.environ:
            auth = os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ["NEO4J_PASSWORD"]
        return Store(Database(uri, auth, database or os.environ.get("NEO4J_DATABASE") or None))
    if auth is not None or database is not None:
        raise InputError("auth and database are for a server of your own. Give its uri too, or set NEO4J_URI.")
    from ..server import DATABASE, PrivateServer

    server = PrivateServer()
    address = server.start()
    return Store(Database(address.uri, address.auth, DATABASE, disk=server))


class Store:
    """The datasets of one database, by name. Get one from `connect`.

    `store[name]` is a `Dataset`, and iterating gives the names. Keywords mirror the command line's options.

    Examples
    --------
    >>> store["mail"]
    Dataset('mail')
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        try:
            changes.clear_leftovers(database)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Close the connection. Leaving a `with` block does so too, and the server keeps running.

        Examples
        --------
        >>> cflp.connect().close()
        """
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({self._database.uri!r})"

    def __getitem__(self, name: str) -> Dataset:
        return Dataset(self._database, records.existing_record(self._database, name).name)

    def __iter__(self) -> Iterator[str]:
        return (record.name for record in records.all_records(self._database) if record.exists)

    def datasets(self) -> pd.DataFrame:
        """Every dataset's counts as they were when it was last written.

        Examples
        --------
        >>> store.datasets().query("name == 'mail'")["fringe"].tolist()
        [200]
        """
        found = [record for record in records.all_records(self._database) if record.exists]
        return Info.frame([Info(record.name, **vars(record.counts), timed=record.timed) for record in found])

    @passing_on_to(Reading, but=("kinds", "directed_before", "exported", "keys", "prefixed"))
    def load(
        self,
        name: str,
        data: Any = None,
        *,
        cypher: str | None = None,
        key: str | Sequence[str] | None = None,
        core_label: str | None = None,
        untimed: str | None = None,
        core: Core = None,
        core_match: str | None = None,
        core_where: str | None = None,
        core_top: int | None = None,
        cutoff: Any = None,
        core_recorded: bool = False,
        all_recorded: bool = False,
        replace: bool = False,
        append: bool = False,
        nodes: str | Path | pd.DataFrame | None = None,
        node_columns: "NodeColumns" = None,
        **options: Any,
    ) -> Dataset:
        """Store links under a name. With no option for the core, every node is core.

        Parameters
        ----------
        name : str
            The dataset's name.
        data : path, list of paths, DataFrame, list of pairs, NetworkX graph, sparse matrix or Network
            The links. A path is a file, a mailbox or a folder of mail.
        cypher : str, optional
            In place of `data`, a read-only query whose rows are the links: two nodes, a path, or two ids.
        key : str or list of str, optional
            The property that identifies the query's nodes, as in "id" or ["Person.email", "Company.vat"].
        core_label : str, optional
            The core is the query's nodes that have this label.
        untimed : {"earliest", "skip"}, optional
            Whether the query's links without a time count as there from the start, or are left out.
        append : bool, default False
            Add to the dataset, keeping to its core option and its filters, or create it. Empty `data` is then no
            error. `nodes` updates the stored attributes and `aliases` merges stored nodes. Neither needs `data`.
        source, target : str or int, optional
            The columns of a link's two ends, by name or by position from 1.
        time : str or int, optional
            The column of the time, or "none" to ignore times.
        where : str or list of str, optional
            Keep only the rows that pass tests such as "rating>0".
        max_recipients : int, optional
            Leave out messages to more people than this.
        header : bool, optional
            Whether the first row names the columns, where the file leaves that open.
        day_first : bool, optional
            Whether 01/02/2024 is in February, where the file leaves that open.
        layout : {"edges", "matrix", "adjacency"}, optional
            Whether a table's rows are links, a matrix's rows, or each node's neighbours.
        two_mode : bool, optional
            Whether sources and targets are two kinds of node. The sources are then the core.
        phone_region : str, optional
            The country, such as "GB", of phone numbers that are written without their country code.
        aliases : path, DataFrame or dict, optional
            Ids that are one node: each alias, and the id that it stands for.
        epoch : str, optional
            The date from which numeric times count seconds, or "unknown". Unix times need none.
        directed : bool, optional
            Whether each row's source is its sender. By default, direction is kept where the data states it.
        nodes : path or DataFrame, optional
            A table of node attributes.
        node_columns : str or dict, optional
            Which of its columns to take, and their names, as in "id=1,country=4".

        Examples
        --------
        >>> store.load("trio", [("ann", "bo"), ("bo", "cy")], core=["ann", "bo"]).info().fringe
        1
        """
        from ..io.appending import Outline
        from ..io.core.choosing import CoreRule
        from ..io.loading import Incoming, following
        from ..store import appending
        from .own_graph import QueryOptions

        records.check_name(name)
        aliases = options["aliases"]
        only_nodes = data is None and cypher is None and (nodes is not None or aliases is not None)
        if only_nodes and not append:
            what = "A table of aliases" if nodes is None else "A node table"
            raise InputError(f"{what} alone updates a stored dataset. Give --append, or a file of links too.")
        if (data is None) == (cypher is None) and not only_nodes:
            raise InputError("Give either a file to load or --cypher.")
        if replace and append:
            raise InputError("Give --replace or --append, not both.")
        rule = CoreRule(
            core, core_match, core_where, core_top, cutoff, recorded=core_recorded, all_recorded=all_recorded
        )
        query = QueryOptions(cypher, key, core_label, untimed)
        query.check(rule)
        reading = Reading(where=_listed(options.pop("where")), **options)
        grows = append and (only_nodes or name in self)
        if grows and not only_nodes:
            reading = following(records.existing_record(self._database, name).rules, reading)
        elif not append and not replace:
            changes.refuse_if_taken(self._database, name)
        if cypher is not None:
            data, reading, rule = query.read(self._database, reading, rule, self[name].network() if grows else None)
        incoming = Incoming(data, reading, rule, nodes, node_columns, may_be_empty=append)
        if not grows and incoming.network is not None:
            network = incoming.fresh()
            changes.save(self._database, {name: network}, overwrite=replace, outline=Outline.of(network).dumps())
            if append:
                note(f"There was no dataset {name!r} to append to, so it was created.")
        elif grows and any(news is not None for news in (incoming.network, nodes, aliases)):
            appending.append(self._database, name, incoming)
        return Dataset(self._database, name)

    @explained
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
        core_recorded: bool = False,
        all_recorded: bool = False,
        within: str | None = None,
        parts: int | None = None,
        pseudonymise: str | Path | None = None,
        keep: str | Sequence[str] | None = None,
        seed: int = 0,
        replace: bool = False,
    ) -> list[Dataset]:
        """Store a dataset again with another core, or with pseudonyms.

        Parameters
        ----------
        name : str
            The dataset to start from.
        new : str
            The new dataset's name.
        within : str, optional
            Keep only the nodes with this attribute, as in "state=Texas".
        parts : int, optional
            Deal the present core at random into this many datasets, named `new`-1, `new`-2 and so on.
        pseudonymise : path, optional
            Give the nodes random ids and no attributes, and write this new, private CSV file of `pseudonym,id`.
            The links and their times can still identify people.
        keep : str or list of str, optional
            The attributes that `pseudonymise` keeps.

        Examples
        --------
        >>> store.derive("mail", "half", parts=2)
        [Dataset('half-1'), Dataset('half-2')]
        """
        from ..io.categories import categorised
        from ..io.core.choosing import CoreRule
        from ..io.deriving import core_parts, with_other_core

        rule = CoreRule(
            core, core_match, core_where, core_top, cutoff, recorded=core_recorded, all_recorded=all_recorded
        )
        new_core = rule.given or core_recorded or all_recorded or within is not None
        if seed and parts is None:
            raise InputError("--seed has no effect without --parts.")
        if parts is not None and new_core:
            raise InputError("--parts divides the present core, so it goes with no other core and no --within.")
        if keep and pseudonymise is None:
            raise InputError("--keep has no effect without --pseudonymise.")
        if parts is not None and pseudonymise is not None:
            raise InputError("Give --pseudonymise first, and then divide the new dataset with --parts.")
        network = self[name].network()
        if parts is None and (new_core or pseudonymise is None):
            network = categorised(with_other_core(network, rule, within))
        if pseudonymise is not None:
            self._save_pseudonymised(new, network, Path(pseudonymise).expanduser(), _listed(keep), replace)
            return [self[new]]
        derived = {new: network}
        if parts is not None:
            derived = {f"{new}-{index}": part for index, part in enumerate(core_parts(network, parts, seed), 1)}
        for derived_name, part in derived.items():
            records.check_name(derived_name)
            derived[derived_name] = without_strangers(part)
        changes.save(self._database, derived, overwrite=replace)
        return [self[derived_name] for derived_name in derived]

    def _save_pseudonymised(self, name: str, network: Network, file: Path, keep: Sequence[str], replace: bool) -> None:
        """Never without the table that translates it back."""
        from ..io.deriving import pseudonymised, write_pseudonyms

        def version() -> str | None:
            record = records.find_record(self._database, name)
            return record.version if record and record.exists else None

        records.check_name(name)
        if not replace:
            changes.refuse_if_taken(self._database, name)
        shared, table = pseudonymised(network, keep)
        before = version()
        write_pseudonyms(table, file)
        try:
            # The runs of a dataset that this replaces name real people.
            changes.save(self._database, {name: shared}, overwrite=replace, keep_runs=False)
        except Exception:
            # A failure can follow the commit, so the table goes only if the server says that there was none.
            with suppress(CflpError, OSError):
                if version() == before:
                    file.unlink()
            raise
        note(f"Wrote the real ids to {file}. Keep it private. The links and their times can still identify people.")

    def drop(self, name: str, *, node: str | None = None, runs_before: Any = None) -> None:
        """Delete a dataset with its runs and predictions, also those written back to your own nodes.

        Parameters
        ----------
        name : str
            The dataset's name.
        node : str, optional
            Erase only the person with this id: their node, links and aliases, and the predictions that name them.
        runs_before : str or datetime, optional
            Delete only the runs that were saved before this date, with their rows and PREDICTED links.

        Examples
        --------
        >>> store.drop(store.load("pair", [("ann", "bo")]).name)
        >>> "pair" in store
        False
        """
        if node is not None and runs_before is not None:
            raise InputError("Give --node or --runs-before, not both.")
        if node is not None:
            erasing.erase(self._database, name, str(node))
        elif runs_before is not None:
            runs.delete_before(self._database, self[name].name, runs_before)
        else:
            changes.drop(self._database, name)

    @explained
    def fetch(self, recipe: str, *, from_: str | Path | None = None, replace: bool = False) -> Dataset:
        """Download, verify and load a public dataset.

        Parameters
        ----------
        recipe : str
            The name of a built-in recipe, or a .toml file of your own.
        from_ : path, optional
            A folder to find the files under, in place of downloading them.

        Examples
        --------
        >>> store.fetch("email-Enron").info().core  # doctest: +SKIP
        148
        """
        from ..io.recipes import Recipe

        found = Recipe.named(recipe)
        if not replace:
            changes.refuse_if_taken(self._database, found.name)
        return self.load(found.name, replace=replace, **found.options(None if from_ is None else Path(from_)))

    def query(self, query: str, param: Mapping[str, Any] | None = None, *, write: bool = False) -> pd.DataFrame:
        """Run Cypher, or a saved query.

        Parameters
        ----------
        query : str
            Cypher, or a saved query's name.
        param : dict, optional
            The query's parameters.
        write : bool, default False
            Allow it to change the database. Otherwise the server refuses that.

        Examples
        --------
        >>> len(store.query("top-outsiders", {"dataset": "mail", "limit": 3}))
        3
        """
        return explore.ask(self._database, query, param or {}, write=write)

    def runs(self, name: str | None = None) -> pd.DataFrame:
        """List the saved runs.

        Parameters
        ----------
        name : str, optional
            Only this dataset's.

        Returns
        -------
        DataFrame
            `current` is false where the data has changed since.

        Examples
        --------
        >>> saved = mail.evaluate(save=True)
        >>> store.runs("mail")["kind"].iloc[-1]
        'evaluate'
        """
        return runs.saved(self._database, None if name is None else self[name].name)

    @passing_on_to(Dataset.report)
    def report(self, names: Sequence[str], file: str | Path, **options: Any) -> Path:
        """Write one HTML report that compares several datasets.

        Parameters
        ----------
        names : list of str
            The datasets.

        Examples
        --------
        >>> store.report(["mail", "calls"], "both.html").name  # doctest: +SKIP
        'both.html'
        """
        from .reporting import write_report

        return write_report(self._database, [self[name].name for name in names], Path(file), **options)


def _listed(given: str | Sequence[str] | None) -> Sequence[str]:
    return [given] if isinstance(given, str) else given or ()
