// The fringe nodes that have a link to the core before $cutoff: most such links first, ties by id.
MATCH (f:Fringe {dataset: $dataset})
WITH f, COUNT { (f)-[link:LINK]-(:Core {dataset: $dataset}) WHERE $cutoff IS NULL OR link.time < $cutoff } AS degree
WHERE degree > 0
WITH f.id AS id, id(f) AS ref, degree ORDER BY degree DESC, id
RETURN collect(id) AS ids, collect(ref) AS refs
