// Newest first.
MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(run:CflpRun {kind: 'predict'})
RETURN properties(run) ORDER BY run.created DESC
