// Which contacts lie behind the likeliest links of the last predict --write?
// $limit = 5
WITH COLLECT { MATCH (:Core|Fringe {dataset: $dataset})-[p:PREDICTED]->() RETURN DISTINCT p.run } AS written
MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(r:CflpRun) WHERE r.run IN written
WITH r ORDER BY r.created DESC LIMIT 1
MATCH predicted = (a:Core|Fringe {dataset: $dataset})-[p:PREDICTED {run: r.run}]->(b)
WITH predicted, a, b, p ORDER BY p.rank, p.score DESC, a.id LIMIT $limit
RETURN predicted, COLLECT {
  // Of their shared contacts, the three with the fewest links say most about the pair.
  MATCH reason = (a)-[:LINK]-(shared:Core|Fringe {dataset: $dataset})-[:LINK]-(b)
  RETURN reason ORDER BY COUNT { (shared)-[:LINK]-() }, shared.id LIMIT 3
} AS reasons
