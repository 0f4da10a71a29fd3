"""`cflp evaluate`."""

from typing import Annotated

from typer import Option

from . import groups
from . import options as o
from .output import Format, say, show, show_blocks, show_rows


def evaluate(
    names: o.Names,
    *,
    task: groups.Task,
    score: o.Scores = None,
    prefix: groups.Prefix,
    split: groups.Split,
    pnr: Annotated[bool, Option("--pnr", help="Also re-rank by PNR.")] = False,
    pnr_published: Annotated[bool, Option("--pnr-published", help="Also re-rank as the PNR paper does.")] = False,
    bins: o.Bins = None,
    k: Annotated[int, Option("--k", help="The K of hits at K and of recall at K.")] = 20,
    giant_component: Annotated[bool, Option("--giant-component", help="Use the largest component only.")] = False,
    per_split: Annotated[bool, Option("--per-split", help="A row for each window and trial.")] = False,
    plot: o.Plot = None,
    save: o.Save = False,
    scheduler: o.Scheduler = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Measure scores on held-out links: AUC, precision and more, exactly."""
    keywords = task.keywords() | prefix.keywords() | split.keywords()
    with o.opened() as store, o.dask_client(scheduler) as executor:
        from ..results import combine
        from ..results.wording.evaluation import describe_splits

        result = combine(
            dataset.evaluate(
                o.each(score) or None,
                pnr=pnr,
                pnr_published=pnr_published,
                bins=bins,
                k=k,
                giant_component=giant_component,
                save=save,
                executor=executor,
                **keywords,
            )
            for dataset in [store[name] for name in names]
        )
    if not per_split:
        show(result, format)
    elif format == Format.TABLE:
        show_blocks([*result.describe(), *describe_splits(result)])
    else:
        show_rows(result.per_split(), format)
    if plot:
        result.plot(plot)
        say(f"Saved {plot}")
