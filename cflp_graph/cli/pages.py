"""Commands that end in a page to open."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import Format, say, show

NEXT_STEPS = """What to try next:
  cflp sweep {name} --by group --order most-connected --order random
  cflp evaluate {name} --score cn --score ra --score auto
  cflp predict {name} --top 10
  cflp load mine contacts.csv --core members.txt
  cflp db stop"""


def demo(seed: o.Seed = 0, format: o.Output = Format.TABLE) -> None:
    """Generate a network, store it, sweep it, and write its plot and report here."""
    from ..api.demo import SWEPT_SCORES, connect_for_demo, store_demo

    with connect_for_demo() as store:
        dataset = store_demo(store, seed)
        say(f"Stored {dataset.name!r}: an organisation whose best-connected outsiders help, while the rest add noise.")
        result = dataset.sweep(SWEPT_SCORES, ["most-connected", "random"], seed=seed)
        show(result, format)
        result.plot("cflp-demo.png")
        page = dataset.report("cflp-demo.html", seed=seed)
    say(f"\nSaved the plot as cflp-demo.png. Open the report: {page.resolve().as_uri()}\n")
    say(NEXT_STEPS.format(name=shlex.quote(dataset.name)))


def report(
    names: o.Names,
    for_: Annotated[
        str | None,
        Option("--for", metavar="NODE|ATTR=VALUE", help="A page for one person or team. 'ATTR=*' is each team."),
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="ATTR=VALUE", help="List only such nodes, as for predict. Repeatable.")
    ] = None,
    group: o.GroupBy = None,
    by: o.By = None,
    horizon: o.Horizon = None,
    as_of: o.AsOf = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Where to write the page.", metavar="FILE", show_default="NAME-report.html"),
    ] = None,
    seed: o.Seed = 0,
) -> None:
    """Write one self-contained HTML page: what is changing, who will meet, and how far to trust it."""
    with o.opened() as store:
        from ..api.reporting import default_file

        file = output or default_file(names, for_)
        print(
            store.report(names, file, for_=for_, only=only, group=group, by=by, horizon=horizon, as_of=as_of, seed=seed)
        )


def reproduce(
    folder: Annotated[Path, Argument(help="Where to write the figures and their index page.")],
    from_: o.From = None,
    trials: Annotated[int, Option(min=1, help="Random splits for each figure.")] = 5,
) -> None:
    """Redraw the figures and tables of both papers from public data."""
    from ..reproduction import reproduce

    with o.opened() as store:
        print(reproduce(store, folder, from_, trials))
