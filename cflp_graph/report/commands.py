"""The commands that repeat a report's figures."""

import shlex

from ..errors import CflpError
from ..results import Evaluation
from .contents import LEARNED_SCORE, PNR_SCORE, SWEPT_SCORES, Contents, Study


def commands(contents: Contents) -> list[str]:
    by = [] if contents.by is None else ["--by", contents.by]
    horizon = [] if contents.horizon is None else ["--horizon", contents.horizon]
    study = contents.study if isinstance(contents.study, Study) else None
    lines = []
    for kind, forecast in contents.forecasts.items():
        if isinstance(forecast, CflpError):
            continue
        task = ["--pairs", kind, *horizon]
        lines.append(["predict", *task, "--top", str(contents.room.rows)])
        is_the_study = study is not None and forecast.past is study.evaluation
        if isinstance(forecast.past, Evaluation) and not is_the_study:
            lines.append(["evaluate", *task, "--score", LEARNED_SCORE, *_splits(forecast.past)])
    if study:
        if study.sweep:
            lines.append(["sweep", "--score", ",".join(SWEPT_SCORES), *by])
        lines.append(["evaluate", "--score", ",".join(study.evaluation.to_frame()["score"])])
        lines.append(["pnr", "--score", PNR_SCORE])
    lines.append(["report", *by, *horizon])
    if contents.seed:
        lines = [[*line, "--seed", str(contents.seed)] for line in lines]
    if contents.check.runs:
        lines.insert(-1, ["check"])
    if contents.as_of is not None:
        lines = [[*line, "--as-of", contents.as_of] for line in lines if line[0] in ("predict", "check", "report")]
    name = contents.info.name
    ending = ["--", name] if name.startswith("-") else [name]
    return [shlex.join(["cflp", *line, *ending]) for line in lines]


def _splits(past: Evaluation) -> list[str]:
    (part,) = past.parts
    if part.basis.end is None:
        return ["--trials", "1"]
    return ["--windows", str(len(part.splits) + part.windows_left_out)]
