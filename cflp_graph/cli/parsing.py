"""How commands are parsed: no option is accepted and ignored, and the help lists the registries' choices."""

import re
from collections import Counter
from typing import Any

from typer import Context
from typer.core import TyperCommand, TyperGroup

from ..errors import InputError
from ..messages import joined

LAST_HEADINGS = {"More output": 1, "Running": 2}
"""In the help, these follow the others. The everyday options have no heading, and come first."""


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
    from ..io.formats import registry as formats
    from ..scores import registry as scores
    from ..store.orderings import built_in

    choices = {
        "scores": list(scores.registered()),
        "orders": [*built_in(), "a .cypher file"],
        "formats": [reader.title for reader in formats.registered()],
    }
    return joined(choices[mark[1]], "or")
