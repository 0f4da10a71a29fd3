"""No option is accepted and ignored: refuse one that is repeated, or that has nothing to act on."""

from collections import Counter
from typing import Any

from typer import Context
from typer.core import TyperCommand, TyperGroup

from ..errors import InputError
from .choices import filled_in


class StrictCommand(TyperCommand):
    """Refuses an option that is given twice, of which the parser would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # as it is during shell completion
            _, _, occurrences = self.make_parser(ctx).parse_args(list(args))
            for option, count in Counter(occurrences).items():
                if count > 1 and not option.multiple and not option.is_eager:
                    raise InputError(f"Give {' or '.join([option.opts[0], *option.secondary_opts])} only once.")
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _complete_help(self.get_params(ctx))
        super().format_help(ctx, formatter)


class PlainHelpGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _complete_help(self.get_params(ctx))
        super().format_help(ctx, formatter)


def _complete_help(parameters: list[Any]) -> None:
    for parameter in parameters:
        parameter.help = filled_in(parameter.help or "")
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""  # or Typer shows <bool>, as if it took a value


def refuse(context: Context, *options: str, without: str) -> None:
    """Refuse any of these options that was typed, even with its default value."""
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.opts[0] in options and source and source.name == "COMMANDLINE":
            raise InputError(f"{parameter.opts[0]} has no effect without {without}.")
