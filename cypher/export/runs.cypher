MATCH (d:CflpDataset)-[:HAS_RUN]->(run:CflpRun)
WHERE $dataset IS NULL OR d.name = $dataset
RETURN properties(run) ORDER BY run.created, run.row
