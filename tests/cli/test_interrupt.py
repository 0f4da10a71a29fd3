"""Whatever goes wrong after Ctrl-C, the command says only that it was interrupted."""

import subprocess
import sys

import pytest

SCRIPT = """
import signal, threading
from cflp_graph import CflpError, cli

class Broken:
    def __del__(self):
        1 / 0

def in_thread():
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()

def command(**_):
    try:
        signal.raise_signal(signal.SIGINT)
    finally:
        {}
        print("tidied")

cli.app = command
cli.main()
"""


@pytest.mark.parametrize(
    ("tidying", "finishes"),
    [
        ("threading.Lock().release()", False),
        ("raise CflpError('The connection was closed.')", False),
        ("Broken()", True),
        ("in_thread()", True),
        ("signal.raise_signal(signal.SIGINT)", True),
    ],
)
def test_no_error_is_shown_after_ctrl_c(tidying, finishes):
    run = subprocess.run([sys.executable, "-c", SCRIPT.format(tidying)], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (130, "Interrupted. Nothing is left half-changed.\n")
    assert ("tidied" in run.stdout) == finishes
