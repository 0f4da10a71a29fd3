"""Tell which ids are phone numbers, which of them are one number, and which stand for a withheld caller."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.arrays import Mask
from ...data.network import text_index
from ...errors import InputError
from ..tables.cells import matches

_GAP = "[ ()./\\-\xa0\u202f\u2010-\u2015]"
# Phones wrap a copied number in marks of writing direction.
_DIRECTION = "[\u200e\u202a-\u202e]?"
_NUMBER = rf"{_DIRECTION}(?:tel:)?\(?\+?(?:{_GAP}*\d){{7,17}}{_DIRECTION}"
# Exports write ="0123" so that a spreadsheet keeps the zero.
_SHAPE = rf'{_NUMBER}|="{_NUMBER}"'
_OTHER_THINGS = r"\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/.]\d\d[-/.]\d{4}|\d{1,3}(?:\.\d{1,3}){3}|\d+\.\d+|-.*"
_WITHHELD_WORDS = (
    r"(?i:[<(\[]?(?:(?:number|caller|caller id) )?"
    r"(?:anonymous|unknown|withheld|private|restricted|blocked|unavailable|hidden|suppressed|no caller id|no number"
    r"|not available|out of area|n/a|null|none|nan"
    r"|anonym|unbekannt|anonyme|inconnu|masqué|anoniem|onbekend|desconocido|oculto)"
    r"(?: (?:number|caller|call|id))?[>)\]]?|-+|\?+|x{4,}|\+anonymous|(?:sip:)?anonymous@anonymous\.invalid)"
)
# Android's codes, a switch's zeros, and ANONYMOUS, RESTRICTED and UNAVAILABLE as a keypad spells them.
_WITHHELD_CODES = r"-[123]|\+?(?:0{4,}|266696687|7378742833|86282452253)"
# BLOCKED and UNKNOWN, which are short enough to be ordinary ids.
_SHORT_WITHHELD_CODES = "(?:2562533|8656696)"


@dataclass(frozen=True)
class _Number:
    international: str
    sure: bool
    """Otherwise the digits could be any id, and count as this number only beside a better spelling of it."""
    possible: bool = True
    """Whether it has the length of a number in the region."""


def region_named(name: str) -> str:
    import phonenumbers

    region = name.strip().upper()
    region = "GB" if region == "UK" else region
    if region not in phonenumbers.SUPPORTED_REGIONS:
        raise InputError(f"--phone-region takes a country's two letters, as in GB or US, and not {name!r}.")
    return region


def withheld(ids: pd.Index) -> Mask:
    """Which ids stand for a caller who gave no number. Among ids that are no phone numbers, none does."""
    text = pd.Series(ids)
    absent = matches(text, rf"{_WITHHELD_WORDS}|{_WITHHELD_CODES}|\+{_SHORT_WITHHELD_CODES}")
    without_plus = matches(text, _SHORT_WITHHELD_CODES)
    if without_plus.any() and not matches(text[~without_plus], r"\d{7}").any():
        absent |= without_plus
    if not absent.any():
        return absent
    others = ids[~absent]
    numbers = len(shaped(others))
    if numbers >= len(others) / 2:
        return absent
    # Extensions and short codes may outnumber the full numbers. Among so many small numbers, -1 could be an id.
    extensions = int(matches(pd.Series(others), r"\d{2,6}").sum())
    if numbers and numbers + extensions >= len(others) / 2:
        return matches(text, _WITHHELD_WORDS)
    return np.zeros(len(ids), bool)


def spellings(ids: pd.Index, stored: pd.Index, region: str | None) -> tuple[dict[str, str], str | None]:
    """The ids that are phone numbers, each with its node's id, and the region of those without a country code.

    A number's node is the id that `stored` has for it, or else its international form.
    """
    if region is None and not any(each.str.contains("+", regex=False).any() for each in (ids, stored)):
        return {}, None
    new = shaped(ids)
    if not new:
        return {}, region
    old = set(shaped(stored))
    texts = sorted(old.union(new))
    numbers = _parsed([text for text in texts if "+" in text], None)
    national = [text for text in texts if "+" not in text]
    region = region or _likeliest_region(national, {number.international for number in numbers.values()})
    numbers |= _parsed(national, region)
    groups = defaultdict(list)
    for text, number in numbers.items():
        groups[number.international].append(text)
    nodes = {}
    for international, group in groups.items():
        spelt_twice = sum(numbers[text].possible for text in group) > 1 and not all(map(str.isdecimal, group))
        if spelt_twice or any(numbers[text].sure for text in group):
            node = next((text for text in group if text in old), international)
            nodes.update({text: text if text in old else node for text in group})
    return {text: nodes[text] for text in new if text in nodes}, region


def alike_but_apart(ids: pd.Index) -> list[str]:
    """Two ids that look like spellings of one number, if there are any."""
    if ids.str.isdecimal().all() or not matches(pd.Series(ids[:: max(len(ids) // 1000, 1)]), _SHAPE).any():
        return []
    texts = text_index(shaped(ids))
    digits = texts.str.replace(r"\D", "", regex=True)
    repeated = digits[digits.duplicated()]
    return list(texts[digits == repeated[0]][:2]) if len(repeated) else []


def shaped(ids: pd.Index) -> list[str]:
    alike = ids[matches(pd.Series(ids), _SHAPE)]
    return list(alike[~matches(pd.Series(alike), _OTHER_THINGS)].tolist())


def _parsed(texts: list[str], region: str | None) -> dict[str, _Number]:
    return {text: number for text in texts if (number := _number(text, region))}


def _number(text: str, region: str | None) -> _Number | None:
    import phonenumbers

    digits = re.sub(r"\D", "", text)
    try:
        number = phonenumbers.parse(text, region)
        whole = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    except phonenumbers.NumberParseException:
        whole = False
    if not whole:
        # A spreadsheet drops the plus, and 00 stands for it in most countries.
        return None if "+" in text else _Number("+" + digits.removeprefix("00"), sure=False, possible=False)
    international = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    if "+" in text:
        return _Number(international, sure=True)
    dialled = re.sub(r"\D", "", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
    in_full = digits == dialled or digits.endswith(international[1:]) or not text.isdecimal()
    return _Number(international, sure=in_full and phonenumbers.is_valid_number(number))


def _neighbours(national: list[str], international: set[str], region: str) -> int:
    """How many national numbers lie in the same block of a hundred as an international one, as a firm's lines do."""
    blocks = {number[:-2] for number in international}
    endings = {block[-4:] for block in blocks}
    digits = {text: re.sub(r"\D", "", text) for text in national}
    numbers = _parsed([text for text in national if digits[text][-6:-2] in endings], region)
    # 0049 30… is +49 30… from most countries, and so says nothing.
    return sum(
        number.international[:-2] in blocks and not digits[text].endswith(number.international[1:])
        for text, number in numbers.items()
    )


def _likeliest_region(national: list[str], international: set[str]) -> str | None:
    """Of the international numbers' countries, the one that clearly explains most of the national ones.

    To be valid there is not enough: most British numbers are valid German ones too.
    """
    import phonenumbers

    codes = {phonenumbers.parse(text).country_code or 0 for text in international}
    regions = set(map(phonenumbers.region_code_for_country_code, codes)) & phonenumbers.SUPPORTED_REGIONS
    if not national:
        return None
    sample = national[:: max(len(national) // 200, 1)]
    evidence = {}
    for region in regions:
        numbers = _parsed(sample, region).values()
        fitting = sum(number.sure or number.international in international for number in numbers)
        if fitting >= len(sample) / 2 and (seen := _neighbours(national, international, region)):
            evidence[region] = (seen, fitting)
    best = [region for region in evidence if evidence[region] == max(evidence.values())]
    return best[0] if len(best) == 1 else None
