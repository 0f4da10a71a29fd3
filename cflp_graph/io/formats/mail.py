"""Mailboxes to a table of senders, recipients and dates."""

import re
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import pandas as pd

from ...data.names import listed
from ...errors import InputError, NoContactsError
from ...messages import note, plural
from ..mail.collecting import Mail, collect, collect_texts
from ..mail.files import ending, files_at
from ..mail.filing import UNWANTED
from ..mail.headers import ENDINGS, OUTLOOK_ENDINGS, kind_of, start_of
from ..mail.lists import as_replies, subscribed_lists
from ..mail.message import Message, bulk_senders
from ..mail.owners import owners_of
from ..tables import vocabulary
from ..tables.cells import TEXT
from ..tables.files import parsing
from ..tables.header import Expected
from ..tables.table import Table, Tables
from .reader import Reader

FILES_LOOKED_AT = 100
CELLS_LOOKED_AT = 10
_PATH = re.compile(r".*[^\W\d].*[/\\].+")
INDEX_ENDINGS = (".msf", ".dat", ".plist", ".index", ".log", ".cache", ".toc")
CONVERT_OUTLOOK = (
    "cflp does not read Outlook's PST and OST files. Convert each with `readpst -r -o FOLDER FILE`, from the package "
    "pst-utils or libpst, and load FOLDER. Or export the mail from Outlook as CSV."
)


@dataclass(frozen=True)
class MailTable(Table):
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The other addresses of the mailboxes' owners, each with its owner's main one."""
    bulk_senders: Mapping[str, bool] = field(default_factory=dict)


def is_mail(path: Path) -> bool:
    """A folder is taken for mail unless it is one of Parquet parts."""
    if ending(path.name) in ENDINGS + OUTLOOK_ENDINGS:
        return True
    if not path.is_dir() and not path.is_file():
        return False
    has_parquet = False
    # What cannot be unpacked is reported by the reader that its name calls for.
    with suppress(InputError), parsing(path, "mail"), closing(files_at(path)) as files:
        # In an archive from Google Takeout, any number of documents may come before the mail.
        for place, stream in islice(files, FILES_LOOKED_AT if path.is_dir() else None):
            start = start_of(stream)
            if kind_of(place, start):
                return True
            has_parquet |= start.startswith(b"PAR1") or ending(place[-1]) == ".parquet"
    return path.is_dir() and not has_parquet


def read(path: Path, _: Expected) -> Tables:
    return _tables(collect(path), path.name)


def in_cells(table: Table) -> Tables | None:
    """The mail of a table with a whole message in each row, and maybe the path of its file. None for other tables."""
    if table.header and vocabulary.names_both_ends(table.header):
        return None
    tops = [[cell for cell in column.head(CELLS_LOOKED_AT) if isinstance(cell, str)] for column in table.columns]
    holding = [index for index, top in enumerate(tops) if 2 * sum(map(_is_message, top)) > len(top)]
    if not holding:
        return None
    paths = [index for index, top in enumerate(tops) if 2 * len(list(filter(_PATH.fullmatch, top))) > len(top)]
    files = table.text(paths[0]).fillna("") if paths else map(table.place, range(len(table)))
    places = (tuple(re.split(r"[/\\]", file)) for file in files)
    texts = table.text(holding[0]).fillna("")
    return _tables(collect_texts(zip(places, texts, strict=True)), table.name)


def _is_message(cell: str) -> bool:
    return "\n" in cell and kind_of(("",), cell.lstrip().encode(errors="replace")) is not None


def _tables(mail: Mail, title: str) -> Tables:
    skipped = _skipped(mail)
    if mail.outlook_files and not mail.messages:
        raise InputError(f"Cannot read {listed(mail.outlook_files)}: {CONVERT_OUTLOOK}")
    if not mail.messages:
        account = f" Skipped {' and '.join(skipped)}." if skipped else ""
        kind = InputError if mail.other_files else NoContactsError
        raise kind(f"{title} holds no mail to load: an mbox, a Maildir, or files of one message each.{account}")
    if mail.outlook_files:
        note(f"Skipped {listed(mail.outlook_files)}: {CONVERT_OUTLOOK}")
    names = sorted((address, name) for address, name in mail.names if name)
    if messages := as_replies(mail.messages):
        note(f"{title} is a mailing list's archive, so each reply links its author to the one replied to.")
        if unlinked := len(mail.messages) - len(messages):
            skipped.append(f"{plural(unlinked, 'post')} answering nothing in the archive")
        owners: dict[str, str] = {}
    else:
        messages = mail.messages
        owners, unknown = owners_of(messages, names, title)
        if owners and unknown:
            note(f"The mail does not show whose these are: {listed('/'.join(place) or title for place in unknown)}.")
    table = replace(
        _table(messages, title),
        remarks=skipped,
        display_names=names,
        bulk_senders=bulk_senders(messages),
        owners=sorted(set(owners.values())),
        aliases={address: main for address, main in owners.items() if address != main},
        mailing_lists=subscribed_lists(messages, set(owners)),
    )
    return Tables(table)


def _table(messages: list[Message], name: str) -> MailTable:
    columns = {
        "From": pd.Series([message.sender for message in messages], dtype=TEXT),
        "To": pd.Series([message.recipients for message in messages], dtype=object),
        "Date": pd.to_datetime([message.date for message in messages], utc=True, errors="coerce"),
    }
    table = Table.of_frame(pd.DataFrame(columns), name, unit="message", verbatim=True)
    return replace(MailTable(**vars(table)), places=[message.place for message in messages])


def _skipped(mail: Mail) -> list[str]:
    skipped = [plural(mail.unwanted[reason], reason.value) for reason in UNWANTED if mail.unwanted[reason]]
    if mail.other_files:
        # A long list is cut short, and a mail program's indexes are the least likely to be missed.
        names = sorted(mail.other_files, key=lambda name: name.endswith(INDEX_ENDINGS))
        skipped.append(f"{plural(len(names), 'file')} with no mail ({listed(names)})")
    return skipped


READER = Reader(title="mail", endings=ENDINGS, recognises=is_mail, read=read, is_mail=True)
