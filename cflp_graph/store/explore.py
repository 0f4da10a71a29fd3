"""The user's own Cypher, and the saved queries of cypher/explore and cypher/mend, also for Neo4j Browser."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from neo4j.graph import Node, Path, Relationship

from ..data.addresses import DOMAIN, PUBLIC_PROVIDERS
from ..data.clock import Clock
from ..data.names import find_name, find_node
from ..data.network import Role
from ..errors import InputError
from ..io.network.times import read_cutoff
from ..splits.task import PairKind
from .bolt import QUERIES, Database, cypher, pinned
from .edits import check_nodes, checking
from .predictions import prediction_run
from .reading import attribute_names, read_ids
from .records import Record, existing_record
from .schema import find_refs

TEXT_PARAMETERS = ("dataset", "id", "node", "other", "to", "team", "other_team", "by")
NO_DATASETS = "RETURN 'There are no datasets yet. cflp demo stores one.' AS note"


@dataclass(frozen=True)
class SavedQuery:
    """The first comment of its file is the question. A comment `// $name = value` gives a default."""

    name: str
    text: str

    @property
    def question(self) -> str:
        return self.text.splitlines()[0].removeprefix("// ")

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in re.findall(r"^// \$(\w+) = (.+)$", self.text, re.MULTILINE)}

    @property
    def parameters(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"\$(\w+)", self.text)))

    def completed(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given parameters and the defaults, which must be just those that the query uses."""
        if spare := [name for name in given if name not in self.parameters]:
            takes = ", ".join(self.parameters) or "none"
            raise InputError(f"{self.name} has no parameter {spare[0]!r}. It takes {takes}.")
        parameters = self.defaults | dict(given)
        if missing := [name for name in self.parameters if name not in parameters]:
            raise InputError(f"{self.name} needs {' and '.join(f'--param {name}=…' for name in missing)}.")
        return parameters


def saved_queries() -> dict[str, SavedQuery]:
    queries = {}
    for folder, prefix in (("explore", ""), ("mend", "mend-")):
        for file in sorted(QUERIES.joinpath(folder).iterdir(), key=lambda file: file.name):
            name = prefix + file.name.removesuffix(".cypher").replace("_", "-")
            queries[name] = SavedQuery(name, file.read_text(encoding="utf-8"))
    return queries


def is_name(query: str) -> bool:
    """Whether this names a saved query. Cypher is never one word."""
    return re.fullmatch(r"[\w-]+", query) is not None


def find_saved(name: str) -> SavedQuery:
    queries = saved_queries()
    return queries[find_name(name, queries, "saved query")]


def typed_parameters(pairs: Iterable[str]) -> dict[str, Any]:
    """The parameters that `--param K=V` gives."""
    parameters = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--param {key!r} is not K=V, as in dataset=mail.")
        if key in parameters:
            raise InputError(f"Give --param {key} only once.")
        parameters[key] = parameter_value(key, text)
    return parameters


