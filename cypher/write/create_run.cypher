MATCH (d:CflpDataset {name: $dataset})
CREATE (d)-[:HAS_RUN]->(run:CflpRun {dataset: $dataset, created: datetime()})
SET run += $properties
