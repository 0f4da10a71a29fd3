"""A score that is fitted once, and answers many questions."""

from __future__ import annotations  # so that help() shows the types as they are written

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd

from ..analysis.groups import GroupForecast, Groups
from ..analysis.next_contact import NextPredictor
from ..analysis.prediction import Predictor
from ..data.addresses import Category, display_names, in_category
from ..errors import InputError
from ..messages import note
from ..results.evaluation import Framing
from ..results.prediction import Prediction
from ..splits.stream import NEXT
from .help import explained
from .list_options import Directory, ListOptions
from .next_contact import refuse
from .working import working

Save = Callable[[Prediction, ListOptions, bool], Prediction]
"""Stores a list, and writes it back too if the flag is set."""


class Model:
    """A fitted score, from `Dataset.fit`. It holds the data as it was then, and reads nothing more.

    It can be pickled, and then lists and scores with no server, but writes nothing. The file holds the data: every id,
    contact and attribute. Guard it as you do the database, and unpickle only files that you trust.

    Attributes
    ----------
    dataset : str
        The name of the dataset that it was fitted on.

    Examples
    --------
    >>> model = mail.fit("ra")
    >>> len(model.predict(3, for_="member-007").to_frame())
    3
    """

    def __init__(
        self, dataset: str, score: str, predictor: Predictor | NextPredictor, framing: Framing, save: Save | None
    ) -> None:
        self.dataset = dataset
        self._score = score
        self._predictor = predictor
        self._pairs = NEXT if isinstance(predictor, NextPredictor) else predictor.task.pairs.value
        self._framing = framing
        self._save = save
        self._directory = Directory(dataset, predictor.snapshot, predictor.task.pairs)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_save": _refuse_to_write}

    def __repr__(self) -> str:
        return f"Model({self.dataset!r}, score={self._score!r}, pairs={self._pairs!r})"

    @explained
    def predict(
        self,
        top: int | None = None,
        *,
        for_: str | None = None,
        per_node: int | None = None,
        only: str | Sequence[str] | None = None,
        show: str | Sequence[str] | None = None,
        group: str | Sequence[str] | None = None,
        write: bool = False,
        write_back: bool = False,
        executor: Executor | None = None,
    ) -> Prediction:
        """List the likeliest hits: overall, for one node, or for every member.

        Examples
        --------
        >>> rows = mail.fit("ra").predict(per_node=2, show="group").to_frame()
        >>> rows["rank"].tolist()[:4], rows["source"].nunique(), rows.columns[-1]
        ([1, 2, 1, 2], 60, 'target_group')
        """
        lists = ListOptions.asked(top, for_, per_node, only, show, group)
        with working(executor):
            result = self._list(lists)
        if self._save and (write or write_back):
            return self._save(result, lists, write_back)
        refuse(write=write or write_back)  # a model of the next contact has no way to save
        return result

    def score(self, pairs: Iterable[Sequence[str]] | pd.DataFrame) -> pd.DataFrame:
        """Score pairs of your own choice.

        Parameters
        ----------
        pairs : iterable of two ids each, or DataFrame
            A frame's ids are its columns `source` and `target`, or else its only two.

        Returns
        -------
        pandas.DataFrame
            `source`, `target`, `score` and `probability`, in the order given. The last two are missing for a pair
            that is not of the model's kind, such as two linked members for "core". For "next", the first id is the
            sender's, and a target off their shortlist has none.

        Examples
        --------
        >>> model = mail.fit("ra")
        >>> best = model.predict(1).to_frame().iloc[0]
        >>> scored = model.score([(best["target"], best["source"])])
        >>> bool(scored["probability"][0] == best["probability"])
        True
        """
        if isinstance(pairs, pd.DataFrame):
            ends = pairs[["source", "target"]] if {"source", "target"} <= set(pairs) else pairs
            pairs = ends.to_numpy(object).tolist()
        nodes = []
        for pair in pairs:
            if np.shape(pair) != (2,):
                raise InputError(f"Give a list of pairs of ids, as in [('ada', 'bo')], and not {pair!r} as a pair.")
            nodes.append([self._directory.node(id) for id in pair])
        sources, targets = np.array(nodes, np.int32).reshape(-1, 2).T
        with working():
            rows = self._predictor.scored(sources, targets)
        if others := int(rows["score"].isna().sum()):
            note(f"Pairs that are no candidates for --pairs {self._pairs} have no score: {others:,}.")
        return rows

    def _list(self, lists: ListOptions) -> Prediction:
        predictor, directory = self._predictor, self._directory
        only = directory.with_default(lists.only, lists.for_)
        choice = directory.choice(only, lists.for_)
        snapshot = predictor.snapshot
        scope = lists.for_ if directory.is_filter(lists.for_) else None
        node = None if lists.for_ is None or scope else directory.node(lists.for_)
        group = tuple(directory.attribute(name) for name in lists.group)
        past, colleagues = None, 0
        if group:
            if isinstance(predictor, NextPredictor) or predictor.task.window is None:
                raise InputError("A forecast for groups is for a length of time, so fit the model with --horizon.")
            forecast = GroupForecast(predictor, Groups.of(snapshot, group), choice)
            (rows, past), candidates = forecast.rows(lists.count), forecast.count
        else:
            if lists.per_node:
                listed = predictor.top_per_member(lists.count, choice)
            elif node is None:
                listed = predictor.top(lists.count, choice)
            else:
                listed = predictor.top_for(node, lists.count, choice)
            rows = predictor.rows(listed, [directory.attribute(name) for name in lists.show])
            candidates = listed.candidates
            outsiders = listed.targets[listed.targets >= snapshot.core]
            colleagues = int(in_category(snapshot, Category.COLLEAGUE)[outsiders].sum())
        members = [each.member for each in snapshot.health.quiet_members] if predictor.by_loss else []
        quiet = tuple(snapshot.ids[[member for member in members if choice.wanted is None or choice.wanted[member]]])
        named = [*quiet, *(end for ties in rows.get("ties", ()) for tie in ties for end in tie)]
        unfiltered = predictor.unfiltered if isinstance(predictor, NextPredictor) else predictor.plain.candidates.count
        return Prediction(
            dataset=self.dataset,
            score=self._score,
            pnr=predictor.pnr,
            rows=rows,
            d=predictor.d,
            new_links=predictor.new_links,
            new_links_took=predictor.new_links_took,
            pairs=self._pairs,
            window=predictor.task.window,
            start=predictor.start,
            candidates=candidates,
            unfiltered=unfiltered,
            clock=predictor.snapshot.clock,
            framing=self._framing,
            owner=None if node is None else snapshot.ids[node],
            scope=scope,
            group=group,
            past=past,
            by_loss=predictor.by_loss,
            quiet=quiet,
            names=display_names(snapshot, named).to_dict() if named else {},
            per_node=lists.per_node,
            only=only,
            colleagues=colleagues,
        )


def _refuse_to_write(_result: Prediction, _lists: ListOptions, _write_back: bool) -> None:
    raise InputError("This model was unpickled, so it has no database to write to. Fit again, or use the rows.")
