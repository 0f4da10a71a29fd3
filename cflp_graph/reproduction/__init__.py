"""Redraw both papers from public data, into a folder with an index page."""

from contextlib import closing
from pathlib import Path

import pandas as pd

from ..api.store import Store
from ..errors import InputError
from ..io.tables.cells import csv_text
from ..messages import note
from ..report.page import write_page
from ..writing import write_text
from . import core_fringe, pnr
from .datasets import Exhibit, PublicDatasets

PAPERS = {
    "Link Prediction in Networks with Core-Fringe Data (Benson and Kleinberg 2019)": core_fringe.exhibits,
    "Re-ranking by the precision-to-noise ratio (PNR)": pnr.exhibits,
}


def reproduce(store: Store, folder: str | Path, from_: str | Path | None = None, trials: int = 5) -> Path:
    """Gives the index page. The datasets are stored under scratch names, and dropped again."""
    folder = Path(folder).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create {folder}: {error.strerror}.") from error
    papers: dict[str, list[Exhibit]] = {}
    with closing(PublicDatasets(store, None if from_ is None else Path(from_), trials)) as public:
        for paper, exhibits in PAPERS.items():
            papers[paper] = []
            for exhibit in exhibits(public):
                if exhibit.figure:
                    exhibit.figure.saved(folder / f"{exhibit.file}.png")
                if exhibit.table is not None:
                    write_text(folder / f"{exhibit.file}.csv", csv_text(exhibit.table))
                note(f"Drew {exhibit.title}")
                papers[paper].append(exhibit)
    credits = pd.DataFrame([(each.name, each.citation) for each in public.recipes], columns=["dataset", "source"])
    return write_page("reproduction.html", folder / "index.html", papers=papers, credits=credits, trials=trials)
