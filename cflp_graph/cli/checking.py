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
    from ..api import checking

    with o.opened() as store:
        result = checking.check(store._database, store[name].name, run)
    show(result, format)
