UNWIND $rows AS row
MATCH (a:Core {dataset: $dataset, id: row.source}), (b:Core {dataset: $dataset, id: row.target})
CREATE (a)-[:PREDICTED {rank: row.rank, score: row.score, probability: row.probability, run: $run}]->(b)
