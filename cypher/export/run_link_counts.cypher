// Run once for each role, with its label in place of Core.
MATCH (a:Core {dataset: $dataset})
WITH a MATCH (a)-[p:PREDICTED]->()
RETURN p.run, count(*)
