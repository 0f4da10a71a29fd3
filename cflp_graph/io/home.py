"""The folder that holds the private server and the downloads."""

import os
from pathlib import Path

import platformdirs


def default_home() -> Path:
    return Path(os.environ.get("CFLP_HOME") or platformdirs.user_data_dir("cflp-graph")).expanduser().resolve()
