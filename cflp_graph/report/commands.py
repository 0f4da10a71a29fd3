"""The commands that repeat a report's figures."""

import shlex

from .contents import PNR_SCORE, PREDICTIONS, SWEPT_SCORES, Contents


def commands(contents: Contents) -> list[str]:
    compared = contents.evaluation.to_frame()["score"]
    grouping = ["--by", contents.by] if contents.by else []
    calls = [
        ["sweep", "--score", ",".join(SWEPT_SCORES), *grouping],
        ["evaluate", "--score", ",".join(compared), "--trials", "1"],
        ["pnr", "--score", PNR_SCORE],
        ["predict", "--top", str(PREDICTIONS)],
        ["report", *grouping],
    ]
    ending = []
    if contents.seed != 0:
        ending += ["--seed", str(contents.seed)]
    if contents.name.startswith("-"):  # it would be read as an option
        ending.append("--")
    ending.append(contents.name)
    return [shlex.join(["cflp", *call, *ending]) for call in calls]
