// The run with this id, or every run if $run is null.
MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(run:CflpRun)
WHERE $run IS NULL OR run.run = $run
DETACH DELETE run
