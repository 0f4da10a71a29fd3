"""The figures and tables of the core-fringe paper."""

from collections.abc import Iterator

import pandas as pd

from ..api import snr
from ..figures.curves import plot_snr
from ..figures.networks import plot_core_fringe
from ..results import Sweep
from .datasets import Exhibit, PublicDatasets

# Benson and Kleinberg 2019, Tables 1 and 2: core, fringe, core-core links, core-fringe links.
CORE_FRINGE = {
    "email-Enron": (148, 18_444, 1_344, 41_883),
    "email-W3C": (1_995, 18_086, 1_777, 30_097),
    "email-Enron-1": (37, 7_511, 86, 11_862),
    "email-Enron-2": (37, 6_440, 81, 10_648),
    "email-Enron-3": (37, 6_379, 80, 10_390),
    "email-Enron-4": (37, 6_587, 95, 10_987),
    "call-Reality": (91, 8_927, 127, 10_512),
    "text-Reality": (91, 1_087, 32, 1_920),
}
# Where the core-fringe paper's text puts the best amount of fringe.
BEST_D = {
    (f"email-Enron-{part}", score): "mostly 10 to a few hundred" for part in range(1, 5) for score in ("cn", "jaccard")
}
BEST_D["call-Reality", "cn"] = "about 100"
BEST_D["call-Reality", "jaccard"] = "about half"
BEST_D["text-Reality", "cn"] = "about 10"

COUNTS = ("core", "fringe", "core_core", "core_fringe")
NODE_ORDERS = ["most-connected", "random"]
COUNTRIES = ("United States", "China", "Brazil", "France")
DEPARTMENTS = (4, 14, 1, 21)


def exhibits(public: PublicDatasets) -> Iterator[Exhibit]:
    enron = public.dataset("email-Enron").prefix()
    yield Exhibit(
        "cf-figure-1", "Figure 1: core and fringe", "Enron's mail.", plot_core_fringe(enron.matrix, enron.core)
    )
    rows = []
    for name, published in CORE_FRINGE.items():
        info = public.dataset(name).info()
        row = {"dataset": name}
        for column, count in zip(COUNTS, published, strict=True):
            row[column] = f"{getattr(info, column):,} ({count:,})"
        rows.append(row)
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
        public.sweep(["email-Enron", "email-W3C", "email-Eu-temporal"], NODE_ORDERS),
    )
    yield _curves(
        3,
        "four quarters of Enron",
        "In the first two quarters one link falls on the cutoff itself. The paper's program trains on it and we test "
        "on it, which shows with fewer than twenty test links. So few seldom support a verdict.",
        public.sweep([f"email-Enron-{part}" for part in range(1, 5)], NODE_ORDERS),
    )
    yield _curves(
        4,
        "calls and texts",
        "text-Reality has seven test links.",
        public.sweep(["call-Reality", "text-Reality"], NODE_ORDERS),
    )
    countries = [public.derive("openflights", country, f"country={country}") for country in COUNTRIES]
    departments = [public.derive("email-Eu-core", f"department {each}", f"department={each}") for each in DEPARTMENTS]
    counts = public.counts(countries + departments)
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
        public.sweep(countries, ["most-connected", "most-users", "proximity", "random"], "country"),
    )
    yield _curves(
        6,
        "stand-in, other departments as groups",
        "The paper's counties of Wisconsin saturate after a few groups. Departments have no coordinates, so there is "
        "no order by proximity.",
        public.sweep(departments, ["most-connected", "most-users", "random"], "department"),
    )
    yield from _models()


def _curves(number: int, title: str, text: str, sweep: Sweep) -> Exhibit:
    rows = sweep.summary().query("order == 'most-connected'")
    table = rows[["dataset", "score", "accuracy_none", "accuracy_all", "accuracy_best", "best_d", "verdict"]]
    table = table.set_axis(["dataset", "score", "no fringe", "all", "best", "at d", "verdict"], axis=1)
    claims = [BEST_D.get(key) for key in zip(rows["dataset"], rows["score"], strict=True)]
    if any(claims):
        table["the paper's best d"] = claims
    return Exhibit(f"cf-figure-{number}", f"Figure {number}: {title}", text, sweep.plot(), table)


def _models() -> Iterator[Exhibit]:
    def blocks(published: bool) -> dict[str, pd.DataFrame]:
        return {
            f"s = {s}": snr.sbm(nc=10, p=0.5, q=0.3, r=0.2, s=s, max_d=50, published=published).to_frame()
            for s in (0.0, 0.1, 0.2)
        }

    theirs = blocks(published=True)
    ours = blocks(published=False)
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
    lattices = {}
    bests = []
    for gap in (2, 4, 6):
        name = f"v − u = {gap}"
        exact = snr.lattice(c=10, v=gap - 10, w=1, max_d=12)
        paper = snr.lattice(c=10, v=gap - 10, w=1, max_d=12, published=True)
        lattices[name] = exact.rows
        bests.append((name, exact.best_d, exact.rows["snr"].max(), paper.rows["snr"].max()))
    yield Exhibit(
        "cf-figure-8",
        "Figure 8: the lattice",
        "An intermediate amount is best, as in the paper. The covariance that it leaves out matters little here.",
        plot_snr(lattices),
        pd.DataFrame(bests, columns=["model", "best d", "exact SNR", "published SNR"]),
    )
