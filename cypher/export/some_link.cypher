// The ids at the ends of any one link of the core.
MATCH (a:Core {dataset: $dataset})
WITH a MATCH (a)-[:LINK]-(b) WHERE (b:Core OR b:Fringe) AND coalesce(b.dataset, '') = $dataset AND b <> a
RETURN toString(a.id), toString(b.id) LIMIT 1
