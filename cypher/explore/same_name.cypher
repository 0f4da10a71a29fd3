// Which ids share a name, and may be aliases of one person?
MATCH (node:Core|Fringe {dataset: $dataset})
WITH node.domain AS domain, count(CASE WHEN node:Core THEN 1 END) AS members, collect(node) AS nodes
UNWIND nodes AS node
WITH node, members WHERE node.name IS :: STRING NOT NULL
WITH node, members, COUNT { (node)-[:LINK]-() } AS links
ORDER BY node:Core DESC, members DESC, links DESC, node.id
WITH toLower(node.name) AS folded, collect(node) AS namesakes
UNWIND tail(namesakes) AS other
RETURN other.id AS alias, head(namesakes).id AS id, other.name AS name
ORDER BY toLower(name), alias
