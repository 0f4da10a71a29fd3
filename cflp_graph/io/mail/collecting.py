"""Gather the messages at a path or in a table, with an account of what is left out."""

import io
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ... import limits
from ...messages import progress
from ..tables.files import parsing
from . import filing
from .files import Place, files_at, is_collection, size_on_disk
from .filing import UNWANTED, Filed
from .headers import Kind, headers_in, kind_of, start_of
from .message import Message, message_of
from .people import Person, addresses_of_stand_ins


@dataclass
class Mail:
    messages: list[Message] = field(default_factory=list)
    names: set[Person] = field(default_factory=set)
    """Each address with each display name, which may be empty."""
    unwanted: Counter[Filed] = field(default_factory=Counter)
    other_files: list[str] = field(default_factory=list)
    outlook_files: list[str] = field(default_factory=list)


def collect(path: Path) -> Mail:
    mail = Mail()
    has_folders = is_collection(path)
    with progress(f"Reading {path.name}", size_on_disk(path)) as advance, closing(files_at(path, advance)) as files:
        for place, stream in files:
            filed = filing.by_place(place)
            if not has_folders:  # whoever names Junk itself wants it read
                filed -= set(UNWANTED)
            with parsing(path.joinpath(*place) if has_folders else path, "mail"):
                _add_file(mail, place, stream, filed)
    return _with_best_ids(mail)


def collect_texts(texts: Iterable[tuple[Place, str]]) -> Mail:
    """Each text is a whole message, and its place says where it was filed."""
    mail = Mail()
    for place, text in texts:
        _add_file(mail, place, io.BytesIO(text.encode()), filing.by_place(place))
    return _with_best_ids(mail)


def _with_best_ids(mail: Mail) -> Mail:
    if better := addresses_of_stand_ins(mail.names):
        mail.names = {(better.get(id, id), name) for id, name in mail.names}
        for message in mail.messages:
            message.sender = message.sender and better.get(message.sender, message.sender)
            message.recipients = [better.get(id, id) for id in message.recipients]
    return mail


def _add_file(mail: Mail, place: Place, stream: IO[bytes], file_filed: set[Filed]) -> None:
    start = start_of(stream)
    kind = kind_of(place, start)
    if kind is Kind.OUTLOOK:
        mail.outlook_files.append("/".join(place))
        return
    number = 0
    for number, fields in enumerate(headers_in(kind, start, stream) if kind else (), 1):
        filed = file_filed | filing.by_headers(fields)
        if reason := next((reason for reason in UNWANTED if reason in filed), None):
            mail.unwanted[reason] += 1
            continue
        position = number if kind is Kind.MBOX else None
        mail.messages.append(message_of(fields, place, position, mail.names, in_sent_folder=Filed.SENT in filed))
        limits.MESSAGES.check(len(mail.messages), "The mail")
    if start and not number:
        mail.other_files.append("/".join(place))
