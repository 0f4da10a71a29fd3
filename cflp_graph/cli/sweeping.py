"""`cflp sweep`."""

from typing import Annotated

from typer import Context, Option

from . import groups
from . import options as o
from .output import Format, say, show, show_rows
from .strict import refuse


def sweep(
    context: Context,
    names: o.Names,
    *,
    score: o.Scores = None,
    order: Annotated[list[str] | None, Option(help="{orders}. Repeatable.", show_default="most-connected")] = None,
    by: o.By = None,
    horizon: o.Horizon = None,
    steps: Annotated[int | None, Option(metavar="N", help="Report N log-spaced values of d, not every one.")] = None,
    split: groups.Split,
    plot: o.Plot = None,
    snr: Annotated[bool, Option("--snr", help="Plot the empirical SNR under the accuracy.")] = False,
    summary: Annotated[bool, Option("--summary", help="In CSV or JSON, a row for each curve's verdict.")] = False,
    per_window: Annotated[
        bool, Option("--per-window", help="In CSV or JSON, each window's own rows, not the pooled ones.")
    ] = False,
    save: o.Save = False,
    scheduler: o.Scheduler = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Show how well core links are predicted as the fringe is added, and how much of it to use."""
    if plot is None:
        refuse(context, "--snr", without="--plot")
    if format == Format.TABLE:
        refuse(context, "--summary", without="--format csv or --format json")
        refuse(context, "--per-window", without="--format csv or --format json")
    if split.windows is None:
        refuse(context, "--per-window", without="--windows")
    verdict = format == Format.TABLE or summary or save or plot is not None
    with o.opened() as store, o.dask_client(scheduler) as executor:
        from ..results import combine

        scores = o.each(score) or ["cn"]
        orders = o.each(order) or ["most-connected"]
        result = combine(
            dataset.sweep(
                scores,
                orders,
                by=by,
                horizon=horizon,
                steps=steps,
                verdict=verdict,
                save=save,
                executor=executor,
                **split.keywords(),
            )
            for dataset in [store[name] for name in names]
        )
    if summary:
        show_rows(result.summary(per_window=per_window), format)
    elif per_window:
        show_rows(result.to_frame(per_window=True), format)
    else:
        show(result, format)
    if plot:
        result.plot(plot, snr=snr)
        say(f"Saved {plot}")
