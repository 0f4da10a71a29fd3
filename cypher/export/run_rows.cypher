MATCH (:CflpDataset {name: $dataset})-[:HAS_ROWS]->(rows:CflpRows {run: $run, page: $page})
RETURN properties(rows)
