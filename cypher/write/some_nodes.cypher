// A batch to rename or delete, whatever its ids. Run once for each role, with its label in place of Core.
MATCH (n:Core {dataset: $dataset})
WITH n LIMIT $limit
RETURN collect(id(n))
