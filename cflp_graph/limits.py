"""The stated limits of size. Work past one is refused before it starts."""

from dataclasses import dataclass

from .errors import LimitError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    advice: str

    def check(self, amount: float, subject: str) -> None:
        if amount > self.most:
            raise LimitError(f"{subject} has more than the limit of {self.most:,} {self.unit}. {self.advice}")


NODES = Limit(20_000_000, "nodes", "Load a part of it, with --where for instance.")
LINKS = Limit(50_000_000, "links", "Load a part of it, with --where for instance.")
CONTACTS = Limit(100_000_000, "contacts", "Load a part of it, with --where or --max-recipients.")
# Neo4j's index takes keys of about 8 kB, and a character takes up to four bytes.
ID_LENGTH = Limit(1_000, "characters", "Check that --source and --target name the right columns.")
NAME_LENGTH = Limit(200, "characters", "Choose a shorter one.")
FILE_BYTES = Limit(2**31, "bytes when unpacked", "Split it, and add the parts with --append.")
MESSAGES = Limit(10_000_000, "messages", "Load some of the mailboxes, and add the others with --append.")
COLUMNS = Limit(1_000, "columns", "Remove those that are not needed and any stray cell, and give each link a row.")
CELLS_PER_FILLED = Limit(20, "cells for each filled one", "Delete any stray cell far from the table.")
CELLS_OF_A_SMALL_TABLE = 4_000_000
TWO_PATHS = Limit(
    50_000_000_000, "2-paths", "A few hubs usually cause this: leave them out with --where, or use --d 0."
)
ALL_PAIRS = Limit(5_000_000_000, "pairs", "This score visits every pair: use cn, jaccard, ra, aa or auto instead.")
THREE_PATHS = Limit(50_000_000_000, "3-paths", "lp walks them all: use cn, jaccard, ra, aa or auto instead.")
INVERSE_ROWS = 15_000
EIGEN_ROWS = 6_000
MODEL_NODES = Limit(5_000_000, "nodes", "Choose a smaller core or --max-d.")
SIMULATED_LINKS = Limit(10_000_000_000, "links to draw", "Choose a smaller --simulate or --max-d.")
LISTED_CANDIDATES = Limit(100_000_000, "candidates", "Score the likeliest only: the others then tie for last place.")
PREDICTIONS = Limit(5_000_000, "rows", "Ask for fewer, or list only some nodes, with --only or --for.")
_PLAINER = "Use --score lp for outsiders and --score decay for ties, or load a part of the data, with --where."
LEARNED_LINKS = Limit(30_000_000, "links for a learned score of outsiders or ties", _PLAINER)
LEARNED_CONTACTS = Limit(50_000_000, "contacts for a learned score of outsiders or ties", _PLAINER)
SHORTLISTS = Limit(3_000_000, "members for a learned score of outsiders", "Use --score lp, or derive a smaller core.")
STREAM_CONTACTS = Limit(5_000_000, "contacts for --pairs next", "Load the latest part of the data, with --where.")
GROUP_PAIRS = Limit(5_000_000, "pairs of groups", "Choose an attribute with fewer values.")
GRAPHML_LINKS = Limit(3_000_000, "links for GraphML", "Export Parquet, CSV or MatrixMarket instead.")
DRAWN_LINKS = Limit(300_000, "links to draw", "Derive a smaller core for the picture.")
WINDOWS = Limit(100, "windows", "Choose fewer and longer ones.")
REPORT_LINKS = Limit(4_000_000, "links for a report", "Use predict, which holds one model at a time, or load a part.")
REPORT_DATASETS = Limit(20, "datasets", "Compare the rest in a second report.")


def check_filling(cells: int, filled: int, subject: str) -> None:
    """An empty cell takes no room in a file, but as much memory as a filled one."""
    if cells > CELLS_OF_A_SMALL_TABLE:
        CELLS_PER_FILLED.check(cells / max(filled, 1), subject)


def check_learning(links: int, contacts: int, shortlists: int = 0) -> None:
    """For outsiders and ties, whose features are all in memory at once. Only outsiders need a list for each member."""
    LEARNED_LINKS.check(links, "This dataset")
    LEARNED_CONTACTS.check(contacts, "This dataset")
    SHORTLISTS.check(shortlists, "This dataset")


def check_dense_rows(most: int, size: int, name: str, copies: int) -> None:
    """Refuse a score that would hold so many `copies` of a dense matrix with `size` rows."""
    if size > most:
        raise LimitError(
            f"{name} needs dense matrices of {size:,} rows here, about {copies * 8 * size**2 / 1e9:,.1f} GB, and "
            f"its limit is {most:,} rows. Use lp, ra or auto instead."
        )
