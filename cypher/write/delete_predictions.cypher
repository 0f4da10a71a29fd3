// The links of some lists, or of all if $pairs is null. Run once for each role, with its label in place of Core.
MATCH (n:Core {dataset: $dataset})
WITH n MATCH (n)-[p:PREDICTED]->()
WHERE $pairs IS NULL OR (
  coalesce(p.pairs, 'core') = $pairs AND CASE
    WHEN $per_node THEN p.owner IS NOT NULL
    WHEN $owner IS NULL THEN p.owner IS NULL AND coalesce(p.scope, '') = coalesce($scope, '')
    ELSE p.owner = $owner
  END
)
WITH p LIMIT $limit
DELETE p
RETURN count(*)
