"""`load --cypher`: from the user's query to what a load stores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..data.names import find_name
from ..data.network import Network
from ..errors import InputError
from ..io.core.choosing import CoreRule
from ..io.network.columns import choose_columns
from ..io.network.contacts import Reading
from ..io.network.two_mode import is_two_mode
from ..io.own_graph.keys import KeyOptions
from ..io.own_graph.nodes import graph_tables, holds_graph, label_test, suggest_core_label
from ..io.own_graph.untimed import CHOICES, with_untimed_settled
from ..io.tables.table import Table, Tables
from ..messages import note, plural
from ..store import own_graph, plain_ids
from ..store.bolt import Database


@dataclass(frozen=True)
class QueryOptions:
    """`--cypher`, and the options that go only with it."""

    cypher: str | None
    key: str | Sequence[str] | None
    core_label: str | None
    untimed: str | None

    def check(self, rule: CoreRule) -> None:
        given = {"--key": self.key, "--core-label": self.core_label, "--untimed": self.untimed}
        for option, value in given.items():
            if value is not None and self.cypher is None:
                raise InputError(f"{option} has no effect without --cypher.")
        if self.core_label is not None and rule.choices:
            raise InputError("Give only one of --core-label, --core, --core-match, --core-where and --core-top.")

    def read(
        self, database: Database, reading: Reading, rule: CoreRule, stored: Network | None
    ) -> tuple[Tables, Reading, CoreRule]:
        """The source to load, with the reading and the core that go with it. `stored` is the network appended to."""
        assert self.cypher is not None
        untimed = None if self.untimed is None else find_name(self.untimed, CHOICES, "choice for --untimed named")
        table = _table(database, self.cypher, may_be_empty=stored is not None)
        if not len(table):
            return Tables(table), reading, CoreRule()
        if holds_graph(table):
            if self.core_label is not None:
                test = label_test(table, self.core_label, appending=stored is not None)
                rule = replace(rule, where=test, by_label=True)
            given = [self.key] if isinstance(self.key, str) else self.key or ()
            keys = KeyOptions(given, own_graph.constrained_keys(database), self.core_label)
            tables, reading = graph_tables(table, reading, keys, stored)
            if stored is None and not (rule.given or rule.all_recorded or reading.two_mode):
                suggest_core_label(table)
        elif self.key or self.core_label is not None:
            raise InputError("--key and --core-label need a query that returns nodes, as in RETURN a, b.")
        else:
            tables = Tables(_checked_ids(database, self.cypher, table, reading))
        return replace(tables, rows=with_untimed_settled(tables.rows, reading, untimed, stored)), reading, rule


def _table(database: Database, query: str, may_be_empty: bool = False) -> Table:
    table = Table.of_frame(own_graph.query_rows(database, query), "the query", verbatim=True)
    if not len(table) and not may_be_empty:
        raise InputError("The query returns no rows. Check how it spells labels and types: capitals matter.")
    return table


def _checked_ids(database: Database, query: str, table: Table, reading: Reading) -> Table:
    """The rows of plain ids without those of the toolkit's own nodes, and a note if two labels share an id."""
    columns = choose_columns(table, reading.source, reading.target, reading.time)
    ends = [columns.source, columns.targets[0]]
    if narrower := plain_ids.without_stored_nodes(query, ends):
        with suppress(InputError):  # the ids are not properties of nodes, or a stored dataset is all that was meant
            own = _table(database, narrower)
            if len(own) < len(table):
                note(f"Left out {plural(len(table) - len(own), 'row')} with nodes that cflp-graph stored itself.")
            table, query = own, narrower
    if not is_two_mode(table, columns, reading.two_mode):
        plain_ids.note_clashes(database, query, ends)
    return table
