// Pages whose run was never committed or is gone; with $all, every page.
MATCH (d:CflpDataset {name: $dataset})
WITH d, COLLECT { MATCH (d)-[:HAS_RUN]->(run:CflpRun {kind: 'predict'}) RETURN run.run } AS runs
MATCH (d)-[:HAS_ROWS]->(rows:CflpRows)
WHERE $all OR NOT rows.run IN runs
WITH rows LIMIT $limit
DETACH DELETE rows
RETURN count(*)
