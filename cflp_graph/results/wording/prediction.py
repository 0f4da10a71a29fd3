"""A list of predictions in words: its reasons, its horizon, and how far to trust it."""

import pandas as pd

from ...messages import plural
from ..base import Block, Spelling, for_command_line, summarise
from ..prediction import Prediction

NAMED_NEIGHBOURS = 2
SHOWN_ROWS = 100


@summarise.register
def _summary(result: Prediction, spell: Spelling) -> list[Block]:
    if result.rows.empty:
        return ["No unlinked pair is left to predict."]
    first_rows = result.rows.head(SHOWN_ROWS)
    table = first_rows.loc[:, "rank":"probability"].assign(via=reasons(first_rows))
    sentences = []
    if len(result.rows) > SHOWN_ROWS:
        sentences.append(spell(f"{len(result.rows) - SHOWN_ROWS:,} more rows are in --format csv."))
    sentences.append(horizon(result))
    if trial := trust(result, spell):
        sentences.append(trial)
    return [table, " ".join(sentences)]


def reasons(rows: pd.DataFrame) -> list[str]:
    """The common neighbours behind each of a prediction's rows."""
    return [_reason(row.via, row.via_core, row.via_fringe) for row in rows.itertuples()]


def horizon(result: Prediction) -> str:
    """What the probabilities are the chance of."""
    if result.rows["probability"].isna().all():
        return "There are too few core links to estimate probabilities."
    if (window := result.window) is not None:
        return f"A probability is the chance of a hit by {result.clock.show_briefly(window.end, window.length)}."
    return f"A probability is the chance of being among the core's next {plural(result.new_links or 0, 'new link')}."


def trust(result: Prediction, spell: Spelling = for_command_line) -> str:
    """How the method did on held-out links, or why it could not be tried. Empty if no check was asked for."""
    if result.check_error is not None:
        return f"The method could not be tried on held-out links. {spell(result.check_error.message)}"
    if result.check is None:
        return ""
    row = result.check.to_frame().iloc[0]
    method = f"{result.score} with PNR" if result.pnr else result.score
    beside_auc = "chance 0.5"
    if pd.notna(row["auc_seen"]):
        beside_auc = f"{row['auc_seen']:.3f} on seen pairs; {beside_auc}"
    text = (
        f"On {plural(row['test_links'], 'held-out link')}, {method} had an AUC of {row['auc']:.3f} ({beside_auc}), "
        f"and {row['precision']:.1%} of its top {row['test_links']:,} were right "
        f"(chance {100 * row['chance_precision']:.2g}%)."
    )
    if row["coverage"] < 1:
        text += f" Its candidates covered {row['coverage']:.0%} of them."
    return text


def _reason(via: list[str], core: int, fringe: int) -> str:
    if not via:
        return "no common neighbour"
    named = via[:NAMED_NEIGHBOURS]
    if len(via) > NAMED_NEIGHBOURS:
        named.append("…")
    return f"{core:,} core, {fringe:,} fringe: {', '.join(named)}"
