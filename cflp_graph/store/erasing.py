"""Erase people from all that is stored of a dataset: its nodes, its record, its runs and what it wrote back."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from ..data import forgetting
from ..data.names import find_node
from ..data.network import Network, is_one_of, text_index
from ..data.rules import Rules
from ..messages import note, plural
from . import write_back
from .bolt import Database, Run, cypher
from .changes import described, described_rules
from .predictions import Lists, migrate_link_only_runs, pages, prediction_runs
from .reading import read_ids, read_network
from .records import FORMAT, State, all_records, existing_record
from .runs import id_rules_of, storable_parameters
from .schema import LABELS, find_refs
from .writer import Writer, writing


def erase(database: Database, name: str, node: str) -> None:
    """Erase one person, in one transaction. `node` may be an alias, or an id that only the rules or a run still has."""
    existing_record(database, name)
    with writing(database, name) as writer:
        migrate_link_only_runs(writer)
        network = read_network(database, existing_record(database, name))
        rules = network.rules
        known = network.ids.append(_named(writer, rules)).unique()
        id = known[find_node(node, known, f"dataset {name!r}")]
        id = rules.aliases.get(id, id)
        gone = _spellings(writer, rules, text_index([id]))
        is_gone = forgetting.among(gone)
        rules = forgetting.without_options(forgetting.keeping_people(rules, known.drop(id)), is_gone)
        rest = replace(network.over(network.ids.difference([id])), rules=rules)

        def commit(run: Run) -> None:
            writer.entering(State.STAGING, **described(rest))(run)
            run(cypher("write/delete_nodes"), dataset=name, refs=list(find_refs(run, name, [id]).values()))
            _erase_from_attributes(run, name, rest, gone)
            _erase_from_runs(run, writer, gone, is_gone)

        writer.transact(commit)


def forget_the_absent(database: Database) -> None:
    """Erase from each dataset's record and runs whoever is no node of it, as after a DELETE in Cypher."""
    for record in all_records(database):
        if record.exists and record.format <= FORMAT:
            with writing(database, record.name) as writer:
                _forget_the_absent(writer, record.rules)


def _forget_the_absent(writer: Writer, rules: Rules) -> None:
    migrate_link_only_runs(writer)
    ids = read_ids(writer.database, writer.name)
    held = _spellings(writer, rules, ids)
    gone = _named(writer, rules).difference(held)
    # A filter stays: that it names someone who is absent is its purpose, and appends rely on it.
    kept = replace(forgetting.naming_only(replace(rules, where=()), ids), where=rules.where)

    def commit(run: Run) -> None:
        writer.entering(State.STAGING, **described_rules(kept))(run)
        _erase_from_runs(run, writer, gone, forgetting.address_outside(held))

    writer.transact(commit)
    if len(gone):
        note(f"Erased from the aliases, owners and stored lists of {writer.name!r} {plural(len(gone), 'absent id')}.")


def _named(writer: Writer, rules: Rules) -> pd.Index:
    """The ids in the dataset's rules and in its stored lists."""
    named = {*rules.owners, *rules.aliases, *rules.aliases.values()}
    for stored in prediction_runs(writer.database, writer.name):
        if "owner" in stored:
            named.add(stored["owner"])
        if "group" not in stored:
            for page in pages(writer.database, writer.name, stored["run"]):
                named.update(page["source"], page["target"])
    return text_index(sorted(named))


def _spellings(writer: Writer, rules: Rules, ids: pd.Index) -> pd.Index:
    """These ids, their aliases, and what a run called them before they gained or lost a label, as in `Person:7`."""
    aliases = text_index(list(rules.aliases))
    ids = ids.append(aliases[is_one_of(text_index(list(rules.aliases.values())), ids)])
    earlier = {frozenset(id_rules_of(stored).prefixed) for stored in prediction_runs(writer.database, writer.name)}
    spellings = []
    for prefixed in earlier:
        for label in prefixed.difference(rules.prefixed):
            spellings.append(f"{label}:" + ids)
        for label in set(rules.prefixed) - prefixed:
            spellings.append(ids[ids.str.startswith(f"{label}:")].str.removeprefix(f"{label}:"))
    return ids.append(spellings).unique()


def _erase_from_attributes(run: Run, name: str, network: Network, gone: Collection[str]) -> None:
    """As from the `manager` of others. Any value but an address could be alike by chance."""
    is_gone = forgetting.among([id for id in gone if forgetting.ADDRESS.fullmatch(id)])
    for attribute, values in network.attributes.items():
        naming = [node for node, value in values.items() if isinstance(value, str) and is_gone(value.casefold())]
        for role, label in LABELS.items():
            if ids := [network.ids[node] for node in naming if network.roles[node] == role]:
                removals = [{attribute: None}] * len(ids)
                run(cypher("write/merge_nodes", label), dataset=name, ids=ids, attributes=removals)


def _erase_from_runs(run: Run, writer: Writer, gone: pd.Index, is_gone: forgetting.IsGone) -> None:
    seen = {stored["run"]: stored for (stored,) in run(cypher("export/runs"), dataset=writer.name)}
    for run_id, stored in seen.items():
        properties: dict[str, Any] = {"parameters": _parameters_without(stored, is_gone)}
        is_theirs = stored.get("owner") in gone or ("scope" in stored and _spells_out(stored["scope"], is_gone))
        if "rows_kept" in stored:
            erased = _erase_from_rows(run, writer, stored, gone, is_gone, every_row=is_theirs)
            properties["rows_kept"] = stored["rows_kept"] - erased
        run(cypher("write/update_run"), dataset=writer.name, run=run_id, properties=properties)
        if is_theirs and "scope" in stored and "group" not in stored:
            which = asdict(Lists.of_run(stored)) | {"limit": stored["predictions"]}
            for label in LABELS.values():
                run(cypher("write/delete_predictions", label), dataset=writer.name, **which)
        if is_theirs:
            run(cypher("write/delete_runs"), dataset=writer.name, run=run_id)


def _spells_out(text: str, is_gone: forgetting.IsGone) -> bool:
    return any(map(is_gone, forgetting.terms(text)))


def _erase_from_rows(
    run: Run, writer: Writer, stored: Mapping[str, Any], gone: pd.Index, is_gone: forgetting.IsGone, *, every_row: bool
) -> int:
    """The rows that stay keep their ranks. Count those that go."""
    erased = []
    for number, page in enumerate(pages(writer.database, writer.name, stored["run"])):
        if "group" in stored:  # a group can be named after a person, such as its manager
            gone = text_index([name for name in {*page["source"], *page["target"]} if _spells_out(name, is_gone)])
        naming = is_one_of(page["source"], gone) | is_one_of(page["target"], gone) | every_row
        if naming.any():
            columns = page[~naming].to_dict("list")
            run(cypher("write/put_rows"), dataset=writer.name, run=stored["run"], page=number, columns=columns)
            erased.append(page[naming])
    if erased:
        write_back.delete_rows(run, writer.name, stored["run"], pd.concat(erased), Lists.of_run(stored))
    return sum(map(len, erased))


def _parameters_without(stored: Mapping[str, Any], is_gone: forgetting.IsGone) -> str:
    """Without the filters, such as `--only manager=ann@acme.com`, that name someone who is gone."""

    def without(value: Any) -> Any:
        if isinstance(value, list):
            return [item for item in value if without(item) == item]
        is_filter = isinstance(value, str) and "=" in value
        return None if is_filter and _spells_out(value, is_gone) else value

    parameters = json.loads(stored.get("parameters", "{}"))
    return storable_parameters({name: without(value) for name, value in parameters.items()})
