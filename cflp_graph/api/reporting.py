"""Write a report: one page, or a page for each team."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import InputError
from ..messages import progress
from ..report.contents import ReportOptions
from ..report.sections import Layout, Section, write_sections
from ..store.bolt import Database
from ..store.records import existing_record
from .list_options import ListOptions, Names
from .report_contents import gather, is_for_each
from .working import working


def write_report(
    database: Database, names: Sequence[str], file: Path, for_: str | None, only: Names, group: Names, **others: Any
) -> Path:
    """`others` are the rest of the `ReportOptions`."""
    limits.REPORT_DATASETS.check(len(names), "This report")
    for name in names:
        counts = existing_record(database, name).counts
        limits.REPORT_LINKS.check(counts.core_core + counts.core_fringe, f"Dataset {name!r}")
    lists = ListOptions.asked(None, for_, None, only, None, group)
    options = ReportOptions(for_=lists.for_, only=lists.only, group=lists.group, datasets=len(names), **others)
    if len(names) > 1 and for_ is not None:
        raise InputError("--for writes a team's page, which is of one dataset.")
    is_page = file.suffix.lower() in (".html", ".htm")
    if not names or not file.parent.is_dir() or not (is_page or is_for_each(for_)):
        raise InputError(
            f"A report needs a dataset, and a name ending in .html in a folder that exists, unlike {file}."
        )
    if is_for_each(for_) and (is_page or file.is_file()):
        raise InputError(f"--for {for_} writes a page for each value, so it needs a folder, and not the file {file}.")
    with working():
        if for_ is None:
            return write_sections(_whole_sections(database, names, options), file)
        contents, teams = gather(database, names[0], options)
        layout = Layout(contents, teams)
        if not is_for_each(for_):
            return write_sections([layout.section(teams[0])], file)
        try:
            file.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {file}: {error.strerror}.") from error
        for team in teams:
            write_sections([layout.section(team)], file / page_name(team.name))
        return file


def default_file(names: Sequence[str], for_: str | None) -> Path:
    """A team's page has a name of its own, so that it never takes the place of the organisation's."""
    stem = "".join(letter if letter.isalnum() else "-" for letter in "-".join(names))[:80].strip("-") or "cflp"
    if for_ is None or is_for_each(for_):
        return Path(f"{stem}-report.html" if for_ is None else f"{stem}-report")
    return Path(f"{stem}-report-{page_name(re.sub('^[^=!]*=', '', for_))}")


def page_name(team: str) -> str:
    """Safe on any system, and the same every night. Names that differ by more than letter case never share one."""
    folded = team.casefold()
    plain = "-".join(re.findall("[a-z0-9]+", folded))[:60]
    is_device = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", plain)
    if plain == folded and plain.isalnum() and not is_device:
        return f"{plain}.html"
    return f"{plain or 'team'}-{hashlib.sha256(folded.encode()).hexdigest()[:8]}.html"


def _whole_sections(database: Database, names: Sequence[str], options: ReportOptions) -> Iterator[Section]:
    """In turn, so that the graphs are not all in memory at once."""
    with progress("Writing the report", len(names)) as advance:
        for number, name in enumerate(names, 1):
            yield Layout(*gather(database, name, options)).section(None, number)
            advance(1)
