"""The figures and tables of the core-fringe paper."""

from collections.abc import Iterator

import pandas as pd

from ..api import snr
from ..figures.curves import plot_snr
from ..figures.networks import plot_core_fringe
from ..results import Sweep
from .published import BEST_D, CORE_FRINGE
from .workshop import Exhibit, Workshop

COUNTS = ("core", "fringe", "core_core", "core_fringe")
NODE_ORDERS = ["most-connected", "random"]
COUNTRIES, DEPARTMENTS = ("United States", "China", "Brazil", "France"), (4, 14, 1, 21)


def exhibits(shop: Workshop) -> Iterator[Exhibit]:
    enron = shop.dataset("email-Enron").prefix()
    yield Exhibit(
        "cf-figure-1", "Figure 1: core and fringe", "Enron's mail.", plot_core_fringe(enron.matrix, enron.core)
    )
    rows = []
    for name, published in CORE_FRINGE.items():
        info = shop.dataset(name).info()
        pairs = zip(COUNTS, published, strict=True)
        rows.append({"dataset": name} | {column: f"{getattr(info, column):,} ({count:,})" for column, count in pairs})
    yield Exhibit(
        "cf-tables-1-2",
        "Tables 1 and 2: the datasets",
        "The paper's counts are in brackets. Its fringe is smaller by the number of core members that have no link. "
        "There is no public copy of email-Avocado, nor of email-Eu with its fringe.",
        table=pd.DataFrame(rows),
    )
    yield _curves(
        2,
        "mail, with email-Eu-temporal as a stand-in",
        "The paper's curves are sampled, so they are noisier. Its Jaccard curves start lower, because its program "
        "counts 0/0 as a wrong guess where we count a tie: 0.41 against 0.68 on email-W3C with no fringe.",
        shop.sweep(["email-Enron", "email-W3C", "email-Eu-temporal"], NODE_ORDERS),
    )
    yield _curves(
        3,
        "four quarters of Enron",
        "In the first two quarters one link falls on the cutoff itself. The paper's program trains on it and we test "
        "on it, which shows with fewer than twenty test links. So few seldom support a verdict.",
        shop.sweep([f"email-Enron-{part}" for part in range(1, 5)], NODE_ORDERS),
    )
    yield _curves(
        4,
        "calls and texts",
        "text-Reality has seven test links.",
        shop.sweep(["call-Reality", "text-Reality"], NODE_ORDERS),
    )
    countries = [shop.derive("openflights", country, f"country={country}") for country in COUNTRIES]
    departments = [shop.derive("email-Eu-core", f"department {each}", f"department={each}") for each in DEPARTMENTS]
    counts = pd.concat([shop.dataset(name).info().to_frame().assign(name=name) for name in countries + departments])
    yield Exhibit(
        "cf-table-3",
        "Table 3 (stand-in): cores defined by a region",
        "The paper's LiveJournal data is private, and far larger: its Wisconsin core has 16,842 members. A country's "
        "airports stand in for a state, and a department for a county.",
        table=counts[["name", *COUNTS]],
    )
    yield _curves(
        5,
        "stand-in, other countries as groups",
        "On LiveJournal the most connected groups did best, and accuracy rose steadily. Airlines are not friendships: "
        "a foreign airport adds little about a domestic route. The last step is the airports with no known country.",
        shop.sweep(countries, ["most-connected", "most-users", "proximity", "random"], "country"),
    )
    yield _curves(
        6,
        "stand-in, other departments as groups",
        "The paper's counties of Wisconsin saturate after a few groups. Departments have no coordinates, so there is "
        "no order by proximity.",
        shop.sweep(departments, ["most-connected", "most-users", "random"], "department"),
    )
    yield from _models()


def _curves(number: int, title: str, text: str, sweep: Sweep) -> Exhibit:
    rows = sweep.summary().query("order == 'most-connected'")
    table = rows[["dataset", "score", "accuracy_none", "accuracy_all", "accuracy_best", "best_d", "verdict"]]
    table = table.set_axis(["dataset", "score", "no fringe", "all", "best", "at d", "verdict"], axis=1)
    claims = [BEST_D.get(key) for key in zip(rows["dataset"], rows["score"], strict=True)]
    table = table.assign(**{"the paper's best d": claims}) if any(claims) else table
    return Exhibit(f"cf-figure-{number}", f"Figure {number}: {title}", text, sweep.plot(), table)


def _models() -> Iterator[Exhibit]:
    def blocks(published: bool) -> dict[str, pd.DataFrame]:
        return {
            f"s = {s}": snr.sbm(nc=10, p=0.5, q=0.3, r=0.2, s=s, max_d=50, published=published).to_frame()
            for s in (0.0, 0.1, 0.2)
        }

    theirs, ours = blocks(published=True), blocks(published=False)
    yield Exhibit(
        "cf-figure-7a",
        "Figure 7A: the block model, as published",
        "From the paper's formulas: the fringe only helps at s = 0, and only hurts at s = r.",
        plot_snr({name: rows for name, rows in theirs.items() if name != "s = 0.1"}),
    )
    dip = snr.sbm(nc=10, p=0.5, q=0.3, r=0.2, s=0.1, max_d=150, published=True)
    yield Exhibit(
        "cf-figure-7b",
        "Figure 7B: the dip, as published",
        "In between, a little fringe hurts and more helps.",
        dip.plot(),
    )
    rows = [(name, d, ours[name]["snr"][d], theirs[name]["snr"][d]) for name in ours for d in (0, 50)]
    yield Exhibit(
        "cf-figure-7-exact",
        "Figure 7: the block model, exactly",
        "The paper gives a node of the other core block the chance p² of being a common neighbour, where it is q², and "
        "takes the two counts for independent though they share links. Corrected, the SNR is far lower, and the dip at "
        "s = 0.1 is gone: it needs s closer to r.",
        plot_snr(ours),
        pd.DataFrame(rows, columns=["model", "d", "exact SNR", "published SNR"]),
    )
    lattices = {
        f"v − u = {gap}": [snr.lattice(c=10, v=gap - 10, w=1, max_d=12, published=each) for each in (False, True)]
        for gap in (2, 4, 6)
    }
    bests = [
        (name, exact.best_d, *(each.rows["snr"].max() for each in (exact, paper)))
        for name, (exact, paper) in lattices.items()
    ]
    yield Exhibit(
        "cf-figure-8",
        "Figure 8: the lattice",
        "An intermediate amount is best, as in the paper. The covariance that it leaves out matters little here.",
        plot_snr({name: exact.rows for name, (exact, _) in lattices.items()}),
        pd.DataFrame(bests, columns=["model", "best d", "exact SNR", "published SNR"]),
    )
