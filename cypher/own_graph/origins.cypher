// Run once for each role, with its label in place of Core.
UNWIND $ids AS id
MATCH (n:Core {dataset: $dataset, id: id})
WHERE n[$attribute] IS NOT NULL
RETURN collect([id, n[$attribute]])
