"""Restarts, and what other systems do differently, as far as this one can imitate them."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import cflp_graph as cflp
from cflp_graph.server import PrivateServer, config, processes


def test_where_a_stop_is_a_kill_a_dump_works_and_an_open_store_outlasts_the_restart(own_server, monkeypatch, tmp_path):
    monkeypatch.setattr(processes, "TERMINATE_IS_A_KILL", True)
    monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)
    folder = tmp_path / "Sauvegardes d'été"
    folder.mkdir()
    with cflp.connect() as store:
        store.load("written", [("a", "b")], replace=True)
        before = own_server.status()
        own_server.stop()
        own_server.program.admin("database", "dump", "neo4j", f"--to-path={folder}")
        assert (folder / "neo4j.dump").stat().st_size
        after = own_server.start()
        assert (after.bolt_port, after.http_port) == (before.bolt_port, before.http_port)
        assert "written" in store


def test_a_lingering_connection_does_not_take_a_port_and_a_listener_does():
    with socket.create_server((config.HOST, 0)) as listener:
        port = listener.getsockname()[1]
        assert config.free_ports((port, 0))[0] != port
        with socket.create_connection((config.HOST, port)):
            listener.accept()[0].close()
    assert config.free_ports((port, 0))[0] == port


@pytest.mark.parametrize("error", [OSError, SystemError])
def test_a_process_whose_command_line_cannot_be_read_is_passed_over(error, monkeypatch, tmp_path):
    def cmdline(_):
        raise error

    monkeypatch.setattr(psutil.Process, "cmdline", cmdline)
    assert PrivateServer(tmp_path).stop() is False


@pytest.mark.parametrize(("present", "kept"), [(["data", "data-next"], "data"), (["data-next"], "data-next")])
def test_what_a_killed_restore_left_is_cleared(present, kept, tmp_path):
    server = PrivateServer(tmp_path)
    for folder in [*present, "scratch"]:
        (server.home / folder).mkdir(parents=True)
        (server.home / folder / "origin").write_text(folder)
    server.clear_leftovers()
    assert [folder.name for folder in server.home.iterdir()] == ["data"]
    assert (server.home / "data/origin").read_text() == kept


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="changes user, as a container's root does")
def test_the_image_writes_as_the_owner_of_the_folder(tmp_path):
    os.chown(tmp_path, 1234, 5678)
    script = Path(__file__).parents[2] / "docker" / "as_owner.py"
    command = [sys.executable, script, "/bin/sh", "-c", 'echo "$NUMBA_CACHE_DIR" > written']
    subprocess.run(command, cwd=tmp_path, env={"CACHE_VOLUME": "."}, check=True)
    written = tmp_path / "written"
    assert (written.stat().st_uid, written.stat().st_gid) == (1234, 5678)
    assert written.read_text() == "1234/numba\n"
