"""Explain once the parameters that several calls share, and show them in the `help()` of each."""

import inspect
import re
import textwrap
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_COMMON = """
    score : str, callable, model or classifier
        A built-in score's name, such as "cn", "ra" or "auto"; a function of `(matrix, pairs)`; a model with
        `fit(graph)` and `score(pairs)`; or a scikit-learn classifier, which learns from the features of "auto".
    pairs : {"core", "fringe", "existing", "fading", "next"}, optional
        What to rank: unlinked members; a member and an outsider with no link; ties that will be in contact
        again; regular ties that will not; or whom a member contacts next, which needs direction or two-mode data.
        The default is "core", or "fringe" for two-mode data.
    horizon : str, number or timedelta, optional
        How far ahead to look, as in "90d" or "3mo". Without it, "core" is about the next so many links, and the
        other kinds choose a round length.
    features : str or list of str, optional
        Node attributes that "auto" or your own model may use. They carry no date, so they can flatter its figures.
    top : int, optional
        How many pairs, by default 20.
    for_ : str, optional
        A node's id, to list only its pairs. It may be an outsider's, except for "core" pairs. Or a test such as
        "dept=Sales", to list the pairs with at least one such end.
    per_node : int, optional
        In place of `top`, list this many pairs for every member. `source` is then a list's owner.
    only : str or list of str, optional
        Tests such as "status=active" or "dept!=HR", which both ends must pass, except the node of `for_`.
        Values for one attribute are alternatives. A node without the attribute fails, unless its side (members or
        outsiders) has it less than half as often as the other side, as with outsiders and a staff table.
    show : str or list of str, optional
        Node attributes to add, as the columns `source_ATTR` and `target_ATTR`.
    group : str or list of str, optional
        Node attributes, as in "dept,domain", to sum the forecast over pairs of groups. A node's group is the first
        of them that it has.
    write : bool, default False
        Store the rows as a run and as PREDICTED links, in place of the same lists.
    write_back : bool, default False
        As `write`, and also write PREDICTED relationships between your own nodes, in place of this dataset's
        earlier ones. The dataset must come from a `cypher` query that returns nodes.
    pnr : bool, default False
        Re-rank the score by the precision-to-noise ratio.
    test_fraction : float, optional
        Without a horizon, probabilities are for the time until this share of the links are new, by default 0.2.
    d : int, "all" or "auto", default "all"
        How many steps of the fringe to use. "auto" is the number that the training links recommend.
    order : str or path, default "most-connected"
        The order of the fringe: a built-in one's name, or a .cypher file of your own.
    by : str, optional
        A node attribute. Each step is then the group of fringe nodes with one of its values.
    giant_component : bool, default False
        Use the largest component alone. For a temporal split, it is that of the training links.
    as_of : str, number or datetime, optional
        The record is whole up to this time, and nothing from then on is used. Without it, the contacts tell where
        the record ends, and a thin end counts as only partly loaded.
    seed : int, default 0
        Seeds everything that is left to chance.
    bins : int, optional
        PNR's number of bins, by default 20, or 100 for the published recipe.
    save : bool, default False
        Record the run in the database, where `Store.runs` finds it.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Where to run the work. Without one, threads use every core.
    core : path or iterable, optional
        The ids of the core, or a file that lists them.
    core_match : str, optional
        The core is the ids that contain a match of this regular expression.
    core_where : str, optional
        The core is the nodes with this attribute, as in "country=Germany" or "dept!=HR".
    core_top : int, optional
        The core is this many nodes with the most partners before `cutoff`.
    cutoff : str, number or datetime, optional
        When activity stops counting for `core_top`, by default the 80th percentile of the links' times.
    core_recorded : bool, default False
        The core is the people whose contacts were recorded, among those that another option chooses, if any.
    all_recorded : bool, default False
        Trust that every node of the chosen core was recorded, even if the data suggests otherwise.
    replace : bool, default False
        Overwrite a dataset of that name, all or nothing.
    max_d : int
        The most steps of the fringe.
    published : bool, default False
        Use the paper's formulas, and not the exact ones.
    simulate : int, optional
        Also draw this many samples, which give the true accuracy beside its bound.
    """
_HEADING = "\n\nParameters\n----------\n"


def explained(function: Function) -> Function:
    """Explain in the docstring each parameter that it leaves out."""
    summary, own, ending = _sections(function)
    entries = _entries(_COMMON) | _entries(own)
    parameters = "\n".join(entries[name] for name in inspect.signature(function).parameters if name in entries)
    function.__doc__ = summary + _HEADING + parameters + ending
    return function


def passing_on_to(receiver: Callable[..., object], but: Collection[str] = ()) -> Callable[[Function], Function]:
    """As `explained`. In place of `**options`, the call takes the keywords of `receiver`, all `but` these."""

    def spelt_out(function: Function) -> Function:
        summary, own, ending = _sections(function)
        entries = f"{_sections(receiver)[1]}\n{own}"
        *named, _ = inspect.signature(function).parameters.values()
        for name, parameter in inspect.signature(receiver).parameters.items():
            if name not in but and parameter.default is not parameter.empty:
                named.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
        signature = inspect.signature(function).replace(parameters=named)

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                given = signature.bind(*arguments, **keywords)
            except TypeError as error:
                raise TypeError(f"{function.__qualname__}() {error}") from None
            given.apply_defaults()
            return function(**given.arguments)

        call.__signature__ = signature  # type: ignore[attr-defined]
        call.__doc__ = summary + _HEADING + entries + ending
        return explained(cast(Function, call))

    return spelt_out


def _sections(documented: object) -> tuple[str, str, str]:
    """A docstring's text before its parameters, their entries, and what follows."""
    summary, *sections = re.split(r"(?=\n\n\w+\n-+\n)", inspect.getdoc(documented) or "")
    own = sections.pop(0).removeprefix(_HEADING) if sections and sections[0].startswith(_HEADING) else ""
    return summary, own, "".join(sections)


def _entries(text: str) -> dict[str, str]:
    """By the first name of each. Its other lines are indented."""
    found = re.finditer(r"^(\w+).*(\n +.+)*", textwrap.dedent(text), re.MULTILINE)
    return {entry[1]: entry[0] for entry in found}
