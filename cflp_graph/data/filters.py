"""The one parser of filters such as `dept!=Legal` and `rating>0`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import InputError

EQUALITIES = ("=", "!=")
SIGNS = (*EQUALITIES, "<", "<=", ">", ">=", "~")
_SPELLINGS = {"==": "=", "≠": "!="}
# Other languages' operators are matched too, or their ends would pass for the start of the value.
_FILTER = re.compile(r"\s*(.+?)\s*(!==|===|<>|~=|<=|>=|!=|==|[≠=<>~])\s*(.*?)\s*", re.DOTALL)
_OPERATOR_MARKS = frozenset("!¬^*$%&|/+-:?<>=~")


@dataclass(frozen=True)
class Filter:
    """A test of a column or an attribute."""

    name: str
    sign: str
    value: str
    option: str | None = field(default=None, compare=False)
    """Where the user typed it. A stored filter has none, and is not checked for slips again."""

    @staticmethod
    def parse(text: str, option: str, signs: Sequence[str] = EQUALITIES, subject: str = "ATTRIBUTE") -> "Filter":
        """`text` as given to `option`, which takes these `signs`."""
        parts = _FILTER.fullmatch(text)
        sign = _SPELLINGS.get(parts[2], parts[2]) if parts else ""
        if not parts or sign not in signs:
            raise InputError(f"{option} {text!r} is not {subject}=VALUE with one of these operators: {' '.join(signs)}")
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", parts[3])
        return Filter(parts[1], sign, value, option)

    def dumps(self) -> str:
        """An equality or its opposite, as rules and runs keep it. A `!=` that 0.2.0 stored there meant `=`."""
        return f"{self.name}{'≠' if self.sign == '!=' else '='}{self.value}"

    @staticmethod
    def loads(text: str) -> "Filter":
        name, sign, value = re.split("([=≠])", text, maxsplit=1)
        return Filter(name.strip(), _SPELLINGS.get(sign, sign), value.strip())

    def refuse_other_operator(self, found: str) -> None:
        """Names match without their punctuation, so `dept^=x` would pass for `dept=x`. `found` is the name matched."""
        marks = _OPERATOR_MARKS.intersection(self.name[0] + self.name[-1]).difference(found) if self.option else None
        if marks:
            raise InputError(
                f"{self.option} has no operator with {min(marks)!r}, and that is no part of the name {found!r}."
            )
