// Every link that leaves the nodes $refs.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]->(b)
WITH ref AS source, id(b) AS target, link
