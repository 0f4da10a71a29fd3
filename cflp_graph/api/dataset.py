"""A stored dataset, and every analysis of it."""

from __future__ import annotations  # so that help() shows the types as they are written

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis.distributions import distributions
from ..analysis.evaluation import HITS_K, MetricOptions
from ..analysis.method import MOST_CONNECTED, D, Method, checked_d
from ..data.network import Network
from ..errors import InputError
from ..results import Check, Evaluation, Health, Info, Pnr, Prediction, Prefix, Sweep
from ..scores.auto import AUTO
from ..scores.registry import ScoreLike, find_score, find_scores
from ..splits.horizons import HorizonLike
from ..splits.seeds import Trial
from ..splits.task import PairKind
from ..store import changes, reading
from ..store.bolt import Database
from ..store.explore import clock_of
from ..store.records import Record, existing_record
from ..store.snapshots import Order
from . import checking
from .experiments import evaluate_dataset, sweep_dataset
from .forecasting import Fitting
from .help import explained, passing_on_to
from .list_options import ListOptions
from .model import Model
from .reading import Request, from_one_version, read_prefix, read_whole
from .split_options import SplitOptions
from .splits import Splits, read_splits
from .task_options import TaskOptions
from .working import working

if TYPE_CHECKING:
    from concurrent.futures import Executor

Scores = ScoreLike | Sequence[ScoreLike]


