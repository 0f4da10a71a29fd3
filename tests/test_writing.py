import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from reading import load

from cflp_graph import writing
from cflp_graph.errors import InputError
from cflp_graph.figures.canvas import panels
from cflp_graph.io.export import Export
from cflp_graph.writing import replacing, replacing_together, write_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's modes, devices and limits")


@pytest.fixture(params=["nameless", "named"])
def old(request, tmp_path, monkeypatch):
    if request.param == "named":
        monkeypatch.setattr(writing, "_nameless_file", lambda *_: None)
    (tmp_path / "a.csv").write_text("old")
    return tmp_path / "a.csv"


@pytest.fixture
def full_disk(monkeypatch):
    """Call it, and no file of this process grows past 200 bytes."""
    import resource

    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # or a first import would leave a torn file

    @contextmanager
    def capped():
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return capped


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_links_target_is_replaced_and_keeps_its_mode(old, mode):
    old.chmod(mode)
    link = old.with_name("link")
    link.symlink_to(old.name)
    write_text(link, "new")
    assert link.is_symlink() and stat.S_IMODE(old.stat().st_mode) == mode
    assert contents(old.parent) == {"a.csv": "new", "link": "new"}


def test_a_new_file_follows_the_umask_unless_private(old):
    for name, private in (("usual", False), ("private", True)):
        with replacing(old.with_name(name), private=private):
            pass
    assert old.with_name("usual").stat().st_mode == old.stat().st_mode
    assert stat.S_IMODE(old.with_name("private").stat().st_mode) == 0o600


def test_two_writers_do_not_mix(old):
    with replacing(old) as first:
        first.write(b"first")
        write_text(old, "the second")
        assert old.read_text() == "the second"
    assert contents(old.parent) == {"a.csv": "first"}


def test_files_written_together_leave_no_old_copy(old):
    with replacing_together([old, old.with_name("second")]) as streams:
        streams[0].write(b"new")
    assert contents(old.parent) == {"a.csv": "new", "second": ""}


@pytest.mark.parametrize("first", ["a.csv", "fresh.csv"])
def test_a_failure_to_place_the_second_file_undoes_the_first(old, first):
    second = old.with_name("second")
    with pytest.raises(InputError, match="Cannot write"), replacing_together([old.with_name(first), second]) as streams:
        streams[0].write(b"new")
        second.mkdir()
    second.rmdir()
    assert contents(old.parent) == {"a.csv": "old"}


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".mtx", ".graphml"])
@pytest.mark.parametrize("links", [50, 5000])
def test_an_export_to_a_full_disk_keeps_the_old_files(tmp_path, full_disk, ending, links):
    export, network = Export(tmp_path / f"a{ending}", overwrite=True), load([(n, n + 1) for n in range(links)])
    for file in export.files:
        file.write_text("old")
    with pytest.raises(InputError, match="Cannot write"), full_disk():
        export.write(network)
    assert contents(tmp_path) == {file.name: "old" for file in export.files}


def test_a_plot_to_a_full_disk_keeps_the_old_one(tmp_path, full_disk):
    (tmp_path / "a.png").write_text("old")
    with panels(1, 1) as (figure, _), pytest.raises(InputError, match="Cannot write"), full_disk():
        figure.saved(tmp_path / "a.png")
    assert contents(tmp_path) == {"a.png": "old"}


def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text(pipe, "new")
        assert reader.read() == b"new" and pipe.is_fifo()


def python(code, **options):
    opening = "import os, pathlib; from cflp_graph.writing import *\n"
    return subprocess.run([sys.executable, "-c", opening + code], **options)


def test_standard_output_is_added_to_even_if_it_is_a_file(tmp_path):
    (tmp_path / "log").write_text("old ")
    with (tmp_path / "log").open("a") as log:
        python("write_text(pathlib.Path('/dev/stdout'), 'new')", stdout=log, check=True)
    assert contents(tmp_path) == {"log": "old new"}


def test_a_kill_leaves_nothing(tmp_path):
    if not (nameless := writing._nameless_file(tmp_path, 0o600)):
        pytest.skip("this file system has no nameless files")
    nameless.close()
    code = f"with replacing(pathlib.Path(r'{tmp_path}/a')) as s: s.write(b'x' * 99999); os.kill(os.getpid(), 9)"
    assert python(code).returncode == -9 and contents(tmp_path) == {}


def test_an_abandoned_scratch_file_goes_with_a_later_write(old, monkeypatch):
    Path(old.parent, writing.SCRATCH_NAME.format("left")).write_text("private")
    monkeypatch.setattr(writing, "SECONDS_UNTIL_ABANDONED", -1)
    write_text(old, "new")
    assert contents(old.parent) == {"a.csv": "new"}
