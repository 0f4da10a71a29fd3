MATCH (:CflpDataset {name: $dataset})-[:HAS_RUN]->(run:CflpRun)
DETACH DELETE run
