import pytest
from typer.main import get_command

import cflp_graph as cflp
from cflp_graph.analysis.method import checked_d
from cflp_graph.cli import app


def single_options(command, words=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from single_options(inner, (*words, name))
    for option in command.params if words else ():
        if option.param_type_name == "option" and not option.multiple:
            yield words, option


def test_no_command_takes_a_single_option_twice(cli):
    last_of_each_command = dict(single_options(get_command(app)))
    assert {("sweep",), ("snr", "sbm"), ("db", "restore")} <= set(last_of_each_command)
    for words, option in last_of_each_command.items():
        once = [option.opts[0]] if option.is_flag else [option.opts[0], "1"]
        assert "only once" in cli(*words, *once, *once, status=2).stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sweep net --cutoff 1 --cutoff=2", "--cutoff only once"),
        ("evaluate net --k 1 --k 2", "--k only once"),
        ("report net -o a --output b", "--output only once"),
        ("load net a.csv --header --no-header", "--header or --no-header only once"),
        ("query bridges --param a=1 --param a=2", "--param a only once"),
        ("sweep net --snr", "without --plot"),
        ("sweep net --summary", "without --format csv"),
        ("pnr net --plot a.png --communities ./a.png", "same file"),
        ("derive net new --core-top 5 --seed 0", "without --parts"),
        ("fetch --replace", "--replace has no effect"),
        ("fetch --from data", "--from has no effect"),
        ("query --param a=1", "without a query"),
        ("query --write", "without a query"),
        ("snr lattice --c 10 --v -8 --w 1 --max-d 2 --seed 1", "without --simulate"),
        ("snr sbm --nc 9 --p .5 --q .3 --r .2 --s .1 --max-d 2 --seed 1", "without --simulate"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(cli, command, message):
    result = cli(*command.split(), status=2)
    assert message in result.stderr and not result.stdout


@pytest.mark.parametrize(
    ("d", "options"),
    [("all", {"by": "team"}), ("ALL", {"order": "random"}), ("0", {"by": "team"}), (0, {"order": "own.cypher"})],
)
def test_an_order_of_all_or_none_of_the_fringe_is_refused(d, options):
    with pytest.raises(cflp.InputError, match=f"{next(iter(options))}` has no effect"):
        checked_d(d, **options)


@pytest.mark.parametrize(("d", "order"), [(3, "random"), ("auto", "random"), ("all", "leaves-some-out.cypher")])
def test_an_order_that_chooses_a_part_is_accepted(d, order):
    assert checked_d(d, order, "team") == d


def test_python_refuses_a_seed_with_nothing_to_simulate():
    with pytest.raises(cflp.InputError, match="no effect"):
        cflp.snr.lattice(c=10, v=-8, w=1, max_d=2, seed=1)
