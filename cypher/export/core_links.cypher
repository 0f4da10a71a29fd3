// The links among the core: the subgraph that the empty prefix induces. $refs is a page of core nodes.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]->(b:Core)
WITH ref AS source, id(b) AS target, link