def parameter_value(name: str, text: str) -> Any:
    """A value from the command line: JSON where it is spelt exactly so, and otherwise text."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    has_exponent = isinstance(value, int | float) and "e" in text.lower()
    return text if name in TEXT_PARAMETERS or has_exponent else value


def ask(database: Database, query: str, parameters: Mapping[str, Any], *, write: bool) -> pd.DataFrame:
    if not is_name(query):
        return _answer(database, query, parameters, write)
    saved = find_saved(query)
    parameters = saved.completed(parameters)
    if "dataset" not in parameters:
        return _answer(database, saved.text, parameters, write)
    record = existing_record(database, parameters["dataset"])
    if saved.name.startswith("mend-"):
        return _answer(database, pinned(saved.text), parameters, write)
    parameters |= _as_stored(database, saved, record.name, parameters)
    if saved.name == "predictions":  # no fault of a link changes it
        check_nodes(database, record.name)
        return _answer(database, saved.text, parameters, write)
    clock = clock_of(database, record)
    parameters |= _stored_times(parameters, record, clock)
    with checking(database, record.name, node=parameters.get("node")):
        answer = _answer(database, saved.text, parameters, write)
    if "since" in answer and clock.has_calendar and not record.dates:
        answer["since"] = answer["since"].map(clock.moment)
    if saved.name == "links-by-month" and answer["month"].isna().any():
        kind = "times that are plain numbers of no known calendar" if record.timed else "no times"
        raise InputError(f"Dataset {record.name!r} has {kind}, so it has no months. Load dates, or give --epoch.")
    return answer


def _as_stored(database: Database, saved: SavedQuery, name: str, parameters: Mapping[str, Any]) -> dict[str, str]:
    """The parameters that name something stored. An unknown one must not pass for an empty answer."""
    given = {key: str(value) for key, value in parameters.items() if value is not None}
    roles = [Role.CORE] if saved.name == "bridges" else list(Role)
    found: dict[str, str] = {
        key: _node_id(database, name, given[key], roles) for key in ("node", "other") if key in given
    }
    if "run" in given and "group" in prediction_run(database, name, given["run"]):
        raise InputError(f"Run {given['run']} is of groups, not pairs. cflp check NAME --run ID --rows shows it.")
    if "pairs" in given:
        found["pairs"] = find_name(given["pairs"], [kind.value for kind in PairKind], "kind of pairs")
    if "by" in given:
        found["by"] = find_name(given["by"], attribute_names(database, name), "attribute")
    for key in given.keys() & {"team", "other_team", "to"}:
        rows = database.read(cypher("export/values"), dataset=name, attributes=[found.get("by", DOMAIN), DOMAIN])
        groups = [value for (value,) in rows if value not in PUBLIC_PROVIDERS]
        is_person = key == "to" and given[key].lower() not in map(str.lower, groups)
        found[key] = (
            _node_id(database, name, given[key], roles) if is_person else find_name(given[key], groups, "group")
        )
    return found


def _node_id(database: Database, name: str, given: str, roles: list[Role]) -> str:
    if find_refs(database.read, name, [given], roles):
        return given
    ids = read_ids(database, name, roles)
    place = "the core of" if roles == [Role.CORE] else "dataset"
    return str(ids[find_node(given, ids, f"{place} {name!r}")])


def clock_of(database: Database, record: Record) -> Clock:
    ((times,),) = database.read(cypher("export/some_times"), dataset=record.name)
    return Clock.of(np.array(times), dates=record.dates, epoch=record.rules.epoch)


def _stored_times(parameters: Mapping[str, Any], record: Record, clock: Clock) -> dict[str, float]:
    given = [key for key in ("since", "at") if parameters.get(key) is not None]
    if given and not record.timed:
        raise InputError(f"Dataset {record.name!r} has no times, so drop the parameter {given[0]}.")
    return {key: read_cutoff(parameters[key], clock) for key in given}


def _answer(database: Database, query: str, parameters: Mapping[str, Any], write: bool) -> pd.DataFrame:
    columns, rows = database.ask(query, parameters, write=write)
    return pd.DataFrame([plain(row) for row in rows], columns=columns, dtype=object).infer_objects()


def plain(value: Any) -> Any:
    """The driver's nodes, links, paths and dates as ordinary Python values."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Path):
        return plain(list(value.nodes))
    if isinstance(value, Node | Relationship | dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.to_native() if hasattr(value, "to_native") else value


def for_browser(database: Database, name: str | None, given: Mapping[str, Any], *, opening: bool) -> str:
    """A saved query with its values written in. With no name, a picture of the predictions, or else of the core."""
    given = dict(given)
    if "dataset" not in given and (name is None or "dataset" in find_saved(name).parameters):
        given["dataset"] = database.read(cypher("browser/examples"))[0][0]
        if given["dataset"] is None:
            return NO_DATASETS
    saved = find_saved(name or _first_picture(database, given))
    parameters = saved.completed(given)
    if "dataset" in parameters:
        record = existing_record(database, parameters["dataset"])
        parameters |= _as_stored(database, saved, record.name, parameters)
        parameters |= _stored_times(parameters, record, clock_of(database, record))
        if opening:
            database.write(cypher("browser/opened"), dataset=record.name)
    command = ":auto " if "IN TRANSACTIONS" in saved.text else ""  # or Browser wraps it in a transaction
    return command + written_in(saved.text, parameters)


def written_in(query: str, parameters: Mapping[str, Any]) -> str:
    """In one pass and outside comments, so that no value is ever read as Cypher."""
    query = re.sub(r"^// \$\w+ = .*\n", "", query, flags=re.MULTILINE)
    return re.sub(r"//.*|\$(\w+)", lambda found: _literal(parameters[found[1]]) if found[1] else found[0], query)


def _first_picture(database: Database, given: Mapping[str, Any]) -> str:
    if "node" in given:
        return "draw-predictions-for"
    predicted = database.read(find_saved("draw-predictions").text, dataset=given["dataset"], limit=1)
    return "draw-predictions" if predicted else "draw-core"


def _literal(value: Any) -> str:
    if not isinstance(value, str | int | float | None):
        raise InputError(f"A saved query's parameter is text or a number, and {value!r} is neither.")
    return json.dumps(value, ensure_ascii=False)  # Cypher reads JSON's escapes
