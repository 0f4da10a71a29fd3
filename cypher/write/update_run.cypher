MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(run:CflpRun {run: $run}) SET run += $properties
