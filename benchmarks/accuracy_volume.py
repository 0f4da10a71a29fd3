"""How well contacts are forecast, for ties and for groups."""

import numpy as np
import pandas as pd
from accuracy_ties import _snapshot
from harness import geometric_mean, header, row, run

from cflp_graph.analysis.groups import GroupForecast, Groups
from cflp_graph.analysis.prediction import Predictor
from cflp_graph.analysis.volume import Volumes
from cflp_graph.data.addresses import is_automated
from cflp_graph.data.clock import DAY, Clock
from cflp_graph.data.links import Links
from cflp_graph.data.network import text_index
from cflp_graph.data.snapshot import Snapshot
from cflp_graph.scores.auto import AUTO
from cflp_graph.scores.scorer import ListedScorer
from cflp_graph.scores.ties import DECAY
from cflp_graph.splits.candidates import Choice
from cflp_graph.splits.splitters import WindowSplit
from cflp_graph.splits.task import PairKind, Task, Window

HORIZON_DAYS = {"email-Enron": 60, "call-Reality": 21, "email-Eu-temporal": 45}
OTHERS = {"email-W3C": 90, "text-Reality": 21, "mathoverflow": 120}


def _splits(snapshot, days, kind, count=3):
    """The last starts at the 85th percentile of the contacts' times."""
    for earlier in reversed(range(count)):
        start = float(np.quantile(snapshot.links.times, 0.85)) - earlier * days * DAY
        window = Window.after(snapshot.as_of(start), start + days * DAY)
        yield next(WindowSplit(window).split(snapshot, Task(pairs=kind)))


def loss(bench):
    """loss caught by the first 50 fading ties, without those of members who went quiet: mean of three windows"""
    header("dataset", "by the chance of silence", "the busiest ties", "by usual less expected")
    caught = []
    for name, days in (HORIZON_DAYS | OTHERS).items():
        figures = []
        for split in _splits(_snapshot(bench, name), days, PairKind.FADING):
            volumes = Volumes(split.train, split.task)
            silence = AUTO.scorer(split.train, split.task, np.random.default_rng(0))
            busiest = ListedScorer(split.train, split.task, split.train.links.keys, volumes.usual)
            figures.append([volumes.loss_caught(each, split.whole) for each in (silence, busiest, volumes.by_loss())])
        caught.append(np.mean(figures, axis=0))
        row(f"{name}, {days} days", *(f"{figure:.2f}" for figure in caught[-1]))
    row("geometric mean of the first three", "", "", f"{geometric_mean([each[2] for each in caught[:3]]):.3f}")


def _departments(bench):
    folder = next(bench.folder.rglob("enron-departments"))
    staff, messages, recipients = (
        pd.read_csv(folder / f"{name}.tsv", sep="\t", header=None, quoting=3)
        for name in ("employees", "messages", "recipients")
    )
    sent = messages.set_index(0).loc[recipients[0]]
    ends = (pd.Index(staff[0]).get_indexer(column) for column in (sent[4], recipients[2]))
    links = Links.from_contacts(*ends, sent[2].to_numpy())
    attributes = pd.DataFrame({"department": staff[2], "division": staff[3]})
    return Snapshot(text_index(staff[0].astype(str)), len(staff), links, attributes, Clock(1, 0))


def _beside_outcomes(split, attribute):
    """Every pair of groups, with its contacts in the window and in the one before."""
    groups, choice = Groups.of(split.train, [attribute]), Choice(~is_automated(split.train))
    predictor = Predictor(0, DECAY.scorer(split.train, split.task, None), None, False, split.start)
    rows, _ = GroupForecast(predictor, groups, choice).rows(10**6)
    links, names = split.whole.links, pd.Index(groups.names)
    keys = names.get_indexer(rows["source"]) << 32 | names.get_indexer(rows["target"])
    for column, window in (
        ("contacts", split.task.window),
        ("last", split.task.window.earlier(split.end - split.start)),
    ):
        counts = pd.Series(links.count_between(window.start, window.end))
        rows[column] = counts.groupby(groups.keys(links.source, links.target, choice)).sum()[keys].to_numpy()
    return rows


def groups(bench):
    """forecasts of contacts between groups, over six windows of 60 days"""
    header("groups", "rows", "within the range", "of the 20 largest", "error, over that of repeating the last period")
    enron, departments = bench.snapshot("email-Enron"), _departments(bench)
    for snapshot, attribute in ((enron, "domain"), (departments, "department"), (departments, "division")):
        windows = [_beside_outcomes(split, attribute) for split in _splits(snapshot, 60, PairKind.EXISTING, 6)]
        rows, largest = pd.concat(windows), pd.concat([each.nlargest(20, "usual") for each in windows])
        within = (each["contacts"].between(each["low"], each["high"]).mean() for each in (rows, largest))
        error, repeating = ((rows[column] - rows["contacts"]).abs().sum() for column in ("expected", "last"))
        row(attribute, len(rows), *(f"{share:.0%}" for share in within), f"{error / repeating:.2f}")


PARTS = [loss, groups]

if __name__ == "__main__":
    run(__doc__, PARTS)
