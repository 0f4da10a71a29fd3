"""The scores by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data.arrays import Ints
from ..data.names import find_name, simplified
from ..data.snapshot import Graph
from ..errors import InputError
from . import dense
from .base import Scorer
from .custom import CustomScorer, ScoreFunction
from .kernels import formulas
from .local_path import LocalPath
from .neighbourhood import Neighbourhood, NeighbourhoodScorer, adamic_adar, resource_allocation

NEIGHBOURHOODS = {
    "cn": Neighbourhood(),
    "jaccard": Neighbourhood(formulas.JACCARD),
    "ra": Neighbourhood(weight=resource_allocation),
    "aa": Neighbourhood(weight=adamic_adar),
    "salton": Neighbourhood(formulas.SALTON),
    "sorensen": Neighbourhood(formulas.SORENSEN),
    "hpi": Neighbourhood(formulas.HUB_PROMOTED),
    "hdi": Neighbourhood(formulas.HUB_DEPRESSED),
    "lhn": Neighbourhood(formulas.LEICHT),
    "pa": Neighbourhood(formulas.ATTACHMENT),
    "tn": Neighbourhood(formulas.UNION),
}
WHOLE_GRAPH = {"lp": LocalPath, "katz": dense.katz, "pagerank": dense.rooted_pagerank}
SEEDED = ("spm", "auto")
NAMES = (*NEIGHBOURHOODS, *WHOLE_GRAPH, *SEEDED)
_LONG_NAMES = {
    **{"commonneighbours": "cn", "commonneighbors": "cn", "resourceallocation": "ra", "adamicadar": "aa"},
    **{"sørensen": "sorensen", "hubpromoted": "hpi", "hubdepressed": "hdi", "leichtholmenewman": "lhn"},
    **{"preferentialattachment": "pa", "totalneighbours": "tn", "totalneighbors": "tn", "localpath": "lp"},
    "rootedpagerank": "pagerank",
}
ScoreLike = str | ScoreFunction


@dataclass(frozen=True)
class Score:
    name: str
    function: ScoreFunction | None = None

    @staticmethod
    def of(score: ScoreLike) -> "Score":
        if callable(score):
            return Score(getattr(score, "__name__", "custom").strip("<>"), score)
        return Score(_LONG_NAMES.get(simplified(score)) or find_name(score, NAMES, "score"))

    @staticmethod
    def several(scores: ScoreLike | Sequence[ScoreLike]) -> list["Score"]:
        found: dict[str, Score] = {}
        for each in dict.fromkeys(map(Score.of, [scores] if isinstance(scores, str) or callable(scores) else scores)):
            name = each.name
            while name in found or (each.function and name in NAMES):
                name += "*"
            found[name] = Score(name, each.function)
        if not found:
            raise InputError("Name at least one score.")
        return list(found.values())

    @property
    def neighbourhood(self) -> Neighbourhood | None:
        return None if self.function else NEIGHBOURHOODS.get(self.name)

    @property
    def seeded(self) -> bool:
        return self.function is None and self.name in SEEDED

    @property
    def learns(self) -> bool:
        return self.function is None and self.name == "auto"

    def on(self, graph: Graph, rng: np.random.Generator, fringe: Ints | None = None) -> Scorer:
        """This score on the graph, or on its core and these `fringe` nodes."""
        if self.learns:
            from .auto import learn

            return learn(graph if fringe is None else graph.with_fringe(fringe), rng)
        adjacency = graph.adjacency if fringe is None else graph.adjacency.with_fringe(fringe)
        if self.function:
            return CustomScorer(adjacency, self.function)
        if self.neighbourhood:
            return NeighbourhoodScorer(adjacency, self.neighbourhood)
        return dense.spm(adjacency, rng) if self.seeded else WHOLE_GRAPH[self.name](adjacency)
