"""Commands that analyse a stored dataset."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

from ..errors import InputError
from ..messages import plural
from . import options as o
from .output import Format, Status, save_plot, say, show, show_blocks, show_rows
from .parsing import refuse

_rows = partial(o.under, "Which rows and columns")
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
    "scope",
    "group",
    "rows_kept",
    "links_now",
]


class Sweeping(o.Split):
    score: o.Scores = None
    order: Annotated[list[str] | None, Option(help="{orders}. Repeatable.", show_default="most-connected")] = None
    by: o.By = None
    steps: Annotated[int | None, o.fringe("Report N log-spaced values of d, not every one.", "N")] = None
    horizon: o.Horizon = None
    save: o.Save = False


def sweep(
    context: Context,
    names: o.Names,
    options: Sweeping,
    plot: o.Plot = None,
    snr: Annotated[bool, o.output("Plot the empirical SNR under the accuracy.", flag="--snr")] = False,
    summary: Annotated[bool, o.output("In CSV or JSON, a row for each curve's verdict.", flag="--summary")] = False,
    per_window: Annotated[
        bool, o.output("In CSV or JSON, each window's own rows, not the pooled ones.", flag="--per-window")
    ] = False,
    scheduler: o.Scheduler = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Show how well core links are predicted as the fringe is added, and how much of it to use."""
    if plot is None:
        refuse(context, "--snr", without="--plot")
    if format == Format.TABLE:
        refuse(context, "--summary", "--per-window", without="--format csv or --format json")
    if "windows" not in options:
        refuse(context, "--per-window", without="--windows")
    verdict = format == Format.TABLE or summary or options["save"] or plot is not None
    with o.opened() as store, o.dask_client(scheduler) as executor:
        from ..results import combine

        datasets = [store[name] for name in names]
        result = combine(dataset.sweep(**options, verdict=verdict, executor=executor) for dataset in datasets)
    if summary:
        show_rows(result.summary(per_window=per_window), format)
    elif per_window:
        show_rows(result.to_frame(per_window=True), format)
    else:
        show(result, format)
    save_plot(plot, lambda file: result.plot(file, snr=snr))


class Splitting(o.Task, o.Split):
    giant_component: Annotated[bool, o.tested("Use the largest component only.", flag="--giant-component")] = False


class Evaluating(Splitting, o.Prefix):
    score: o.Scores = None
    pnr: Annotated[bool, o.method("Also re-rank by PNR.", flag="--pnr")] = False
    pnr_published: Annotated[bool, o.method("Also re-rank as the PNR paper does.", flag="--pnr-published")] = False
    bins: o.Bins = None
    k: Annotated[int, o.method("The K of hits at K and of recall at K.", flag="--k")] = 20
    save: o.Save = False