class Dataset:
    """A dataset in the store. It is only a name: every call reads the data as it then is.

    Get one from `Store.load` or `store[name]`. Keywords mirror the command line's options, and a method's `help()`
    explains them all. In the examples, `mail` is a dataset of 60 members and 200 outsiders.

    Attributes
    ----------
    name : str
        Its name in the store.

    Examples
    --------
    >>> store["mail"].info().core
    60
    """

    def __init__(self, database: Database, name: str) -> None:
        self._database, self.name = database, name

    def __repr__(self) -> str:
        return f"Dataset({self.name!r})"

    def info(self) -> Info:
        """Count the nodes, links and contacts as they are now, and find the first and last contact.

        Examples
        --------
        >>> mail.info().core_core
        200
        """

        def read(record: Record) -> Info:
            (counts, times), clock = reading.count(self._database, self.name), clock_of(self._database, record)
            first, last = clock.moments(np.array([np.min(times), np.max(times)])).tolist() if len(times) else [None] * 2
            return Info(record.name, **vars(counts), timed=record.timed, first_contact=first, last_contact=last)

        return changes.consistently(self._database, self.name, read)

    def health(self, *, as_of: Any = None) -> Health:
        """Find the record's gaps, thin stretches and mass mail, and the members who went quiet.

        Parameters
        ----------
        as_of : str, number or datetime, optional
            The time up to which the record should be whole. Nothing from then on is used.

        Examples
        --------
        >>> list(mail.health().to_frame())
        ['finding', 'who', 'start', 'end', 'detail']
        """
        with working():
            snapshot = read_whole(self._database, self.name, as_of)
            if not snapshot.timed or not len(snapshot.links):
                raise InputError(f"Dataset {self.name!r} has no contacts with times, so it has no history to examine.")
            return Health.of(self.name, snapshot)

    def network(self) -> Network:
        """Read everything that is stored into memory.

        Returns
        -------
        Network
            `Store.load` takes it as it is.

        Examples
        --------
        >>> len(mail.network().ids)
        260
        """
        return changes.consistently(
            self._database, self.name, lambda record: reading.read_network(self._database, record)
        )

    @explained
    def prefix(
        self,
        d: D = "all",
        *,
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        cutoff: Any = None,
        score: ScoreLike | None = None,
        seed: int = 0,
    ) -> Prefix:
        """The graph induced on the core and the first `d` steps of the fringe, as a sparse matrix.

        Parameters
        ----------
        cutoff : str, number or datetime, optional
            Use only the links from before this time.
        score : str or callable, optional
            What `d="auto"` recommends for, by default "cn".

        Examples
        --------
        >>> mail.prefix(10).matrix.shape
        (70, 70)
        """
        d = checked_d(d)
        if score is not None and d != "auto":
            raise InputError("A prefix depends on the score only with --d auto. Give that, or drop the score.")
        request = Request([order], by, [find_score(score or "cn")])
        with working():
            steps, snapshot = read_prefix(self._database, self.name, request, d, cutoff, Trial(seed))
            return Prefix(snapshot.adjacency.matrix, snapshot.ids.to_numpy(object), snapshot.core, steps)

    @passing_on_to(SplitOptions)
    def sweep(
        self,
        score: Scores = "cn",
        order: Order | Sequence[Order] = MOST_CONNECTED,
        *,
        by: str | None = None,
        horizon: HorizonLike | None = None,
        steps: int | None = None,
        verdict: bool = True,
        save: bool = False,
        executor: Executor | None = None,
        **split: Any,
    ) -> Sweep:
        """The exact accuracy at every amount of fringe, and what can be claimed from it.

        Parameters
        ----------
        score : str, callable, model, classifier or list of them, default "cn"
            Built-in scores' names, such as "cn", "ra" or "auto"; functions of `(matrix, pairs)`; models with
            `fit(graph)` and `score(pairs)`; or scikit-learn classifiers, which learn from the features of "auto".
        order : str, path or list of them, default "most-connected"
            Orders of the fringe: built-in ones' names, or .cypher files of your own.
        horizon : str, number or timedelta, optional
            Test on the core's new links within this time, as in "90d".
        steps : int, optional
            Give this many log-spaced values of d. Without it you get every d, unless that would cost too much.
        verdict : bool, default True
            Also recommend a d, and test whether the fringe helps.

        Examples
        --------
        >>> mail.sweep(["cn", "jaccard"]).summary()["score"].tolist()
        ['cn', 'jaccard']
        """
        scores = find_scores(score)
        orders = [order] if isinstance(order, str | Path) else list(order)
        options = SplitOptions(**split)
        task = TaskOptions(pairs="core", horizon=horizon)
        request = Request(orders or [MOST_CONNECTED], by, scores, task, is_saved=save)
        with working(executor):
            return sweep_dataset(self._database, self.name, request, options, steps=steps, verdict=verdict)

    @passing_on_to(SplitOptions)
    def evaluate(
        self,
        score: Scores | None = None,
        *,
        pairs: str | None = None,
        horizon: HorizonLike | None = None,
        features: str | Sequence[str] | None = None,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        pnr: bool = False,
        pnr_published: bool = False,
        bins: int | None = None,
        k: int = HITS_K,
        giant_component: bool = False,
        save: bool = False,
        executor: Executor | None = None,
        **split: Any,
    ) -> Evaluation:
        """Measure scores exactly on held-out links: AUC, precision, average precision and hits at `k`.

        Parameters
        ----------
        score : str, callable, model, classifier, DataFrame or list of them, optional
            Built-in scores' names; your own functions, models with `fit(graph)` and `score(pairs)`, or scikit-learn
            classifiers; or tables of scores for `splits`, as frames or .parquet files. The default is "cn" for core
            pairs, and else "auto", with the three plain scores beside it for "next".
        pnr : bool, default False
            Add rows that are re-ranked by the precision-to-noise ratio.
        pnr_published : bool, default False
            Add rows that are re-ranked as the PNR paper does.
        k : int, default 20
            The K of hits at K and of recall at K.

        Examples
        --------
        >>> rows = mail.evaluate("ra", test_fraction=[0.1, 0.2]).to_frame()
        >>> rows["test_links"].tolist()
        [20, 40]
        """
        task = TaskOptions(pairs=pairs, horizon=horizon, features=features)
        if score is None and task.is_next:
            score = ["auto", "recency", "popularity", "edgebank"]
        elif score is None:
            score = "cn" if task.kind(existing_record(self._database, self.name)) is PairKind.CORE else "auto"
        scores = find_scores(score)
        d = checked_d(d, order, by)
        metric_options = MetricOptions.asked(pnr=pnr, pnr_published=pnr_published, bins=bins, k=k)
        request = Request([order], by, scores, task, is_saved=save, giant_component=giant_component)
        fractions = np.atleast_1d(split.pop("test_fraction", None)).tolist() or [None]
        splits = [SplitOptions(test_fraction=fraction, **split) for fraction in fractions]
        with working(executor):
            return Evaluation.joined(
                [evaluate_dataset(self._database, self.name, request, each, d, metric_options) for each in splits]
            )

    @passing_on_to(SplitOptions)
    def splits(
        self,
        *,
        pairs: str | None = None,
        horizon: HorizonLike | None = None,
        features: str | Sequence[str] | None = None,
        giant_component: bool = False,
        **split: Any,
    ) -> Splits:
        """The splits that `evaluate` uses with the same options, to train a model elsewhere.

        Returns
        -------
        Splits
            A list with a `Split` for each window, or for each trial of a random split.

        Examples
        --------
        >>> earlier, later = mail.splits(windows=2)
        >>> len(earlier.train) < len(later.train), list(later.test)
        (True, ['source', 'target'])
        """
        task = TaskOptions(pairs=pairs, horizon=horizon, features=features)
        # AUTO reads all that any model may use.
        request = Request([MOST_CONNECTED], None, [AUTO], task, giant_component=giant_component)
        with working():
            return read_splits(self._database, self.name, request, SplitOptions(**split))

    @explained
    def pnr(
        self,
        score: ScoreLike = "cn",
        *,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        bins: int | None = None,
        published: bool = False,
        seed: int = 0,
    ) -> Pnr:
        """A score's distribution among links and non-links, their ratio, and the ranges that PNR selects.

        Parameters
        ----------
        published : bool, default False
            Follow the paper's own recipe, which scores links that are present and can mislead.

        Examples
        --------
        >>> mail.pnr("jaccard").score
        'jaccard'
        """
        chosen = find_score(score)
        d = checked_d(d, order, by)
        request = Request([order], by, [chosen], TaskOptions(pairs="core"))
        options = SplitOptions(seed=seed)
        whole, task = from_one_version(
            self._database, self.name, request, lambda source: source.for_prediction(options)
        )
        method = Method(chosen, whole.orderings[0], d)
        with working():
            found = distributions(whole.snapshot, task, method, Trial(seed), bins, published)
        return Pnr(self.name, chosen.name, *found)

    @explained
    def fit(
        self,
        score: ScoreLike = "auto",
        *,
        pairs: str | None = None,
        horizon: HorizonLike | None = None,
        features: str | Sequence[str] | None = None,
        as_of: Any = None,
        pnr: bool = False,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        test_fraction: float | None = None,
        seed: int = 0,
        executor: Executor | None = None,
    ) -> Model:
        """Read all the data and learn from it once, for many lists.

        Examples
        --------
        >>> mail.fit("ra", pairs="existing")
        Model('mail', score='ra', pairs='existing')
        """
        task = TaskOptions(pairs=pairs, horizon=horizon, features=features)
        options = SplitOptions(test_fraction=test_fraction, trials=1, seed=seed)
        fitting = Fitting(find_score(score), task, options, pnr, checked_d(d, order, by), order, by, as_of)
        with working(executor):
            return fitting.model(self._database, self.name)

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
        pairs: str | None = None,
        horizon: HorizonLike | None = None,
        features: str | Sequence[str] | None = None,
        as_of: Any = None,
        score: ScoreLike = "auto",
        pnr: bool = False,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        test_fraction: float | None = None,
        seed: int = 0,
        check: bool = True,
        write: bool = False,
        write_back: bool = False,
        executor: Executor | None = None,
    ) -> Prediction:
        """List the likeliest hits, from all the data. For several lists, `fit` once.

        Parameters
        ----------
        check : bool, default True
            Also try the same method on held-out links, or on the last window of the record.

        Examples
        --------
        >>> mail.predict(3, score="ra").to_frame()["rank"].tolist()
        [1, 2, 3]
        """
        lists = ListOptions.asked(top, for_, per_node, only, show, group)
        task = TaskOptions(pairs=pairs, horizon=horizon, features=features, needs_window=bool(group))
        options = SplitOptions(test_fraction=test_fraction, trials=1, seed=seed)
        fitting = Fitting(find_score(score), task, options, pnr, checked_d(d, order, by), order, by, as_of)
        with working(executor):
            return fitting.prediction(self._database, self.name, lists, check=check, write=write, write_back=write_back)

    @explained
    def check(self, run: str | None = None, *, as_of: Any = None) -> Check:
        """Compare the predictions that were stored with `write=True` with what has been loaded since.

        Parameters
        ----------
        run : str, optional
            The id of one run, as `Store.runs` lists it. Without it, every stored prediction is checked.

        Examples
        --------
        >>> stored = mail.predict(3, score="ra", check=False, write=True)
        >>> mail.check().to_frame()["listed"].tolist()[-1]
        3
        """
        return checking.check(self._database, self.name, run, as_of)

    @explained
    def export(
        self,
        file: str | Path,
        *,
        d: D = "all",
        order: Order = MOST_CONNECTED,
        by: str | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """Write the dataset, or a prefix of it, to files.

        Parameters
        ----------
        file : path
            Its ending names the format: .csv, .parquet, .graphml or .mtx.
        overwrite : bool, default False
            Replace files that exist.

        Returns
        -------
        list of Path
            The links' file and, for most formats, the node table beside it.

        Examples
        --------
        >>> [file.name for file in mail.export("mail.csv")]
        ['mail.csv', 'mail.nodes.csv']
        """
        from ..io.export import Export

        target = Export(Path(file).expanduser(), overwrite)
        network = self.network()
        if checked_d(d) != "all" or order != MOST_CONNECTED or by is not None:
            network = network.over(network.ids.intersection(self.prefix(d, order=order, by=by).nodes)).observed()
        return target.write(network)

    @explained
    def report(
        self,
        file: str | Path,
        *,
        for_: str | None = None,
        only: str | Sequence[str] | None = None,
        group: str | Sequence[str] | None = None,
        by: str | None = None,
        horizon: HorizonLike | None = None,
        as_of: Any = None,
        seed: int = 0,
    ) -> Path:
        """Write a self-contained HTML report.

        Parameters
        ----------
        file : path
            The page to write, ending in .html. For a page for each team, it is their folder.
        for_ : str, optional
            A test such as "dept=Sales", or a node's id, for a page that holds only the pairs with such an end.
            "dept=*" writes a page for each value that a member has, all from one fit.
        only : str or list of str, optional
            Tests such as "status=active", which both ends of a listed pair must pass, as for `predict`.
        group : str or list of str, optional
            The node attributes that make teams and customers, as in "dept,domain". By default they are the one that
            plainly divides the members, and `domain`.
        horizon : str, number or timedelta, optional
            How far ahead the forecasts look, as in "90d".

        Examples
        --------
        >>> mail.report("mail.html").name  # doctest: +SKIP
        'mail.html'
        """
        from .reporting import write_report

        return write_report(
            self._database, [self.name], Path(file), for_, only, group, by=by, horizon=horizon, as_of=as_of, seed=seed
        )
