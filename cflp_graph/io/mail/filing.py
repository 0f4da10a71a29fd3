"""How a message was filed, by its folder, its labels and its flags."""

import re
import unicodedata
from enum import Enum
from functools import lru_cache

from ..tables.addresses import decoded
from .files import Place
from .headers import Fields
from .kinds import APPLE_FLAGS


class Filed(Enum):
    SPAM = "spam message"
    DRAFT = "draft"
    DELETED = "deleted message"
    SENT = "sent message"
    INBOX = "received message"


UNWANTED = (Filed.SPAM, Filed.DRAFT, Filed.DELETED)

# As mail programs name them in English, German, French, Spanish, Italian, Portuguese and Dutch.
_NAMES = {
    Filed.SPAM: "spam, junk, junk mail, junk email, junk e mail, bulk mail, spamverdacht, courrier indésirable, "
    "indésirables, correo no deseado, posta indesiderata, lixo eletrônico, ongewenste e mail",
    Filed.DRAFT: "drafts, draft, unsent messages, entwürfe, entwurf, brouillons, brouillon, borradores, borrador, "
    "bozze, rascunhos, concepten",
    Filed.DELETED: "trash, deleted, deleted items, deleted messages, recoverable items, papierkorb, "
    "gelöschte elemente, gelöschte objekte, corbeille, éléments supprimés, papelera, elementos eliminados, cestino, "
    "posta eliminata, lixeira, itens excluídos, prullenbak, verwijderde items",
    Filed.SENT: "sent, sent items, sent mail, sent messages, gesendet, gesendete elemente, gesendete objekte, envoyés, "
    "éléments envoyés, messages envoyés, enviados, elementos enviados, itens enviados, posta inviata, inviati, "
    "verzonden, verzonden items",
    Filed.INBOX: "inbox, posteingang, boîte de réception, bandeja de entrada, recibidos, posta in arrivo, "
    "caixa de entrada, postvak in",
}
_BY_NAME = {name: filed for filed, names in _NAMES.items() for name in names.split(", ")}
_GMAIL_BIN = "bin"  # elsewhere it may be a person's name

_MOZILLA_DELETED = {"x-mozilla-status": 0x8, "x-mozilla-status2": 0x200000}
_APPLE_BITS = {Filed.DELETED: 1 << 1, Filed.DRAFT: 1 << 6, Filed.SPAM: 1 << 24}
_STATUS_LETTERS = {"D": Filed.DELETED, "T": Filed.DRAFT}
_MAILDIR_LETTERS = {"T": Filed.DELETED, "D": Filed.DRAFT}


@lru_cache(maxsize=1 << 12)
def folder_named(name: str) -> frozenset[Filed]:
    """What one folder or mbox is for. A Maildir names a folder by its whole path: `.Trash.2020`."""
    name = re.sub(r"(\.(sbd|mbox|mbx|gz|bz2|xz))+$", "", unicodedata.normalize("NFC", name).lower())
    levels = name.split(".") if name.startswith((".", "inbox.")) else [name]
    plain = (re.sub(r"[\s_-]+", " ", re.sub(r"-\d$", "", level)).strip() for level in levels)
    return frozenset(_BY_NAME[level] for level in plain if level in _BY_NAME)


def by_place(place: Place) -> set[Filed]:
    filed = {purpose for name in place for purpose in folder_named(name)}
    if re.search(rf"\[(gmail|google mail)\][^/]*[/.]{_GMAIL_BIN}\b", "/".join(place).lower()):
        filed.add(Filed.DELETED)
    if flags := re.search(r"[:;!]2,([A-Za-z]*)$", place[-1]):
        filed.update(_MAILDIR_LETTERS[letter] for letter in flags[1] if letter in _MAILDIR_LETTERS)
    return filed


def by_headers(fields: Fields) -> set[Filed]:
    filed: set[Filed] = set()
    if "x-gmail-labels" in fields:
        filed.update(_labelled(fields["x-gmail-labels"]))
    elif fields.get("x-spam-flag", "").lower() == "yes":
        filed.add(Filed.SPAM)
    if fields.get("x-unsent") == "1":
        filed.add(Filed.DRAFT)
    for name, bit in _MOZILLA_DELETED.items():
        if name in fields and re.fullmatch("[0-9a-fA-F]+", fields[name]) and int(fields[name], 16) & bit:
            filed.add(Filed.DELETED)
    if "x-status" in fields and re.fullmatch("[ADFT$ ]+", fields["x-status"]):
        filed.update(purpose for letter, purpose in _STATUS_LETTERS.items() if letter in fields["x-status"])
    if APPLE_FLAGS in fields:
        filed.update(purpose for purpose, bit in _APPLE_BITS.items() if int(fields[APPLE_FLAGS]) & bit)
    return filed


@lru_cache(maxsize=1 << 12)
def _labelled(labels: str) -> frozenset[Filed]:
    known = _BY_NAME | {_GMAIL_BIN: Filed.DELETED}
    names = (label.strip().lower() for label in decoded(labels).split(","))
    return frozenset(known[name] for name in names if name in known)
