// Run once for each role, with its label in place of Core.
UNWIND range(0, size($ids) - 1) AS i
CREATE (n:Core {dataset: $dataset, id: $ids[i]})
SET n += coalesce($attributes[i], {})
RETURN collect(id(n))
