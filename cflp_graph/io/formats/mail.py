"""Mailboxes to a table of senders, recipients and dates."""

from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from ...data.names import listed
from ...errors import InputError
from ...messages import note, plural
from ..mail.collecting import Mail, collect
from ..mail.files import ending, files_at
from ..mail.filing import UNWANTED
from ..mail.kinds import ENDINGS, OUTLOOK_ENDINGS, kind_of, start_of
from ..mail.lists import as_replies, subscribed_lists
from ..mail.message import Message
from ..mail.owners import owners_of
from ..tables.cells import TEXT
from ..tables.files import parsing
from ..tables.header import Expected
from ..tables.table import Table, Tables
from .reader import Reader

FILES_LOOKED_AT = 100
INDEX_ENDINGS = (".msf", ".dat", ".plist", ".index", ".log", ".cache", ".toc")
CONVERT_OUTLOOK = (
    "cflp does not read Outlook's PST and OST files. Convert each with `readpst -r -o FOLDER FILE`, from the package "
    "pst-utils or libpst, and load FOLDER. Or export the mail from Outlook as CSV."
)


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
    mail = collect(path)
    skipped = _skipped(mail)
    if mail.outlook_files and not mail.messages:
        raise InputError(f"Cannot read {listed(mail.outlook_files)}: {CONVERT_OUTLOOK}")
    if not mail.messages:
        account = f" Skipped {' and '.join(skipped)}." if skipped else ""
        raise InputError(f"{path} holds no mail to load: an mbox, a Maildir, or files of one message each.{account}")
    if mail.outlook_files:
        note(f"Skipped {listed(mail.outlook_files)}: {CONVERT_OUTLOOK}")
    names = sorted((address, name) for address, name in mail.names if name)
    if messages := as_replies(mail.messages):
        note(f"{path.name} is a mailing list's archive, so each reply links its author to the one replied to.")
        if unlinked := len(mail.messages) - len(messages):
            skipped.append(f"{plural(unlinked, 'post')} answering nothing in the archive")
        owners: list[str] = []
    else:
        messages = mail.messages
        owners, unknown = owners_of(messages, names)
        if owners and unknown:
            note(
                f"The mail does not show whose these are: {listed('/'.join(place) or path.name for place in unknown)}."
            )
    table = replace(_table(messages, path.name), remarks=skipped, display_names=names)
    return Tables(replace(table, owners=owners, mailing_lists=subscribed_lists(messages, set(owners))))


def _table(messages: list[Message], name: str) -> Table:
    columns = {
        "From": pd.Series([message.sender for message in messages], dtype=TEXT),
        "To": pd.Series([message.recipients for message in messages], dtype=object),
        "Date": pd.to_datetime([message.date for message in messages], utc=True, errors="coerce"),
    }
    table = Table.of_frame(pd.DataFrame(columns), name, unit="message", verbatim=True)
    return replace(table, places=[message.place for message in messages])


def _skipped(mail: Mail) -> list[str]:
    skipped = [plural(mail.unwanted[reason], reason.value) for reason in UNWANTED if mail.unwanted[reason]]
    if mail.other_files:
        # A long list is cut short, and a mail program's indexes are the least likely to be missed.
        names = sorted(mail.other_files, key=lambda name: name.endswith(INDEX_ENDINGS))
        skipped.append(f"{plural(len(names), 'file')} with no mail ({listed(names)})")
    return skipped


READER = Reader(title="mail", endings=ENDINGS, recognises=is_mail, read=read, is_mail=True)
