// At most $limit at a time, since one hub's links can exceed the heap.
UNWIND $refs AS ref
MATCH (n) WHERE id(n) = ref AND n.dataset = $dataset
MATCH (n)-[link]-()
WITH DISTINCT link LIMIT $limit
DELETE link
RETURN count(*)
