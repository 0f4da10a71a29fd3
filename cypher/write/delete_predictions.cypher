MATCH (c:Core {dataset: $dataset})
WITH c MATCH (c)-[predicted:PREDICTED]->()
DELETE predicted
