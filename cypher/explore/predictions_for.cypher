// What are one node's stored lists, from predict --write with --for or --per-node?
// $pairs = null
MATCH (d:CflpDataset {name: $dataset})
CALL {
  MATCH (n:Core {dataset: $dataset, id: $node}) RETURN n
  UNION ALL
  MATCH (n:Fringe {dataset: $dataset, id: $node}) RETURN n
}
MATCH (n)-[p:PREDICTED]->(other)
MATCH (d)-[:HAS_RUN]->(r:CflpRun {run: p.run})
// A link of an earlier version has no owner, until the next write or replace. Its run's parameters tell.
WITH p, other, coalesce(p.pairs, 'core') AS pairs
WHERE p.owner IS NOT NULL OR (r.rows_kept IS NULL AND r.parameters CONTAINS '"for": '
                              AND NOT r.parameters CONTAINS '"for": null')
WITH * WHERE $pairs IS NULL OR pairs = toLower($pairs)
RETURN pairs, p.rank AS rank, other.id AS target, p.probability AS probability, p.run AS run
ORDER BY pairs, rank
