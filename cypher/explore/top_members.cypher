// Which core members have the most partners?
// $limit = 20
MATCH (c:Core {dataset: $dataset})
WITH c.id AS member, COUNT { (c)-[:LINK]-(:Core) } AS core, COUNT { (c)-[:LINK]-(:Fringe) } AS fringe
RETURN member, core + fringe AS partners, core, fringe
ORDER BY partners DESC, member LIMIT $limit
