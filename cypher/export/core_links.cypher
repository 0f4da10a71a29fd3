// The links among the core: the subgraph that the empty prefix induces. $refs is a page of core nodes.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]->(b:Core)
RETURN collect(ref) AS sources, collect(id(b)) AS targets,
       collect(CASE WHEN $contacts THEN coalesce(link.times, link.time) WHEN $timed THEN link.time END) AS times
