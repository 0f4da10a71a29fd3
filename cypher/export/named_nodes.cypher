// As nodes, but those with the ids $ids. Run once for each role, with its label in place of Core.
UNWIND $ids AS id
MATCH (n:Core {dataset: $dataset, id: id}) USING INDEX n:Core(dataset, id)
RETURN collect(id) AS ids, collect(id(n)) AS refs, collect(properties(n)) AS attributes
