"""Known formats that cflp does not read. Split at commas or spaces, many would pass for an edge list."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError
from ..tables.files import suffix

AS_GRAPH = "Save it as GraphML or as a CSV of links."
AS_TABLE = "Save its table as CSV or Parquet."
_DAY = r"(?:\d{1,4}\u200f?[-/.] ?\d{1,2}\u200f?[-/.] ?\d{1,4}\.?|(?:\w{3} \d\d?|\d\d? \w{3})(?:,? \d{4})?)"
# Each language has its own words around the time of day, such as `à`, `klo` and `p. m.`
_TIME_OF_DAY = r"[^\d\n]{0,12}\d{1,2}[:.h]\d\d(?:[:.]\d\d)?[^\d\n\]\t,;|]{0,20}?"
_MOMENT = rf"(?:{_DAY}{_TIME_OF_DAY}|{_TIME_OF_DAY},? {_DAY})"
_CHAT_STAMP = rf"[\u200e\u200f]?(?:\[{_MOMENT}\]|{_MOMENT}(?:\s[-\u2013]|(?<=[\dM]):))\s"
# Tables whose folders keep deleted and replaced rows. Only this log says which Parquet files count.
_TABLE_LOGS = {
    "a Delta Lake table": "_delta_log",
    "a Hudi table": ".hoodie",
    "an Iceberg table": "metadata/*.metadata.json",
}


@dataclass(frozen=True)
class _Format:
    title: str
    endings: tuple[str, ...]
    opening: str | None = None
    """A pattern for the start of its text."""
    advice: str = AS_GRAPH

    def refusal(self, path: Path) -> InputError:
        return InputError(f"{path.name} is {self.title}, which cflp does not read. {self.advice}")


_FORMATS = (
    _Format(
        "a UCINET file", (".dl", ".##h", ".##d"), r"dl(?:[ \t]*[\r\n]|[\s,]+(?:n[rcm]?|format)\s*(?:=|\d+\s+format))"
    ),
    _Format("a NetDraw VNA file", (".vna",), r"\*(?:node|tie) data"),
    _Format("a Graphviz DOT file", (".dot", ".gv"), r'(?:strict\s+)?(?:di)?graph\s*(?:\w+|"[^"]*")?\s*\{'),
    _Format("a GUESS GDF file", (".gdf",), "nodedef>"),
    _Format("a Tulip file", (".tlp",), r"\(tlp "),
    _Format("a LEDA file", (".gw", ".lgr"), r"LEDA\.GRAPH"),
    _Format("a DIMACS file", (".dimacs",), r"(?:c\b[^\n]*\n\s*)*p (?:edge|col|sp|max|min) +\d+ +\d+"),
    _Format("a METIS file", (".metis",)),
    _Format("a Gephi or Cytoscape project", (".gephi", ".cys")),
    _Format("XML or HTML", (".xml", ".html", ".htm", ".xgmml"), r"<\?xml|<!doctype|<html"),
    _Format("JSON under another ending", (), r'(?:\[\s*)?\{\s*"[^"]*"\s*:', "End its name in .json or .jsonl."),
    _Format(
        "a chat log such as WhatsApp exports",
        (),
        rf"(?={_CHAT_STAMP})(?:[^\n]*\n)*?{_CHAT_STAMP}[^:\n]+: ",
        "It says who wrote each message, but not to whom. Load a table of senders and recipients.",
    ),
    _Format("a calendar", (".ics", ".ical", ".vcs"), "BEGIN:VCALENDAR", "Save who met whom as a CSV of links."),
    _Format("an address book", (".vcf",), "BEGIN:VCARD", AS_TABLE),
    _Format("an R data file", (".rds", ".rda", ".rdata"), advice=AS_TABLE),
    _Format("a Stata, SPSS or SAS file", (".dta", ".sav", ".sas7bdat"), advice=AS_TABLE),
    _Format("a Python pickle", (".pkl", ".pickle", ".gpickle"), advice=AS_TABLE),
    _Format("a database", (".sqlite", ".sqlite3", ".mdb", ".accdb"), advice=AS_TABLE),
    _Format("an Apple Numbers file", (".numbers",), advice=AS_TABLE),
    _Format("an archive", (".tar", ".tgz", ".7z", ".rar"), advice="Unpack it first."),
)


def refuse_by_ending(path: Path) -> None:
    ending = suffix(path)
    for known in _FORMATS:
        if ending in known.endings:
            raise known.refusal(path)


def refuse_by_log(path: Path) -> None:
    table = path.absolute()
    while "=" in table.name:  # a partition of it
        table = table.parent
    for title, log in _TABLE_LOGS.items():
        if path.is_dir() and any(table.glob(log)):
            raise _Format(title, (), advice="Write its current rows to a new Parquet folder.").refusal(table)


def refuse_by_opening(path: Path, text: str) -> None:
    top = text[:10_000].lstrip()
    for known in _FORMATS:
        if known.opening and re.match(known.opening, top, re.IGNORECASE):
            raise known.refusal(path)
