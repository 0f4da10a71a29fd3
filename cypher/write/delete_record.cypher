MATCH (d:CflpDataset {name: $dataset})
OPTIONAL MATCH (d)-[:HAS_RUN]->(run:CflpRun)
DETACH DELETE run, d
