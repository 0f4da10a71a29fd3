// The groups with most links to the core before the cutoff first, ties by name.
// A time that is no number passes the cutoff, so that the reader of the link sees it and reports it.
MATCH (f:Fringe {dataset: $dataset})
WITH toStringOrNull(f[$by]) AS name,
     COUNT { (f)-[link:LINK]-(:Core {dataset: $dataset}) WHERE $cutoff IS NULL OR coalesce(NOT link.time >= $cutoff, true) } AS degree
WITH name, sum(degree) AS links ORDER BY links DESC, name
RETURN collect(name) AS groups
