"""Find what an edit in Cypher has left outside the schema, and say which saved query mends it.

Self-loops and links that leave the dataset are no faults: every query passes over them.
A check is a pass over the dataset, so the readers run one only when what they fetched looks wrong.
"""

import reprlib
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from ..errors import InputError
from .bolt import Database, cypher
from .schema import LABELS


def check_nodes(database: Database, name: str) -> None:
    rows = database.read(cypher("check/nodes"), dataset=name)
    if not rows:
        return
    ((fault, id, labels, element),) = rows
    roles = " and ".join(label for label in LABELS.values() if label in labels)
    if fault == "id":
        found = "no id" if id in (None, "") else f"the id {reprlib.repr(id)}, which is not text"
        problem = f"the {roles} node with elementId {element!r} has {found}"
        raise _error(name, problem, "give every node a text id", "ids")
    if fault == "twin":
        raise _error(name, f"two nodes have the id {id!r}", "give the one with fewer links another id", "ids")
    if fault == "labels":
        problem = f"the node {id!r} has the labels {roles}, and may have only one"
        raise _error(name, problem, "keep the first of them", "roles")
    raise _error(name, f"the node {id!r} has a LINK, but is labelled {roles}", "move it to the fringe", "roles")


def check_unlinked(database: Database, name: str) -> None:
    if database.read(cypher("check/unlinked"), dataset=name):
        check_nodes(database, name)


def check_dataset(database: Database, name: str) -> None:
    check_nodes(database, name)
    check_links(database, name, whole=True)


def check_links(database: Database, name: str, *, whole: bool = False, node: str | None = None) -> None:
    """The links of the core, or with `whole` those within the fringe too, or only those of one node."""
    rows = database.read(cypher("check/links"), dataset=name, whole=whole, node=node)
    if not rows:
        return
    ((source, target, links, odd, odd_ways, timed),) = rows
    pair = f"between {source!r} and {target!r}"
    if odd_ways and not odd:
        problem = f"the LINK {pair} has ways {reprlib.repr(odd_ways[0])}, but needs a 0, 1, 2 or 3 for each contact"
        raise _error(name, problem, "make the direction of such links unknown", "times")
    if not odd:
        raise _error(name, f"there are {links} LINKs {pair}", "merge them, with all their contacts", "duplicates")
    time, times = ("null" if value is None else reprlib.repr(value) for value in odd[0])
    problem = f"the LINK {pair} has time {time} and times {times}"
    if not timed:
        raise _error(name, f"{problem}, but the dataset is untimed", "move such values to other properties", "times")
    problem += ", but time must be a number, and times a rising list that starts with it"
    raise _error(name, problem, "keep every usable time, and set aside links that have none", "times")


@contextmanager
def checking(database: Database, name: str, *, node: str | None = None) -> Iterator[None]:
    """Check the dataset while the block reads it. A fault is raised in place of any error that it caused."""
    threads = ThreadPoolExecutor(1, thread_name_prefix="cflp-check")
    links = threads.submit(check_links, database, name, node=node)
    threads.shutdown(wait=False)
    check_nodes(database, name)
    try:
        yield
    except Exception:
        links.result()
        raise
    links.result()


def _error(name: str, problem: str, remedy: str, query: str) -> InputError:
    command = shlex.join(["cflp", "query", "--write", f"mend-{query}", "--param", f"dataset={name}"])
    return InputError(
        f"In dataset {name!r}, {problem}. Correct that in Cypher or, to {remedy}, run this on the whole dataset:\n"
        f"{command}"
    )
