"""The commands that repeat a report's figures."""

import datetime
import shlex

from ..splits.horizons import HorizonLike
from .contents import PNR_SCORE, PREDICTIONS, SWEPT_SCORES, Contents


def commands(contents: Contents) -> list[str]:
    by = [] if contents.by is None else ["--by", contents.by]
    horizon = [] if contents.horizon is None else ["--horizon", _as_typed(contents.horizon)]
    lines = [["predict", "--pairs", kind, *horizon, "--top", str(PREDICTIONS)] for kind in contents.forecasts]
    if contents.study:
        compared = contents.study.evaluation.to_frame()["score"]
        lines.append(["sweep", "--score", ",".join(SWEPT_SCORES), *by])
        lines.append(["evaluate", "--score", ",".join(compared), "--trials", "1"])
        lines.append(["pnr", "--score", PNR_SCORE])
    lines.append(["report", *by, *horizon])
    ending = ["--seed", str(contents.seed)] if contents.seed else []
    if contents.name.startswith("-"):
        ending.append("--")
    return [shlex.join(["cflp", *line, *ending, contents.name]) for line in lines]


def _as_typed(horizon: HorizonLike) -> str:
    return f"{horizon.total_seconds():.15g}s" if isinstance(horizon, datetime.timedelta) else str(horizon)
