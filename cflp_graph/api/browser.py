"""The query on which Neo4j Browser opens."""

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..store.explore import for_browser, is_name
from .store import connect


def browser_query(query: str | None, parameters: Mapping[str, Any], *, opening: bool) -> str:
    """Cypher that needs no parameters, from a saved query's name or from None. The user's own stays as it is."""
    if query is not None and not is_name(query):
        if parameters:
            raise InputError("--param is for a saved query. Write the values into your own.")
        return query
    with connect() as store:
        return for_browser(store._database, query, parameters, opening=opening)
