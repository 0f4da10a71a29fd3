"""Commands that put data in, look at it, and take it out."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from . import options as o
from .output import Format, say, show, show_rows
from .parsing import refuse

if TYPE_CHECKING:
    from ..api.store import Store


def _show_stored(store: "Store", names: list[str], format: Format, single: bool = False) -> None:
    rows = store.datasets()
    show_rows(rows[rows["name"].isin(names)], format, single=single)


class Loading(o.Core, o.Reading, o.Query):
    append: Annotated[bool, Option("--append", help="Add links or newer --nodes, or create the dataset.")] = False
    replace: o.Replace = False
    nodes: Annotated[Path | None, Option(metavar="FILE", help="A table of node attributes.")] = None


def load(
    name: o.Name,
    file: Annotated[Path | None, Argument(help="The links, as {formats}.")] = None,
    *,
    options: Loading,
    format: o.Output = Format.TABLE,
) -> None:
    """Store a contact list, a graph or a mailbox under a name."""
    with o.opened() as store:
        store.load(name, file, **options)
        _show_stored(store, [name], format, single=True)


class Deriving(o.Core):
    within: Annotated[
        str | None, Option(metavar="ATTR=VALUE", help="Keep only nodes with this value or, with !=, another.")
    ] = None
    parts: Annotated[int | None, Option(metavar="K", help="Deal the core into NEW-1 … NEW-K.")] = None
    pseudonymise: Annotated[
        Path | None, o.under("Pseudonyms", "Give random ids, and write this private table of the real ones.", "TABLE")
    ] = None
    keep: Annotated[
        list[str] | None, o.under("Pseudonyms", "An attribute that --pseudonymise keeps. Repeatable.", "ATTR")
    ] = None
    seed: o.Seed = 0
    replace: o.Replace = False


def derive(
    context: Context,
    name: o.Name,
    new: Annotated[str, Argument(help="The new dataset's name.")],
    options: Deriving,
    format: o.Output = Format.TABLE,
) -> None:
    """Make a new dataset from a stored one, with another core or with pseudonyms."""
    if "parts" not in options:
        refuse(context, "--seed", without="--parts")
    with o.opened() as store:
        made = store.derive(name, new, **options)
        _show_stored(store, [dataset.name for dataset in made], format)


def fetch(
    context: Context,
    recipes: Annotated[list[str] | None, Argument(help="Without any, list them.")] = None,
    from_: o.From = None,
    replace: o.Replace = False,
    format: o.Output = Format.TABLE,
) -> None:
    """List the public datasets, or download, verify and load some."""
    import pandas as pd

    from ..io.recipes import Recipe

    if not recipes:
        refuse(context, "--from", "--replace", without="a dataset to fetch")
        rows = [(recipe.name, recipe.description, recipe.citation) for recipe in Recipe.all()]
        show_rows(pd.DataFrame(rows, columns=["name", "description", "citation"]), format)
        return
    found = [Recipe.named(recipe) for recipe in recipes]
    with o.opened() as store:
        for given, recipe in zip(recipes, found, strict=True):
            store.fetch(given, from_=from_, replace=replace)
            say(f"Please cite {recipe.name} as: {recipe.citation}")
        _show_stored(store, [recipe.name for recipe in found], format)


def list_(format: o.Output = Format.TABLE) -> None:
    """List the stored datasets."""
    with o.opened() as store:
        show_rows(store.datasets(), format, empty="There are no datasets yet. Try cflp demo, or cflp load.")


def info(name: o.Name, format: o.Output = Format.TABLE) -> None:
    """Count a dataset's nodes, links and contacts."""
    with o.opened() as store:
        show(store[name].info(), format, single=True)


def export(
    name: o.Name,
    file: Annotated[Path, Argument(help="Ending in .csv, .parquet, .graphml or .mtx.")],
    prefix: o.Prefix,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace files that exist.")] = False,
) -> None:
    """Write a dataset, or a prefix of it, to files."""
    with o.opened() as store:
        written = store[name].export(file, overwrite=overwrite, **prefix)
    files = [shlex.quote(str(each)) for each in written]
    message = f"Wrote {' and '.join(files)}."
    if file.suffix.lower() != ".mtx":
        message += f" To load it back: cflp load NAME {' --nodes '.join(files)}"
    say(message)


def drop(
    name: o.Name,
    node: Annotated[str | None, Option(metavar="ID", help="Erase only this person from it.")] = None,
    runs_before: Annotated[str | None, Option(metavar="DATE", help="Delete only the runs saved before then.")] = None,
    yes: o.Yes = False,
) -> None:
    """Delete a dataset, its runs and its predictions, also those written back. cflp db purge then erases its traces."""
    part = "" if node is None else f"{node!r} from "
    if runs_before is not None:
        part = f"the runs before {runs_before} from "
    with o.opened() as store:
        o.confirm(f"Delete {part}the dataset {store[name].name!r}?", yes)
        store.drop(name, node=node, runs_before=runs_before)
    say(f"Dropped {part}{name!r}.")


def query(
    context: Context,
    query: Annotated[str | None, Argument(help="Cypher, or a saved query's name. Without it, list those.")] = None,
    param: Annotated[list[str] | None, Option(metavar="K=V", help="A parameter. Repeatable.")] = None,
    write: Annotated[bool, Option("--write", help="Allow the query to change the database.")] = False,
    format: o.Output = Format.TABLE,
) -> None:
    """Run Cypher, read-only unless asked, or one of the saved queries."""
    import pandas as pd

    from ..store.explore import saved_queries, typed_parameters

    if query is None:
        refuse(context, "--param", "--write", without="a query")
        rows = [(saved.name, saved.question, saved.parameters) for saved in saved_queries().values()]
        show_rows(pd.DataFrame(rows, columns=["name", "question", "parameters"]), format)
        return
    parameters = typed_parameters(param or [])
    with o.opened() as store:
        show_rows(store.query(query, parameters, write=write), format)
