// The fringe nodes that have a link to the core before $cutoff: most such links first, ties by id.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
MATCH (f:Fringe {dataset: $dataset})
WITH f, COUNT { (f)-[link:LINK]-(:Core {dataset: $dataset}) WHERE $cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true) } AS degree
WHERE degree > 0
WITH f.id AS id, id(f) AS ref, degree ORDER BY degree DESC, id
RETURN collect(coalesce(id, '')) AS ids, collect(ref) AS refs
