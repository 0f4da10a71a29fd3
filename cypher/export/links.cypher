// Every link that leaves the nodes $refs, as columns.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]->(b)
RETURN collect(ref) AS sources, collect(id(b)) AS targets,
       collect(CASE WHEN $contacts THEN coalesce(link.times, link.time) WHEN $timed THEN link.time END) AS times
