// The PREDICTED links of the runs that were saved before a Unix time, also those written back.
MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(run:CflpRun {kind: 'predict'})
WHERE run.created.epochMillis < 1000 * $before
WITH collect(run.run) AS old WHERE old <> []
MATCH (a)-[p:PREDICTED]->()
WHERE p.run IN old
  AND ((p.written_by = $writer AND p.dataset = $dataset) OR ((a:Core OR a:Fringe) AND a.dataset = $dataset))
WITH p LIMIT $limit
DELETE p
RETURN count(*)
