"""Delete a stored node that has become an alias. What the user added to it in Cypher goes to the node that stays."""

from collections.abc import Mapping

from .bolt import Run, cypher
from .schema import LABELS, find_refs


def absorb(run: Run, name: str, alias: str, aliases: Mapping[str, str]) -> None:
    """The node that stays has the alias's contacts, role and attributes already. This can be repeated."""
    refs = find_refs(run, name, [alias, aliases[alias]])
    if len(refs) < 2:
        return
    gone, kept = refs[alias], refs[aliases[alias]]
    ((labels, types),) = run(cypher("write/absorb_links"), dataset=name, gone=gone, kept=kept, aliases=aliases)
    for label in set(labels).difference(LABELS.values()):
        run(cypher("write/add_label", _quoted(label)), ref=kept)
    for type in types:
        run(cypher("write/absorb_relationships", _quoted(type)), dataset=name, gone=gone, kept=kept)
    run(cypher("write/delete_nodes"), dataset=name, refs=[gone])


def _quoted(name: str) -> str:
    """Before Neo4j 5.26 a label or a type cannot be a parameter. Cypher reads Unicode escapes even within backticks."""
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
