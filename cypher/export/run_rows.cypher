MATCH (:CflpDataset {name: $dataset})-[:HAS_ROWS]->(rows:CflpRows {run: $run, page: $page})
RETURN rows.rank, rows.source, rows.target, rows.score, rows.probability
