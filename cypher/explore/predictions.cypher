// Which links did the last predict --write expect?
// $limit = 20
MATCH (a:Core {dataset: $dataset})-[p:PREDICTED]->(b:Core)
RETURN p.rank AS rank, a.id AS source, b.id AS target, p.probability AS probability, p.run AS run,
       EXISTS { (a)-[:LINK]-(b) } AS linked_since
ORDER BY rank LIMIT $limit
