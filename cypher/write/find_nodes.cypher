// Run once for each role, with its label in place of Core.
UNWIND $ids AS id
MATCH (n:Core {dataset: $dataset, id: id}) USING INDEX n:Core(dataset, id)
RETURN collect(id), collect(id(n))
