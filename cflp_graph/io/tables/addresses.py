"""Find the mail addresses in a header or a cell."""

import re

# Looser than the standard, as real mail is: "a@x; b@y", and an unquoted "Lee, Ann <ann@x>".
_ADDRESS = re.compile(
    r"""<\s*([^<>@]+@[^<>\s]+)\s*>|"(?:[^"\\]|\\.)*"|\([^()]*\)|([^\s<>,;:"()\[\]]+@[^\s<>,;:"()\[\]]+)"""
)


def addresses(text: str) -> list[str]:
    """The addresses in a header, in lower case, without display names or comments."""
    found: list[str] = []
    for part in re.findall(r'(?:"(?:[^"\\]|\\.)*"|[^,;])+', text):
        pairs = _ADDRESS.findall(part)
        found += [angled for angled, _ in pairs if angled] or [bare for _, bare in pairs if bare]
        if not any(map(any, pairs)):  # an address in quotes and nothing else
            found += re.findall(r'^\s*"([^\s"@]+@[^\s"@]+)"\s*$', part)
    return [address.strip("' ").lower().removeprefix("mailto:") for address in found]
