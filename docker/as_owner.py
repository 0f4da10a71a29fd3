"""Run a command as the owner of the working folder, so that what it writes there is theirs and not root's."""

import os
import sys
from pathlib import Path

folder = Path.cwd().stat()
if os.getuid() == 0:
    os.setgroups([])
    os.setgid(folder.st_gid)
    os.setuid(folder.st_uid)
home = Path(os.environ.get("CACHE_VOLUME", "/cache"), str(os.getuid()))
home.mkdir(mode=0o700, exist_ok=True)
os.environ["HOME"] = str(home)
os.environ["NUMBA_CACHE_DIR"] = str(home / "numba")
os.execvp(sys.argv[1], sys.argv[1:])
