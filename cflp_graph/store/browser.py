"""Saved queries for Neo4j Browser, whose address can carry a query but no parameters."""

import json
import re
from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from .bolt import Database, cypher
from .explore import clock_of, find_saved, read_at, saved_queries
from .records import existing_record

NO_DATASETS = "RETURN 'There are no datasets yet. cflp demo stores one.' AS note"


def for_browser(database: Database, name: str | None, given: Mapping[str, Any]) -> str:
    """A saved query with its values written in. With no name, a picture of the predictions, or else of the core."""
    given = dict(given)
    if "dataset" not in given and (name is None or "dataset" in find_saved(name).parameters):
        given["dataset"] = database.read(cypher("browser/examples"))[0][0]
        if given["dataset"] is None:
            return NO_DATASETS
    saved = find_saved(name or _first_picture(database, given["dataset"]))
    parameters = saved.completed(given)
    if "dataset" in parameters:
        record = existing_record(database, parameters["dataset"])
        if parameters.get("at") is not None:
            parameters["at"] = read_at(parameters["at"], record, clock_of(database, record))
    return written_in(saved.text, parameters)


def written_in(query: str, parameters: Mapping[str, Any]) -> str:
    """In one pass and outside comments, so that no value is ever read as Cypher."""
    query = re.sub(r"^// \$\w+ = .*\n", "", query, flags=re.MULTILINE)
    return re.sub(r"//.*|\$(\w+)", lambda found: _literal(parameters[found[1]]) if found[1] else found[0], query)


def _first_picture(database: Database, dataset: str) -> str:
    predicted = database.read(saved_queries()["draw-predictions"].text, dataset=dataset, limit=1)
    return "draw-predictions" if predicted else "draw-core"


def _literal(value: Any) -> str:
    if not isinstance(value, str | int | float | None):
        raise InputError(f"A saved query's parameter is text or a number, and {value!r} is neither.")
    return json.dumps(value, ensure_ascii=False)  # Cypher reads JSON's escapes
