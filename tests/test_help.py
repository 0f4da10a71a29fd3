"""`help()` explains every parameter and attribute of what is public, with an example that runs."""

import dataclasses
import doctest
import inspect
import re
import subprocess
import sys

import pytest

import cflp_graph as cflp
from cflp_graph.scores.registry import registered
from cflp_graph.store.orderings import built_in


def public():
    for name in cflp.__all__:
        value = getattr(cflp, name)
        if inspect.ismodule(value):
            own = [
                each for each in vars(value).values() if inspect.isfunction(each) and each.__module__ == value.__name__
            ]
            yield from (each for each in own if not each.__name__.startswith("_"))
        elif not (inspect.isclass(value) and issubclass(value, Exception)):
            yield value
    for owner in (cflp.Store, cflp.Dataset):
        yield from (value for name, value in vars(owner).items() if not name.startswith("_"))


PUBLIC = {each.__qualname__ + each.__module__[-4:]: each for each in public()}


@pytest.fixture(scope="module")
def mail(session_store):
    yield session_store.load("mail", cflp.generate.heavy_tailed(60, 200, 200, 600, team=10))
    session_store.drop("mail")


@pytest.mark.parametrize("value", PUBLIC.values(), ids=PUBLIC)
def test_every_parameter_and_attribute_is_explained(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = [] if inspect.isclass(value) else list(inspect.signature(value).parameters)
    entries = re.findall(r"^(\w[\w, ]*) : ", inspect.getdoc(value), re.MULTILINE)
    explained = {name for entry in entries for name in entry.split(", ")}
    assert {name for name in names if name != "self" and not name.startswith("_")} <= explained


@pytest.mark.parametrize("value", PUBLIC.values(), ids=PUBLIC)
def test_every_example_runs(value, mail, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    tests = doctest.DocTestFinder(recurse=value not in (cflp.Store, cflp.Dataset)).find(
        value, globs={"cflp": cflp, "store": store, "mail": mail}
    )
    assert any(test.examples for test in tests)
    assert sum(runner.run(test).failed for test in tests) == 0


def test_the_commands_help_lists_what_is_registered(cli):
    words = set(re.findall(r"[\w-]+", cli("evaluate", "--help").stdout))
    assert {*registered(), *built_in()} <= words
    assert "Parquet" in cli("load", "--help").stdout


@pytest.mark.parametrize("command", ["", "predict", "load", "db", "db stop", "snr", "snr sbm"])
def test_no_flag_is_shown_as_taking_a_value(cli, command):
    shown = cli(*command.split(), "--help").stdout
    assert "--help" in shown and "bool" not in shown.lower()


@pytest.mark.parametrize(
    ("command", "everyday", "rare"),
    [
        ("load", "--core", "--epoch"),
        ("derive", "--parts", "--all-recorded"),
        ("sweep", "--plot", "--trials"),
        ("evaluate", "--horizon", "--bins"),
        ("predict", "--top", "--test-fraction"),
        ("report", "--output", "--seed"),
    ],
)
def test_a_few_everyday_options_come_first(cli, command, everyday, rare):
    _, _arguments, first, *others = cli(command, "--help").stdout.split("╭")
    options = re.findall(r"^│ +(--[\w-]+)", first, re.MULTILINE)
    assert everyday in options and len(options) < 10
    assert rare in "".join(others) and "--quiet" in others[-1]


def test_the_keywords_are_the_same_without_docstrings():
    code = "import cflp_graph, inspect; print(*inspect.signature(cflp_graph.Store.load).parameters)"
    stripped = subprocess.run([sys.executable, "-OO", "-c", code], capture_output=True, text=True, check=True)
    assert stripped.stdout.split() == list(inspect.signature(cflp.Store.load).parameters)
