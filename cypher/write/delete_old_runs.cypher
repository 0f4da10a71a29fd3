// The runs that were saved before a Unix time.
MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(run:CflpRun)
WHERE run.created.epochMillis < 1000 * $before
WITH run, run.run AS id
DETACH DELETE run
RETURN count(DISTINCT id)
