// Which ids share a name, and may be aliases of one person?
MATCH (node:Core|Fringe {dataset: $dataset})
WHERE node.name IS :: STRING NOT NULL
WITH node, COUNT { (node)-[:LINK]-() } AS links
ORDER BY node:Core DESC, links DESC, node.id
WITH toLower(node.name) AS folded, collect(node) AS namesakes
UNWIND tail(namesakes) AS other
RETURN other.id AS alias, head(namesakes).id AS id, other.name AS name
ORDER BY toLower(name), alias
