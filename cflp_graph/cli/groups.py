"""Options that belong together, declared once. Their names are the keywords of the Python calls."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..errors import InputError
from ..messages import logger
from . import options as o

QUIET = inspect.Parameter("quiet", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=o.Quiet)


class Group:
    """A command's parameter of such a type stands for all the fields."""

    def keywords(self) -> dict[str, Any]:
        return dict(vars(self))


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's options in place of the group, and gather their values into it again. Add --quiet."""
    signature = inspect.signature(command)
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in signature.parameters.values():
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Group):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)
    parameters.append(QUIET)

    @wraps(command)
    def gathering(quiet: bool, **values: Any) -> None:
        if quiet:
            logger.setLevel(logging.ERROR)
        gathered = {}
        for name, group in groups.items():
            gathered[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values, **gathered)

    by_keyword = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    gathering.__signature__ = signature.replace(parameters=by_keyword)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering


def _option(panel: str, help: str, metavar: str | None = None, flag: str | None = None) -> Any:
    flags = [flag] if flag else []
    return Option(*flags, metavar=metavar, help=help, rich_help_panel=panel)


_core = partial(_option, "Core")
_reading = partial(_option, "Reading")


@dataclass(frozen=True)
class Core(Group):
    core: Annotated[Path | None, _core("A file of the core's ids.", "FILE")] = None
    core_match: Annotated[str | None, _core("Ids that match this.", "REGEX")] = None
    core_where: Annotated[str | None, _core("Nodes with this value or, with !=, another.", "ATTR=VALUE")] = None
    core_top: Annotated[int | None, _core("The K with most partners before the cutoff.", "K")] = None
    cutoff: Annotated[str | None, _core("When activity stops counting for --core-top.", "TIME")] = None
    core_recorded: Annotated[bool, _core("Find whose contacts were recorded.", flag="--core-recorded")] = False
    all_recorded: Annotated[bool, _core("Trust that the whole core was recorded.", flag="--all-recorded")] = False


@dataclass(frozen=True)
class Reading(Group):
    source: Annotated[str | None, _reading("One end's column, by name or position from 1.", "COL")] = None
    target: Annotated[str | None, _reading("The other end's column.", "COL")] = None
    time: Annotated[str | None, _reading("The time's column, or 'none'.", "COL")] = None
    where: Annotated[list[str] | None, _reading("Keep rows such as 'rating>0'. Repeatable.", "TEST")] = None
    max_recipients: Annotated[int | None, _reading("Leave out mail to more people.", "N")] = None
    header: Annotated[bool | None, _reading("Where the file leaves it open.", flag="--header/--no-header")] = None
    day_first: Annotated[bool | None, _reading("For dates such as 01/02/2024.", flag="--day-first/--month-first")] = (
        None
    )
    layout: Annotated[str | None, _reading("What a table's rows are.", "edges|matrix|adjacency")] = None
    two_mode: Annotated[
        bool | None, _reading("Whether the two ends are two kinds of node.", flag="--two-mode/--one-mode")
    ] = None
    phone_region: Annotated[str | None, _reading("The country of national phone numbers, as in GB.", "CC")] = None
    aliases: Annotated[Path | None, _reading("A table of ids that are one node.", "FILE")] = None
    epoch: Annotated[str | None, _reading("The date that times count seconds from, or 'unknown'.", "DATE")] = None
    directed: Annotated[
        bool | None, _reading("Whether each row's source is its sender.", flag="--directed/--undirected")
    ] = None


_query = partial(_option, "Your own graph")


@dataclass(frozen=True)
class Query(Group):
    cypher: Annotated[str | None, _query("In place of a file, a query that returns nodes or ids.", "QUERY")] = None
    key: Annotated[list[str] | None, _query("What identifies a node. Repeatable.", "[LABEL.]PROPERTY")] = None
    core_label: Annotated[str | None, _query("The core is the nodes with this label.", "LABEL")] = None
    untimed: Annotated[str | None, _query("For links without a time among timed ones.", "earliest|skip")] = None


@dataclass(frozen=True)
class Prefix(Group):
    d: Annotated[str, Option("--d", metavar="N|all|auto", help="How much fringe to use.", rich_help_panel="Prefix")] = (
        "all"
    )
    order: Annotated[str, Option(help="{orders}.", rich_help_panel="Prefix")] = "most-connected"
    by: o.By = None


_task = partial(_option, "Task")


@dataclass(frozen=True)
class Task(Group):
    pairs: Annotated[
        str | None,
        _task(
            "New ties inside or outside, ties that go on or fade, or the next contact.",
            "core|fringe|existing|fading|next",
        ),
    ] = None
    horizon: o.Horizon = None
    features: Annotated[list[str] | None, _task("Node attributes that auto may use. Repeatable.", "ATTR")] = None

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {"features": o.each(self.features)}


def _split(help: str, metavar: str, default: str | bool = False) -> Any:
    return Option(metavar=metavar, help=help, show_default=default, rich_help_panel="Split")


@dataclass(frozen=True)
class Split(Group):
    split: Annotated[str | None, _split("Temporal by default where links have times.", "temporal|random")] = None
    test_fraction: Annotated[
        list[str] | None, _split("The share of core links to hold out. Repeatable in evaluate.", "F", "0.2")
    ] = None
    cutoff: Annotated[str | None, _split("Test on core links from this time on.", "TIME")] = None
    test: Annotated[Path | None, _split("Test on the links of this file.", "FILE")] = None
    windows: Annotated[int | None, _split("Test on N consecutive periods, each trained on its past.", "N")] = None
    trials: Annotated[int | None, _split("Repeats of whatever is random.", "N", "10")] = None
    seed: o.Seed = 0

    def keywords(self) -> dict[str, Any]:
        try:
            fractions = [float(text) for text in o.each(self.test_fraction)]
        except ValueError as error:
            raise InputError(f"--test-fraction takes numbers such as 0.1: {error}.") from error
        if len(fractions) > 1:
            return super().keywords() | {"test_fraction": fractions}
        return super().keywords() | {"test_fraction": fractions[0] if fractions else None}
