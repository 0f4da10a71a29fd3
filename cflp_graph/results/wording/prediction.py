"""A list of predictions in words: its reasons, its horizon, and how far to trust it."""

import pandas as pd

from ...data.addresses import NO_ROBOTS, ONLY_EXTERNAL
from ...messages import plural
from ...splits.stream import NEXT
from ...splits.task import PairKind
from ..base import Block, Spelling, for_command_line, summarise
from ..prediction import Prediction
from .forecast import TERMS, caveats, figure, figures, outcome, percent, period

NAMED_NEIGHBOURS = 2
NAMED_QUIET = 5
SHOWN_ROWS = 100


@summarise.register
def _summary(result: Prediction, spell: Spelling) -> list[Block]:
    if result.rows.empty:
        return [horizon(result, spell)]
    sentences = []
    if result.per_node:
        sentences.append(f"These are the lists of {plural(result.rows['source'].nunique(), 'member')}.")
    if len(result.rows) > SHOWN_ROWS:
        sentences.append(spell(f"{len(result.rows) - SHOWN_ROWS:,} more rows are in --format csv."))
    if result.quiet:
        names = [result.names[id] for id in result.quiet]
        named = ", ".join(names if len(names) <= NAMED_QUIET else [*names[:NAMED_QUIET], "…"])
        last = "" if result.group else ", and their ties come last"
        sentences.append(f"{plural(len(result.quiet), 'member')} went quiet ({named}){last}; cflp health says more.")
    if _filters(result) and not result.group:
        candidates = plural(result.candidates, TERMS[result.pairs].candidate)
        sentences.append(f"The filter ({', '.join(_filters(result))}) left {candidates}.")
    if NO_ROBOTS in result.only:
        sentences.append("Automated addresses are left out.")
    if result.colleagues and not _filters(result):
        share = f"{result.colleagues:,} of the {plural(len(result.rows), 'row')}"
        sentences.append(f"Colleagues outside the core are in {share}.")
        sentences.append(spell(f"For external people, give --only {ONLY_EXTERNAL}."))
    sentences.append(horizon(result, spell))
    if trial := trust(result, spell):
        sentences.append(trial)
    return [_table(result), " ".join(sentences)]


def _filters(result: Prediction) -> list[str]:
    return [test for test in (result.scope, *result.only) if test and test != NO_ROBOTS]


def _table(result: Prediction) -> pd.DataFrame:
    rows = result.rows.head(SHOWN_ROWS)
    rows = rows.assign(**{name: rows[name].map("{:,.1f}".format) for name in ("usual", "expected") if name in rows})
    if result.group:
        rows = rows.assign(low=rows["low"].astype(int), high=rows["high"].astype(int))
        name = result.names
        return rows.assign(ties=["; ".join(f"{name[a]} – {name[b]}" for a, b in ties) for ties in rows["ties"]])
    table = rows.drop(columns=["via", "via_core", "via_fringe"], errors="ignore")
    scores = rows["score"]
    if result.score == "auto" and rows["probability"].notna().all() and not result.pnr:
        table = table.drop(columns="score")  # it is the probability
    elif (scores == scores.round()).all() and scores.abs().max() < 2**53:
        table["score"] = scores.astype(int)
    else:
        table["score"] = figures(scores)
    if "last_contact" in rows:
        table["last_contact"] = [_day(moment, result) for moment in rows["last_contact"]]
    if "via" in rows and rows["via"].map(len).any():
        table["via"] = reasons(rows, result.pairs)
    return table.dropna(axis="columns", how="all")


def _day(moment: pd.Timestamp | float, result: Prediction) -> str:
    clock = result.clock
    if pd.isna(moment):
        return "never"
    return clock.show_briefly(clock.time_of_moment(moment), result.window.length if result.window else 0)


def reasons(rows: pd.DataFrame, pairs: str = "core") -> list[str]:
    """The common neighbours behind each of a prediction's rows."""
    return [
        _reason(via, core, fringe, pairs)
        for via, core, fringe in zip(rows["via"], rows["via_core"], rows["via_fringe"], strict=True)
    ]


def horizon(result: Prediction, spell: Spelling = for_command_line) -> str:
    """What the probabilities are the chance of, and what was decided for the user."""
    length = result.window.length if result.window else 0
    meaning = _why_empty(result) if result.rows.empty else _meaning(result, spell)
    return " ".join([meaning, *caveats(result.framing, length, result.clock, spell)])


