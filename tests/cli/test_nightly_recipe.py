"""The manual's nightly job, line by line as it is written, over several nights."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "updating.md").read_text(encoding="utf-8")
(RECIPE,) = re.findall(r"^```bash\nset -e\n(.*?)^```", MANUAL, re.MULTILINE | re.DOTALL)
STAFF = pd.DataFrame({"id": [f"m{number}@acme.com" for number in range(16)], "dept": ["Sales", "Legal"] * 8})


def mail():
    generator = np.random.default_rng(0)
    everyone = np.array([*STAFF["id"], *(f"o{number}@firm{number % 3}.com" for number in range(24))])
    sender = generator.integers(16, size=4000)
    recipient = (sender + generator.geometric(0.15, size=4000)) % 40
    seconds = generator.integers(270 * 86_400, size=4000)
    time = pd.to_datetime(seconds, unit="s", origin="2024-01-01")
    return pd.DataFrame({"from": everyone[sender], "to": everyone[recipient], "time": time})


def night(cli, rows, day, *, stops_at=None):
    rows.to_csv("contacts.csv", index=False)
    for line in RECIPE.replace("$1", "contacts.csv").replace("$2", day).splitlines():
        command, _, file = line.partition(" > ")
        _, *arguments = shlex.split(command)
        done = cli(*arguments, status=int(arguments[0] == stops_at))
        assert not done.stderr
        if done.returncode:
            return None
        if file:
            Path(file).write_text(done.stdout)
    return json.loads(Path("fading.json").read_text())[0]


def test_the_recipe_serves_the_first_night_an_empty_one_and_a_late_one(store, cli):
    STAFF.to_csv("staff.csv", index=False)
    rows = mail()
    early = rows["time"] < "2024-08-01"
    first = night(cli, rows[early], "2024-08-01")
    assert pd.read_csv("checked.csv").empty and first["start"].startswith("2024-08-01")
    pages = {page.name: page.read_text(encoding="utf-8") for page in Path("pages").iterdir()}
    assert set(pages) == {"sales.html", "legal.html"}

    night(cli, rows[:0], "2024-08-20", stops_at="health")
    assert store.runs("mail")["run"].tolist() == [first["run"]]

    later = night(cli, rows[~early], "2024-09-20")
    (checked,) = pd.read_csv("checked.csv").itertuples()
    assert (checked.run, checked.status) == (first["run"], "closed") and later["run"] != first["run"]
    assert all(Path("pages", name).read_text(encoding="utf-8") != before for name, before in pages.items())
