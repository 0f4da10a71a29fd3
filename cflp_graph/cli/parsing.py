"""How commands are parsed: options come in groups, none is accepted and ignored, and the help lists the choices."""

import inspect
import logging
import re
from collections import Counter
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from typing import Annotated, Any

from typer import Context, Option
from typer.core import TyperCommand, TyperGroup

from ..errors import InputError
from ..messages import joined, logger

LAST_HEADINGS = {"More output": 1, "Running": 2}
"""In the help, these follow the others. The everyday options have no heading, and come first."""
Quiet = Annotated[bool, Option("--quiet", help="No notes and no progress.", rich_help_panel="Running")]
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
    parameters.append(Parameter("quiet", Parameter.KEYWORD_ONLY, default=False, annotation=Quiet))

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


class _CompleteHelp:
    def format_help(self: Any, ctx: Any, formatter: Any) -> None:
        self.params.sort(key=lambda parameter: LAST_HEADINGS.get(parameter.rich_help_panel, 0))
        for parameter in self.get_params(ctx):
            parameter.help = re.sub(r"\{(\w+)\}", _choices, parameter.help or "")
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""  # or Typer shows <bool>, as if it took a value
        super().format_help(ctx, formatter)  # type: ignore[misc]


class StrictCommand(_CompleteHelp, TyperCommand):
    """Refuses an option that is given twice, of which the parser would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # as it is during shell completion
            _, _, occurrences = self.make_parser(ctx).parse_args(list(args))
            for option, count in Counter(occurrences).items():
                if count > 1 and not option.multiple and not option.is_eager:
                    raise InputError(f"Give {' or '.join([option.opts[0], *option.secondary_opts])} only once.")
        return super().parse_args(ctx, args)


class PlainHelpGroup(_CompleteHelp, TyperGroup):
    pass


def refuse(context: Context, *options: str, without: str) -> None:
    """Refuse any of these options that was typed, even with its default value."""
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.opts[0] in options and source and source.name == "COMMANDLINE":
            raise InputError(f"{parameter.opts[0]} has no effect without {without}.")


def _choices(mark: re.Match[str]) -> str:
    """What stands in a help text in place of `{scores}`, `{orders}` or `{formats}`."""
    from ..io.formats import reader as formats
    from ..scores import registry as scores
    from ..store.orderings import built_in

    choices = {
        "scores": list(scores.registered()),
        "orders": [*built_in(), "a .cypher file"],
        "formats": [reader.title for reader in formats.registered()],
    }
    return joined(choices[mark[1]], "or")
