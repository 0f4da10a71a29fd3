"""`cflp split`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..messages import plural
from . import groups
from . import options as o
from .output import say


def split(
    name: o.Name,
    folder: Annotated[Path, Argument(help="A new folder, for the Parquet files.")],
    *,
    task: groups.Task,
    held_out: groups.Split,
    giant_component: Annotated[bool, Option("--giant-component", help="Use the largest component only.")] = False,
) -> None:
    """Write the splits that evaluate uses, to train a model elsewhere."""
    from ..io.table_folder import TableFolder

    TableFolder(folder)  # refuses a bad one before anything is read
    with o.opened() as store:
        splits = store[name].splits(giant_component=giant_component, **task.keywords(), **held_out.keywords())
    splits.write(folder)
    say(
        f"Wrote {plural(len(splits), 'split')} to {folder}. To judge a model, put its scores in a Parquet file with "
        "the columns split, source, target and score. Then run cflp evaluate with the same options and --score FILE."
    )
