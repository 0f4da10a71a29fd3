"""What the help lists from the registries. They are slow to import, so this happens only when it is shown."""

import re
from collections.abc import Callable


def _scores() -> list[str]:
    from ..scores.registry import registered

    return list(registered())


def _orders() -> list[str]:
    from ..store.orderings import built_in

    return [*built_in(), "a .cypher file"]


def _formats() -> list[str]:
    from ..io.formats.registry import registered

    return [reader.title for reader in registered()]


_LISTS: dict[str, Callable[[], list[str]]] = {"scores": _scores, "orders": _orders, "formats": _formats}


def filled_in(help: str) -> str:
    """With the choices in place of `{scores}`, `{orders}` or `{formats}`."""

    def choices(mark: re.Match[str]) -> str:
        *others, last = _LISTS[mark[1]]()
        return f"{', '.join(others)} or {last}"

    return re.sub(r"\{(\w+)\}", choices, help)
