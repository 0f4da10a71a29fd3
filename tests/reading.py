"""What the tests of the readers share."""

from cflp_graph.io.core.choosing import CoreRule
from cflp_graph.io.loading import Incoming
from cflp_graph.io.network.contacts import Reading


def load(data, core=None, nodes=None, node_columns=None, **reading):
    return Incoming(data, Reading(**reading), core or CoreRule(), nodes, node_columns).fresh()


def links(network):
    """Each contact as (id, id) or (id, id, time), in order."""
    source, target, times = network.links.contacts()
    return list(zip(network.ids[source], network.ids[target], *([] if times is None else [times]), strict=True))


def attributes(network):
    return {network.ids[number]: row.dropna().to_dict() for number, row in network.attributes.iterrows()}


def saved(folder, content, name="links.csv"):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file
