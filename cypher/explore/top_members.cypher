// Which core members have the most partners?
// $limit = 20
MATCH (c:Core {dataset: $dataset})
WITH c.id AS member, COUNT { (c)-[:LINK]-(other:Core {dataset: $dataset}) WHERE other <> c } AS core,
     COUNT { (c)-[:LINK]-(:Fringe {dataset: $dataset}) } AS fringe
RETURN member, core + fringe AS partners, core, fringe
ORDER BY partners DESC, member LIMIT $limit
