"""Mailboxes to a table of senders, recipients and dates."""

import io
import re
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from ... import limits
from ...data.names import listed
from ...errors import InputError, NoContactsError
from ...messages import note, plural, progress
from ..mail.files import Place, files_at, is_collection, size_on_disk
from ..mail.filing import UNWANTED, Filed, by_headers, by_place
from ..mail.headers import ENDINGS, ENVELOPE, OUTLOOK_ENDINGS, is_outlook, scanner_for, start_of
from ..mail.lists import as_replies, subscribed_lists
from ..mail.message import Message, Person, addresses_of_stand_ins, bulk_senders, display_names
from ..mail.owners import owners_of
from ..tables import vocabulary
from ..tables.cells import TEXT
from ..tables.files import ending, parsing
from ..tables.table import Expected, Table, Tables
from .reader import Reader

FILES_LOOKED_AT = 100
CELLS_LOOKED_AT = 10
_PATH = re.compile(r".*[^\W\d].*[/\\].+")
INDEX_ENDINGS = (".msf", ".dat", ".plist", ".index", ".log", ".cache", ".toc")
CONVERT_OUTLOOK = (
    "cflp does not read Outlook's PST and OST files. Convert each with `readpst -r -o FOLDER FILE`, from the package "
    "pst-utils or libpst, and load FOLDER. Or export the mail from Outlook as CSV."
)


@dataclass
class _Mail:
    """The messages read so far, with an account of what is left out."""

    messages: list[Message] = field(default_factory=list)
    names: set[Person] = field(default_factory=set)
    """Each address with each display name, which may be empty."""
    unwanted: Counter[Filed] = field(default_factory=Counter)
    other_files: list[str] = field(default_factory=list)
    outlook_files: list[str] = field(default_factory=list)

    def add_file(self, place: Place, stream: IO[bytes], file_filed: set[Filed]) -> None:
        start = start_of(stream)
        if is_outlook(place, start):
            self.outlook_files.append("/".join(place))
            return
        number = 0
        scan = scanner_for(place, start)
        for number, fields in enumerate(scan(start, stream) if scan else (), 1):
            filed = file_filed | by_headers(fields)
            if reason := next((reason for reason in UNWANTED if reason in filed), None):
                self.unwanted[reason] += 1
                continue
            position = number if ENVELOPE in fields else None
            self.messages.append(Message(fields, place, position, self.names, in_sent_folder=Filed.SENT in filed))
            limits.MESSAGES.check(len(self.messages), "The mail")
        if start and not number:
            self.other_files.append("/".join(place))

    def replace_stand_ins(self) -> None:
        if better := addresses_of_stand_ins(self.names):
            self.names = {(better.get(id, id), name) for id, name in self.names}
            for message in self.messages:
                message.sender = message.sender and better.get(message.sender, message.sender)
                message.recipients = [better.get(id, id) for id in message.recipients]

    def skipped(self) -> list[str]:
        skipped = [plural(self.unwanted[reason], reason.value) for reason in UNWANTED if self.unwanted[reason]]
        if self.other_files:
            # A long list is cut short, and a mail program's indexes are the least likely to be missed.
            names = sorted(self.other_files, key=lambda name: name.endswith(INDEX_ENDINGS))
            skipped.append(f"{plural(len(names), 'file')} with no mail ({listed(names)})")
        return skipped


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
            if is_outlook(place, start) or scanner_for(place, start):
                return True
            has_parquet |= start.startswith(b"PAR1") or ending(place[-1]) == ".parquet"
    return path.is_dir() and not has_parquet


def read(path: Path, _: Expected) -> Tables:
    mail = _Mail()
    has_folders = is_collection(path)
    with progress(f"Reading {path.name}", size_on_disk(path)) as advance, closing(files_at(path, advance)) as files:
        for place, stream in files:
            filed = by_place(place)
            if not has_folders:  # whoever names Junk itself wants it read
                filed -= set(UNWANTED)
            with parsing(path.joinpath(*place) if has_folders else path, "mail"):
                mail.add_file(place, stream, filed)
    return _tables(mail, path.name)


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
    mail = _Mail()
    for file, text in zip(files, table.text(holding[0]).fillna(""), strict=True):
        place = tuple(re.split(r"[/\\]", file))
        mail.add_file(place, io.BytesIO(text.encode()), by_place(place))
    return _tables(mail, table.name)


def _is_message(cell: str) -> bool:
    return "\n" in cell and scanner_for(("",), cell.lstrip().encode(errors="replace")) is not None


def _tables(mail: _Mail, title: str) -> Tables:
    mail.replace_stand_ins()
    skipped = mail.skipped()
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
    columns = {
        "From": pd.Series([message.sender for message in messages], dtype=TEXT),
        "To": pd.Series([message.recipients for message in messages], dtype=object),
        "Date": pd.to_datetime([message.date for message in messages], utc=True, errors="coerce"),
    }
    table = replace(
        Table.of_frame(pd.DataFrame(columns), title, unit="message", verbatim=True),
        places=[message.place for message in messages],
        remarks=skipped,
        owners=sorted(set(owners.values())),
        aliases={address: main for address, main in owners.items() if address != main},
    )
    shown = {
        vocabulary.NAME: display_names(messages, names),
        vocabulary.MAILING_LIST: dict.fromkeys(subscribed_lists(messages, set(owners)), "yes"),
        vocabulary.BULK: bulk_senders(messages),
    }
    return Tables(table, shown=pd.DataFrame(shown, dtype=object))


READER = Reader(title="mail", endings=ENDINGS, recognises=is_mail, read=read, is_mail=True)
