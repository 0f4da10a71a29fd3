"""Compiled kernels are kept between runs, but never past a change to one that they call."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from cflp_graph import messages
from cflp_graph.data import kernels, version

OUTER = "from . import compiled\nfrom .inner import inner\n@compiled\ndef outer():\n    return inner()\n"
INNER = "from . import inlined\n@inlined\ndef inner():\n    return {}\n"
CALL = "from package.data.kernels.outer import outer; print(outer(), len(outer.stats.cache_hits))"


def test_a_read_only_install_compiles_again_after_an_upgrade(tmp_path):
    folder = tmp_path / "package" / "data" / "kernels"
    folder.mkdir(parents=True)
    shutil.copy(kernels.__file__, folder)
    shutil.copy(version.__file__, folder.parent)
    shutil.copy(messages.__file__, folder.parents[1])
    (folder / "outer.py").write_text(OUTER)
    (folder / "__pycache__").touch()  # not even root can write in a file
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))

    def result_and_cache_hits(value):
        inner = Path(folder, "inner.py")
        inner.write_text(INNER.format(value))
        os.utime(inner, (1, 1))  # as in a reproducible build
        environment = os.environ | homes | {"NUMBA_CACHE_DIR": ""}
        return subprocess.check_output([sys.executable, "-c", CALL], cwd=tmp_path, env=environment, text=True).split()

    assert [result_and_cache_hits(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
