"""Files as others saved them load to the counts that their sources give."""

import csv

import pytest
from reading import links, load

from cflp_graph.io.core.choosing import CoreRule

COUNTS = {
    "wild/Kanten.csv": (173, 334),
    "wild/asoiaf-book1-edges.csv": (187, 684),
    "wild/email headers.csv": (55, 1266),
    "wild/USAir97.net": (332, 2126),
    "wild/quakers-network.graphml": (96, 162),
    "pnr/bio-celegans.mtx": (453, 2025),
    "pnr/celegansneural.gml": (297, 2148),
    "pnr/out.arenas-email": (1133, 5451),
    "pnr/out.maayan-pdzbase": (212, 242),
    "pnr/out.opsahl-usairport": (1574, 17215),
    "pnr/out.subelj_euroroad_euroroad": (1174, 1417),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(data, name):
    network = load(data / name)
    assert (len(network.ids), len(network.links)) == COUNTS[name]
    assert network.timed == (name == "wild/email headers.csv")


def test_flight_routes_with_a_country_as_core(data):
    routes, airports = data / "groups/routes.dat", data / "groups/airports.dat"
    network = load(routes, CoreRule(where="country=Peru"), airports, "id=1,country=4", source=4, target=6)
    with routes.open(encoding="utf-8") as file:
        pairs = {tuple(sorted((row[3], row[5]))) for row in csv.reader(file)}
    pairs = {pair for pair in pairs if "\\N" not in pair and pair[0] != pair[1]}
    with airports.open(encoding="utf-8") as file:
        peru = {row[0] for row in csv.reader(file) if row[3] == "Peru"}
    assert links(network) == sorted(pairs)
    assert network.counts().core == len(peru & {end for pair in pairs for end in pair})


def test_the_empty_rows_of_a_matrix_count_as_its_authors_counted_them(data):
    assert load(next(data.rglob("NS.mtx"))).counts().core == 1589
