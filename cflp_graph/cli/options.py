"""Options that several commands share. In a group, their names are the keywords of the Python calls."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..errors import InputError, UnavailableError
from .output import Format
from .parsing import Group

if TYPE_CHECKING:
    from ..api.store import Store

PLOT_ENDINGS = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".eps", ".webp")


def _plot_file(file: Path | None) -> Path | None:
    """Refuse a bad name before the analysis runs, not after."""
    if file and file.suffix.lower() not in PLOT_ENDINGS:
        raise InputError(f"The name of a plot ends in one of {', '.join(PLOT_ENDINGS)}, and {file.name} does not.")
    if file and not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent} for the plot.")
    return file


def picture(help: str, heading: str | None = None) -> Any:
    return Option(metavar="FILE", callback=_plot_file, help=help, rich_help_panel=heading)


def under(heading: str, help: str, metavar: str | None = None, *, flag: str = "", default: str | bool = True) -> Any:
    """An option that is not for every day. The help shows it beneath those, under a heading."""
    flags = [flag] if flag else []
    return Option(*flags, metavar=metavar, help=help, show_default=default, rich_help_panel=heading)


method = partial(under, "Method")
fringe = partial(under, "How much fringe")
tested = partial(under, "Which links are tested")
output = partial(under, "More output")
_core = partial(under, "Other ways to choose the core")
_reading = partial(under, "Reading the file")
_query = partial(under, "Your own graph")

Name = Annotated[str, Argument(help="The dataset's name.")]
Names = Annotated[list[str], Argument(help="One or more datasets.")]
Output = Annotated[Format, Option("--format", case_sensitive=False, help="A table for people, or every row.")]
Plot = Annotated[Path | None, picture("Save a plot as PNG, SVG or PDF.")]
Seed = Annotated[int, Option(min=0, help="Seeds everything that is left to chance.", rich_help_panel="Running")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
Replace = Annotated[bool, Option("--replace", help="Create the dataset, or replace it if it exists.")]
Save = Annotated[bool, output("Record the run in the database.", flag="--save")]
From = Annotated[Path | None, Option("--from", metavar="FOLDER", help="Read local copies of the public data.")]
Scheduler = Annotated[str | None, under("Running", "Run on this Dask scheduler's workers.", "ADDRESS")]
Scores = Annotated[
    list[str] | None,
    Option("--score", help="{scores}. Repeatable. For evaluate, also a .parquet file of scores.", show_default="cn"),
]
Bins = Annotated[int | None, method("PNR's number of bins.", default="20, or 100 as published")]
Horizon = Annotated[str | None, Option(metavar="H", help="How far ahead to look, as in 90d or 3mo.")]
AsOf = Annotated[
    str | None, under("Where the record ends", "The record is whole up to this time. Use nothing later.", "TIME")
]
GroupBy = Annotated[str | None, Option(metavar="ATTR[,ATTR]", help="Sum over groups, as in dept,domain.")]
By = Annotated[str | None, fringe("Add the fringe in groups, by this attribute.", "ATTR")]


class Core(Group):
    core_recorded: Annotated[bool, Option("--core-recorded", help="The core is whoever was recorded.")] = False
    core: Annotated[Path | None, Option(metavar="FILE", help="A file of the core's ids.")] = None
    core_match: Annotated[str | None, Option(metavar="REGEX", help="The core is the ids that match this.")] = None
    core_where: Annotated[str | None, _core("Nodes with this value or, with !=, another.", "ATTR=VALUE")] = None
    core_top: Annotated[int | None, _core("The K with most partners before the cutoff.", "K")] = None
    cutoff: Annotated[str | None, _core("When activity stops counting for --core-top.", "TIME")] = None
    all_recorded: Annotated[bool, _core("Go on even if few seem recorded.", flag="--all-recorded")] = False


class Reading(Group):
    source: Annotated[str | None, _reading("One end's column, by name or position from 1.", "COL")] = None
    target: Annotated[str | None, _reading("The other end's column.", "COL")] = None
    time: Annotated[str | None, _reading("The time's column, or 'none'.", "COL")] = None
    where: Annotated[list[str] | None, _reading("Keep rows such as 'rating>0'. Repeatable.", "TEST")] = None
    max_recipients: Annotated[int | None, _reading("Leave out mail to more people.", "N")] = None
    header: Annotated[bool | None, _reading("Whether row 1 has column names.", flag="--header/--no-header")] = None
    day_first: Annotated[bool | None, _reading("For dates such as 01/02/2024.", flag="--day-first/--month-first")] = (
        None
    )
    layout: Annotated[str | None, _reading("What a table's rows are.", "edges|matrix|adjacency")] = None
    two_mode: Annotated[
        bool | None, _reading("Whether the two ends are two kinds of node.", flag="--two-mode/--one-mode")
    ] = None
    phone_region: Annotated[str | None, _reading("The country of national phone numbers, as in GB.", "CC")] = None
    aliases: Annotated[Path | None, _reading("A table of ids that are one node.", "FILE")] = None
    epoch: Annotated[str | None, _reading("The date that times count seconds from, or 'unknown'.", "DATE")] = None
    directed: Annotated[
        bool | None, _reading("Whether each row's source is its sender.", flag="--directed/--undirected")
    ] = None
    node_columns: Annotated[
        str | None, _reading("Which columns of --nodes to take, as in id=1,country=4.", "NAME=COL,…")
    ] = None


class Query(Group):
    cypher: Annotated[str | None, _query("In place of a file, a query that returns nodes or ids.", "QUERY")] = None
    key: Annotated[list[str] | None, _query("What identifies a node. Repeatable.", "[LABEL.]PROPERTY")] = None
    core_label: Annotated[str | None, _query("The core is the nodes with this label.", "LABEL")] = None
    untimed: Annotated[str | None, _query("For links without a time among timed ones.", "earliest|skip")] = None


class Prefix(Group):
    d: Annotated[str, fringe("How much fringe to use.", "N|all|auto", flag="--d")] = "all"
    order: Annotated[str, fringe("{orders}.")] = "most-connected"
    by: By = None


class Task(Group):
    pairs: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="New ties: core or fringe. Ties that go on or lapse: existing or fading. Or the next contact: next.",
            show_default="core",
        ),
    ] = None
    horizon: Horizon = None
    features: Annotated[list[str] | None, method("Node attributes that auto may use. Repeatable.", "ATTR")] = None


class Split(Group):
    split: Annotated[str | None, tested("Temporal by default where links have times.", "temporal|random")] = None
    test_fraction: Annotated[
        list[str] | None, tested("The share of core links to hold out. Repeatable in evaluate.", "F", default="0.2")
    ] = None
    cutoff: Annotated[str | None, tested("Test on core links from this time on.", "TIME")] = None
    test: Annotated[Path | None, tested("Test on the links of this file.", "FILE")] = None
    windows: Annotated[int | None, tested("Test on N consecutive periods, each trained on its past.", "N")] = None
    trials: Annotated[int | None, tested("Repeats of whatever is random.", "N", default="10")] = None
    seed: Seed = 0

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values)
        try:
            fractions = [float(text) for text in self.get("test_fraction", ())]
        except ValueError as error:
            raise InputError(f"--test-fraction takes numbers such as 0.1: {error}.") from error
        if fractions:
            self["test_fraction"] = fractions if len(fractions) > 1 else fractions[0]


@cache
def _import_the_libraries() -> None:
    """They make many objects that last, which Python would search for garbage again and again."""
    gc.disable()
    try:
        import_module("..api.dataset", __package__)
    finally:
        gc.freeze()
        gc.enable()


def opened() -> "Store":
    _import_the_libraries()
    from ..api.store import connect

    return connect()


def confirm(question: str, yes: bool) -> None:
    with suppress(typer.Abort):  # nobody is there to answer
        if yes or typer.confirm(question, err=True):
            return
    raise InputError("Nothing was changed. To go ahead without being asked, give --yes.")


@contextmanager
def dask_client(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client

        client = Client(address, timeout=10, set_as_default=False)
    except ImportError as error:
        raise InputError('--scheduler needs Dask: run pip install ".[dask]" in the cflp-graph folder.') from error
    except (OSError, ValueError) as error:
        kind = UnavailableError if isinstance(error, OSError) else InputError
        raise kind(f"Cannot reach a Dask scheduler at {address}.") from error
    with client:
        yield client
