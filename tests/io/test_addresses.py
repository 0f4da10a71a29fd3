"""Addresses and display names in a header or a cell."""

import pytest

from cflp_graph.io.tables.addresses import addresses, named_addresses

ADA = "/o=example/ou=staff group (ab12)/cn=recipients/cn=ada"
BO = "/o=example/ou=staff group (ab12)/cn=recipients/cn=1f-reed, bo"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'"Pine, Ada" <{ADA.upper()}>, Bo <{BO}>, c@x', [ADA, BO, "c@x"]),
        (f"{ADA};{BO.upper()};c@x", [ADA, BO, "c@x"]),
        (f"{BO}, {ADA}, Cy <c@x>", [BO, ADA, "c@x"]),
        (f"EX:{ADA}", [ADA]),
        (f'"{ADA}"', [ADA]),
        (f'"ada@x" <{ADA}>', [ADA]),
        ("IMCEAEX-_O=EXAMPLE_OU=STAFF+20GROUP+20+28AB12+29_CN=RECIPIENTS_CN=ADA@example.com", [ADA]),
        ("b@x (Reed, b@old (home)), =?iso-8859-1?Q?c@old,_Cy?= <c@x>", ["b@x", "c@x"]),
        ("=?utf-8?Q?Ada_=3Ca=40x=3E?=", ["a@x"]),
        ("Sad :( <a@x>, b@x", ["a@x", "b@x"]),
        ("Bo.Chen Jr.@x, Di.Mies Haber@x, Cy Roe@x", ["bo.chen jr.@x", "di.mies haber@x", "cy roe@x"]),
        ('Bo <"bo chen"@x>, Ann Lee alee@x, Cy cy@x', ["bo chen@x", "alee@x", "cy@x"]),
        ("m@y@ @end|ng |rom ex@mp|e@com (Maya)", ["m*y*@ex*mp|e*com"]),
        ("undisclosed-recipients:;", []),
    ],
)
def test_addresses(text, expected):
    assert addresses(text) == expected


def test_display_names():
    text = 'team: =?utf-8?q?Zo=C3=AB?= <z@x>, Lee, Ann <a@x>, b@x (Bo Reed), "c@x" <c@x>, "Fern, Di" <d@x>;'
    expected = [("z@x", "Zoë"), ("a@x", "Lee, Ann"), ("b@x", "Bo Reed"), ("c@x", ""), ("d@x", "Fern, Di")]
    assert named_addresses(text) == expected
