"""Find the built-in orderings in cypher/orderings/. `--help` lists them, so this imports nothing heavy.

`NAME.cypher` orders the fringe nodes, and `groups_NAME.cypher` their groups. A file's first line is a comment that
describes it. A file with the comment `// Shuffles: OTHER` has no query: each trial shuffles the steps of OTHER.
"""

import re
from dataclasses import dataclass, replace
from importlib.resources import files

FOLDER = files("cflp_graph.cypher") / "orderings"
GROUPS_PREFIX = "groups_"


@dataclass(frozen=True)
class BuiltInOrdering:
    name: str
    description: str
    node_query: str | None = None
    group_query: str | None = None
    shuffled: bool = False

    @property
    def orders_nodes(self) -> bool:
        return self.node_query is not None


def built_in() -> dict[str, BuiltInOrdering]:
    """Every built-in ordering by name, those that can order nodes first."""
    texts = {
        file.name.removesuffix(".cypher"): file.read_text(encoding="utf-8")
        for file in FOLDER.iterdir()
        if file.name.endswith(".cypher")
    }
    stems = {stem.removeprefix(GROUPS_PREFIX) for stem in texts}
    found = [_ordering(stem, texts) for stem in stems]
    found.sort(key=lambda ordering: (not ordering.orders_nodes, ordering.name))
    return {ordering.name: ordering for ordering in found}


def _ordering(stem: str, texts: dict[str, str]) -> BuiltInOrdering:
    name = stem.replace("_", "-")
    text = texts[stem] if stem in texts else texts[GROUPS_PREFIX + stem]
    description = text.partition("\n")[0].removeprefix("//").strip()
    if shuffles := re.search(r"^// Shuffles: (\S+)", text, re.MULTILINE):
        other = _ordering(shuffles[1].replace("-", "_"), texts)
        return replace(other, name=name, description=description, shuffled=True)
    return BuiltInOrdering(name, description, texts.get(stem), texts.get(GROUPS_PREFIX + stem))
