// Enough of a dataset's times to tell their unit.
MATCH (:Core {dataset: $dataset})-[link:LINK]-()
WITH toFloatOrNull(link.time) AS time LIMIT 1000
RETURN collect(time)
