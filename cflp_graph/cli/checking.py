"""The command that compares stored predictions with what came."""

from typing import Annotated

from typer import Option

from . import options as o
from .output import Format, show


def check(
    name: o.Name,
    *,
    run: Annotated[str | None, Option(metavar="ID", help="Only this run. cflp runs lists them.")] = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Show how the stored predictions did against what was loaded since."""
    with o.opened() as store:
        result = store[name].check(run=run)
    show(result, format)
