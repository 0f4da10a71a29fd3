// Which contacts lie behind one node's predicted links, between your own nodes where they were written back?
// $limit = 5
// $pairs = null
CALL {
  MATCH (n:Core {dataset: $dataset, id: $node}) RETURN n
  UNION ALL
  MATCH (n:Fringe {dataset: $dataset, id: $node}) RETURN n
}
// Its own lists come first. An outsider is mostly on the lists of others.
MATCH (n)-[p:PREDICTED]-(other)
WHERE $pairs IS NULL OR coalesce(p.pairs, 'core') = toLower($pairs)
WITH n, p, other, coalesce(p.owner = n.id, false) AS owned ORDER BY owned DESC, p.rank, p.score DESC
WITH other, collect(p)[0] AS p, max(owned) AS owned
ORDER BY owned DESC, p.rank, p.score DESC, other.id LIMIT $limit
WITH p AS stored, COLLECT {
  MATCH ()-[own:PREDICTED {written_by: 'cflp-graph', dataset: $dataset, run: p.run, rank: p.rank}]->()
  WHERE coalesce(own.owner, '') = coalesce(p.owner, '')
  RETURN own
} AS written_back
WITH coalesce(written_back[0], stored) AS p
WITH p, startNode(p) AS a, endNode(p) AS b
RETURN a, p AS predicted, b, COLLECT {
  // Of their shared contacts, the two with the fewest relationships say most about the pair.
  MATCH reason = (a)-[:!PREDICTED]-(shared)-[:!PREDICTED]-(b) WHERE NOT shared IN [a, b]
  WITH shared, collect(reason)[0] AS reason
  RETURN reason ORDER BY COUNT { (shared)--() } - COUNT { (shared)-[:PREDICTED]-() }, shared.id LIMIT 2
} AS reasons
