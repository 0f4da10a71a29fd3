"""Options that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..errors import InputError, ServerError
from .output import Format

if TYPE_CHECKING:
    from ..api.store import Store

_CORE, _SPLIT, _PREFIX = "Core", "Split", "Prefix"
SCORES = "cn, jaccard, ra, aa, salton, sorensen, hpi, hdi, lhn, pa, tn, lp, katz, pagerank, spm or auto"
ORDERS = "most-connected, random, most-users, proximity or a .cypher file"
PLOT_ENDINGS = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".eps", ".webp")


def _plot_file(file: Path | None) -> Path | None:
    """Refuse a bad name before the analysis runs, not after."""
    if file and file.suffix.lower() not in PLOT_ENDINGS:
        raise InputError(f"The name of a plot ends in one of {', '.join(PLOT_ENDINGS)}, and {file.name} does not.")
    if file and not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent} for the plot.")
    return file


def picture(help: str) -> Any:
    return Option(metavar="FILE", callback=_plot_file, help=help)


Name = Annotated[str, Argument(help="The dataset's name.")]
Names = Annotated[list[str], Argument(help="One or more datasets.")]
Output = Annotated[Format, Option("--format", case_sensitive=False, help="A table for people, or every row.")]
Plot = Annotated[Path | None, picture("Save a plot as PNG, SVG or PDF.")]
Seed = Annotated[int, Option(min=0, help="Seeds everything that is left to chance.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
Replace = Annotated[bool, Option("--replace", help="Create the dataset, or replace it if it exists.")]
Save = Annotated[bool, Option("--save", help="Record the run in the database.")]
From = Annotated[Path | None, Option("--from", metavar="FOLDER", help="Read local copies of the public data.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
Score = Annotated[str, Option(help=f"{SCORES}.")]
Scores = Annotated[list[str] | None, Option("--score", help=f"{SCORES}. Repeatable.", show_default="cn")]
Bins = Annotated[int | None, Option(help="PNR's number of bins.", show_default="20, or 100 as published")]

Core = Annotated[Path | None, Option(metavar="FILE", help="A file of the core's ids.", rich_help_panel=_CORE)]
CoreMatch = Annotated[str | None, Option(metavar="REGEX", help="Ids that match this.", rich_help_panel=_CORE)]
CoreWhere = Annotated[
    str | None, Option(metavar="ATTR=VALUE", help="Nodes with this attribute.", rich_help_panel=_CORE)
]
CoreTop = Annotated[
    int | None, Option(metavar="K", help="The K with most partners before the cutoff.", rich_help_panel=_CORE)
]
CoreCutoff = Annotated[
    str | None,
    Option("--cutoff", metavar="TIME", help="When activity stops counting for --core-top.", rich_help_panel=_CORE),
]

D = Annotated[str, Option("--d", metavar="N|all|auto", help="How much fringe to use.", rich_help_panel=_PREFIX)]
Order = Annotated[str, Option(help=f"{ORDERS}.", rich_help_panel=_PREFIX)]
By = Annotated[str | None, Option(metavar="ATTR", help="Add the fringe in groups, by this attribute.")]

Split = Annotated[
    str | None,
    Option(metavar="temporal|random", help="Temporal by default where links have times.", rich_help_panel=_SPLIT),
]
Fraction = Annotated[
    float | None, Option(help="The share of core links to hold out.", show_default="0.2", rich_help_panel=_SPLIT)
]
Cutoff = Annotated[
    str | None, Option(metavar="TIME", help="Test on core links from this time on.", rich_help_panel=_SPLIT)
]
Test = Annotated[Path | None, Option(metavar="FILE", help="Test on the links of this file.", rich_help_panel=_SPLIT)]
Trials = Annotated[int | None, Option(help="Repeats of whatever is random.", show_default="10", rich_help_panel=_SPLIT)]


def opened() -> "Store":
    from ..api.store import connect

    return connect()


def each(values: list[str] | None, default: str) -> list[str]:
    """A repeated option's values, which may also be joined by commas."""
    return [part.strip() for value in values or [default] for part in value.split(",")]


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    try:
        agreed = typer.confirm(question, err=True)
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        agreed = False
    if not agreed:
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
        raise ServerError(f"Cannot reach a Dask scheduler at {address}.") from error
    with client:
        yield client
