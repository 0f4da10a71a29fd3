import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and a shell's redirections")


def shell(line, folder, **environment):
    line = line.replace("cflp", f"'{sys.executable}' -m cflp_graph")
    environment = {**os.environ, "PYTHONUNBUFFERED": "", **environment}
    return subprocess.run(["bash", "-c", line], cwd=folder, env=environment, capture_output=True)


@pytest.mark.parametrize(
    ("line", "unbuffered"),
    [
        ("cflp --version > /dev/full", ""),
        ("cflp --version > /dev/full", "1"),
        ("cflp --version >&-", ""),
        ("cflp --help > /dev/full", ""),
        ("cflp fetch > /dev/full", ""),
        ("cflp fetch --format json > /dev/full", ""),
        ("ulimit -f 1; cflp fetch --format csv > part.csv", "1"),
    ],
)
def test_output_that_cannot_be_written_is_one_error(tmp_path, line, unbuffered):
    result = shell(line, tmp_path, PYTHONUNBUFFERED=unbuffered, PYTHONDONTWRITEBYTECODE="1")
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2 and message.startswith(b"Error: Cannot write to standard output")


def test_a_reader_that_leaves_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = subprocess.run([sys.executable, "-m", "cflp_graph", "--help"], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (141, b"")


def test_no_character_raises_under_a_narrow_encoding(store, tmp_path):
    line = "cflp snr lattice --help && cflp query \"RETURN 'é李' AS name\" && cflp sweep x --plot 李.doc"
    result = shell(line, tmp_path, PYTHONIOENCODING="cp1252")
    assert b"--alpha" in result.stdout and b"\xe9\\u674e" in result.stdout
    assert result.returncode == 2 and b"\\u674e.doc" in result.stderr
