"""Find the mail addresses in a header or a cell, and the names that they are shown with."""

import re
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from functools import lru_cache

HOLDS_ADDRESS = r"\S@\S|/[oO]=[^/]+/(?:[oO][uU]|[cC][nN])="
"""Found in any text that has an internet or an Exchange address, by Python's expressions and by Arrow's."""

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"\((?:[^()]|\([^()]*+\))*+\)"
_ENCODED = r"=\?[^?\s]++\?[bq]\?[^?]*+\?="
# Exchange's X.500 address has spaces and brackets. It may have a comma too, unless another address follows that.
_EXCHANGE = r'/o=[^/;<>"]++/(?:ou|cn)=(?:[^,;<>"]|,(?![^,;]*?(?:[@<"]|/o=)))++'
_BARE = r'[^\s<>,;:"()\[\]]'

# Looser than the standard, as real mail is: "a@x; b@y", and an unquoted "Lee, Ann <ann@x>".
_PART = re.compile(rf'(?:[^,;"(<=/\\]++|\\"|{_QUOTED}|{_COMMENT}|{_ENCODED}|<{_EXCHANGE}>|{_EXCHANGE}|[^,;])++', re.I)
_TOKEN = re.compile(
    rf"<\s*(?:ex:)?(?P<angled>{_EXCHANGE}|[^<>@]++@[^<>\s]++)\s*>"
    rf'|\\"|{_QUOTED}|{_COMMENT}|{_ENCODED}'
    rf"|(?P<bare>{_EXCHANGE}|(?<!{_BARE})(?={_BARE}+?@{_BARE}){_BARE}++)",
    re.I,
)
_ONLY_QUOTED = re.compile(rf'"([^\s"@]+@[^\s"@]+|{_EXCHANGE})"', re.I)
_QUOTED_LOCAL_PART = re.compile(r'(?<![^\s<])"([^"@<>]+)"(@[\w.-]+)>?$')
# The archives of R's lists put @ and | for some letters, and one of these phrases for the @.
_MASKED = re.compile(r'([^\s<>,;"(]+) (?:@end\|ng \|rom|@ending from|m@iii@g oii|m@ili@g off) ([^\s<>,;")]+)')
_MASK = str.maketrans("as.@ilf", "****|||")
_WRAPPED_EXCHANGE = re.compile(r"imceaex-(_o=.+)@[^@]+")


def addresses(text: str) -> list[str]:
    """The addresses in a header, in lower case, without display names or comments."""
    return [address for address, _ in named_addresses(text)]


def named_addresses(text: str) -> list[tuple[str, str]]:
    """Each address in a header with its display name, which may be empty."""
    found: list[tuple[str, str]] = []
    surname = ""
    for part in _PART.findall(text):
        named = _in_part(part.strip())
        if surname and named and named[0][1] and " " not in surname and '"' not in part:
            address, first_name = named[0]
            found.append((address, f"{surname}, {first_name}"))
            found += named[1:]
        else:
            found += named
        surname = "" if named or ":" in part else part.strip()
    return found


def masked(address: str) -> str:
    """With one sign for all the letters that an archive's masks confuse."""
    local, _, domain = address.lower().rpartition("@")
    return f"{local.translate(_MASK)}@{domain.translate(_MASK)}"


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def decoded(text: str) -> str:
    """A header's encoded words as text. Those that are broken stay as they are."""
    if "=?" not in text:
        return text
    try:
        return str(make_header(decode_header(text)))
    except (HeaderParseError, LookupError, ValueError):
        return text


@lru_cache(maxsize=1 << 16)
def _in_part(part: str) -> tuple[tuple[str, str], ...]:
    part = _MASKED.sub(lambda found: masked(f"{found[1]}@{found[2].replace('@', '.')}"), part)
    if quoted := _QUOTED_LOCAL_PART.search(part):
        return ((_comparable(quoted[1] + quoted[2]), _name(part[: quoted.start()].removesuffix("<"), "")),)
    tokens = list(_TOKEN.finditer(part))
    found = [token for token in tokens if token["angled"]] or [token for token in tokens if token["bare"]]
    if len(found) == 1:
        (token,) = found
        before, address, after = part[: token.start()], token["angled"] or token["bare"], part[token.end() :]
        if token["bare"] and _starts_address(before, address):
            before, address = "", before + address
        return ((_comparable(address), _name(before, after)),)
    if found:
        return tuple((_comparable(token["angled"] or token["bare"]), "") for token in found)
    if quoted := _ONLY_QUOTED.fullmatch(part):
        return ((_comparable(quoted[1]), ""),)
    plain = decoded(part)  # some programs encode the address along with the name
    return _in_part(plain) if "<" in plain and "=?" in part and "=?" not in plain else ()


def _starts_address(before: str, rest: str) -> bool:
    """Whether the words before an address are its start, as in `Bo.Chen Jr.@x`, and no name, as in `Bo bo@x`."""
    if "@" not in rest or not re.fullmatch(r"(?:[\w.'-]+ )+", before):
        return False
    local = rest.partition("@")[0].casefold()
    if local.endswith("."):
        return True
    is_echoed = any(word in local for word in words_of(before) if len(word) > 1)
    return not is_echoed and re.match(r"\S+ $|\w+\.\w\w", before) is not None


def _comparable(address: str) -> str:
    address = address.strip("' ").lower().removeprefix("mailto:")
    if wrapped := _WRAPPED_EXCHANGE.fullmatch(address):  # how Exchange writes an X.500 address for the internet
        return re.sub(r"\+([0-9a-f]{2})", lambda code: chr(int(code[1], 16)), wrapped[1].replace("_", "/")).lower()
    return address


def _name(before: str, after: str) -> str:
    if '"' not in before:
        before = before.rpartition(":")[2]  # a group's name is not its first member's
    name = before.strip() or after.strip().removeprefix("(").removesuffix(")")
    name = " ".join(decoded(name.strip('"')).replace("\\", "").split()).strip("\"' []")
    return "" if re.search(HOLDS_ADDRESS, name) else name