def _why_empty(result: Prediction) -> str:
    terms = TERMS[result.pairs]
    if not result.unfiltered or result.pairs == NEXT:
        return f"{terms.nothing}."
    wanted = [
        *([] if result.owner is None else [f"has {result.owner} as an end"]),
        *(f"passes {test}" for test in _filters(result)),
    ]
    wanted += [f"joins two groups by {' or '.join(result.group)}"] if result.group else []
    return f"Of {plural(result.unfiltered, terms.candidate)}, none {' and '.join(wanted) or 'is between people'}."


def _meaning(result: Prediction, spell: Spelling) -> str:
    clock = result.clock
    if result.group and result.window is not None:
        counted = "contacts" if PairKind(result.pairs).are_ties else "new links"
        span = period(result.window.start, result.window.end, clock)
        usual = "Usual is the mean of the last two such spans."
        return f"These are the {counted} to expect in {span}, with an 80% range. {usual}"
    has_probabilities = result.rows["probability"].notna().any()
    if result.pairs == NEXT:
        if not has_probabilities:
            score = "recency, for lack of contacts to learn from" if result.score == "auto" else result.score
            return f"The rows are ranked by {score}."
        order = "" if result.owner or result.per_node else " Those of the members who write most count for more."
        return f"A probability is the chance that {TERMS[NEXT].event}.{order}"
    if (window := result.window) is not None:
        chance = f"chance that {TERMS[result.pairs].event} in {period(window.start, window.end, clock)}"
        if result.by_loss:
            order = "The ties that are expected to lose the most of their usual contacts come first."
            return f"{order} A probability is the {chance}." if has_probabilities else order
        if has_probabilities:
            return f"A probability is the {chance}."
        return f"The rows are ranked by the {chance}. Earlier windows hold too few hits to estimate probabilities."
    is_core = result.pairs == PairKind.CORE
    if not has_probabilities:
        return f"There are too few {'core links' if is_core else 'links to outsiders'} to estimate probabilities."
    links = plural(result.new_links or 0, "new link")
    among = f"the core's next {links}" if is_core else f"the next {links} between the core and its known fringe"
    if result.start is None:
        return f"A probability is the chance of being among {among}, or among as many missing ones."
    text = f"A probability is the chance of being among {among}."
    if result.new_links_took:
        took = clock.show_length(result.new_links_took)
        end = clock.show_briefly(result.start, result.new_links_took)
        text += f" That many lately took about {took}, up to the record's end ({end}); "
        text += spell("--horizon forecasts for a set time.")
    return text


def trust(result: Prediction, spell: Spelling = for_command_line) -> str:
    """How the method did on held-out links, or why it could not be tried. Empty if no check was asked for."""
    if result.check_error is not None:
        held_out = "held-out links" if result.window is None else "an earlier window"
        return f"The method could not be tried on {held_out}. {spell(result.check_error.message)}"
    if result.check is None:
        return ""
    row = result.check.to_frame().iloc[0]
    basis = result.check.parts[0].basis
    method = f"{result.score} with PNR" if result.pnr else result.score
    if _filters(result):
        method += ", with no filter,"
    if result.pairs == NEXT:
        tried = f"Tried on the last {plural(basis.test_links, 'contact')}, {method} had an MRR of {figure(row['mrr'])}"
        return f"{tried}, and the right target came first in {percent(row['hits_at_k'])}."
    beside_auc = "chance 0.5"
    if pd.notna(row["auc_seen"]) and not PairKind(result.pairs).are_ties:
        beside_auc = f"{figure(row['auc_seen'])} on seen pairs; {beside_auc}"
    if basis.cutoff is None or basis.end is None:
        opening = f"On {plural(basis.test_links, 'held-out link')},"
    else:
        happened = outcome(result.pairs, basis.test_links, basis.test_links + basis.negatives)
        opening = f"In {period(basis.cutoff, basis.end, result.clock)}, {happened}. Tried on that window,"
    text = (
        f"{opening} {method} had an AUC of {figure(row['auc'])} ({beside_auc}), "
        f"and {percent(row['precision'])} of its top {basis.test_links:,} were right "
        f"(chance {percent(row['chance_precision'])})."
    )
    if pd.notna(row["loss_caught"]):
        text += f" The top of its list caught {percent(max(row['loss_caught'], 0), 0)} of the loss that the best could."
    if row["coverage"] < 1:
        text += f" Its candidates covered {percent(row['coverage'], 0)} of the hits."
    return text


def _reason(via: list[str], core: int, fringe: int, pairs: str) -> str:
    if not via:
        return "no common neighbour"
    named = via[:NAMED_NEIGHBOURS]
    if len(via) > NAMED_NEIGHBOURS:
        named.append("…")
    # Outsiders are linked only to members, so only members can know both ends of such a pair.
    counts = plural(core, "member") if pairs == PairKind.FRINGE else f"{core:,} core, {fringe:,} fringe"
    return f"{counts}: {', '.join(named)}"
