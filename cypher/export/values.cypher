// The values that some attributes have among the nodes, as text.
MATCH (n:Core|Fringe {dataset: $dataset})
UNWIND $attributes AS attribute
WITH DISTINCT toStringOrNull(n[attribute]) AS value WHERE value IS NOT NULL
RETURN value ORDER BY value
