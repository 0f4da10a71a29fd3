"""Delimited text: separators, titles, headers, comments and quotes."""

import pytest
from reading import links, load, saved

from cflp_graph.errors import InputError
from cflp_graph.io.formats import delimited

PATH = [("1", "2"), ("2", "3")]
RING = "".join(f"{a},{b}\n" for a, b in zip("abcdefghijkl", "bcdefghijkla", strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "  1   2 \n2\t3",
        "1\t2\r\n2\t3\r\n",
        "1;2\r2;3\r",
        "1|2\n2|3\n",
        "\ufeff1, 2\n\n,\n  \n2, 3\n",
        '"1","2"\n"2","3"\n',
        ' "1" "2" \n2 3\n',
        "1,2,\n2,3,\n",
        '# a comment, with a comma\n% another "\n1 2\n  # more\n2 3 # trailing\n',
        "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n",
        "# source target weight\n1,2,7\n2,3,9\n",
        "#source,target\n1,2\n2,3\n",
        "% sym unweighted\n% 2 3 3\n1 2 \n2 3 \n",
        "% asym positive\n1 2 5\n2 3 9\n",
        "1 2 {}\n2 3 {'weight': 3, 'kind': \"it's\"}\n",
        "1 2 {'weight': 1, 'kind': 'a'}\n2 3 {'weight': 3, 'kind': 'b'}\n",
        "Calls, by line\n\nFROM,TO\n1,2\n2,3\n",
        "Calls in March 2024\n1 2\n2 3\n",
        "sep=;\nwho;whom\n1;2\n2;3\n",
        "Report,,\nWeight,Target,Source\n5,2,1\n6,3,2\n",
        ",left,right\n0,1,2\n1,2,3\n",
        "source,target\n1,2\n\ufeffsource,target\n2,3\n",
        'source,target,text\n1,2,"a\n# b\n\n9,9,""c"""\n2,3,d\n',
        "source,target\n1,2.0\n5,\n2,3.0\n",
        "source,target\n1,2\n2,3\n".encode("utf-16"),
    ],
)
def test_forms_of_one_edge_list(tmp_path, text):
    assert links(load(saved(tmp_path, text))) == PATH


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("007,NA\nNA,x#1\n", [("007", "NA"), ("NA", "x#1")]),
        ("Zoë,a\nZoe\u0308,b\n", [("Zoë", "a"), ("Zoë", "b")]),
        ("Zoë,a\n".encode("cp1252"), [("Zoë", "a")]),
        ("1.0,1.5\n2.0,1.0\n", [("1.0", "1.5"), ("1.0", "2.0")]),
        ("Lee, Ann;Roe, Bo\nRoe, Bo;Cy\n", [("Cy", "Roe, Bo"), ("Lee, Ann", "Roe, Bo")]),
        ("#c,#go\nada,#c\n# a comment\n", [("#c", "#go"), ("#c", "ada")]),
        ("user1,user2\nuser2,user3\n", [("user1", "user2"), ("user2", "user3")]),
        ("source,target\nsource,a\na,target\n", [("a", "source"), ("a", "target")]),
        ("node,neighbour\nann,bo\n", [("ann", "bo")]),
        ("Person A,Person B\nann,bo\n", [("ann", "bo")]),
        ("gene1,gene2\ngene3,gene4\n", [("gene1", "gene2"), ("gene3", "gene4")]),
        ("source,target\n'+44,'-1\n't Hart,'=x\n", [("'t Hart", "=x"), ("+44", "-1")]),
    ],
)
def test_ids_stay_text(tmp_path, text, expected):
    assert links(load(saved(tmp_path, text))) == expected


def test_a_doubtful_header_is_settled_by_the_option(tmp_path):
    file = saved(tmp_path, "mentor,pupil\n" + RING + "y,z\n")
    with pytest.raises(InputError, match=r"line 1: is mentor, pupil a header.*header=False"):
        load(file)
    assert len(load(file, header=True).links) == 13
    assert len(load(file, header=False).links) == 14


def test_no_header_keeps_every_row_of_words(tmp_path):
    assert len(load(saved(tmp_path, "a,b\nc,d\n1,2\n2,3\n3,4\n"), header=False).links) == 5


def test_a_first_row_with_a_gap_is_no_header(tmp_path, caplog):
    load(saved(tmp_path, "x,y,\na,b,1700000000\nb,c,1700000001\n"))
    assert "line 1 has no usable time" in caplog.text


def test_every_row_is_accounted_for(tmp_path, caplog):
    load(saved(tmp_path, "Title\nfrom,to\n# note\na,b\nb,a\nc,c\n\nd,\\N\na,b,c\nb,c\n"))
    assert caplog.messages == [
        "Read 6 rows of links.csv (source = 'from', target = 'to', time = none): 2 links, 1 repeat, "
        "1 self-loop, 2 unusable rows. Skipped 1 comment line and 1 line above the table. "
        "Direction is kept, as the header says.",
        "Unusable: line 8 has no target; line 9 has more cells than the table has columns.",
    ]


@pytest.mark.parametrize(
    ("text", "said"), [("a b\n#c d\nb c\n", "line 2 looks like a row"), ("Ann,bo\nann,bo\n", "as 'Ann' and 'ann' do")]
)
def test_doubts_are_noted(tmp_path, caplog, text, said):
    load(saved(tmp_path, text))
    assert said in caplog.text


def test_a_quoted_cell_may_span_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "LINES_IN_A_BATCH", 2)
    file = saved(tmp_path, 'source,target\na,"b\r\n#c\n""d"\na,e\n')
    assert links(load(file)) == [("a", 'b\r\n#c\n"d'), ("a", "e")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "is empty"),
        ("\ufeff", "no rows"),
        ("# nothing\n", "only comments"),
        ("source,target\n", "no rows of data"),
        ("a\nb\n", "one column"),
        ("a,a\n", "no link between two different nodes"),
        ('a,b\nb,"c\nc,d\n', "line 2: a quote opens"),
        ('a,b\nb,"c', "line 2: a quote opens"),
        ("a,b\nb,c\0\n", "line 2 holds a NUL"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(saved(tmp_path, text))


@pytest.mark.parametrize("mark", [",", ";", "\t"])
def test_the_lines_of_a_quoted_cell_do_not_choose_the_delimiter(tmp_path, mark):
    body = '"Dear all | and ""you""\n' + "# one | two\n\nthree | four\r\n" * 50 + '"'
    text = "".join(mark.join([*ends, body]) + "\n" for ends in PATH)
    grid = delimited.read_grid(text, "mail.csv")
    assert [tuple(row[:2]) for row in grid.rows.to_pylist()] == PATH
    assert grid.sizes.tolist() == [3, 3]


@pytest.mark.parametrize("mark", [",", "\t"])
def test_a_no_break_space_is_a_space_within_an_id(tmp_path, mark):
    file = saved(tmp_path, f"from{mark}to\nAda\xa0Lind{mark}Bo\nAda Lind{mark}Cy\n")
    assert links(load(file)) == [("Ada Lind", "Bo"), ("Ada Lind", "Cy")]


def test_a_no_break_space_divides_no_cells(tmp_path):
    assert links(load(saved(tmp_path, "Ada\xa0Lind Bo\nBo Cy\n"))) == [("Ada Lind", "Bo"), ("Bo", "Cy")]
    file = saved(tmp_path, "Ada\xa0Lind,1\nBo\xa0Chen,1\nCy\xa0Okoro,2\n")
    assert links(load(file, header=False))[0] == ("1", "Ada Lind")
