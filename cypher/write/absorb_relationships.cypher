// Copy the relationships of one type from the node $gone to $kept. Run with that type in place of Core.
// The dataset's own links are merged already.
MATCH (gone) WHERE id(gone) = $gone
MATCH (kept) WHERE id(kept) = $kept
MATCH (gone)-[old:Core]-(other)
WHERE NOT (type(old) = 'LINK' AND coalesce(other.dataset = $dataset, false))
  AND NOT (type(old) = 'PREDICTED' AND other = kept)
WITH DISTINCT gone, kept, old
WITH gone, kept, old, [n IN [startNode(old), endNode(old)] | CASE WHEN n = gone THEN kept ELSE n END] AS ends
WITH gone, kept, old, ends[0] AS a, ends[1] AS b
CREATE (a)-[moved:Core]->(b)
SET moved = properties(old)
WITH gone, kept, moved WHERE type(moved) = 'PREDICTED' AND moved.owner = gone.id
SET moved.owner = kept.id
