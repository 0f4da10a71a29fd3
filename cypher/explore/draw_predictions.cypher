// Which contacts lie behind the likeliest links of the last predict --write?
// $limit = 5
WITH COLLECT { MATCH (:Core|Fringe {dataset: $dataset})-[p:PREDICTED]->() RETURN DISTINCT p.run } AS written
MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(r:CflpRun) WHERE r.run IN written
WITH r ORDER BY r.created DESC LIMIT 1
MATCH path = (a:Core|Fringe {dataset: $dataset})-[p:PREDICTED {run: r.run}]->(b)
WITH path, p, CASE WHEN a.id < b.id THEN [a, b] ELSE [b, a] END AS ends ORDER BY p.rank, a.id
// With --per-node, a pair can be on the lists of both its ends.
WITH ends[0] AS a, ends[1] AS b, collect(path)[0] AS predicted, min(p.rank) AS rank, max(p.score) AS score
ORDER BY rank, score DESC, a.id, b.id LIMIT $limit
RETURN predicted, COLLECT {
  // Of their shared contacts, the two with the fewest links say most about the pair.
  MATCH reason = (a)-[:LINK]-(shared:Core|Fringe {dataset: $dataset})-[:LINK]-(b)
  RETURN reason ORDER BY COUNT { (shared)-[:LINK]-() }, shared.id LIMIT 2
} AS reasons
