"""Commands that analyse a stored dataset."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from . import groups
from . import options as o
from .output import Format, say, show, show_rows

RUN_COLUMNS = [
    "run",
    "dataset",
    "kind",
    "created",
    "current",
    "score",
    "pairs",
    "horizon",
    "windows",
    "until",
    "order",
    "calibration",
    "accuracy_none",
    "accuracy_all",
    "recommended_d",
    "accuracy_recommended",
    "auc",
    "precision",
    "owner",
    "rows_kept",
    "links_now",
]


def pnr(
    name: o.Name,
    *,
    score: o.Score = "cn",
    prefix: groups.Prefix,
    bins: o.Bins = None,
    published: Annotated[bool, Option("--published", help="Use the paper's own recipe.")] = False,
    seed: o.Seed = 0,
    plot: o.Plot = None,
    communities: Annotated[Path | None, o.picture("Draw the predicted links over the communities.")] = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Compare a score's distribution among links and non-links, and show what PNR selects."""
    if plot and communities and plot.resolve() == communities.resolve():
        raise InputError("--plot and --communities name the same file.")
    with o.opened() as store:
        result = store[name].pnr(score, **prefix.keywords(), bins=bins, published=published, seed=seed)
    show(result, format)
    for file, draw in ((plot, result.plot), (communities, result.plot_communities)):
        if file:
            draw(file)
            say(f"Saved {file}")


def predict(
    name: o.Name,
    *,
    top: Annotated[int | None, Option(metavar="K", help="How many pairs.", show_default="20")] = None,
    for_: Annotated[str | None, Option("--for", metavar="NODE", help="Only this node's pairs.")] = None,
    per_node: Annotated[int | None, Option(metavar="K", help="A list of K pairs for every member.")] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="ATTR=VALUE", help="Only nodes with this value or, with !=, another. Repeatable."),
    ] = None,
    shown: Annotated[
        list[str] | None, Option("--show", metavar="ATTR", help="Add this attribute of both ends. Repeatable.")
    ] = None,
    task: groups.Task,
    as_of: o.AsOf = None,
    score: o.Score = "auto",
    pnr: Annotated[bool, Option("--pnr", help="Re-rank the score by PNR.")] = False,
    prefix: groups.Prefix,
    test_fraction: Annotated[
        float | None, Option(help="Probabilities are for when this share of the links are new.", show_default="0.2")
    ] = None,
    seed: o.Seed = 0,
    check: Annotated[bool, Option(help="Also try the method on held-out links.")] = True,
    write: Annotated[
        bool, Option("--write", help="Store the rows as PREDICTED links, in place of the same list.")
    ] = False,
    write_back: Annotated[
        bool, Option("--write-back", help="As --write, and also between your own nodes that --cypher returned.")
    ] = False,
    scheduler: o.Scheduler = None,
    format: o.Output = Format.TABLE,
) -> None:
    """List the likeliest new links, or the ties that will go on or fade, with reasons and probabilities."""
    with o.opened() as store, o.dask_client(scheduler) as executor:
        result = store[name].predict(
            top,
            for_=for_,
            per_node=per_node,
            only=only,
            show=o.each(shown),
            **task.keywords(),
            as_of=as_of,
            score=score,
            pnr=pnr,
            **prefix.keywords(),
            test_fraction=test_fraction,
            seed=seed,
            check=check,
            write=write,
            write_back=write_back,
            executor=executor,
        )
    show(result, format)
    if format != Format.TABLE:
        from ..results.wording.prediction import horizon, trust

        say(f"{horizon(result)} {trust(result)}".strip())


def runs(
    name: Annotated[str | None, Argument(help="Only this dataset's.")] = None, format: o.Output = Format.TABLE
) -> None:
    """List the saved runs side by side. Those on data that has since changed are not current."""
    with o.opened() as store:
        rows = store.runs(name)
    if format == Format.TABLE and len(rows):
        rows = rows[[column for column in RUN_COLUMNS if column in rows]].convert_dtypes()
        for column in {"created", "until"}.intersection(rows):
            rows[column] = [_to_the_minute(time) for time in rows[column]]
        rows = rows.assign(current=rows["current"].map({True: "yes", False: "no, data changed"}))
    show_rows(rows, format, empty="There are no saved runs. Give --save to sweep or evaluate.")


def _to_the_minute(time: Any) -> Any:
    return str(time)[:16] if getattr(time, "tzinfo", None) else time
