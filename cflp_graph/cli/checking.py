"""Commands that check the record, and the stored predictions against it."""

from typing import Annotated

from typer import Exit, Option

from . import options as o
from .output import Format, show

UNSOUND = 1


def health(
    name: o.Name,
    *,
    as_of: Annotated[str | None, Option(metavar="TIME", help="The record should be whole up to this time.")] = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Show gaps, thin stretches, mass mail and members who went quiet. Exit with 1 if the record's end is thin."""
    with o.opened() as store:
        result = store[name].health(as_of=as_of)
    show(result, format)
    if not result.sound:
        raise Exit(UNSOUND)


def check(
    name: o.Name,
    *,
    run: Annotated[str | None, Option(metavar="ID", help="Only this run. cflp runs lists them.")] = None,
    as_of: o.AsOf = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Show how the stored predictions did against what was loaded since."""
    with o.opened() as store:
        result = store[name].check(run=run, as_of=as_of)
    show(result, format)
