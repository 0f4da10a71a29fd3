"""Options that a command passes on, declared once. Their names are the keywords of the Python calls."""

import inspect
import logging
from collections.abc import Callable
from functools import partial, wraps
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..errors import InputError
from ..messages import logger
from . import options as o

QUIET = Parameter("quiet", Parameter.KEYWORD_ONLY, default=False, annotation=o.Quiet)

JOINED_BY_COMMAS = ("score", "order", "features", "show", "test_fraction")
"""Where these can be repeated, they also take several values at once."""


class Group(dict[str, Any]):
    """Each annotated attribute is an option, and an instance has the keywords. One with no value is left out."""

    def __init__(self, values: dict[str, Any]) -> None:
        for name, value in values.items():
            if isinstance(value, list) and name in JOINED_BY_COMMAS:
                value = [part.strip() for text in value for part in text.split(",")]
            if value not in (None, []):
                self[name] = value

    @classmethod
    def parameters(cls) -> list[Parameter]:
        """Its own, and then those of the groups that it extends."""
        return [
            Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(cls, name, Parameter.empty), annotation=annotation)
            for group in cls.__mro__
            for name, annotation in inspect.get_annotations(group).items()
        ]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a group's options in place of the group, and gather their values into it again. Add --quiet."""
    signature = inspect.signature(command)
    groups: dict[str, type[Group]] = {}
    parameters: list[Parameter] = []
    for parameter in signature.parameters.values():
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Group):
            groups[parameter.name] = parameter.annotation
            parameters += parameter.annotation.parameters()
        else:
            parameters.append(parameter)
    parameters.append(QUIET)

    @wraps(command)
    def gathering(quiet: bool, **values: Any) -> None:
        if quiet:
            logger.setLevel(logging.ERROR)
        for name, group in groups.items():
            values[name] = group({option.name: values.pop(option.name) for option in group.parameters()})
        command(**values)

    by_keyword = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    gathering.__signature__ = signature.replace(parameters=by_keyword)  # type: ignore[attr-defined]
    gathering.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathering


_core = partial(o.under, "Other ways to choose the core")
_reading = partial(o.under, "Reading the file")
_query = partial(o.under, "Your own graph")


class Core(Group):
    core: Annotated[Path | None, Option(metavar="FILE", help="A file of the core's ids.")] = None
    core_match: Annotated[str | None, Option(metavar="REGEX", help="The core is the ids that match this.")] = None
    core_where: Annotated[str | None, _core("Nodes with this value or, with !=, another.", "ATTR=VALUE")] = None
    core_top: Annotated[int | None, _core("The K with most partners before the cutoff.", "K")] = None
    cutoff: Annotated[str | None, _core("When activity stops counting for --core-top.", "TIME")] = None
    core_recorded: Annotated[bool, _core("Find whose contacts were recorded.", flag="--core-recorded")] = False
    all_recorded: Annotated[bool, _core("Trust that the whole core was recorded.", flag="--all-recorded")] = False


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
    node_columns: Annotated[
        str | None, _reading("Which columns of --nodes to take, as in id=1,country=4.", "NAME=COL,…")
    ] = None


class Query(Group):
    cypher: Annotated[str | None, _query("In place of a file, a query that returns nodes or ids.", "QUERY")] = None
    key: Annotated[list[str] | None, _query("What identifies a node. Repeatable.", "[LABEL.]PROPERTY")] = None
    core_label: Annotated[str | None, _query("The core is the nodes with this label.", "LABEL")] = None
    untimed: Annotated[str | None, _query("For links without a time among timed ones.", "earliest|skip")] = None


class Prefix(Group):
    d: Annotated[str, o.fringe("How much fringe to use.", "N|all|auto", flag="--d")] = "all"
    order: Annotated[str, o.fringe("{orders}.")] = "most-connected"
    by: o.By = None


class Task(Group):
    pairs: Annotated[
        str | None,
        Option(
            metavar="core|fringe|existing|fading|next",
            help="New ties inside or outside, ties that go on or fade, or the next contact.",
        ),
    ] = None
    horizon: o.Horizon = None
    features: Annotated[list[str] | None, o.method("Node attributes that auto may use. Repeatable.", "ATTR")] = None


class Split(Group):
    split: Annotated[str | None, o.tested("Temporal by default where links have times.", "temporal|random")] = None
    test_fraction: Annotated[
        list[str] | None, o.tested("The share of core links to hold out. Repeatable in evaluate.", "F", default="0.2")
    ] = None
    cutoff: Annotated[str | None, o.tested("Test on core links from this time on.", "TIME")] = None
    test: Annotated[Path | None, o.tested("Test on the links of this file.", "FILE")] = None
    windows: Annotated[int | None, o.tested("Test on N consecutive periods, each trained on its past.", "N")] = None
    trials: Annotated[int | None, o.tested("Repeats of whatever is random.", "N", default="10")] = None
    seed: o.Seed = 0

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values)
        try:
            fractions = [float(text) for text in self.get("test_fraction", ())]
        except ValueError as error:
            raise InputError(f"--test-fraction takes numbers such as 0.1: {error}.") from error
        if fractions:
            self["test_fraction"] = fractions if len(fractions) > 1 else fractions[0]