def evaluate(
    names: o.Names,
    options: Evaluating,
    per_split: Annotated[bool, o.output("A row for each window and trial.", flag="--per-split")] = False,
    plot: o.Plot = None,
    scheduler: o.Scheduler = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Measure scores on held-out links: AUC, precision and more, exactly."""
    with o.opened() as store, o.dask_client(scheduler) as executor:
        from ..results import combine
        from ..results.evaluation import describe_splits

        datasets = [store[name] for name in names]
        result = combine(dataset.evaluate(**options, executor=executor) for dataset in datasets)
    if not per_split:
        show(result, format)
    elif format == Format.TABLE:
        show_blocks([*result.describe(), *describe_splits(result)])
    else:
        show_rows(result.per_split(), format)
    save_plot(plot, result.plot)


def pnr(
    name: o.Name,
    *,
    score: Annotated[str, Option(help="{scores}.")] = "cn",
    prefix: o.Prefix,
    bins: o.Bins = None,
    published: Annotated[bool, o.method("Use the paper's own recipe.", flag="--published")] = False,
    seed: o.Seed = 0,
    plot: o.Plot = None,
    communities: Annotated[Path | None, o.picture("Draw the predicted links over the communities.")] = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Compare a score's distribution among links and non-links, and show what PNR selects."""
    if plot and communities and plot.resolve() == communities.resolve():
        raise InputError("--plot and --communities name the same file.")
    with o.opened() as store:
        result = store[name].pnr(score, **prefix, bins=bins, published=published, seed=seed)
    show(result, format)
    save_plot(plot, result.plot)
    save_plot(communities, result.plot_communities)


class Predicting(o.Task, o.Prefix):
    top: Annotated[int | None, Option(metavar="K", help="How many pairs.", show_default="20")] = None
    for_: Annotated[str | None, Option("--for", metavar="NODE|ATTR=VALUE", help="Only pairs with such an end.")] = None
    per_node: Annotated[int | None, Option(metavar="K", help="A list of K pairs for every member.")] = None
    group: o.GroupBy = None
    write: Annotated[
        bool, Option("--write", help="Store the rows for check, and pairs of nodes as PREDICTED links.")
    ] = False
    only: Annotated[
        list[str] | None, _rows("Only nodes with this value or, with !=, another. Repeatable.", "ATTR=VALUE")
    ] = None
    show: Annotated[list[str] | None, _rows("Add this attribute of both ends. Repeatable.", "ATTR")] = None
    score: Annotated[str, o.method("{scores}.")] = "auto"
    pnr: Annotated[bool, o.method("Re-rank the score by PNR.", flag="--pnr")] = False
    as_of: o.AsOf = None
    test_fraction: Annotated[
        float | None, o.method("Probabilities are for when this share of the links are new.", default="0.2")
    ] = None
    check: Annotated[bool, o.method("Also try the method on held-out links.")] = True
    write_back: Annotated[
        bool, o.output("As --write, and also between your own nodes that --cypher returned.", flag="--write-back")
    ] = False
    seed: o.Seed = 0


def predict(
    context: Context,
    name: o.Name,
    options: Predicting,
    plot: Annotated[
        Path | None, o.picture("Draw the past and the forecast of the first 12 rows of --group.", "More output")
    ] = None,
    scheduler: o.Scheduler = None,
    format: o.Output = Format.TABLE,
) -> None:
    """List the likeliest new links, or the ties that will go on or fade, with reasons and probabilities."""
    if not options.get("group"):
        refuse(context, "--plot", without="--group")
    with o.opened() as store, o.dask_client(scheduler) as executor:
        result = store[name].predict(**options, executor=executor)
    if format == Format.TABLE:
        show(result, format)
    else:
        from ..results.prediction import horizon, trust

        start = None if result.start is None else result.clock.moment(result.start)
        until = None if result.window is None else result.clock.moment(result.window.end)
        show_rows(result.rows.assign(run=result.run, start=start, until=until, new_links=result.new_links), format)
        say(f"{horizon(result)} {trust(result)}".strip())
    save_plot(plot, result.plot)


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
        raise Exit(Status.UNSOUND)


def check(
    name: o.Name,
    *,
    run: Annotated[str | None, Option(metavar="ID", help="Only this run, with its rows. cflp runs lists them.")] = None,
    rows: Annotated[bool, Option("--rows", help="Each stored row and its outcome, in place of the totals.")] = False,
    as_of: o.AsOf = None,
    format: o.Output = Format.TABLE,
) -> None:
    """Show how the stored predictions did against what was loaded since."""
    with o.opened() as store:
        result = store[name].check(run=run, as_of=as_of)
    if rows:
        show_rows(result.rows(), format)
    else:
        show(result, format)


def split(
    name: o.Name, folder: Annotated[Path, Argument(help="A new folder, for the Parquet files.")], options: Splitting
) -> None:
    """Write the splits that evaluate uses, to train a model elsewhere."""
    from ..io.export import TableFolder

    TableFolder(folder)  # refuses a bad one before anything is read
    with o.opened() as store:
        splits = store[name].splits(**options)
    splits.write(folder)
    if splits[0].pairs == "next":
        say(
            f"Wrote the train, validation and test parts to {folder / splits[0].name}. Judge your model there, since "
            "cflp evaluate takes no file of scores for --pairs next. With the same options, it tests the built-in "
            "scores on the same part."
        )
    else:
        say(
            f"Wrote {plural(len(splits), 'split')} to {folder}. To judge a model, put its scores in a Parquet file "
            "with the columns split, source, target and score. Then run cflp evaluate with the same options and "
            "--score FILE."
        )
