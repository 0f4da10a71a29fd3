// Run once for each role, with its label in place of Core.
MATCH (a:Core {dataset: $dataset})
WITH a MATCH (a)-[p:PREDICTED {run: $run}]->(b)
WHERE a.id IS NOT NULL AND b.id IS NOT NULL
RETURN p.rank, toString(a.id), toString(b.id), p.score, p.probability
