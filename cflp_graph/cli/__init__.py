"""The `cflp` command: parse, call the Python API, print. Heavy libraries load only inside a command."""

import atexit
import gc
import logging
import sys
import traceback
from typing import Annotated, Any

import typer

from ..data.version import VERSION
from ..errors import CflpError, UnavailableError
from ..messages import logger
from . import analyses, data, interrupt, pages, server, snr
from .output import NoteHandler, Status, checked_streams, complain
from .parsing import PlainHelpGroup, StrictCommand, with_groups

ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
"""With Python's 700, a fifth of importing the libraries goes on looking for garbage."""

app = typer.Typer(
    cls=PlainHelpGroup,
    help="Link prediction in partly observed networks. New here? Try: cflp demo",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
PANELS: dict[str, list[Any]] = {
    "Start": [pages.demo],
    "Data": [
        data.load,
        data.fetch,
        data.derive,
        data.list_,
        data.info,
        analyses.health,
        data.export,
        data.drop,
        data.query,
    ],
    "Analysis": [
        analyses.sweep,
        analyses.evaluate,
        analyses.pnr,
        analyses.predict,
        analyses.check,
        analyses.split,
        analyses.runs,
    ],
    "Pages": [pages.report, pages.reproduce],
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)
app.add_typer(snr.app, name="snr", cls=PlainHelpGroup, rich_help_panel="Analysis")
app.add_typer(server.app, name="db", cls=PlainHelpGroup, rich_help_panel="Server")
for group in (app, snr.app, server.app):
    for registered in group.registered_commands:
        assert registered.callback is not None
        registered.cls = StrictCommand
        registered.callback = with_groups(registered.callback)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cflp-graph {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or Python would search every library for garbage as it leaves
    logger.addHandler(NoteHandler())
    with checked_streams():
        status = _run()
    logger.setLevel(logging.NOTSET)
    sys.exit(status)


def _run() -> int:
    try:
        with interrupt.ending_quietly(), interrupt.watching():
            app(prog_name="cflp")
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 0
    except CflpError as error:
        complain(f"Error: {error.message}")
        return Status.TRY_AGAIN if isinstance(error, UnavailableError) else Status.FAILED
    except MemoryError:
        complain("Error: out of memory. Use less fringe (--d), fewer threads (CFLP_THREADS=1) or a smaller dataset.")
        return Status.FAILED
    except Exception:  # Python's own status would pass for an unsound record
        complain(traceback.format_exc())
        return Status.FAILED
    return 0
