UNWIND $refs AS ref
MATCH (n) WHERE id(n) = ref AND n.dataset = $dataset
SET n.dataset = $name
