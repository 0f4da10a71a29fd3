"""Options that several commands share."""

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
running = partial(under, "Running")

Name = Annotated[str, Argument(help="The dataset's name.")]
Names = Annotated[list[str], Argument(help="One or more datasets.")]
Output = Annotated[Format, Option("--format", case_sensitive=False, help="A table for people, or every row.")]
Plot = Annotated[Path | None, picture("Save a plot as PNG, SVG or PDF.")]
Seed = Annotated[int, Option(min=0, help="Seeds everything that is left to chance.", rich_help_panel="Running")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
Quiet = Annotated[bool, running("No notes and no progress.", flag="--quiet")]
Replace = Annotated[bool, Option("--replace", help="Create the dataset, or replace it if it exists.")]
Save = Annotated[bool, output("Record the run in the database.", flag="--save")]
From = Annotated[Path | None, Option("--from", metavar="FOLDER", help="Read local copies of the public data.")]
Scheduler = Annotated[str | None, running("Run on this Dask scheduler's workers.", "ADDRESS")]
Scores = Annotated[
    list[str] | None,
    Option("--score", help="{scores}. Repeatable. For evaluate, also a .parquet file of scores.", show_default="cn"),
]
Bins = Annotated[int | None, method("PNR's number of bins.", default="20, or 100 as published")]
Horizon = Annotated[str | None, Option(metavar="H", help="How far ahead to look, as in 90d or 3mo.")]
AsOf = Annotated[
    str | None, under("Where the record ends", "The record is whole up to this time. Use nothing later.", "TIME")
]
Group = Annotated[str | None, Option(metavar="ATTR[,ATTR]", help="Sum over groups, as in dept,domain.")]
By = Annotated[str | None, fringe("Add the fringe in groups, by this attribute.", "ATTR")]


@cache
def _import_the_libraries() -> None:
    """They make many objects that last, which Python would search for garbage again and again."""
    gc.disable()
    try:
        import_module("..api.dataset", __package__)
    finally:
        gc.freeze()
        gc.set_threshold(100_000)  # the learner's libraries are yet to come, and make no garbage either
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
