UNWIND $refs AS ref
MATCH (n) WHERE id(n) = ref AND n.dataset = $dataset
DETACH DELETE n
