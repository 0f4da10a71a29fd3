// Every link that leaves the nodes $refs, as columns.
UNWIND $refs AS ref
MATCH (a) WHERE id(a) = ref
MATCH (a)-[link:LINK]->(b)
// False stands for a missing time, since collect() drops null.
RETURN collect(ref) AS sources, collect(id(b)) AS targets,
       collect(CASE WHEN $contacts THEN coalesce(link.times, link.time, false)
                    WHEN $timed THEN coalesce(link.time, false) END) AS times
