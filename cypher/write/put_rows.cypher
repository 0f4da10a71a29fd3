// A page of a run's rows, as a list for each column. A list cannot hold null, so an unknown number is NaN.
MATCH (d:CflpDataset {name: $dataset})
MERGE (d)-[:HAS_ROWS]->(rows:CflpRows {run: $run, page: $page})
SET rows += $columns
