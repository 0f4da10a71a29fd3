// An unlinked node with an odd id or a LINK, which no read of the core and fringe would come across.
MATCH (n:CflpUnlinked {dataset: $dataset})
WHERE (n.id > '') IS NULL OR n.id = '' OR EXISTS { (n)-[:LINK]-() }
RETURN true LIMIT 1
