"""How a message was filed, by its folder, its labels and its flags, and whether a person sent it."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

from ..tables.addresses import decoded
from .files import Place
from .headers import APPLE_FLAGS, Fields


class Filed(Enum):
    SPAM = "spam message"
    DRAFT = "draft"
    EXPUNGED = "expunged message"
    AUTOMATIC = "automatic response"
    DELETED = "deleted message"
    SENT = "sent message"
    INBOX = "received message"


UNWANTED = (Filed.SPAM, Filed.DRAFT, Filed.EXPUNGED, Filed.AUTOMATIC)

# As mail programs name them in English, German, French, Spanish, Italian, Portuguese and Dutch.
_NAMES = {
    Filed.SPAM: "spam, junk, junk mail, junk email, junk e mail, bulk mail, spamverdacht, courrier indésirable, "
    "indésirables, correo no deseado, posta indesiderata, lixo eletrônico, ongewenste e mail",
    Filed.DRAFT: "drafts, draft, unsent messages, entwürfe, entwurf, brouillons, brouillon, borradores, borrador, "
    "bozze, bozza, rascunhos, rascunho, concepten",
    Filed.EXPUNGED: "recoverable items, expunged",
    Filed.DELETED: "trash, deleted, deleted items, deleted messages, papierkorb, "
    "gelöschte elemente, gelöschte objekte, corbeille, éléments supprimés, papelera, elementos eliminados, cestino, "
    "posta eliminata, lixeira, itens excluídos, prullenbak, verwijderde items",
    Filed.SENT: "sent, sent items, sent mail, sent messages, gesendet, gesendete elemente, gesendete objekte, envoyés, "
    "éléments envoyés, messages envoyés, enviados, elementos enviados, itens enviados, posta inviata, inviati, "
    "verzonden, verzonden items, verzonden berichten, envoyé, enviado, enviada, enviadas, e mails enviados, "
    "correo enviado, inviato, inviata, gesendete nachrichten",
    Filed.INBOX: "inbox, posteingang, boîte de réception, bandeja de entrada, recibidos, posta in arrivo, "
    "caixa de entrada, postvak in, notes inbox, all documents",
}
_BY_NAME = {name: filed for filed, names in _NAMES.items() for name in names.split(", ")}

_MOZILLA_EXPUNGED = {"x-mozilla-status": 0x8, "x-mozilla-status2": 0x200000}
_APPLE_BITS = {Filed.EXPUNGED: 1 << 1, Filed.DRAFT: 1 << 6, Filed.SPAM: 1 << 24}
_STATUS_LETTERS = {"D": Filed.EXPUNGED, "T": Filed.DRAFT}
_MAILDIR_LETTERS = {"T": Filed.EXPUNGED, "D": Filed.DRAFT}

_AUTOMATIC = {
    "auto-submitted": re.compile("auto-replied", re.I),
    "precedence": re.compile("auto[_-]reply", re.I),
    "x-autoreply": re.compile("(?!no|false)", re.I),
    "x-autorespond": re.compile(""),
    "content-type": re.compile("multipart/report", re.I),
    "from": re.compile(r"(?:.*<)?mailer-daemon@", re.I),
    # Exchange's own words, for exports that have lost the other headers.
    "subject": re.compile("(?:Automatic reply|Out of Office AutoReply|Undeliverable):"),
}


@lru_cache(maxsize=1 << 12)
def folder_named(name: str) -> frozenset[Filed]:
    """What one folder or mbox is for. A Maildir names a folder by its whole path: `.Trash.2020`."""
    name = re.sub(r"&([A-Za-z0-9+,]+)-", _from_imap, name)
    name = re.sub(r"(\.(sbd|mbox|mbx|gz|bz2|xz))+$", "", name.lower())
    levels = name.split(".") if name.startswith((".", "inbox.", "[gmail].", "[google mail].")) else [name]
    return _purposes(re.sub(r"-\d$", "", level) for level in levels)


def _from_imap(run: re.Match[str]) -> str:
    """IMAP's folder names are in UTF-7, with & for + and a comma for the slash (RFC 3501)."""
    return f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace")


def _purposes(names: Iterable[str]) -> frozenset[Filed]:
    plain = (re.sub(r'[\s_"\\-]+', " ", unicodedata.normalize("NFC", name)).strip() for name in names)
    return frozenset(_BY_NAME[name] for name in plain if name in _BY_NAME)


def by_place(place: Place) -> set[Filed]:
    filed = {purpose for name in place for purpose in folder_named(name)}
    if flags := re.search(r"[:;!]2,([A-Za-z]*)$", place[-1]):
        filed.update(_MAILDIR_LETTERS[letter] for letter in flags[1] if letter in _MAILDIR_LETTERS)
    return filed


def by_headers(fields: Fields) -> set[Filed]:
    filed: set[Filed] = set()
    if "x-gmail-labels" in fields:
        filed.update(_labelled(fields["x-gmail-labels"]))
    elif fields.get("x-spam-flag", "").lower() == "yes":
        filed.add(Filed.SPAM)
    if fields.get("x-unsent") == "1" or "x-mozilla-draft-info" in fields:
        filed.add(Filed.DRAFT)
    if _is_automatic(fields):
        filed.add(Filed.AUTOMATIC)
    for name, bit in _MOZILLA_EXPUNGED.items():
        if name in fields and re.fullmatch("[0-9a-fA-F]+", fields[name]) and int(fields[name], 16) & bit:
            filed.add(Filed.EXPUNGED)
    if "x-status" in fields and re.fullmatch("[ADFT$ ]+", fields["x-status"]):
        filed.update(purpose for letter, purpose in _STATUS_LETTERS.items() if letter in fields["x-status"])
    if APPLE_FLAGS in fields:
        filed.update(purpose for purpose, bit in _APPLE_BITS.items() if int(fields[APPLE_FLAGS]) & bit)
    return filed


@lru_cache(maxsize=1 << 12)
def _labelled(labels: str) -> frozenset[Filed]:
    return _purposes(decoded(labels).lower().split(","))


def _is_automatic(fields: Fields) -> bool:
    """A bounce, a receipt or an automatic reply."""
    if any(name in fields and sign.match(fields[name]) for name, sign in _AUTOMATIC.items()):
        return True
    # Exchange marks a notice of absence as others mark an invitation, which a person did send.
    is_generated = fields.get("auto-submitted", "").lower().startswith("auto-generated")
    return is_generated and (fields.get("return-path") == "<>" or "x-ms-exchange-inbox-rules-loop" in fields)
