// The groups of attribute $by: most links to the core before $cutoff first, ties by name.
MATCH (f:Fringe {dataset: $dataset})
WITH toStringOrNull(f[$by]) AS name,
     COUNT { (f)-[link:LINK]-(:Core {dataset: $dataset}) WHERE $cutoff IS NULL OR link.time < $cutoff } AS degree
WITH name, sum(degree) AS links ORDER BY links DESC, name
RETURN collect(name) AS groups
