// Which core members lean most on the fringe?
// $limit = 20
MATCH (c:Core {dataset: $dataset})
WITH c.id AS member, COUNT { (c)-[:LINK]-(other:Core {dataset: $dataset}) WHERE other <> c } AS core,
     COUNT { (c)-[:LINK]-(:Fringe {dataset: $dataset}) } AS fringe
WHERE fringe > 0
RETURN member, core, fringe, toFloat(fringe) / (core + fringe) AS fringe_share
ORDER BY fringe_share DESC, fringe DESC, member LIMIT $limit
