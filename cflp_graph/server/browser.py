"""What Neo4j Browser does on connecting to the private server."""

import json
from importlib.resources import files

# Left alone, Browser captions a node with a property called name, title or label, or else with whichever comes first.
STYLE = {
    "node": {
        "diameter": "50px",
        "color": "#A5ABB6",
        "border-color": "#9AA1AC",
        "border-width": "2px",
        "text-color-internal": "#1A1A1A",
        "font-size": "11px",
    },
    "relationship": {
        "color": "#A5ABB6",
        "shaft-width": "1px",
        "font-size": "8px",
        "padding": "3px",
        "text-color-external": "#555555",
        "text-color-internal": "#FFFFFF",
        "caption": "<type>",
    },
    "node.Core": {"caption": "{id}", "diameter": "85px", "color": "#8CC8F0", "border-color": "#0072B2"},
    "node.Fringe": {"caption": "{id}", "diameter": "85px", "color": "#E8E4DA", "border-color": "#A39E91"},
    "node.CflpUnlinked": {"caption": "{id}", "diameter": "85px"},
    "node.CflpRun": {"caption": "{kind}"},
    "node.CflpRows": {"caption": "{page}"},
    "relationship.LINK": {"caption": "", "padding": "0px", "color": "#8A909B"},
    # A caption cuts a gap in a shaft that is no wider than its letters.
    "relationship.PREDICTED": {
        "caption": "{pairs} {rank}",
        "color": "#D55E00",
        "shaft-width": "14px",
        "font-size": "11px",
    },
}


def commands_on_connecting() -> str:
    """The value of `browser.post_connect_cmd`: one line, its commands without their colons."""
    text = files("cflp_graph.cypher").joinpath("browser/examples.cypher").read_text(encoding="utf-8")
    query = " ".join(line.strip() for line in text.splitlines() if not line.startswith("//"))
    names = "dataset, node, other, limit, at, run, pairs, cutoff, by"
    return f"style {json.dumps(STYLE)}; param [{{{names}}}] => {{ {query} }}"
